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

$mixed = ['a' => 1, 5 => 2, 'b' => 3, 9 => 4];
attempt(fn() => [array_slice($mixed, 1, -1), array_slice($mixed, -2, null, true), array_reverse($mixed)]);
attempt(fn() => [array_chunk($mixed, 3, true), array_pad($mixed, -6, 0), array_fill(-2, 3, 'x')]);
attempt(fn() => [array_splice($mixed, 1, 2, ['p', 'q', 'r']), $mixed, array_unshift($mixed, 0), $mixed]);
attempt(fn() => array_merge_recursive(['k' => 1, 'n' => ['a']], ['k' => [2], 'n' => 'b', 7]));
attempt(fn() => array_replace_recursive(['n' => [1, 2]], ['n' => [1 => 'b'], 'm' => 0]));
attempt(fn() => array_column([['id' => 7, 'v' => 'a'], (object) ['id' => 8, 'v' => null], 3], 'v', 'id'));
attempt(fn() => [array_diff([1, '2', 3.0], ['3']), array_intersect_key($mixed, ['a' => 0]), array_unique([1, '1', 2, 1.0])]);
attempt(fn() => array_udiff(range(1, 40), range(2, 39), fn($left, $right) => $left <=> $right));
attempt(fn() => [array_map(null, [1, 2], ['a']), array_sum([1, '2.5', [3]]), max([1, 'a', 2.5]), min(3, 2.0, 2)]);
foreach ([[5, 1, 2], ['a', 'e', 2], [0, 1, 0.25], ['a', 2], [1, 2, 3], [1, 2, -1]] as $arguments) {
    attempt(fn() => range(...$arguments));
}

$tree = [1, [2, [3]]];
array_walk_recursive($tree, function (&$leaf, $key, $factor) { $leaf *= $factor; }, 10);
echo json_encode([$tree, count($tree, COUNT_RECURSIVE), end($tree), key($tree), prev($tree), prev($tree)]), "\n";
