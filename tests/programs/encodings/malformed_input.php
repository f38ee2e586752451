<?php // Where an error ends, and what it matches.

foreach (['&2AE', '&2AE-', '&2AE x', '&2AEA', '&2AF'] as $text) {
    echo $text, ' ', mb_convert_encoding($text, 'UTF-8', 'UTF7-IMAP'), "\n";
}
echo mb_convert_encoding('~{*B#~} ~{z0!~}', 'UTF-8', 'HZ'), "\n";
echo @mb_convert_encoding('YWéJj*', 'UTF-8', 'BASE64'), ' ', @mb_strlen('YQ==é', 'BASE64'), "\n";
foreach ([["a\xFFb", 'b'], ["a\x80\x80b", 'b'], ["a\x80", "\xFF"], ["é\xFFx\xFF", "\xFF"]] as [$text, $part]) {
    echo json_encode([mb_strpos($text, $part), mb_strrpos($text, $part), mb_strpos($text, $part, -1)]), "\n";
}
