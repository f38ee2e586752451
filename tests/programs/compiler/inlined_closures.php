<?php
declare(strict_types=1);
function trace(Throwable $e): string {
    return $e->getMessage() . "\n" . str_replace(__FILE__, '', $e->getTraceAsString()) . "\n";
}
class Scaler {
    private int $factor = 3;
    function all($values) { return array_map(fn(int $n) => intdiv($this->factor * 4, $n), $values); }
    static function sum($values) { return array_reduce($values, static fn($sum, int $n) => $sum + self::half($n), 0); }
    private static function half(int $n) { return intdiv(8, $n); }
}
// A built-in calls its callback without strict types, and keeps keys.
echo json_encode(new Scaler()->all(['a' => '2', 7 => 3.0, 1])), "\n";
foreach ([[0], ['x'], 'no array'] as $values) {
    try { new Scaler()->all($values); } catch (Error $e) { echo trace($e); }
    try { Scaler::sum($values); } catch (Error $e) { echo trace($e); }
}
function filter(): array {
    $values = [1, 2, 3, 4];
    $second = &$values[1];
    $even = array_filter($values, fn($n) => $n < 3);
    $second = 20;
    $even[] = 'next';
    return $even;
}
echo json_encode([filter(), array_map(fn() => $argc, [5, 6]), array_map(fn($a, $b = 2) => $a * $b, [5])]), "\n";
