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

ob_start(fn($text, $phase) => "<$phase:" . strtoupper($text) . '>');
echo 'one';
ob_flush();
ob_start();
echo 'dropped';
$inner = [ob_get_level(), ob_get_length(), ob_get_clean()];
echo 'two';
ob_end_flush();
echo "\n", json_encode($inner), "\n";

attempt(fn() => ob_end_clean());
ob_start(null, 0, PHP_OUTPUT_HANDLER_REMOVABLE);
attempt(fn() => ob_clean());
attempt(fn() => ob_get_status());
