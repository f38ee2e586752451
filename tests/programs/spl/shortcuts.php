<?php // `[]`, count and foreach on the built-in containers, with and without overridden methods.

function attempt(Closure $action): void
{
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ': ', $failure->getMessage(), "\n";
    }
}

set_error_handler(function (int $level, string $message): void {
    echo "[$message]\n";
});

final class Noisy
{
    public function __construct(public string $name, public mixed $watched = null) {}

    public function __destruct()
    {
        echo "$this->name goes, and sees ", count($this->watched), "\n";
    }
}

echo "-- fixed arrays\n";
$fixed = new SplFixedArray(3);
$fixed[0] = 1;
$fixed[0] += 2;
$fixed[1] = new Noisy('replaced', $fixed);
$fixed[1] = new Noisy('first', $fixed);
$fixed[2] = new Noisy('second', $fixed);
$fixed->setSize(1);
attempt(fn () => [$fixed[0], isset($fixed[0]), isset($fixed[-1]), $fixed[7] ?? 'none']);
attempt(fn () => $fixed[-1] = 0);
attempt(fn () => $fixed[] = 0);
attempt(fn () => $fixed[][0] = 0);
attempt(fn () => $fixed[null] = 0);
foreach ($fixed as $index => $element) {
    $fixed->setSize(min(3, $index + 2));
    echo $index, json_encode($element), ' ';
}

echo "\n-- lists\n";
$numbers = function (): SplDoublyLinkedList {
    $list = new SplDoublyLinkedList();
    array_map($list->push(...), [10, 11, 12, 13]);
    return $list;
};
$edits = [
    fn ($list) => $list->shift(),
    fn ($list) => $list->unshift(9),
    fn ($list) => $list->offsetUnset(1),
    fn ($list) => $list->add(2, 0),
    fn ($list) => $list->setIteratorMode(SplDoublyLinkedList::IT_MODE_LIFO),
];
foreach ($edits as $edit) {
    foreach ($list = $numbers() as $key => $value) {
        echo "$key=$value ";
        $value === 11 && $edit($list);
    }
    var_dump($list->valid());
}
$list = $numbers();
$list->setIteratorMode(SplDoublyLinkedList::IT_MODE_DELETE);
attempt(fn () => [iterator_to_array($list, false), count($list), $list->isEmpty()]);
attempt(fn () => $list[0]);
attempt(fn () => $list['x']);
$stack = new SplStack();
$stack[] = 1;
$stack[] = 2;
$stack[0] *= 4;
attempt(fn () => [[...$stack], [...clone $stack], [...unserialize(serialize($stack))], $stack->getIteratorMode()]);

echo "-- array objects\n";
$bag = new ArrayObject(['list' => []]);
$shared = 1;
$bag['list'][] = 2;
$bag['shared'] = &$shared;
$shared++;
$bag[][] = 3;
$bag[null][] = 4;
attempt(fn () => [$bag->getArrayCopy(), $bag['missing'], isset($bag['list']), count($bag)]);
attempt(fn () => new ArrayObject(1));
attempt(fn () => $bag->uasort(fn () => $bag['x'] = 1));
foreach ($bag as $key => $_) {
    echo $key, ' ';
    $key === 'list' && $bag->exchangeArray(['list' => 0, 'other' => 1]);
    break;
}
$iterator = new ArrayIterator([1, 2, 3]);
foreach ($iterator as &$element) {
    $element *= 2;
}
unset($element);
attempt(fn () => iterator_to_array($iterator));

echo "-- overridden\n";
$loud = new class([1, 2]) extends ArrayIterator {
    public function offsetGet(mixed $key): mixed
    {
        return 'get';
    }

    public function count(): int
    {
        return 7;
    }

    public function current(): mixed
    {
        return -parent::current();
    }
};
attempt(fn () => [$loud[0], count($loud), [...$loud]]);
$byClass = new class extends SplObjectStorage {
    public function getHash(object $object): string
    {
        return $object::class;
    }
};
$byClass[new stdClass()] = 1;
$byClass[new stdClass()] += 1;
attempt(fn () => [count($byClass), $byClass[new stdClass()]]);

echo "-- by object\n";
$keys = [new stdClass(), new stdClass(), new stdClass()];
foreach ([new SplObjectStorage(), new WeakMap()] as $map) {
    $map[$keys[0]] = null;
    $map[$keys[1]] = new Noisy('data', $map);
    unset($map[$keys[1]]);
    attempt(fn () => [isset($map[$keys[0]]), $map[$keys[0]] ?? 'none', isset($map[$keys[1]]), count($map)]);
    attempt(fn () => $map[null] = 1);
    attempt(fn () => $map[] = 1);
}
foreach ($map as $key => $value) {
    $map[$keys[2]] = 'added meanwhile';
    var_dump($value);
}
attempt(fn () => get_class_methods(WeakMap::class));
