<?php // Short texts that are measured, split and joined.

function main(int $count): int
{
    $width = 0;
    for ($n = 0; $n < $count; $n++) {
        $label = "row $n of the table";
        $width += mb_strlen($label) + mb_strlen(mb_strtoupper($label));
        $width += strlen(implode('-', explode(' ', $label)));
    }

    return $width;
}

echo main(500000 * (int) ($argv[1] ?? 1)), "\n";
