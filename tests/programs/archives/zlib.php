<?php // Compressed bytes are those of stock zlib, whichever way they are made.

$text = '';
mt_srand(1);
for ($line = 0; $line < 6000; $line++) {
    $text .= str_repeat(chr(mt_rand(97, 104)), mt_rand(1, 9)) . " $line " . mt_rand(0, 999) . "\n";
}
foreach (range(-1, 9) as $level) {
    echo $level, ' ', md5(gzdeflate($text, $level) . gzencode($text, $level) . gzcompress($text, $level)), "\n";
}

foreach ([['strategy' => ZLIB_RLE], ['memory' => 1, 'window' => 9], ['dictionary' => ['aaa', 'bbb']]] as $options) {
    foreach ([ZLIB_ENCODING_RAW, ZLIB_ENCODING_DEFLATE] as $encoding) {
        [$deflate, $inflate, $packed] = [deflate_init($encoding, $options), inflate_init($encoding, $options), ''];
        foreach (str_split($text, 7001) as $index => $piece) {
            $packed .= deflate_add($deflate, $piece, [ZLIB_NO_FLUSH, ZLIB_BLOCK, ZLIB_FULL_FLUSH][$index % 3]);
        }
        $packed .= deflate_add($deflate, '', ZLIB_FINISH);
        $plain = implode(array_map(fn(string $piece) => inflate_add($inflate, $piece), str_split("{$packed}rest", 4099)));
        echo md5($packed), ' ', json_encode([$plain === $text, inflate_get_status($inflate)]), "\n";
    }
}
echo json_encode(array_map(fn(int $most) => strlen(@gzinflate(gzdeflate($text), $most)), [1, 70000, 80000, 84000])), "\n";

$path = tempnam(sys_get_temp_dir(), 'zlib');
$file = gzopen($path, 'w6f');
echo json_encode([gzwrite($file, $text), gzseek($file, 5, SEEK_CUR), gzrewind($file), gzputs($file, "end\n"), gzclose($file)]), "\n";
file_put_contents("compress.zlib://$path", str_repeat('long', 3000), FILE_APPEND);
echo md5_file($path), ' ', json_encode(array_map(strlen(...), array_slice(gzfile($path), -3))), "\n";
$file = gzopen($path, 'r');
echo json_encode([gzseek($file, 50000), gzgets($file), gzseek($file, 3), gzgetc($file), gztell($file), gzeof($file)]), "\n";
echo json_encode([gzseek($file, 1 << 30), gzread($file, 1), gzeof($file)]), "\n";

$file = fopen($path, 'w');
stream_filter_append($file, 'zlib.deflate', STREAM_FILTER_WRITE, ['level' => 3, 'window' => 31]);
fwrite($file, $text);
fflush($file);
fwrite($file, 'tail');
fclose($file);
$file = fopen($path, 'r');
stream_filter_append($file, 'zlib.inflate', STREAM_FILTER_READ, ['window' => 47]);
echo md5_file($path), ' ', json_encode(stream_get_contents($file) === "{$text}tail"), "\n";
file_put_contents($path, 'not compressed');
echo json_encode([gzfile($path), @gzdecode('not compressed'), @zlib_decode(substr(gzencode($text), 0, 500))]), "\n";
unlink($path);
