<?php // Searches change their method after a few false starts and some distance, which must not show.

$sum = 0;
foreach (['ab', 'aB', 'b', 'aab', 'Ba', '', 'abababc'] as $needle) {
    foreach ([0, 1, 2, 3, 4, 5, 31, 32, 33, 127, 130, 300, 600] as $padding) {
        foreach (['a', 'x', 'Ax'] as $filler) {
            $around = str_repeat($filler, $padding);
            foreach (["{$around}ab", "ab$around", "{$around}Ab{$around}aBa$around", $around] as $text) {
                $found = [
                    strpos($text, $needle), stripos($text, $needle), strrpos($text, $needle), strripos($text, $needle),
                    $text === '' ? null : strripos($text, $needle, -1), str_replace($needle, '<>', $text),
                    str_ireplace($needle, '-', $text), $needle === '' ? null : explode($needle, $text, -1),
                ];
                $sum = crc32($sum . json_encode($found));
            }
        }
    }
    echo "'$needle' $sum\n";
}

$long = str_repeat('k', 17);
echo strtr("k kk {$long}k 12", ['k' => 1, $long => 'long', 'kk' => 2, 12 => 'twelve']), "\n";
echo strtr("k kk {$long}k 12", [$long => 'long', 'k' => 1]), "\n";
