<?php
function calls(array $trace): string {
    return implode(' < ', array_map(fn($call) => substr($call['function'], 0, 8) . ':' . ($call['line'] ?? '-'), $trace));
}
function attempt(callable $question): void {
    try { echo json_encode($question()), "\n"; } catch (Throwable $error) { echo $error->getMessage(), "\n"; }
}
class Source {
    public function outer() {
        yield 1;
        yield from self::inner();
    }
    private static function inner() {
        yield 2;
    }
}
$generator = new Source()->outer();
$reflector = new ReflectionGenerator($generator);
for ($step = 0; $step < 4; $step++) {
    attempt(fn() => [$reflector->getExecutingLine(), $reflector->getThis(), calls($reflector->getTrace()),
        $reflector->getExecutingGenerator() === $generator, $reflector->getExecutingFile() === __FILE__]);
    attempt(fn() => [$reflector->getFunction(), $reflector->isClosed()]);
    $step ? $generator->next() : $generator->current();
}

function pause() { Fiber::suspend(); }
$fiber = new Fiber(function () use (&$reflector) {
    echo calls($reflector->getTrace()), "\n";
    new Fiber(function () use ($reflector) { echo $reflector->getExecutingLine(), "\n"; })->start();
    pause();
});
$reflector = new ReflectionFiber($fiber);
foreach (['start', 'resume', 'isTerminated'] as $step) {
    attempt(fn() => [$reflector->getExecutingLine(), calls($reflector->getTrace())]);
    attempt(fn() => $reflector->getCallable() instanceof Closure);
    $fiber->$step();
}
