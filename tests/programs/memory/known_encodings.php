<?php
function describe(int $n): void {
    foreach ([1, 2] as $_) {
        $ascii = "Item #$n";
        $text = "é$n";
        $broken = substr($text, 1);
        echo mb_strlen($ascii), mb_strlen($text), mb_strtoupper($ascii), mb_strtoupper($text), mb_substr($ascii, -3, 2), "\n";
        echo json_encode([mb_check_encoding($text), mb_check_encoding($broken), mb_strlen($ascii, 'UTF-16')]), "\n";
    }
}
describe($argc * 100);
