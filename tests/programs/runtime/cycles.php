<?php
// Garbage cycles, weak pointers, long chains and the reuse of ids.

function attempt(callable $action): void
{
    try {
        var_dump($action());
    } catch (Throwable $e) {
        echo $e::class, ": ", $e->getMessage(), "\n";
    }
}
set_error_handler(function (int $level, string $message) {
    echo "[$level] $message\n";
});

class Node
{
    public $next;

    public function __construct(public string $name) {}
    public function __destruct() { echo "drop $this->name\n"; }
}

function ring(): WeakReference
{
    $node = new Node('ring');
    $node->next = [fn() => $node];
    return WeakReference::create($node);
}

$weak = ring();
attempt(fn() => $weak->get() !== null);
gc_collect_cycles();
attempt(fn() => $weak->get());

$map = new WeakMap();
$key = new stdClass();
$map[$key] = [new Node('value')];
$map[$key][] = 2;
foreach ($map as $object => $value) {
    echo count($value), "\n";
}
unset($object, $value, $key);
attempt(fn() => count($map));
attempt(fn() => $map[1]);

$array = [];
$array[] = &$array;
unset($array);
echo gc_collect_cycles(), "\n";

$chain = null;
for ($i = 0; $i < 20000; $i++) {
    $chain = (object) ['next' => $chain];
}
$chain = null;

$kept = new Node('at the end');
register_shutdown_function(function () { echo "shutdown\n"; });
