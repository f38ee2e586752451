<?php
function words(string $text): string {
    $kinds = '';
    for ($i = 0; $i <= strlen($text); $i++) {
        $c = $text[$i];
        switch ($c) { case ' ': $kinds .= '_'; break; case 'a': $kinds .= 'A'; break; default: $kinds .= ord($c); }
    }
    return $kinds;
}
echo words('a b'), "\n";

function isDot($characters, $i) { $c = $characters[$i]; return $c === '.'; }
var_dump(isDot('a.', 1), isDot('a.', 0), isDot(['..'], 0), isDot([46], 0));

function rejoin($text) { return implode('+', explode(', ', $text)); }
var_dump(rejoin('a, b, , c'), rejoin(''), rejoin(12), rejoin(null));

function sign(int $n) { if ($n > 0) return 1; elseif ($n < 0) return -1; }
function half(int $n): float { return $n >> 1; }
var_dump(sign($argc), sign(0), half($argc * 4));

function unused() { $value = $missing; return $copy = 5; }
var_dump(unused());

/** Documented. */
class Base { /** Inherited. */ function method() {} }
class Derived extends Base {}
var_dump(new ReflectionMethod(Derived::class, 'method')->getDocComment());
