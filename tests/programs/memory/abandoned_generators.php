<?php
final class Loud {
    function __construct(private string $name) {}
    function __destruct() { echo "{$this->name} ends\n"; }
}

// Its hot loop makes the arguments guarded, so the frame holds them under other names.
function lengths(array $seed, string $tag): Generator {
    foreach ($seed as $number) {
        yield $number + strlen($tag);
    }
}

function inner(Loud $own) {
    yield 1;
}

function plain(Loud $own) {
    foreach (inner(new Loud('outer iteration')) as $one) {
        foreach (inner(new Loud('inner iteration')) as $other) {
            yield $one + $other;
        }
    }
}

function guarded(Loud $own) {
    try {
        foreach (inner(new Loud('iteration')) as $one) {
            yield $one;
        }
    } finally {
        echo "finally\n";
    }
}

function unstarted($first, $second, $third) {
    for ($round = 0; $round < 3; $round++) {
        yield [$third, $second, $first];
    }
}

function delegating() {
    yield new Loud('earlier element');
    yield from inner(new Loud('delegate'));
    echo "delegation is over\n";
}

$sum = 0;
for ($round = 0; $round < 100; $round++) {
    $idle = lengths([$round], "idle$round");
    $sum += lengths([$round, 1], "used$round")->current();
}
echo $sum, "\n";

plain(new Loud('variable'))->current();
guarded(new Loud('variable'))->current();
try {
    plain(new Loud('variable'))->throw(new Exception('thrown in'));
} catch (Exception $thrown) {
    echo $thrown->getMessage(), "\n";
}
unstarted(new Loud('first'), new Loud('second'), new Loud('third'));
for ($steps = delegating(); $steps->valid(); $steps->next());
