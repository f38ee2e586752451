<?php // Tables, searches, and the edges of both.

function dense(int $n): string
{
    switch ($n) {
        case -2: return 'a';
        case 0: case 1: return 'b';
        case 3: return 'c';
        case 0: return 'never';
        case 4: echo '.';
        case 6: return 'd';
        default: return '-';
    }
}

function sparse(int $n): int
{
    return match ($n) {
        PHP_INT_MIN => 1, -500 => 2, 0 => 3, 10, 11, 12, 13, 15, 16 => 4, 1 << 40 => 5, PHP_INT_MAX => 6, default => 0,
    };
}

foreach ([PHP_INT_MIN, -500, ...range(-3, 17), (1 << 32) + 3, 1 << 40, PHP_INT_MAX] as $n) {
    echo $n, ' ', dense($n), ' ', sparse($n), "\n";
}
