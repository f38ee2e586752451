<?php
// Which of two values that tie, or do not compare, is the extreme depends on how it is asked for.
$pairs = [[1, NAN], [1.0, NAN], ['1', NAN], [['a' => 1], ['b' => 1]], [1, 1.0], ['1', 1], [0.0, -0.0]];
foreach ([...$pairs, ...array_map('array_reverse', $pairs)] as [$a, $b]) {
    echo serialize([max($a, $b), max($a, $b, $b), max([$a, $b]), min($a, $b), min($a, $b, $b), min([$a, $b])]), "\n";
}
