<?php // Which methods of a program's wrapper each function calls, and in what order.

class Spy
{
    public $context;
    private string $text = "key = value\n";
    private int $position = 0;

    public function __call($name, $arguments)
    {
        echo ' ', str_replace('stream_', '', $name), json_encode($arguments, JSON_UNESCAPED_SLASHES);
        switch ($name) {
            case 'stream_read':
                $piece = substr($this->text, $this->position, $arguments[0]);
                $this->position += strlen($piece);
                return $piece;
            case 'stream_seek':
                $this->position = $arguments[0] + ($arguments[1] === SEEK_CUR ? $this->position : 0);
                return true;
        }
        return match ($name) {
            'stream_eof' => $this->position >= strlen($this->text),
            'stream_write' => strlen($arguments[0]),
            'stream_tell' => $this->position,
            'stream_stat', 'url_stat' => ['size' => strlen($this->text), 'mode' => 0100644],
            'dir_readdir' => false,
            default => true,
        };
    }
}
stream_wrapper_register('spy', Spy::class);

$steps = [
    'whole' => fn() => file_get_contents('spy://a'),
    'part' => fn() => file_get_contents('spy://a', length: 3),
    'rest' => fn() => file_get_contents('spy://a', offset: 3),
    'lines' => fn() => file('spy://a'),
    'append' => fn() => file_put_contents('spy://a', 'x', LOCK_EX | FILE_APPEND),
    'pieces' => fn() => file_put_contents('spy://a', ['x', 'y']),
    'copy' => fn() => copy('spy://a', 'spy://b'),
    'hash' => fn() => md5_file('spy://a'),
    'ini' => fn() => parse_ini_file('spy://a'),
    'log' => fn() => error_log('x', 3, 'spy://a'),
    'stat' => fn() => [is_file('spy://1'), is_link('spy://2'), filesize('spy://2'), file_exists('spy://3')],
    'search' => function () {
        set_include_path('spy://lib:.');
        return [stream_resolve_include_path('b.ini'), parse_ini_file('b.ini')];
    },
    'chunks' => function () {
        $stream = fopen('spy://a', 'w');
        stream_set_chunk_size($stream, 2);
        return fwrite($stream, 'abcde');
    },
    'mixed' => function () {
        $stream = fopen('spy://a', 'r+');
        return [fgets($stream), fseek($stream, 2), fread($stream, 2), fwrite($stream, 'a'), ftell($stream),
            flock($stream, LOCK_SH | LOCK_NB), stream_supports_lock($stream), fclose($stream)];
    },
];
foreach ($steps as $name => $step) {
    echo "$name:";
    $result = $step();
    echo "\n  = ", json_encode($result), "\n";
}
