<?php // Writes the tables from what a PHP with GNU libiconv converts: iconv -l | php generate.php
// single-bytes.txt: the names of a character set, a tab, and the code point of each byte in hexadecimal, or "-".
// approximations.txt: a character, and after tabs what //TRANSLIT writes in its place, best first.

$aliases = [];
$names = preg_split('~[\s/]+~', file_get_contents('php://stdin'), flags: PREG_SPLIT_NO_EMPTY);
foreach (array_unique([...$names, 'MACROMAN', 'MACCENTRALEUROPE', 'MACICELAND', 'MACGREEK', 'MACTURKISH']) as $name) {
    $code = fn(int $byte) => ($text = @iconv($name, 'UTF-8', chr($byte))) == '' ? '-' : dechex(mb_ord($text));
    // Sets with longer characters or with escapes have a byte that is incomplete.
    $isIncomplete = fn(int $byte) => $code($byte) === '-' && str_contains(error_get_last()['message'], 'incomplete');
    if (@iconv($name, 'UTF-8', '') !== false && !array_any(range(0, 255), $isIncomplete)) {
        $aliases[implode(' ', array_map($code, range(0, 255)))][] = $name;
    }
}
$rows = array_map(fn(string $codes) => implode(' ', $aliases[$codes]) . "\t$codes\n", array_keys($aliases));
file_put_contents(__DIR__ . '/single-bytes.txt', $rows);

$approximations = '';
foreach ([...range(0xA0, 0x33FF), ...range(0xFB00, 0xFFFD), ...range(0x1D400, 0x1D7FF)] as $code) {
    $character = mb_chr($code);
    $choices = [];
    foreach (['CP1252', 'ISO-8859-1', 'ASCII'] as $target) {
        $bytes = @iconv('UTF-8', "$target//TRANSLIT", $character);
        $choices[] = $bytes === false ? $character : iconv($target, 'UTF-8', $bytes);
    }
    if ($choices = array_diff(array_unique($choices), [$character])) {
        $approximations .= "$character\t" . implode("\t", $choices) . "\n";
    }
}
file_put_contents(__DIR__ . '/approximations.txt', $approximations);
