<?php // Blocks of one size after another keep their contents while those around them are joined and cut again.

$kept = [];
for ($phase = 1; $phase <= 12; $phase++) {
    $rows = [];
    for ($i = 0; $i < 6000; $i++) { $rows[] = str_repeat(chr(64 + $phase), 70 * $phase + $i % 40); }
    for ($i = 0; $i < 6000; $i += 97 * $phase) { $kept[] = $rows[$i]; }
    if ($phase % 4 == 0) { $rows = []; gc_mem_caches(); }
}
echo count($kept), ' ', md5(implode(',', $kept)), "\n";
