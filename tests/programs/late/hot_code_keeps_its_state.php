<?php
eval('
trait Counts { function tick() { static $n = 0; return ++$n; } }
class Clock { use Counts { tick as tock; } }
function numbers($n) { for ($i = 0; $i < $n; $i++) yield $i; }
function first($n) { foreach (numbers($n) as $i) return $i + $n; }
function fib($n) { return $n < 2 ? $n : fib($n - 1) + fib($n - 2); }
');
[$clock, $started, $sum] = [new Clock, numbers(3), 0];
$started->current();
for ($i = 0; $i < 30000; $i++) $sum += $clock->tick() + $clock->tock() + first(2);
$started->next();
echo $sum, ' ', $started->current(), ' ', fib(22), "\n";
