<?php // Division of ints, integer operators on floats, and loose equality, in code that is worth their short ways.

set_error_handler(function (int $level, string $message) { echo "[$message] "; });

function divide(int $left, int $right) { return $left / $right; }

$ints = [0, 1, -1, 6, -7, 3, PHP_INT_MAX, PHP_INT_MIN];
foreach ($ints as $left) {
    foreach ($ints as $right) {
        try {
            echo var_export(divide($left, $right), true), ' ';
        } catch (DivisionByZeroError $error) {
            echo '- ';
        }
    }
    echo "\n";
}
foreach ([7.0, -0.0, 7.5, -9.0, 2.0 ** 63, -(2.0 ** 63), NAN] as $float) {
    echo $float % 4, ' ', $float | 8, ' ', $float >> 1, "\n";
}
$values = [null, true, false, '', '0', 'a', 0];
foreach ($values as $left) {
    foreach ($values as $right) {
        echo (int) ($left == $right);
    }
    echo "\n";
}
