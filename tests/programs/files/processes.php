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

putenv('GREETING=hello there');
attempt(fn() => [exec('echo "$GREETING"; echo "last  "; exit 3', $lines, $code), $lines, $code]);
attempt(fn() => [shell_exec('printf %s ' . escapeshellarg("it's")), shell_exec('true'), escapeshellcmd('a "b" \'c; d')]);

$process = proc_open(['tr', 'a-z', 'A-Z'], [['pipe', 'r'], ['pipe', 'w']], $pipes);
fwrite($pipes[0], 'quiet');
fclose($pipes[0]);
attempt(fn() => [stream_get_contents($pipes[1]), proc_close($process)]);

$pipe = popen('cat; exit 2', 'w');
fwrite($pipe, "through cat\n");
attempt(fn() => pclose($pipe));
