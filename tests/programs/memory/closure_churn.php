<?php // Closures free their captured values, reference cells and bound objects.

final class Scale {
    public function __construct(private int $by) {}
    public function scaler(): Closure { return fn(int $v): int => $v * $this->by; }
}
function counter(array $steps): Closure { $at = 0; return function () use (&$at, $steps): int { return $steps[$at++ % 2]; }; }
function compose(Closure $f, Closure $g): Closure { return fn() => $g($f()); }
function run(int $n): int {
    $sum = 0;
    $recent = [];
    for ($i = 0; $i < $n; $i++) {
        $recent[$i % 8] = $f = compose(counter([$i, $i % 9]), new Scale($i % 5)->scaler());
        $sum = ($sum * 31 + $f()) % 1000000007;
    }
    return $sum;
}
echo run(2000), "\n";
