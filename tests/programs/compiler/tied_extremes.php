<?php
function extremes($a, $b, callable $min) { var_dump(min($a, $b), max($a, $b), $min($a, $b), min($a, $b, $b)); }
extremes(4, 4.0, 'min');
extremes('4', 4, 'min');
