<?php
// Casts, operators and keys on values of odd types.

function attempt(callable $action): void
{
    try {
        var_dump($action());
    } catch (Throwable $e) {
        echo $e::class, ": ", $e->getMessage(), "\n";
    }
}
set_error_handler(function (int $level, string $message) {
    echo "[$level] $message\n";
});

$values = [null, false, true, 7, -0.0, 1.5, 1e30, NAN, '', ' 12 ', '12 apples', '1e3', 'pears', [], new stdClass()];
foreach ($values as $value) {
    echo "--- ", get_debug_type($value), "\n";
    attempt(fn() => (int) $value);
    attempt(fn() => (string) $value);
    attempt(fn() => $value * 2);
    attempt(fn() => $value % 5);
    attempt(fn() => ~$value === 0);
    attempt(fn() => array_key_first([$value => 1]));
    attempt(fn() => 'abcdefghijklmnop'[$value]);
    attempt(fn() => isset('abc'[$value]));
    attempt(fn() => $value[0]);
    attempt(fn() => ++$value);
    attempt(fn() => --$value);
    attempt(fn() => str_repeat("", $value));
    attempt(fn() => implode(',', array_map(fn($other) => @($value <=> $other), [null, true, 1.5, '12', 'z', []])));
}
