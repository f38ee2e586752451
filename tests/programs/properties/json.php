<?php

require __DIR__ . '/generator.php';

const TOKENS = [
    '[', ']', '{', '}', ',', ':', '"', '\\', '\\u', '\\ud83d', '\\ude00', '\\u0000', 'null', 'TRUE', '-', '-0', '0', '.', 'e', 'E+',
    '1e999', '99999999999999999999', ' ', "\t", "\xC3", "\xED\xA0\x80", '"":',
];

function anyStyle(): int
{
    $flags = [
        JSON_HEX_TAG, JSON_HEX_AMP, JSON_HEX_APOS, JSON_HEX_QUOT, JSON_UNESCAPED_SLASHES, JSON_UNESCAPED_UNICODE,
        JSON_UNESCAPED_LINE_TERMINATORS, JSON_PRETTY_PRINT, JSON_FORCE_OBJECT,
    ];
    return array_reduce(repeated(4, fn() => pick($flags)), fn(int $all, int $flag) => $all | $flag, JSON_PRESERVE_ZERO_FRACTION);
}

check('data comes back in any style', function (): bool {
    $data = anyData(anyText(...));
    return json_decode(outcome(json_encode(...), $data, anyStyle()), true) === $data;
});

check('objects are written as they were read', function (): bool {
    $text = json_encode(anyData(fn() => 'a' . anyText()), $style = anyStyle());
    return json_encode(json_decode($text), $style) === $text;
});

check('any bytes can be made valid', function (): bool {
    $text = outcome(json_encode(...), anyBytes(), anyStyle() | pick([JSON_INVALID_UTF8_IGNORE, JSON_INVALID_UTF8_SUBSTITUTE]));
    return mb_check_encoding(json_decode($text), 'UTF-8');
});

check('a damaged text is valid exactly if it is read', function (): bool {
    [$text, $depth] = [damaged(json_encode(anyData(anyText(...)), anyStyle()), TOKENS), pick([2, 512])];
    $data = outcome(fn(string $text) => [json_decode($text, true, $depth), json_last_error_msg()], $text)[0];
    $error = json_last_error();
    $isValid = json_validate($text, $depth);
    return json_last_error() === $error && $isValid === ($error === JSON_ERROR_NONE) && ($isValid || $data === null);
});
