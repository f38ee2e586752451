<?php // A failed assertion shows its code as PHP reformats it.

namespace Shop;

function show(\Closure $check): void {
    try { $check(); } catch (\AssertionError $e) { echo $e->getMessage(), "\n"; }
}
show(fn () => assert(0 /* remark */ && [0x10, 1.0, 1e100, .5, "a'b\\c\n", NULL, TRUE, \E_ALL, namespace\X, A\B, __LINE__, __CLASS__, __dir__]));
show(fn () => assert(0 && (($a + $b) * $c - ($d - $e) + $f / ($g % 2) ** -$h . 'x' . ($i . $j) << 1 >> 2) | $a & $b ^ ~$c));
show(fn () => assert(0 && ($a == $b) !== ($c <> $d) && ($a < $b) <= ($c > $d) && ($a >= ($b <=> $c)) && ($a and $b or $c xor $d)));
show(fn () => assert(0 && ($a ? $b : ($c ?: $d)) && (($a ?? $b) ?? $c ?? $d) && !$a instanceof B && !($a instanceof $b) && (!$a) instanceof ($b . 'c')));
show(fn () => assert(0 && ($a = $b += $c ??= $d .= 1) && ($a = &$b) && -(-$a) + +$b - --$c + $d++ + @$e + (-1) ** 2 + (2 ** 3) ** 4));
show(fn () => assert(0 && (int) $a + (float) $b + (string) ($c + 1) + (bool) $d + (array) $e + (object) $f));
show(fn () => assert(0 && isset($a, $b['c']) && empty($a->b) && array(1, 'a' => &$b, ...$c) && ([$a, , [$b]] = $c) && (list($a, list(, $b)) = $c)));
show(fn () => assert(0 && $$a + ${'b c'} + ${'d'} + ${$a . 1} + $a->{'b'} + $a->{'b c'} + $a->$b + $a?->{$b . 1} + A::$b + A::$$b + $a::B + A::{$b} + static::class));
show(fn () => assert(0 && f(1, ...$a) + \g(a: 1) + $f(...) + $a->b(1)?->c() + A::b() + $a::$b() + 'f'() + (new A)->b + new \A(1) + new $a + new ($a . 'b')(2) + ($a + 1)[0] + ($a->b)()));
show(fn () => assert(0 && "a $b {$c}d {$e}[0] $f[0] $g[k] $h->i {$j->k()} \$ \" \\ \n\t\r\e\0\x01\x7f {$l}-> é" . <<<T
    one $a
    T . <<<'T'
    two $a
    T . <<<T
    three
    T));
show(fn () => assert(0 && (print $a) && (include 'a') && (require_once $b . 'c') && exit(1) && (throw $e) && clone $a));
show(fn () => assert(0 && match ($a) { 1, 2 => 'a', default => match (true) {}, }));
show(fn () => assert(0 && static fn &(int|null $a = 1, A&B &...$b): ?static => $a + 1));
show(fn () => assert(0 && (fn () => 1)() && ($a |> f(...) |> $g) . 1 && (fn () => 1) + 2));
show(fn () => assert(0 && static function &(array $a, (A&B)|NULL $b, iterable $c, ?callable $d, INT $e) use (&$x, $y): \Generator {
    global $g, $$h;
    static $s, $t = 1;
    unset($a, $b[0]);
    echo $a, $b;
    $a = yield;
    $a = (yield $k => $v) + 1;
    yield $a;
    if ($a) f(); elseif ($b) { g(); } else if ($c) { h(); } else { { i(); } ; }
    if ($a): endif;
    while ($a) { break; }
    do { continue 1; } while ($a);
    for ($i = 0, $j = 1; $i < 1; $i++) {}
    for (;;);
    foreach ($a as $k => &$v) f();
    foreach ($a as [$b]) {}
    switch ($a) { case 1: case 2: f(); break; default: g(); }
    try { throw new E; } catch (A | \B $e) { f(); } catch (C) {} finally { g(); }
    again: goto again;
    declare(ticks=1) { f(); }
    declare(ticks=2);
    #[A(1, b: 2), B]
    function inner($a) { return; yield from $a; }
    ?>text<?php
    return $a;
}));
show(fn () => assert(0 && function () {
    abstract class A extends B implements C, D {
        use T, U { T::a insteadof U, V; a as protected b; U::c as d; e as private; f as final; }
        use V;
        const X = 1, Y = 2;
        final protected const int Z = 3;
        var $a, $b = 1;
        protected static ?int $c;
        private readonly int $d;
        abstract protected static function &f(): void;
        final function g(private readonly int $e) { return 1; }
        public int $h { get => 1; set(int|string $value) { f(); } }
    }
    final readonly class E {}
    interface I extends J, K { function f(); }
    trait T {}
    enum F: int implements I { #[A] case G = 1; const H = 2; }
    enum L { case M; }
    return new class(1) extends A implements I {};
}));
