<?php
class Safe {
    private int $secret = 7;
    function open(string $code) { $local = 1; $result = eval($code); return [$result, $local, $made ?? null]; }
    static function who() { return eval('return static::class;'); }
}
class Vault extends Safe {}
echo json_encode((new Safe)->open('$local += $this->secret; $made = self::class;')), Vault::who(), "\n";
var_dump(eval('return;'), eval('?>text<?php '), eval('return [1, "a" => 2.5];'));
for ($i = 0; $i < 2; $i++) echo eval('static $n = 0; return ++$n;');
$classes = [];
for ($i = 0; $i < 2; $i++) $classes[] = get_class(eval('return new class {};'));
var_dump($classes[0] === $classes[1]);
try { eval("\n1 +"); } catch (ParseError $e) { echo $e->getFile(), ':', $e->getLine(), "\n"; }
try { eval('function thrower() { throw new Error("x"); } thrower();'); } catch (Error $e) { echo $e->getTraceAsString(), "\n"; }
eval('echo $undefined;');
