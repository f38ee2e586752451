<?php
$text = 'The cat sat on the mat';
echo json_encode([
    strpos($text, 'at'), strpos($text, 'at', -4), stripos($text, 'THE', 1), strrpos($text, 'at', -3),
    strstr($text, 'sat', true), strrchr($text, ' '), strpbrk($text, 'sm'), substr_count($text, 'at', 6),
    strspn('42 apples', '0123456789'), strcspn($text, 'aeiou', 3), substr($text, -7, -4),
]), "\n";

echo str_replace(['cat', 'dog'], ['dog', 'fox'], $text, $count), " $count\n";
echo strtr($text, ['cat' => 'dog', 'dog' => 'fox', 'ca' => '?']), "\n";
echo json_encode(substr_replace(['abc', 'def'], ['X'], [1, -1], 1)), "\n";
echo json_encode([explode(' ', $text, 2), explode(' ', $text, -4), str_split('abcde', 2)]), "\n";

for ($word = strtok($text, ' '); $word !== false; $word = strtok(' ')) {
    echo ucfirst(strrev(strtolower($word))), '.';
}
echo "\n", trim('abcHELLOcba', 'a..c'), "\n";

try {
    strpos($text, 'a', 99);
} catch (ValueError $error) {
    echo $error->getMessage(), "\n";
}
