<?php

function attempt(callable $work): void
{
    try {
        echo json_encode($work(), JSON_PRESERVE_ZERO_FRACTION | JSON_UNESCAPED_SLASHES), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}

set_error_handler(function (int $level, string $message) {
    echo "[$level] $message\n";
});

$queue = new SplPriorityQueue();
foreach (str_split('abcdefghij') as $index => $letter) {
    $queue->insert($letter, $index % 3);
}
attempt(fn() => implode(iterator_to_array($queue)));
attempt(fn() => $queue->top());

$stack = new SplStack();
array_map($stack->push(...), [1, 2, 3]);
$stack->unshift(0);
foreach ($stack as $outer) {
    echo $outer, ':', implode(iterator_to_array($stack)), ' ';
}
attempt(fn() => [$stack[0], $stack->shift(), iterator_to_array(unserialize(serialize($stack)))]);

$fixed = SplFixedArray::fromArray([2 => 'c', 0 => 'a']);
print_r($fixed);
attempt(fn() => $fixed[3]);

$storage = new SplObjectStorage();
$storage[$queue] = 'queue';
$storage[$stack] = 'stack';
unset($storage[$queue]);
attempt(fn() => [count($storage), isset($storage[$queue]), $storage[$stack]]);

$object = new ArrayObject(['b' => null, 'a' => []], ArrayObject::ARRAY_AS_PROPS);
$object['a'][] = 1;
$object->c = 2;
$object->ksort();
attempt(fn() => [(array) $object, isset($object['b']), $object->offsetExists('b'), $object->a]);
print_r($object);
