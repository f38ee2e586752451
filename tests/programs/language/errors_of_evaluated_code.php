<?php
foreach (['f() Word', 'f() $next', 'f() 12', 'f() WHILE', 'f()', 'declare(encoding=A);'] as $code) {
    try {
        eval($code);
    } catch (CompileError $error) {
        echo $error::class, ': ', $error->getMessage(), "\n";
    }
}

class Chain
{
    const FIRST = [self::SECOND];
    const SECOND = [self::THIRD];
    const THIRD = [MISSING];
}
try {
    Chain::FIRST;
} catch (Error $error) {
    echo json_encode(array_column($error->getTrace(), 'function')), "\n";
}
