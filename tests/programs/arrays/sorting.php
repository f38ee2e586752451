<?php

function attempt(callable $work): void
{
    try {
        echo json_encode($work(), JSON_PRESERVE_ZERO_FRACTION | JSON_UNESCAPED_SLASHES), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}

set_error_handler(function (int $level, string $message) {
    echo "[$level] $message\n";
});

$words = ['b' => 'img12', 'a' => 'IMG10', 'd' => 'img2', 'c' => '10', 'e' => '9'];
foreach (['sort', 'rsort', 'asort', 'arsort', 'ksort', 'krsort'] as $sort) {
    foreach ([SORT_REGULAR, SORT_NUMERIC, SORT_STRING | SORT_FLAG_CASE, SORT_NATURAL] as $flags) {
        $copy = $words;
        $sort($copy, $flags);
        echo $sort, ' ', $flags, ' ', json_encode($copy), "\n";
    }
}

$numbers = range(0, 39);
usort($numbers, fn($left, $right) => $left % 3 <=> $right % 3);
echo implode(' ', $numbers), "\n";

$numbers = [3, 1, 2];
usort($numbers, fn($left, $right) => $left > $right);
echo implode(' ', $numbers), "\n";

$numbers = range(1, 100);
usort($numbers, fn() => mt_rand(-1, 1));
echo array_sum($numbers), "\n";

$ages = [30, 25, 30];
$names = ['x' => 'Cy', 'y' => 'Al', 5 => 'Bo'];
array_multisort($ages, SORT_DESC, $names);
echo json_encode([$ages, $names]), "\n";
attempt(fn() => array_multisort($ages, SORT_ASC, SORT_DESC));
