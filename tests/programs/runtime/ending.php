<?php
// After an uncaught exception, shutdown functions run and then destructors.

class Noisy
{
    public function __construct(private string $name) {}
    public function __destruct() { echo "drop $this->name\n"; }
}

function fail(): void
{
    $local = new Noisy('local');
    throw new LogicException('on purpose');
}

$first = new Noisy('first');
$held = [new Noisy('held')];
$last = new Noisy('last');
register_shutdown_function(fn() => print("shutdown\n"));
fail();
