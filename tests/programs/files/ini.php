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

const LIMIT = 6;
$text = <<<'INI'
    top = on
    [server]
    port = 8080 ; remark
    ratio = 0.5
    name = "a \"b\"" c
    mask = LIMIT & ~2
    hosts[] = one
    hosts[backup] = 'two;'
    none = null
    INI;
foreach ([INI_SCANNER_NORMAL, INI_SCANNER_RAW, INI_SCANNER_TYPED] as $mode) {
    attempt(fn() => parse_ini_string($text, true, $mode));
}
attempt(fn() => parse_ini_string("a = 1\nb = c = d"));
