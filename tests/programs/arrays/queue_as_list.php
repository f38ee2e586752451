<?php
// A list that PHP turns into a hash keeps its next key, wherever Sengi stores it.
function drained(int $rounds): array
{
    $queue = [];
    for ($i = $head = 0; $i < $rounds; $i++) {
        $queue[] = $i;
        $queue[] = -$i;
        unset($queue[$head++]);
    }
    return $queue;
}

foreach ([3, 4, 5, 9, 40] as $rounds) {
    $queue = drained($rounds);
    $copy = $queue;
    $last = array_key_last($copy);
    unset($copy[$last], $copy[$last - 1]);
    $copy[$last - 1] = 'refilled';
    $copy[] = 'appended';
    echo array_key_first($queue), ' ', count($queue), ' ', json_encode(array_slice($copy, -3, null, true)), "\n";
    array_pop($queue);
    $queue[] = 'again';
    $queue[0] = 'front';
    echo json_encode(array_slice($queue, -2, null, true)), "\n";
}
