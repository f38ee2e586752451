<?php // Sizes in settings, and what cookies refuse.

set_error_handler(fn($level, $message) => print "$message: ");
$texts = ['', '1k', ' 0x1F g', '0b11', '0o17', '017', '-1', '+2M', '1.5', 'abc', '1kb', '1 x k', '0x', '0z', '08', '0xg',
    '9999999999999999999', '9999999999G', '-9223372036854775808', '- 1', '0x-1', "1 \0", '0 k', '0x0x1', '-0x10'];
foreach ($texts as $text) {
    echo ini_parse_quantity($text), "\n";
}
$cookies = [[''], ['a='], ['a', 'b;'], ['a', 'b', ['path' => ';']], ['a', 'b', ['x' => 1]], ['a', 'b', [1]],
    ['a', 'b', [], 'path'], ['a', 'b', PHP_INT_MAX], ['a', 'b', ['partitioned' => true]]];
foreach ($cookies as $arguments) {
    try {
        setrawcookie(...$arguments);
    } catch (Error $error) {
        echo $error::class, ' ', $error->getMessage(), "\n";
    }
}
echo implode(' ', array_keys(getrusage())), "\n", json_encode(ini_get_all('standard')), "\n";
