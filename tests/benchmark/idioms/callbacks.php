<?php // array_map, array_filter and array_reduce over small closures.

function main(int $rounds): int
{
    $total = 0;
    $numbers = range(1, 200);
    for ($round = 0; $round < $rounds; $round++) {
        $scaled = array_map(fn (int $n) => $n * $round, $numbers);
        $total += array_reduce($scaled, fn (int $sum, int $n) => $sum + $n % 7, 0);
        $total += count(array_filter($scaled, fn (int $n) => $n % 16 === 0));
    }

    return $total;
}

echo main(20000 * (int) ($argv[1] ?? 1)), "\n";
