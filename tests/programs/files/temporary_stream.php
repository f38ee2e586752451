<?php // php://temp keeps its contents and its position when it moves to a file.

$stream = fopen('php://temp/maxmemory:8', 'w+');
fwrite($stream, 'abcdef');
fseek($stream, 4);
echo json_encode([stream_supports_lock($stream), fwrite($stream, '123456'), stream_supports_lock($stream)]), "\n";
echo json_encode([ftell($stream), stream_get_contents($stream, offset: 0), ftruncate($stream, 3), fstat($stream)['size']]), "\n";

ini_set('memory_limit', '8M');
$stream = fopen('php://temp', 'w+');
for ($round = 0; $round < 160; $round++) {
    fwrite($stream, str_repeat('x', 1 << 16));
}
echo ftell($stream), "\n";

// A read takes no more from memory than it was asked for, so it sees a later change.
$stream = fopen('php://memory', 'w+');
fwrite($stream, 'abcdef');
rewind($stream);
echo fread($stream, 2), ftruncate($stream, 3), fread($stream, 9), "\n";
