<?php // A byte that is replaced in place shows neither in a copy of the string nor in its remembered hash.

$grid = array_fill(0, 2, str_repeat('.', 3));
$board = new stdClass();
$board->row = $line = str_repeat('é', 2);
$seen = [];
for ($i = 0; $i < 5; $i++) {
    [$before, $seen[$line], $wasText] = [$grid, $i, preg_match('//u', $line)];
    $grid[$i % 2][$i] = $line[$i] = $board->row[$i] = chr(65 + $i);
    echo json_encode([$before, $grid, isset($seen[$line]), $wasText, preg_match('//u', $line), bin2hex($board->row)]), "\n";
}
