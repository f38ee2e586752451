<?php // Lists whose storage changes in the middle of a run that is being copied.

$shared = 'shared';
$lists = [[], [1, 2], [1.5], [1, 'a', 2, [3]], [1, 2.5, 3], [0.5, &$shared, null], ['b', 4]];
foreach ($lists as $left) {
    foreach ($lists as $right) {
        $merged = array_merge($left, $right);
        echo json_encode([$merged, [...$right, ...$left], array_slice($merged, 1, 3)]), "\n";
    }
}
$merged = array_merge([1], $lists[5]);
$shared = 'changed';
echo json_encode($merged), "\n";
