<?php
function attempt(callable $work): void
{
    try {
        $work();
    } catch (TypeError $error) {
        echo $error->getMessage(), "\n";
    }
}

[$list, $key] = [[1, [2]], []];
attempt(fn () => $list[$key] ?? 1);
attempt(fn () => isset($list[$key]));
attempt(fn () => isset($list[$key][1]));
attempt(fn () => empty($list[$key][0]));

// A built-in that PHP compiles to an operation does not change places with the other operand.
attempt(fn () => (object) $list & count($list));
attempt(fn () => (object) $list & min(1, $list[0]));
attempt(fn () => (object) $list & is_int($list));
attempt(fn () => (object) $list & abs($list[0]));
attempt(fn () => (object) $list & @abs($list[0]));
