<?php
function once(): Generator
{
    yield 1;
}
$finished = once();
iterator_to_array($finished);
print_r($finished);

@assert_options(@ASSERT_CALLBACK, fn() => throw new LogicException('from the callback'));
try {
    assert(false);
} catch (AssertionError $error) {
    echo $error->getMessage(), ' after ', $error->getPrevious()->getMessage(), "\n";
}

ob_start(fn() => throw new LogicException('from the handler'), 4);
try {
    exit("leaving\n");
} catch (LogicException $exception) {
    echo $exception->getMessage(), "\n";
}
