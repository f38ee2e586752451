<?php
// The first element is found behind the holes that removals leave, in copies and after the array has emptied.
function report(array $array) {
    echo json_encode([array_key_first($array), reset($array), array_slice($array, 0, 2, true), isset($array[2])]), "\n";
}

foreach ([5, 40] as $size) {
    $queue = [];
    for ($key = 0; $key < $size; $key++) {
        $queue[$key % 2 ? "k$key" : $key] = $key;
    }
    unset($queue['k1']);
    report($queue);
    unset($queue[0]);
    report($queue);
    $copy = $queue;
    unset($copy[2]);
    $copy[0] = 'again';
    report($copy);
    report($queue);
    while (count($queue) > 1) {
        unset($queue[array_key_first($queue)]);
    }
    report($queue);
    unset($queue[array_key_first($queue)]);
    report($queue);
    $queue['new'] = 1;
    $queue[] = 2;
    report($queue);
}
