<?php // A cut of UTF-16 has whole characters, and no byte order mark.

foreach (["\xFF\x01", "\xFE\xFF\0a\0b", "\xFF\xFEa\0b\0", "\0a\0b\0c"] as $text) {
    foreach ([[0, 2], [1, 2], [0, 4], [2, 2], [3, 2], [1, 3], [2, 9], [1, null]] as [$start, $length]) {
        echo '[', bin2hex(mb_strcut($text, $start, $length, 'UTF-16')), ']';
    }
    echo "\n";
}
