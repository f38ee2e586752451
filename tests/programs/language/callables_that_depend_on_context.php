<?php
class Base
{
    public function greet(): void {}

    public static function __callStatic(string $name, array $arguments) {}
}

class Plain
{
    public function greet(): void {}
}

class Derived extends Plain
{
    public function accept(callable $callback): void
    {
        echo "accepted\n";
    }
}
new Derived()->accept(['Plain', 'greet']);

function magic(Closure $callback = Base::missing(...)): void {}
try {
    magic();
} catch (Error $error) {
    echo $error->getMessage(), "\n";
}

foreach ([die(...), \die(...)] as $closure) {
    echo new ReflectionFunction($closure)->name, "\n";
}

try {
    assert((function () {})());
} catch (AssertionError $error) {
    echo $error->getMessage(), "\n";
}
