<?php
mt_srand(5);
$list = new SplDoublyLinkedList();
$fixed = new SplFixedArray();
for ($step = 1; $step <= 600; $step++) {
    match (count($list) ? mt_rand(0, 4) : 0) {
        0, 1 => $list->add(mt_rand(0, count($list)), $step),
        2 => $list->unshift("s$step"),
        3 => $list->offsetUnset(mt_rand(0, count($list) - 1)),
        4 => $list->shift(),
    };
    $fixed->setSize(max(1, count($fixed) + mt_rand(-3, 3)));
    $fixed[mt_rand(0, count($fixed) - 1)] = $step;
    if ($step % 100 === 0) { echo md5(json_encode([iterator_to_array($list), $fixed])), "\n"; }
}
