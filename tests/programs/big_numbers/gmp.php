<?php // Each operation on every pair of some awkward numbers. A line is the digest of one operation's results.

$numbers = [...range(-9, 9), 64, -243, 1000003, PHP_INT_MAX, PHP_INT_MIN, '0x10000000000000000', '-0x10000000000000000', '3317044064679887385961981', '-340282366920938463463374607431768211507'];
$operations = [
    'arithmetic' => fn($a, $b) => [$a + $b, $a - $b, $a * $b, $a <=> $b, (int) $a, (float) $a],
    'divide' => fn($a, $b) => [$a / $b, $a % $b, gmp_div_qr($a, $b, GMP_ROUND_PLUSINF), gmp_div_qr($a, $b, GMP_ROUND_MINUSINF)],
    'divisors' => fn($a, $b) => [gmp_gcd($a, $b), gmp_lcm($a, $b), gmp_gcdext($a, $b), gmp_kronecker($a, $b)],
    'modular' => fn($a, $b) => [gmp_invert($a, $b), gmp_powm($a, 65537, $b), gmp_powm($a, 0, $b)],
    'powers' => fn($a, $b) => [$a ** ($b % 9), gmp_binomial($a, (int) ($b % 9)), gmp_perfect_power($a), gmp_perfect_square($a)],
    'roots' => fn($a, $b) => gmp_rootrem($a, (int) ($b % 70)),
    'bits' => fn($a, $b) => [$a & $b, $a | $b, $a ^ $b, ~$a, $a << $b % 70, $a >> $b % 70, gmp_hamdist($a, $b)],
    'single bits' => function ($a, $b) {
        [$set, $cleared, $index] = [clone $a, clone $a, (int) ($b % 70)];
        gmp_setbit($set, $index);
        gmp_clrbit($cleared, $index);
        return [$set, $cleared, gmp_testbit($a, $index), gmp_scan0($a, $index), gmp_scan1($a, $index)];
    },
    'primes' => fn($a, $b) => [gmp_prob_prime($a + $b), gmp_nextprime($a + $b)],
    'digits' => fn($a, $b) => [$digits = gmp_strval($a, $base = (int) ($b % 61) + 2), gmp_init($digits, $base)],
    'bytes' => fn($a, $b) => array_map(fn($flags) => [bin2hex($bytes = gmp_export($a, 3, $flags)), gmp_import($bytes, 3, $flags)], [5, 6, 9, 10]),
];
foreach ($operations as $name => $operation) {
    $results = [];
    foreach ($numbers as $a) {
        foreach ($numbers as $b) {
            try { $results["$a $b"] = $operation(gmp_init($a), gmp_init($b)); } catch (Error $error) { $results["$a $b"] = $error->getMessage(); }
        }
    }
    array_walk_recursive($results, function (&$result) { $result = $result instanceof GMP ? "$result" : $result; });
    echo $name, ' ', md5(json_encode($results)), "\n";
}

gmp_random_seed(-42);
var_dump(gmp_random_bits(100), gmp_random_range(-1000, '0xffffffffffffffffff'), gmp_fact(30), unserialize(serialize(gmp_init(-255))));
