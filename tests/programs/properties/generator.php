<?php

// Seeded input for the property tests beside this file. Each takes `[ROUNDS [show]]`: more rounds lengthen the run,
// and `show` prints every outcome, to compare with php's.

function pick(array $choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function repeated(int $most, Closure $make): array
{
    return array_map(fn() => $make(), array_fill(0, mt_rand(0, $most), null));
}

function anyInt(): int
{
    $bits = mt_rand() << 33 ^ mt_rand() << 2 ^ mt_rand(0, 3);
    return mt_rand(0, 9) === 0 ? pick([PHP_INT_MIN, PHP_INT_MAX, 0, -1]) : $bits >> mt_rand(0, 63);
}

function finiteFloat(): float
{
    $float = mt_rand(0, 1) ? unpack('d', pack('q', anyInt()))[1] : anyInt() / 10.0 ** mt_rand(0, 18);
    return is_finite($float) ? $float : -0.0;
}

function anyText(): string
{
    $pieces = ['a', 'Z', 'word ', '0', '17', '-', '"', '\\', '/', "'", '<&>', ';', ':', '}', "\n", "\0", "\x7F", 'é', '€', "\u{2028}", '😀'];
    return implode(repeated(pick([2, 6, 30]), fn() => pick($pieces)));
}

function anyBytes(): string
{
    return mt_rand(0, 1) ? anyText() : implode(repeated(20, fn() => chr(mt_rand(0, 255))));
}

/** Scalars, and arrays of them down to that depth. */
function anyData(Closure $string, int $depth = 3): mixed
{
    $inner = fn() => anyData($string, $depth - 1);
    return match (mt_rand(0, $depth > 0 ? 7 : 4)) {
        0 => pick([null, true, false]),
        1 => anyInt(),
        2 => finiteFloat(),
        3, 4 => $string(),
        5, 6 => repeated(5, $inner),
        7 => array_column(repeated(10, fn() => [mt_rand(0, 3) ? $string() : anyInt(), $inner()]), 1, 0),
    };
}

/** The text after a few cuts, copies and insertions. */
function damaged(string $text, array $tokens): string
{
    for ($left = mt_rand(1, 3); $left > 0; $left--) {
        $at = mt_rand(0, strlen($text));
        $text = match (mt_rand(0, 5)) {
            0 => substr($text, 0, $at),
            1 => substr_replace($text, '', $at, mt_rand(1, 4)),
            2 => substr_replace($text, chr(mt_rand(0, 255)), $at, 1),
            3 => substr_replace($text, substr($text, mt_rand(0, strlen($text)), mt_rand(1, 12)), $at, 0),
            4, 5 => substr_replace($text, pick($tokens), $at, mt_rand(0, 1)),
        };
    }
    return $text;
}

/** What a call gives, or null if it throws. Its diagnostics are only shown. */
function outcome(Closure $call, mixed ...$arguments): mixed
{
    $said = [];
    set_error_handler(function (int $level, string $message) use (&$said): void {
        $said[] = $message;
    });
    try {
        $result = $call(...$arguments);
    } catch (Throwable $thrown) {
        $said[] = $thrown::class . ': ' . $thrown->getMessage();
    }
    if (($_SERVER['argv'][2] ?? '') === 'show') {
        echo addcslashes(print_r([$arguments, $result ?? null, $said], true), "\0..\37\177..\377"), "\n";
    }
    restore_error_handler();
    return $result ?? null;
}

function check(string $name, Closure $holds): void
{
    $rounds = (int) ($_SERVER['argv'][1] ?? 300);
    for ($seed = 0; $seed < $rounds; $seed++) {
        mt_srand($seed);
        if (!$holds()) {
            echo "$name: fails with seed $seed\n";
            return;
        }
    }
    echo "$name: holds\n";
}
