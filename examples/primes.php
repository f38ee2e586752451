<?php

declare(strict_types=1);

/** @return Generator<int> */
function primesBelow(int $limit): Generator
{
    $isComposite = array_fill(0, $limit, false);
    for ($n = 2; $n < $limit; $n++) {
        if (!$isComposite[$n]) {
            yield $n;
            for ($multiple = $n * $n; $multiple < $limit; $multiple += $n) {
                $isComposite[$multiple] = true;
            }
        }
    }
}

$limit = (int) ($argv[1] ?? 50);
echo implode(' ', iterator_to_array(primesBelow($limit))), "\n";
