<?php
// Each encoding's characters both ways, and then random bytes, as digests.
error_reporting(E_ALL & ~E_DEPRECATED);
mt_srand(11);
$all = pack('N*', ...range(0x20, 0xD7FF), ...range(0xE000, 0xFFFD), ...range(0x1F300, 0x1F6FF), ...range(0x20000, 0x20FFF));
$pieces = ["\e", "\e(B", "\e(J", "\e(I", "\e\$B", "\e\$(D", "\e\$(Q", "\e\$)C", "\x0E", "\x0F", '~{', '~}', '~', '0!', 'a', '\\', "\n", '0'];
foreach (array_slice(mb_list_encodings(), 4) as $encoding) {
    // For what ISO-2022-KR lacks, php writes other characters.
    $characters = $encoding === 'ISO-2022-KR' ? mb_convert_encoding("a 한국어\n漢字 b", 'UTF-32BE') : $all;
    $written = mb_convert_encoding($characters, $encoding, 'UTF-32BE');
    $read = mb_convert_encoding($written, 'UTF-8', $encoding);
    $noise = '';
    for ($round = 0; $round < 300; $round++) {
        $bytes = implode(array_map(fn() => mt_rand(0, 2) ? chr(mt_rand(0x7E, 255)) : $pieces[mt_rand(0, 17)], range(0, 3)));
        $bytes = str_contains($encoding, 'SOFTBANK') ? strtr($bytes, "\e", 'e') : $bytes;
        $noise .= mb_convert_encoding($bytes, 'UTF-8', $encoding) . mb_strlen($bytes, $encoding);
    }
    printf("%s %08x %08x %08x\n", $encoding, crc32($written), crc32($read), crc32($noise));
}
foreach (['BASE64', 'UUENCODE', 'Quoted-Printable'] as $wrapper) {
    $wrapped = mb_convert_encoding(str_repeat("a=\xE9 b", 30) . "\nc\r\n", $wrapper, '8bit');
    echo $wrapped, "\n", md5(mb_convert_encoding($wrapped, '8bit', $wrapper)), "\n";
}
foreach (['日本語のテキスト' => 'SJIS', 'Zażółć gęślą' => 'ISO-8859-2', '한국어 텍스트' => 'EUC-KR', '中文文本' => 'BIG-5', 'Привет' => 'KOI8-R'] as $text => $encoding) {
    $bytes = mb_convert_encoding($text, $encoding);
    echo mb_detect_encoding($bytes, mb_list_encodings()), ' ', mb_detect_encoding($bytes, ['UTF-8', 'EUC-JP', $encoding]), "\n";
}
