<?php
$samples = [
    "GIF89a\x02\x01\x03\0\x91\0\0",
    "\x89PNG\r\n\x1A\n" . pack('Na4NNC5', 13, 'IHDR', 640, 480, 16, 2, 0, 0, 0),
    "\xFF\xD8\xFF\xE1\0\x05abc\xFF\xFF\xC2" . pack('nCnnC', 8, 8, 30, 40, 3) . "\xFF\xDA\0\0",
    'BM' . pack('V4llvv', 0, 0, 0, 40, 7, -9, 1, 24),
    "MM\0*" . pack('NnnnNnnnnNNN', 8, 2, 256, 3, 1, 11, 0, 257, 4, 1, 12, 0),
    "RIFF\0\0\0\0WEBPVP8L\0\0\0\0\x2F" . pack('V', 99 | 49 << 14) . "\0\0\0\0\0",
    "\0\0\1\0\1\0" . pack('C4vvVV', 0, 32, 0, 0, 1, 8, 0, 0),
    "#define a_width 16\n#define a_height 8\n",
    '<?xml version="1.0"?><!-- > --><svg stroke-width="1" width="4cm" height=\'8\'/>',
    'not an image at all',
    "\xFF\xD8\xFF\xE0\0",
];
foreach ($samples as $sample) {
    echo json_encode([getimagesizefromstring($sample, $info), $info], JSON_UNESCAPED_SLASHES), "\n";
}
// The size comes after more than is read at first.
$late = "\xFF\xD8" . str_repeat("\xFF\xFE\xFF\xFF" . str_repeat('.', 65533), 3) . "\xFF\xC0" . pack('nCnnC', 8, 8, 1, 2, 1) . "\xFF\xD9";
echo getimagesize('data:;base64,' . base64_encode($late))[3], "\n";
var_dump(image_type_to_extension(IMAGETYPE_WEBP, false), image_type_to_extension(0), image_type_to_mime_type(IMAGETYPE_ICO));
