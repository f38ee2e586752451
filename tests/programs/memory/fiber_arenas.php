<?php
function count_up(string $name, int $n): void {
    for ($i = 0; $i < $n; $i++) {
        $label = "$name-$i";
        Fiber::suspend();
        echo $label, "\n";
    }
}
$fibers = [new Fiber(fn() => count_up('first', $argc + 1)), new Fiber(fn() => count_up('second', $argc + 2))];
foreach ($fibers as $fiber) $fiber->start();
for ($round = 0; $round < 3; $round++) {
    $label = "round $round";
    foreach ($fibers as $fiber) if ($fiber->isSuspended()) $fiber->resume();
    echo $label, "\n";
}
