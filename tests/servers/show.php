<?php // What the programs for both servers share.

set_error_handler(function (int $level, string $message): void { echo "[$level] $message\n"; });

/** Prints a result, or else the first line of the exception. */
function show(Closure $action): void
{
    try {
        echo json_encode($action(), JSON_PRESERVE_ZERO_FRACTION | JSON_UNESCAPED_UNICODE), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ' ', $failure->getCode(), ' ', strtok($failure->getMessage(), "\n"), "\n";
    }
}

function port(string $variable): int
{
    return (int) getenv($variable) ?: throw new RuntimeException("$variable is not set");
}
