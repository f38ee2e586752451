<?php
final class Sum { function __construct(public int|float $total) {} }
class Registry { static $seen; }

// An object that is carried round a loop, through an overflow and back, and is shared on the way.
function carry(int $step): array {
    $sum = new Sum(0);
    for ($i = 0; $i < 6; $i++) {
        $sum = new Sum($i == 3 ? 0 : $sum->total + $step);
        if (is_float($sum->total)) {
            try { Registry::$seen = $sum; throw new Exception; } catch (Exception) { $sum->total = -1; }
        }
    }
    return [$sum->total, Registry::$seen?->total];
}
echo json_encode([carry($argc), carry(PHP_INT_MAX - $argc)]), "\n";

// A result that is handed over in parts, unless something else holds it.
function chain(int $n): Sum {
    $sum = new Sum($n > 0 ? chain($n - 1)->total + $n : 0);
    return $sum;
}
function fibonacci($n): array {
    if ($n < 1) return [$n, 1];
    [$a, $b] = fibonacci($n - 1);
    return [$b, $a + $b];
}
for ($i = 0; $i < 2; $i++) echo chain($argc + $i)->total, ' ', fibonacci(91 + $i + $argc)[1], "\n";

function swap(&$a, &$b) { [$a, $b] = [$b, $a]; $a++; }
function difference(int $a, int $b) { swap($a, $b); return $a - $b; }
for ($i = 0; $i < 2; $i++) echo difference($argc, $i ? PHP_INT_MAX : 5), "\n";

function scaled(int $factor, int $n): int {
    $scale = fn(int $value) => $value * $factor;
    for ($total = 0; $n > 0; $n--) $total += $scale($n);
    return $total;
}
echo scaled(3, $argc + 3), "\n";
