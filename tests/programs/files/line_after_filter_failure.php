<?php // A line that a failing filter cuts short is not given as the last one.

class FailsLater extends php_user_filter
{
    private int $calls = 0;

    public function filter($in, $out, &$consumed, bool $closing): int
    {
        while ($bucket = stream_bucket_make_writeable($in)) {
            stream_bucket_append($out, $bucket);
        }

        return $this->calls++ === 0 ? PSFS_PASS_ON : PSFS_ERR_FATAL;
    }
}

stream_filter_register('fails', FailsLater::class);
foreach ([fgets(...), fn ($stream) => stream_get_line($stream, 0, "\n")] as $read) {
    $stream = fopen('php://memory', 'r+');
    fwrite($stream, str_repeat(str_repeat('x', 4999) . "\n", 5));
    rewind($stream);
    stream_filter_append($stream, 'fails', STREAM_FILTER_READ);
    for ($attempt = 0; $attempt < 3; $attempt++) {
        $line = $read($stream);
        var_dump($line === false ? $line : strlen($line));
    }
}
