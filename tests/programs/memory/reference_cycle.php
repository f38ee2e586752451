<?php
function tie() { $a = [1]; $a = [&$a]; }
tie();
echo gc_collect_cycles() > 0 ? "collected\n" : "left\n";

unserialize('a:1:{i:0;a:1:{i:0;R:2;}}');
echo gc_collect_cycles() > 0 ? "collected\n" : "left\n";
