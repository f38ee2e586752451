<?php // Arithmetic that has cheaper forms: constant divisors and masks, single bits, and choices without a branch.

function patterns(int $n, int $by): array
{
    return [
        $n % 2, $n % 8, $n % 7, $n % 10, ($n & 1023) % 16, ($n & 1023) % 3, $n % 4294967296,
        $n & 255, $n & 0xFFFFFFFF, $n & 4 ? 1 : 0, $n & $by ? 0 : 1, ($n >> $by) & 1 ? 5 : 6,
        $n << $by, $by << $by, $n >> $by, $n < $by ? $n ^ 1 : $by, $n * 1.0 == 0.0 ? 1 : 2, $n * -0.5 == 3.5 ? 1 : 2,
    ];
}

foreach ([0, 1, -1, 7, -7, -8, 300, -4294967297, PHP_INT_MAX, PHP_INT_MIN] as $n) {
    foreach ([0, 2, 63] as $by) {
        echo implode(' ', patterns($n, $by)), "\n";
    }
}
