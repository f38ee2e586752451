<?php
mt_srand(3);
$pieces = ['1', '2', '10', '.', '.', '-', '+', 'a', 'RC', 'pl', 'x', ' ', 'dev'];
$version = fn() => implode(array_map(fn() => $pieces[mt_rand(0, 12)], range(0, mt_rand(0, 3))));
for ($round = 1; $round <= 600; $round++) {
    $left = mt_rand(1, 2) . $version();
    echo '<=>'[version_compare($left, $round % 2 ? $left . $version() : $version() . '1') + 1], $round % 100 ? '' : "\n";
}
