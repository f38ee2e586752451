<?php
// The forms of a callable, named arguments, and binding closures.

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

class Greeter
{
    private string $word = 'hello';

    public function __call(string $name, array $arguments) { return [$name, $arguments]; }
    public static function __callStatic(string $name, array $arguments) { return "static $name"; }
    public function greet(string $name, string $mark = '!', string ...$rest) { return [$this->word, $name, $mark, $rest]; }
    public function peek(): Closure { return fn() => $this->word; }
    private function secret() {}
}
class Plain
{
    private function secret() {}
    public function open() {}
}

$greeter = new Greeter();
attempt(fn() => $greeter->greet(mark: '?', name: 'you', extra: 'x'));
attempt(fn() => $greeter->greet(mark: '?'));
attempt(fn() => $greeter->greet('a', ...['name' => 'b']));
attempt(fn() => $greeter->secret(1, key: 2));
attempt(fn() => 'Greeter::anything'());
attempt(fn() => $greeter->missing(...)(3));
attempt(fn() => str_repeat(times: 2, string: 'ab'));
attempt(fn() => str_repeat('ab', count: 2));
foreach (['nothing', 'Plain::open', [new Plain(), 'secret'], [Plain::class], [1, 2], ['Nobody', 'x'], 4] as $value) {
    attempt(fn() => $value());
    attempt(fn() => array_map($value, []));
}
attempt(fn() => $greeter->peek()->bindTo(null));
attempt(fn() => (static fn() => 1)->bindTo($greeter));
attempt(fn() => (fn() => $this->word)->call($greeter));
attempt(fn() => strlen(...) == strlen(...));
attempt(fn() => (function (int $n) { return $n ? $n + Closure::getCurrent()($n - 1) : 0; })(4));
