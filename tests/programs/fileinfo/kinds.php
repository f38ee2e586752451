<?php
$png = base64_decode('iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==');
$samples = [
    '', 'a', "plain\r\n", "caf\xE9\n", "é\n", "\x01\x02\x03", '{"a": [1, -2.5e3, "\"", null]}', '{"a": }', "[1]\n[2]\n",
    "a,b,c\n1,\"2,\n\",3\n", "a,b\n1,2\n3,4\n", "a,b,c\n1,2,3\n", "<?php echo 1;\n", "<!DOCTYPE html>\n<p>é", "<?xml version=\"1.0\"?>\n<a/>\n",
    "<?xml version=\"1.0\"?>\n<svg/>\n", "#!/bin/sh\necho\n", "%PDF-1.7\n", "\xFF\xFEa\0\n\0", $png, "GIF89a\x02\0\x03\0\x80\0\0",
];
foreach ($samples as $sample) {
    echo implode(' | ', array_map(fn(int $flags) => new finfo($flags)->buffer($sample), [FILEINFO_MIME, FILEINFO_EXTENSION, FILEINFO_NONE])), "\n";
}
$stream = fopen('php://memory', 'w+');
fwrite($stream, $png);
var_dump(mime_content_type($stream), ftell($stream), mime_content_type('/'), finfo_file(finfo_open(FILEINFO_MIME_TYPE), 'data:,<html>'));
