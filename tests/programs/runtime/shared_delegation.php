<?php

function attempt(Closure $action): void
{
    try {
        var_dump($action());
    } catch (Throwable $thrown) {
        echo $thrown::class, ': ', $thrown->getMessage(), "\n";
    }
}

function leaf(): Generator
{
    yield 1;
    yield 2;
    yield 3;
    return 9;
}

function relay(Generator $source): Generator
{
    $result = yield from $source;
    yield 10 + $result;
    return $result;
}

echo "Only the generator that is driven is at its first yield\n";
$outer = relay($inner = leaf());
$outer->current();
attempt(fn() => $inner->rewind());
attempt(fn() => $outer->rewind());

$middle = relay($inner = leaf());
$middle->current();
$outer = relay($middle);
$outer->current();
$outer->next();
attempt(fn() => $middle->rewind());

echo "Two chains share a tail\n";
$tail = relay(leaf());
[$first, $second] = [relay(relay($tail)), relay($tail)];
for ($round = 0; $round < 5; $round++) {
    echo json_encode([$first->current(), $second->current()]), "\n";
    ($round % 2 ? $first : $second)->next();
}

echo "A running chain refuses to be resumed at any link\n";
function meddler(): Generator
{
    global $middle, $outer;
    yield 1;
    attempt(fn() => $middle->next());
    attempt(fn() => $outer->next());
    attempt(fn() => $middle->send(4));
    var_dump(yield 2);
    debug_print_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS);
}
$outer = relay($middle = relay(meddler()));
foreach ($outer as $value) {
    var_dump($value);
}

echo "An exception goes to the chain that met it\n";
function failing(): Generator
{
    yield 1;
    throw new Exception('in the tail');
}
$tail = failing();
[$first, $second] = [relay($tail), relay($tail)];
$first->current();
$second->current();
attempt(fn() => $first->next());
attempt(fn() => $second->next());

echo "A deep chain\n";
function countdown(int $depth): Generator
{
    if ($depth > 0) {
        yield from countdown($depth - 1);
    }
    yield $depth;
}
echo array_sum(iterator_to_array(countdown(20000), false)), "\n";
