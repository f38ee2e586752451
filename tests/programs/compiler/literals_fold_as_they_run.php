<?php
set_error_handler(function () {
    $GLOBALS['warnings']++;
});

function outcome(string $code, $left = null, $right = null): string
{
    $GLOBALS['warnings'] = 0;
    try {
        return var_export(eval($code), true) . $GLOBALS['warnings'];
    } catch (Error $error) {
        return $error->getMessage();
    }
}

$literals = ['0', '-2', '1.5', 'null', 'true', "''", "'a'", "'1'", "' 1.0'", "'9223372036854775808'", '[]', '[1]'];
$count = 0;
foreach (['<=>', '==', '===', '+', '%', '|', '&&'] as $operator) {
    foreach ($literals as $left) {
        foreach ($literals as $right) {
            $folded = outcome("return @(($left) $operator ($right));");
            $run = outcome("return @(\$left $operator \$right);", eval("return $left;"), eval("return $right;"));
            echo $folded === $run ? '' : "$left $operator $right: $folded, not $run\n";
            $count++;
        }
    }
}
echo "$count compared\n";
