<?php
function edges(int $n, int $top): array {
    $all = [];
    for ($i = $top - 2; $i <= $top && count($all) < 12; $i++) {
        array_push($all, $i + 1, $i % 8, intdiv(($n & 15) - 9, 4), ($n & 255) << 56);
        if (!is_int($i + 1)) break;
    }
    return $all;
}
echo json_encode([edges($argc * 200, PHP_INT_MAX), edges($argc, -3)]), "\n";

function bytes(string $text, int $from): int {
    for ($sum = 0, $i = $from; $i < strlen($text); $i++) $sum += ord($text[$i]);
    return $sum;
}
echo bytes('abc', $argc), ' ', bytes('abc', -$argc), "\n";
