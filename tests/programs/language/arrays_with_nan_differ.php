<?php
function same(float $x) { $a = [$x]; $b = [$x]; return [$a === $b, $a === $a]; }
var_dump(same(NAN));
