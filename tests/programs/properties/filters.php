<?php // The standard filters undo each other, however the bytes are cut into writes.

function through(string $filter, string $bytes, array $options = []): string
{
    $stream = fopen('php://temp/maxmemory:64', 'w+');
    $handle = stream_filter_append($stream, $filter, STREAM_FILTER_WRITE, $options);
    foreach (str_split($bytes, mt_rand(1, 9)) as $piece) {
        fwrite($stream, $piece);
    }
    stream_filter_remove($handle);
    return stream_get_contents($stream, offset: 0);
}

mt_srand(1);
$alphabet = "ab =\t\r\n\0\xff";
$failures = 0;
for ($round = 0; $round < 200; $round++) {
    $bytes = $chunked = '';
    for ($count = mt_rand(0, 20); $count > 0; $count--) {
        $piece = str_repeat($alphabet[mt_rand(0, strlen($alphabet) - 1)], mt_rand(1, 3));
        $bytes .= $piece;
        $chunked .= dechex(strlen($piece)) . "\r\n$piece\r\n";
    }
    $options = ['line-length' => mt_rand(0, 20), 'binary' => true];
    foreach (['base64', 'quoted-printable'] as $coding) {
        $encoded = through("convert.$coding-encode", $bytes, $options);
        $failures += (int) (through("convert.$coding-decode", $encoded) !== $bytes);
    }
    $failures += (int) (through('dechunk', "{$chunked}0\r\n\r\n") !== $bytes);
}
echo "$round rounds, $failures failures\n";
