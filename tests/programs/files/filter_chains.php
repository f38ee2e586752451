<?php // When filters are called and flushed, and what the standard ones make of odd input.

set_error_handler(fn($level, $message) => print " [$message]");

class Noting extends php_user_filter
{
    public function filter($in, $out, &$consumed, $closing): int
    {
        $seen = [];
        while ($bucket = stream_bucket_make_writeable($in)) {
            $seen[] = $bucket->data;
            $consumed += $bucket->datalen;
            stream_bucket_append($out, $bucket);
            stream_bucket_append($out, stream_bucket_new($this->stream, '+'));
        }
        echo " $this->filtername", json_encode([$seen, $closing, get_debug_type($this->stream)]);
        return $this->params[0] ?? PSFS_PASS_ON;
    }

    public function onClose(): void
    {
        echo " close $this->filtername";
    }
}
stream_filter_register('note.*', Noting::class);

function holding(string $text = '')
{
    $stream = fopen('php://memory', 'w+');
    fwrite($stream, $text);
    rewind($stream);
    return $stream;
}

foreach ([PSFS_PASS_ON, PSFS_FEED_ME, PSFS_ERR_FATAL] as $verdict) {
    $stream = holding();
    $first = stream_filter_append($stream, 'note.a', STREAM_FILTER_WRITE, [$verdict]);
    stream_filter_append($stream, 'note.b', STREAM_FILTER_WRITE);
    echo json_encode([fwrite($stream, 'ab'), ftell($stream), fflush($stream), rewind($stream)]), "\n";
    echo json_encode([stream_filter_remove($first), fclose($stream)]), "\n";

    $stream = holding('abc');
    stream_filter_append($stream, 'note.a', STREAM_FILTER_READ, [$verdict]);
    stream_filter_append($stream, 'note.b', STREAM_FILTER_READ);
    echo json_encode([fread($stream, 2), fread($stream, 20), feof($stream), fclose($stream)]), "\n";
}

function through(string $filter, string $text, $options = []): void
{
    $stream = holding($text);
    echo $filter, stream_filter_append($stream, $filter, STREAM_FILTER_READ, $options) ? ' ' . json_encode(stream_get_contents($stream)) : '', "\n";
}

through('unknown', '');
through('convert.unknown', '');
through('convert.base64-encode', 'a', 5);
through('convert.BASE64-ENCODE', 'abcdefghij', ['line-length' => 9]);
foreach (['YQ', 'YQ==YQ==', 'Y*Q=', '===', "YW\nJj"] as $text) {
    through('convert.base64-decode', $text);
}
foreach (['a=ZZ', 'a=4', "a= \nb", "a=\nb=\r\nc=\rd=4a"] as $text) {
    through('convert.quoted-printable-decode', $text);
}
foreach (['zz', "2;x\nab\n1\ncXrest", "3\r\nabc\r\n0\r\nTrailer: 1\r\n"] as $text) {
    through('dechunk', $text);
}
$lines = ['line-length' => 10, 'line-break-chars' => "\n"];
foreach ([[], ['line-length' => 10], $lines, $lines + ['binary' => 1], ['line-length' => 10, 'force-encode-first' => 1]] as $options) {
    through('convert.quoted-printable-encode', "ab c \nd  e\t\r\nabcdefgh ijklmno\xffp qr  \nx y ", $options);
}
