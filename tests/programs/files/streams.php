<?php

function attempt(callable $work): void
{
    try {
        echo json_encode($work(), JSON_PRESERVE_ZERO_FRACTION | JSON_UNESCAPED_SLASHES), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}

set_error_handler(function (int $level, string $message) {
    echo "[$level] $message\n";
});

foreach ([fopen('php://memory', 'w+'), tmpfile()] as $stream) {
    fwrite($stream, "alpha\nbeta|gamma\n");
    fputcsv($stream, ['a b', "line\nbreak", 3], escape: '');
    rewind($stream);
    attempt(fn() => [fgets($stream), stream_get_line($stream, 0, '|'), fgetc($stream), ftell($stream), fgets($stream, 3)]);
    attempt(fn() => [fgets($stream), fgetcsv($stream, escape: ''), feof($stream), fread($stream, 5), feof($stream)]);
    attempt(fn() => [fseek($stream, 2), fwrite($stream, 'PH'), ftruncate($stream, 5), stream_get_contents($stream, offset: 0)]);
    fclose($stream);
    attempt(fn() => fread($stream, 1));
}
attempt(fn() => file('data:text/plain,a%0D%0A%0Ab', FILE_IGNORE_NEW_LINES | FILE_SKIP_EMPTY_LINES));

class Shouting
{
    public $context;
    private string $rest;

    public function stream_open(string $url): bool
    {
        $this->rest = strtoupper(substr($url, strlen('shout://')));
        return true;
    }

    public function stream_read(int $count): string
    {
        [$piece, $this->rest] = [substr($this->rest, 0, 2), substr($this->rest, 2)];
        return $piece;
    }

    public function stream_eof(): bool
    {
        return $this->rest === '';
    }
}

stream_wrapper_register('shout', Shouting::class);
attempt(fn() => fgets(fopen('shout://hello', 'r')));
attempt(fn() => unlink('shout://hello'));
