<?php
function tie() { $a = [1]; $a = [&$a]; }
tie();
echo gc_collect_cycles() > 0 ? "collected\n" : "left\n";
