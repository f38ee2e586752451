<?php // Each kind of garbage is made far past the limit, so the program only ends if it is freed on the way.

// PHP counts roots and not bytes, so it needs a higher limit to print the same.

ini_set('memory_limit', '12M');
const ROUNDS = 12000;
function load(int $i): string { return str_repeat('x', 2000 + $i % 2); }
function closures(int $i): void { $load = load($i); $f = function () use (&$f, $load) {}; }
function through_reference(int $i): void { $array = [1, load($i)]; $element = &$array[0]; $element = $array; }
function through_foreach(int $i): void { $array = [load($i), 1]; foreach ($array as $key => &$it) { if ($key) { $it = $array; } } }
function held_by_fiber(int $i): void {
    if ($i % 100) { return; }
    $owner = new class { public $fiber, $load; function start() { ($this->fiber = new Fiber(fn () => Fiber::suspend()))->start(); } };
    $owner->load = str_repeat('x', 200000 + $i);
    $owner->start();
}
function old_cycles(int $i): void {
    static $recent = [];
    $node = new stdClass; $node->self = $node; $node->load = load($i);
    $recent[$i % 1500] = $node;
}
class Proxy { function __call($name, $arguments) { return strlen($name); } static function __callStatic($name, $arguments) { return 1; } }
function method_names(int $i): void {
    $name = load($i) . $i;
    (new Proxy)->$name(); Proxy::$name(); call_user_func([new Proxy, "$name!"]); is_callable([new Proxy, "$name?"]);
    $closure = (new Proxy)->$name(...);
    if ($closure() !== strlen($name) || $closure != $closure) { echo "wrong\n"; }
}
function global_names(int $i): void { $GLOBALS[load($i) . $i] = 1; unset($GLOBALS[load($i) . $i]); }
foreach (['closures', 'through_reference', 'through_foreach', 'held_by_fiber', 'old_cycles', 'method_names', 'global_names'] as $kind) {
    for ($i = 0; $i < ROUNDS; $i++) { $kind($i); }
    echo "$kind\n";
}
