<?php // Magic methods get their turn before a lazy object is initialised, and no write passes the initializer by.

#[AllowDynamicProperties]
class Row {
    public int $id;
    public $label;
    function __set($name, $value) { echo "set $name\n"; $this->$name = $value; }
    function __get($name) { echo "get $name\n"; return $this->$name ?? 'none'; }
    function __isset($name) { echo "isset $name\n"; return isset($this->$name); }
    function __unset($name) { echo "unset $name\n"; unset($this->$name); }
}
$uses = [fn ($it) => $it->other = 1, fn ($it) => $it->other, fn ($it) => isset($it->other), function ($it) { unset($it->other); }, fn ($it) => $it->id = 2];
$class = new ReflectionClass(Row::class);
// At a site that it has run before, PHP 8.5.9 initialises before `__set`, so the proxy has sites of its own.
$again = [fn ($it) => $it->other = 1] + $uses;
foreach ($uses as $index => $use) {
    var_dump($use($class->newLazyGhost(function () { echo "ghost\n"; })));
    var_dump($again[$index]($class->newLazyProxy(function () { echo "proxy\n"; return new Row; })));
}
final class Counter { public int $count; public int $base; function set(int $count): void { $this->count = $count; } }
function total(): int {
    $total = 0;
    for ($i = 0; $i < 100; $i++) {
        $counter = (new ReflectionClass(Counter::class))->newLazyGhost(function ($it) { $it->count = -1; $it->base = 1; });
        $counter->set($i);
        $total += $counter->base + $counter->count;
    }
    return $total;
}
echo total(), "\n";
