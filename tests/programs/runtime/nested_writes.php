<?php
// Writes through paths of keys, while a handler changes the arrays under them.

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

attempt(function () { $a['x'][]['y'] .= 'z'; return $a; });
attempt(function () { $a = false; $a[1][2]++; return $a; });
attempt(function () { $a = [[1.5]]; $a[0][0.0] *= 2; $a[true][null] = 1; return $a; });
attempt(function () { $a = [1]; $a[0][1] = 2; });
attempt(function () { $a = ['abc']; $a[0][5] = 'xy'; return $a; });
attempt(function () { $a = 'abc'; $a[0][0] = 'x'; });
attempt(function () { $a = 'abc'; $a[0] .= 'x'; });
attempt(function () { $a = 'abc'; $b = &$a[0]; });
attempt(function () { $a = 'abc'; $a[0]++; });
attempt(function () { $a = 'abc'; unset($a[0]); });
attempt(function () { $a = [PHP_INT_MAX => 1]; $a[] = 2; });
attempt(function () { $a = [1, 2, 3]; unset($a[2], $a[7][8]); $a[] = 4; return $a; });
attempt(function () { $a = [1]; unset($a[[]]); });
attempt(function () { $a = [-5 => 1]; $a[] = 2; return $a; });
attempt(function () {
    $a = [1, 2];
    $b = &$a[0];
    $copy = $a;
    $b = 9;
    unset($b);
    return [$a[0], $copy[0]];
});
attempt(function () {
    $list = [1, 2, 3];
    foreach ($list as $key => &$value) {
        if ($key === 0) {
            unset($list[1]);
            $list[] = 4;
        }
        echo $value;
    }
    return count($list);
});
