<?php // Forms that are seldom written.

set_error_handler(function (int $level, string $message) { echo "$message\n"; });
class Base { public $plain = 1; static function class() { return 'class'; } static function named() { return 'named'; } }
class Rare extends Base {
    public $plain { get => parent::$plain::get(); set { parent::$plain::set(value: $value + 1); } }
    public string $own = __PROPERTY__;
    function self_by_name(string $name) { return $$name === $this; }
}
$inner = 'named'; $outer = 'inner';
$rare = new Rare; $rare->plain = 1;
var_dump(Base::class(), Base::$$outer(), $rare->plain, $rare->own, $rare->self_by_name('this'));
foreach (['1x', 'x', 1.5, []] as $key) {
    try { var_dump(empty('abc'[$key]), 'abc'[$key] ?? 'default'); } catch (TypeError $e) { echo $e->getMessage(), "\n"; }
}
function one() { yield 1; }
foreach (one() as $_) { var_dump(spl_object_id(new stdClass)); }
$i = 1; var_dump($i xor $i = 0, 0b11111111111111111111111111111111111111111111111111111111111111111);
function two(int $a, int $b) {}
try { two('a'); } catch (Error $e) { echo $e::class, "\n"; }
class Cycle { public $self; function __destruct() { echo "start\n"; Fiber::suspend(); echo "never\n"; } }
(new Fiber(function () { $cycle = new Cycle; $cycle->self = $cycle; unset($cycle); gc_collect_cycles(); echo "collected\n"; }))->start();
