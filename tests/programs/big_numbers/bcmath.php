<?php // Each operation on every pair of some awkward numbers. A line is the digest of one operation's results.

use BcMath\Number;

$numbers = ['0', '-0.000', '1', '-1', '2', '7', '0.5', '-2.50', '15', '-25', '0.001', '+.125', '999.995', '-0.0049', '123456789012345678901234567890123456789012.0625'];
$small = fn(string $number) => bccomp($number, '30') < 0 ? $number : '3';
$operations = [
    'add' => fn($a, $b) => [bcadd($a, $b, 2), bcsub($a, $b), bcmul($a, $b, 5), bccomp($a, $b, 2)],
    'divide' => fn($a, $b) => [bcdiv($a, $b, 12), bcmod($a, $b, 3), bcdivmod($a, $b, 1)],
    'power' => fn($a, $b) => bcpow($a, $small($b), 9),
    'modular power' => fn($a, $b) => [bcpowmod($a, $b, '1000003', 1), bcpowmod($a, '3', $b)],
    'root' => fn($a, $b) => [bcsqrt($a, strlen($b)), new Number($a)->sqrt()],
    'round' => fn($a, $b) => [bcfloor($a), bcceil($a), array_map(fn($mode) => bcround($a, strlen($b) - 3, $mode), RoundingMode::cases())],
    'operators' => fn($a, $b) => [new Number($a) + $b, $a - new Number($b), new Number($a) * new Number($b), new Number($a) <=> $b],
    'quotients' => fn($a, $b) => [new Number($a) / $b, new Number($a) % $b, new Number($a)->divmod($b), new Number($a)->div($b, 3)],
    'powers' => fn($a, $b) => [new Number($a) ** $small($b), new Number($a)->pow($small($b), 4), new Number($a)->round(strlen($b) - 3)],
];
foreach ($operations as $name => $operation) {
    $results = [];
    foreach ($numbers as $a) {
        foreach ($numbers as $b) {
            try { $results["$a $b"] = $operation($a, $b); } catch (Error $error) { $results["$a $b"] = $error->getMessage(); }
        }
    }
    echo $name, ' ', md5(json_encode($results)), "\n";
}

$price = new Number('19.90');
$price++;
var_dump($price, unserialize(serialize($price)) == '20.9', (bool) new Number('0.0'), bcsqrt('2', 40));
