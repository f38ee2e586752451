<?php // Locals, pending arguments and receivers are freed when an exception passes through their frames.

final class Job {
    public function __construct(public string $name) {}
    public function check(int $i): int { if ($i % 2) { throw new RuntimeException("bad $this->name"); } return $i % 13; }
}
function combine(array $a, string $s, int $v): int { return count($a) + strlen($s) + $v; }
function inner(int $i): int { $own = [$i, "own$i"]; return combine([$own, $i], "arg$i", new Job("job$i")->check($i)); }
function outer(int $i): int { foreach ([str_repeat('x', 50 + $i % 5)] as $text) { return strlen($text) + inner($i); } return 0; }
function run(int $n): int {
    $sum = 0;
    for ($i = 0; $i < $n; $i++) {
        try { $v = outer($i); } catch (RuntimeException $e) { $v = strlen($e->getMessage()); }
        $sum = ($sum * 31 + $v) % 1000000007;
    }
    return $sum;
}
echo run(2000), "\n";
