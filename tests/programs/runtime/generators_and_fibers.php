<?php
// Delegation, throwing in, and what runs when a suspended one is dropped.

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

function inner()
{
    try {
        $sent = yield 'a' => 1;
        yield from [10, 11];
        return $sent;
    } finally {
        echo "inner done\n";
    }
}
function outer()
{
    try {
        $result = yield from inner();
        yield $result;
    } catch (Exception $e) {
        yield $e->getMessage();
    }
}

$generator = outer();
attempt(fn() => [$generator->key(), $generator->send('sent'), $generator->key()]);
attempt(fn() => iterator_to_array($generator));
attempt(fn() => $generator->getReturn());
attempt(fn() => $generator->throw(new Exception('thrown in')));
$generator = outer();
$generator->current();
$generator = null;
attempt(fn() => iterator_to_array(outer(), false));

$fiber = new Fiber(function (int $first) {
    try {
        $second = Fiber::suspend($first + 1);
        Fiber::suspend($second + 1);
    } catch (Exception $e) {
        Fiber::suspend($e->getMessage());
    } finally {
        echo "fiber done\n";
    }
});
attempt(fn() => $fiber->resume());
attempt(fn() => [$fiber->start(1), $fiber->resume(5), $fiber->throw(new Exception('stop'))]);
attempt(fn() => $fiber->getReturn());
attempt(fn() => Fiber::suspend());
$fiber = null;
echo "end\n";

function traced()
{
    yield;
    foreach (debug_backtrace() as $call) {
        echo $call['function'], ' from line ', $call['line'], "\n";
    }
}
function tracing()
{
    yield from traced();
}
foreach (tracing() as $ignored) {
}
