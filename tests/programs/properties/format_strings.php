<?php

require __DIR__ . '/generator.php';

const TOKENS = ['%', '%%', '$', '1$', '0$', '*', '.', '.*', '-', '+', "'", '0', '7', '60', 'l', '[', ']', '^', 's', 'd', 'e', 'g', 'n', 'c'];

function anyConversion(): string
{
    $flags = implode(repeated(2, fn() => pick(['-', '+', '0', ' ', "'*"])));
    return '%' . pick(['', '', '2$']) . $flags . pick(['', '1', '12']) . pick(['', '.0', '.3', '.20']) . pick(str_split('bcdeEfFgGhHosuxX'));
}

/** Damage can join digits into a width that only fills memory. */
function damagedFormat(string $format, array $tokens): string
{
    return preg_replace('/(\d{3})\d{1,7}/', '$1', damaged($format, $tokens));
}

check('an int is read back in any base', function (): bool {
    [$int, $letter] = [anyInt(), pick(['d', 'x', 'o'])];
    $int = $letter === 'd' ? $int : $int & PHP_INT_MAX;
    return sscanf(outcome(sprintf(...), '<%' . mt_rand(1, 30) . "$letter>", $int), "<%$letter>") === [$int];
});

check('seventeen digits keep a float', function (): bool {
    $float = finiteFloat();
    return (float) outcome(sprintf(...), pick(['%.16e', '%.17g', '%.17H']), $float) === $float;
});

check('a width only pads', function (): bool {
    [$width, $letter, $value] = [mt_rand(1, 40), pick(str_split('dsfeux')), pick([anyInt(), finiteFloat(), anyText()])];
    $bare = outcome(sprintf(...), "%$letter", $value);
    return outcome(sprintf(...), "%'_$width$letter|%1\$'_-$width$letter", $value)
        === str_pad($bare, $width, '_', STR_PAD_LEFT) . '|' . str_pad($bare, $width, '_');
});

check('a damaged format means the same for a list as for an array', function (): bool {
    $format = damagedFormat(implode(' ', repeated(3, anyConversion(...))), TOKENS);
    $values = repeated(4, fn() => pick([mt_rand(-5, 300), finiteFloat(), anyText(), null, true]));
    return outcome(sprintf(...), $format, ...$values) === outcome(vsprintf(...), $format, $values);
});

check('scanning gives no more values than a damaged format has conversions', function (): bool {
    $format = damagedFormat(implode(' ', repeated(3, fn() => pick(['%d', '%3s', '%f', '%[a-z]', '%*d', '%c', '%i', '%n']))), TOKENS);
    $text = implode(' ', repeated(4, fn() => pick([anyInt(), finiteFloat(), anyText(), '0x1F'])));
    return str_contains($format, '$') || count(outcome(fn(...$given) => sscanf(...$given), $text, $format) ?? []) <= substr_count($format, '%');
});

check('packed numbers come back', function (): bool {
    [$letter, $mask] = pick([['C', 0xFF], ['n', 0xFFFF], ['v', 0xFFFF], ['N', 0xFFFFFFFF], ['V', 0xFFFFFFFF], ['J', -1], ['q', -1]]);
    $numbers = repeated(6, fn() => anyInt() & $mask);
    return array_values(unpack("$letter*", outcome(pack(...), "$letter*", ...$numbers))) === $numbers;
});

check('a damaged packing format gives bytes and fields, or fails', function (): bool {
    $codes = [...str_split('aAZhHcCsSnviIlLNVqQJPfgGdeExX@*/'), '0', '2', '9', '2147483648'];
    $format = damagedFormat(implode(repeated(4, fn() => pick($codes))), $codes);
    $packed = outcome(pack(...), $format, ...repeated(4, fn() => pick([anyInt(), anyText()])));
    $fields = outcome(unpack(...), $format, $packed ?? anyBytes(), mt_rand(0, 1));
    return is_string($packed ?? '') && is_array($fields ?: []);
});
