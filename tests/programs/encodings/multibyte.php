<?php
$text = 'Straße ΟΔΟΣ 日本語';
echo mb_strlen($text), ' ', mb_strwidth($text), ' ', mb_substr($text, -3, 2), ' ', mb_stripos($text, 'δος'), "\n";
foreach ([MB_CASE_UPPER, MB_CASE_LOWER, MB_CASE_TITLE, MB_CASE_FOLD] as $mode) {
    echo mb_convert_case($text, $mode), "\n";
}
echo mb_strimwidth($text, 7, 9, '…'), '|', mb_strcut($text, 5, 6), '|', mb_str_pad('é', 4, '·', STR_PAD_LEFT), "\n";
foreach (['UTF-16LE', 'ISO-8859-1', 'SJIS', 'ISO-2022-JP', 'UTF-7'] as $encoding) {
    $bytes = mb_convert_encoding('é日a', $encoding);
    echo $encoding, ' ', bin2hex($bytes), ' ', mb_convert_encoding($bytes, 'UTF-8', $encoding), "\n";
}
echo mb_scrub("a\xE2\x82b"), ' ', mb_detect_encoding("caf\xE9", 'UTF-8, ISO-8859-1'), "\n";
echo mb_encode_mimeheader('Subject: café'), ' ', mb_ereg_replace('(é+)', '<\1>', 'créée'), "\n";
