<?php // A scanner that switches on each character.

function depth(string $source): int
{
    $depth = $deepest = 0;
    for ($at = 0; $at < strlen($source); $at++) {
        $character = $source[$at];
        switch ($character) {
            case '(': case '[': case '{': $deepest = max($deepest, ++$depth); break;
            case ')': case ']': case '}': $depth--; break;
            case '"': case ';': case ',': $deepest += $depth & 1;
        }
    }

    return $deepest;
}

$source = str_repeat('call(items[index], {"key": other(value)}); ', 500);
for ($total = 0, $round = 0; $round < 1000 * (int) ($argv[1] ?? 1); $round++) {
    $total += depth($source);
}
echo $total, "\n";
