<?php
function pick($a, $b, int $index) {
    for ($i = 0; $i < 3; $i++) {
        $sum = $a + $a;
        $a = [$b, $sum][$index];
        if ($a === null) return $sum;
    }
    return $a;
}
echo json_encode([pick([$argc], [2], $argc), pick($argc, 2, 0)]), "\n";
