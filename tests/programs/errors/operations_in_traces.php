<?php

namespace {
    function show(Closure ...$tasks): void
    {
        foreach ($tasks as $task) {
            try {
                $task([], 1);
            } catch (Error $error) {
                $names = preg_replace('/^{closure.*/', 'closure', array_column($error->getTrace(), 'function'));
                echo implode(' < ', $names), "\n";
            }
        }
    }

    show(
        fn ($list, $int) => strlen($list),
        fn ($list, $int) => strlen(string: $list),
        fn ($list, $int) => count($int),
        fn ($list, $int) => count($int, COUNT_RECURSIVE),
        fn ($list, $int) => array_key_exists($list, $list),
        fn ($list, $int) => get_class($int),
        fn ($list, $int) => strval(new stdClass()),
        fn ($list, $int) => call_user_func('missing'),
        fn ($list, $int) => call_user_func(fn () => throw new Error(), $int),
        fn ($list, $int) => array_map('strlen', [$list]),
    );
}

namespace Shop {
    use function count;

    show(
        fn ($list, $int) => strlen($list),
        fn ($list, $int) => \strlen($list),
        fn ($list, $int) => count($int),
        fn ($list, $int) => call_user_func(fn () => throw new \Error()),
        fn ($list, $int) => \call_user_func(fn () => throw new \Error()),
    );
}
