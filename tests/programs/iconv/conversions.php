<?php
set_error_handler(function (int $level, string $text): bool { echo "[$text] "; return true; });
function show(mixed ...$values): void { echo json_encode($values, JSON_UNESCAPED_UNICODE), "\n"; }

foreach (['CP437' => 'é░', 'MACINTOSH' => 'é∑', 'CP1250' => 'Łź', 'CP037' => 'Hi', 'EUC-KR' => '한a', 'GB18030' => '中😀', 'BIG5' => '中', 'ISO-2022-JP' => 'a日b', 'UTF-16' => 'a😀', 'UTF-7' => 'é+'] as $set => $text) {
    $bytes = iconv('UTF-8', $set, $text);
    show($set, bin2hex($bytes), iconv($set, 'UTF-8', $bytes), iconv_strlen($bytes, $set));
}
show(iconv('UTF-8', 'ASCII//TRANSLIT', '“Größe” – 5 € ½…'), iconv('UTF-8', 'ASCII//TRANSLIT//IGNORE', '日œ'), iconv('UTF-8', 'ASCII//TRANSLIT', '日'));
show(iconv('UTF-8', 'UTF-8//IGNORE', "a\xFFb"), iconv('SJIS', 'UTF-8', "a\x93"), iconv('UTF-16LE', 'UTF-8', "a\0\x3D\xD8"), iconv('BASE64', 'UTF-8', 'a'));
show(iconv_substr('größer', -3, -1), iconv_strpos('äöäö', 'ö', -2), iconv_strrpos('äöäö', 'ä'), iconv_strlen("\xC3"));

show(iconv_mime_encode('Subject', str_repeat('Grüße ', 12)), iconv_mime_encode('To', str_repeat('é_?', 12), ['scheme' => 'Q', 'output-charset' => 'latin1']));
show(iconv_mime_decode("=?utf-8?B?w6k=?=\r\n =?latin1?Q?=E9_a?= b"), iconv_mime_decode('=?none?Q?a?=', ICONV_MIME_DECODE_CONTINUE_ON_ERROR), iconv_mime_decode('=?utf-8?X?a?='));
show(iconv_mime_decode_headers("A: 1\r\nB: 2\r\n\t3\r\nA: =?utf-8?Q?4?=\r\nA: 5\r\n\r\nBody: no"));

// A filter gets characters in pieces, and writes one byte order mark.
$stream = fopen('php://memory', 'w+');
$filter = stream_filter_append($stream, 'convert.iconv.UTF-8/UTF-16', STREAM_FILTER_WRITE);
foreach (str_split('aéö') as $byte) {
    fwrite($stream, $byte);
}
stream_filter_remove($filter);
show(bin2hex(stream_get_contents($stream, offset: 0)));
