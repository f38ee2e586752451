<?php // Appended, sliced and formatted strings are freed when replaced.

function wrap(string $s, int $i): string { return "<$i>" . $s . '</>'; }
function run(int $n): int {
    $sum = 0;
    $buffer = '';
    for ($i = 0; $i < $n; $i++) {
        $piece = wrap(str_repeat(chr(97 + $i % 26), 20 + $i % 40), $i);
        $buffer .= strtoupper(substr($piece, 2, 30)) . sprintf('%05d', $i % 1000);
        if (strlen($buffer) > 4000) {
            $sum = ($sum * 31 + crc32($buffer)) % 1000000007;
            $buffer = substr($buffer, -16);
        }
    }
    return $sum + strlen($buffer);
}
echo run(2000), "\n";
