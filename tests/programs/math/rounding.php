<?php
foreach (RoundingMode::cases() as $mode) {
    echo str_pad($mode->name, 18);
    echo json_encode([round(2.5, 0, $mode), round(-0.285, 2, $mode), round(1250, -2, $mode)]), "\n";
}
var_dump(abs(PHP_INT_MIN), intdiv(-7, 2), fmod(-7, 2), log(8, 2), hexdec('ffffffffffffffff'));
echo base_convert('zz', 36, 2), ' ', dechex(-1), "\n";
