<?php
// PHP orders the operands of a commutative operator by what they are, and its messages show the order.
function five() { return 5; }
$list = [$argc];
foreach ([fn() => 2 * $list, fn() => five() & $list, fn() => $list[0] | [], fn() => 2 + $list] as $attempt) {
    try { $attempt(); } catch (TypeError $e) { echo $e->getMessage(), "\n"; }
}
