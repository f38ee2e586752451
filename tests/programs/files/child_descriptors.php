<?php // What a child process inherits: descriptors and their positions, its environment, and signals.

function child($command, array $descriptors = [], ?array $environment = null): void
{
    $process = proc_open($command, $descriptors + [1 => ['pipe', 'w']], $pipes, null, $environment);
    echo json_encode(array_map('stream_get_contents', $pipes)), ' exit ', proc_close($process), "\n";
}

child(['env'], [], ['Z' => 1, 'WHOLE=entry', 'EMPTY' => '', 'A' => 'last']);
child('for n in 3 4 5; do echo $n >&$n; done', array_fill_keys([3, 4, 5], ['pipe', 'w']));
child('echo joined >&8', [1 => ['socket'], 8 => ['redirect', 1]]);
child('kill -PIPE $$; echo ignored');
child('kill -KILL $$');
set_error_handler(fn($level, $message) => print $message);
child(['echo', 'not along its own PATH'], [], ['PATH' => '/nonexistent']);
restore_error_handler();

foreach ([tmpfile(), fopen('php://temp', 'w+')] as $file) {
    fwrite($file, "read here\nread there\n");
    rewind($file);
    fgets($file);
    child('cat', [0 => $file]);
}

$process = proc_open('test -t 0 && echo terminal', [0 => ['pty'], 1 => ['pipe', 'w']], $pipes);
echo fgets($pipes[1]);

$process = proc_open(['cat'], [['pipe', 'r']], $pipes);
var_dump(proc_terminate($process, 0), proc_terminate($process, 19));
while (!($status = proc_get_status($process))['stopped']) {
    usleep(1000);
}
proc_terminate($process, 9);
echo $status['stopsig'], ' ', proc_close($process), "\n";

putenv('GREETING=hello');
echo exec('printf "a \nb\v\n$GREETING"; exit 3', $lines, $code), json_encode([$lines, $code]), "\n";
ob_start(fn($piece) => "<$piece>", 1);
passthru('printf "a\nb"');
system('printf "a\nb"');
