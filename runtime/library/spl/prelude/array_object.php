<?php

// What ArrayObject and ArrayIterator share. The elements are in an array of their own, in another of the two
// (`$__source`), or are the properties of an object.
#[\Sengi\Hidden]
trait __ArrayStorage
{
    // Whether the elements are in `$__array`. Both are public so that an iterator gets at its source's without a call.
    public bool $__ownsArray = true;
    public array $__array = [];
    private ArrayObject|ArrayIterator|null $__source = null;
    private ?object $__object = null;
    private bool $__backsItself = false;
    private int $__flags = 0;
    private int $__sorting = 0;

    public function offsetExists(mixed $key): bool
    {
        return array_key_exists(
            $this->__toKey($key, 'Cannot access offset of type %s in isset or empty'),
            $this->__table(),
        );
    }

    public function offsetGet(mixed $key): mixed
    {
        return $this->__offsetRead($key);
    }

    public function offsetSet(mixed $key, mixed $value): void
    {
        $this->__offsetWrite($key, $value);
    }

    public function offsetUnset(mixed $key): void
    {
        $this->__offsetRemove($key);
    }

    public function append(mixed $value): void
    {
        if ($this->__backingObject() !== null) {
            throw new Error('Cannot append properties to objects, use ArrayObject::offsetSet() instead');
        }
        $this->offsetSet(null, $value);
    }

    public function getArrayCopy(): array
    {
        return $this->__table();
    }

    public function count(): int
    {
        return count($this->__ownsArray ? $this->__array : $this->__visible());
    }

    public function getFlags(): int
    {
        return $this->__flags;
    }

    public function setFlags(int $flags): void
    {
        $this->__flags = $flags & 0xFFFF;
    }

    public function asort(int $flags = SORT_REGULAR): true
    {
        return $this->__sort('asort', [$flags]);
    }

    public function ksort(int $flags = SORT_REGULAR): true
    {
        return $this->__sort('ksort', [$flags]);
    }

    public function uasort(callable $callback): true
    {
        return $this->__sort('uasort', [$callback]);
    }

    public function uksort(callable $callback): true
    {
        return $this->__sort('uksort', [$callback]);
    }

    public function natsort(): true
    {
        return $this->__sort('natsort', []);
    }

    public function natcasesort(): true
    {
        return $this->__sort('natcasesort', []);
    }

    public function unserialize(string $data): void
    {
        if ($data === '') {
            return;
        }
        $this->__checkNotSorting();
        $parts = __unserialize_parts($data);
        $flags = __take_part($parts, 'x:', 'integer');
        $storage = $flags & 0x1000000 ? $this : __take_part($parts, '', 'array|object');
        $this->__adopt($storage, $storage === $this ? null : __FUNCTION__);
        self::setFlags($flags);
        __restore_properties($this, __take_part($parts, $storage === $this ? 'm:' : ';m:', 'array'));
    }

    public function serialize(): string
    {
        [$flags, $storage, $properties] = self::__serialize();
        if ($storage === null) {
            return vsprintf('x:%sm:%s', __serialize_parts([$flags, $properties]));
        }
        return vsprintf('x:%s%s;m:%s', __serialize_parts([$flags, $storage, $properties]));
    }

    public function __serialize(): array
    {
        return [
            $this->__flags | ($this->__backsItself ? 0x1000000 : 0),
            $this->__backsItself ? null : $this->__source ?? $this->__object ?? $this->__array,
            get_mangled_object_vars($this),
            $this instanceof ArrayObject && $this->__iteratorClass !== ArrayIterator::class
                ? $this->__iteratorClass
                : null,
        ];
    }

    public function __unserialize(array $data): void
    {
        $class = $data[3] ?? null;
        $isComplete = is_int($data[0] ?? null) && array_key_exists(1, $data) && is_array($data[2] ?? null);
        if (!$isComplete || !is_string($class ?? '')) {
            throw new UnexpectedValueException('Incomplete or ill-typed serialization data');
        }
        $storage = $data[0] & 0x1000000 ? $this : $data[1];
        if (!is_array($storage) && !is_object($storage)) {
            throw new InvalidArgumentException('Passed variable is not an array or object');
        }
        $this->__adopt($storage, $storage === $this ? null : __FUNCTION__);
        self::setFlags($data[0]);
        __restore_properties($this, $data[2]);
        if ($class !== null && $this instanceof ArrayObject) {
            $refusal = "Cannot deserialize ArrayObject with iterator class '$class'; ";
            $this->__iteratorClass = match (true) {
                !class_exists($class) => throw new InvalidArgumentException($refusal . 'no such class exists'),
                is_a($class, Iterator::class, true) => $class,
                default => throw new InvalidArgumentException(
                    $refusal . 'this class does not implement the Iterator interface',
                ),
            };
        }
    }

    public function __debugInfo(): array
    {
        $storage = ["\0" . self::class . "\0storage" => $this->__source ?? $this->__object ?? $this->__array];
        return get_mangled_object_vars($this) + ($this->__backsItself ? [] : $storage);
    }

    public function __toArray(): array
    {
        return $this->__flags & self::STD_PROP_LIST ? get_mangled_object_vars($this) : $this->__table();
    }

    public function __offsetRead(mixed $key): mixed
    {
        $key = is_int($key) || is_string($key) ? $key : $this->__toKey($key);
        return $this->__ownsArray ? $this->__array[$key] : $this->__table()[$key];
    }

    public function __offsetWrite(mixed $key, mixed $value): void
    {
        if ($this->__ownsArray && $this->__sorting === 0 && (is_int($key) || is_string($key))) {
            $this->__array[$key] = $value;
        } else {
            $this->__write($key === null ? null : $this->__toKey($key), $value);
        }
    }

    public function __offsetRemove(mixed $key): void
    {
        $this->__remove($this->__toKey($key, 'Cannot unset offset of type %s on ArrayObject'));
    }

    public function __offsetIsset(mixed $key): bool
    {
        return isset($this->__table()[$this->__toKey($key, 'Cannot access offset of type %s in isset or empty')]);
    }

    public function &__offsetReference(mixed $key): mixed
    {
        $this->__checkNotSorting();
        if ($this->__source !== null) {
            return $this->__source->__offsetReference($key);
        }
        $key = $this->__toKey($key);
        $object = $this->__backingObject();
        if ($object !== null) {
            if (!array_key_exists($key, $this->__table())) {
                __store_properties($object, [$key => null]);
            }
            return $object->$key;
        }
        return $this->__array[$key];
    }

    // `$object[]` is no element, so a change to it has no effect.
    public function __offsetNext(mixed $key): mixed
    {
        return null;
    }

    public function __compare(object $other): ?int
    {
        return $other instanceof ArrayObject || $other instanceof ArrayIterator
            ? $this->__table() <=> $other->__table()
                ?: [static::class, get_mangled_object_vars($this)] <=> [$other::class, get_mangled_object_vars($other)]
            : null;
    }

    public function __table(): array
    {
        if ($this->__source !== null) {
            return $this->__source->__table();
        }
        return $this->__ownsArray ? $this->__array : get_mangled_object_vars($this->__object ?? $this);
    }

    public function __backingObject(): ?object
    {
        return $this->__backsItself ? $this : $this->__object ?? $this->__source?->__backingObject();
    }

    public function __write(int|string|null $key, mixed $value): void
    {
        $this->__checkNotSorting();
        if ($this->__source !== null) {
            $this->__source->__write($key, $value);
        } elseif ($this->__object !== null || $this->__backsItself) {
            __store_properties($this->__object ?? $this, [$key ?? 0 => $value]);
        } elseif ($key === null) {
            $this->__array[] = $value;
        } else {
            $this->__array[$key] = $value;
        }
    }

    public function __remove(int|string $key): void
    {
        $this->__checkNotSorting();
        if ($this->__source !== null) {
            $this->__source->__remove($key);
        } elseif ($this->__object !== null || $this->__backsItself) {
            __remove_property($this->__object ?? $this, (string) $key);
        } else {
            unset($this->__array[$key]);
        }
    }

    public function __sort(string $function, array $arguments): true
    {
        if ($this->__source !== null) {
            return $this->__source->__sort($function, $arguments);
        }
        $table = $this->__table();
        $this->__sorting++;
        try {
            $function($table, ...$arguments);
        } finally {
            $this->__sorting--;
        }
        $object = $this->__backingObject();
        if ($object === null) {
            $this->__array = $table;
            return true;
        }
        foreach ($table as $key => $_) {
            __remove_property($object, (string) $key);
        }
        __store_properties($object, $table);
        return true;
    }

    // The elements that count: of an object, only the public properties.
    private function __visible(): array
    {
        $table = $this->__table();
        if ($this->__backingObject() !== null) {
            foreach ($table as $key => $_) {
                if (str_starts_with((string) $key, "\0")) {
                    unset($table[$key]);
                }
            }
        }
        return $table;
    }

    // `$method` is the one to blame for an object, or null if the program did not ask for it.
    private function __adopt(object|array $storage, ?string $method): void
    {
        if (is_object($storage) && $method !== null) {
            __report(E_DEPRECATED, self::class . "::$method(): Using an object as a backing array for " . self::class
                . ' is deprecated, as it allows violating class constraints and invariants');
        }
        if ($storage instanceof UnitEnum) {
            throw new InvalidArgumentException('Enums are not compatible with ' . static::class);
        }
        $isSource = $storage instanceof ArrayObject || $storage instanceof ArrayIterator;
        if (!$isSource && is_object($storage) && __is_overloaded($storage)) {
            throw new InvalidArgumentException(
                'Overloaded object of type ' . $storage::class . ' is not compatible with ' . static::class,
            );
        }
        $this->__backsItself = $storage === $this;
        $this->__ownsArray = is_array($storage);
        $this->__array = is_array($storage) ? $storage : [];
        $this->__source = $isSource && $storage !== $this ? $storage : null;
        $this->__object = is_object($storage) && !$isSource ? $storage : null;
    }

    private function __toKey(mixed $key, string $refusal = 'Cannot access offset of type %s on ArrayObject'): int|string
    {
        if (is_int($key) || is_string($key)) {
            return $key;
        }
        if (is_array($key) || is_object($key)) {
            throw new TypeError(sprintf($refusal, get_debug_type($key)));
        }
        return array_key_first([$key => true]);
    }

    private function __checkNotSorting(): void
    {
        if ($this->__sorting > 0) {
            throw new Error('Modification of ArrayObject during sorting is prohibited');
        }
    }
}

class ArrayObject implements IteratorAggregate, ArrayAccess, Serializable, Countable
{
    use __ArrayStorage;

    public const int STD_PROP_LIST = 1;
    public const int ARRAY_AS_PROPS = 2;

    private string $__iteratorClass = ArrayIterator::class;

    public function __construct(
        object|array $array = [],
        int $flags = 0,
        string $iteratorClass = ArrayIterator::class,
    ) {
        if ($iteratorClass !== $this->__iteratorClass) {
            $this->__iteratorClass = __subclass_argument($iteratorClass, ArrayIterator::class, 3);
        }
        if ($this->__ownsArray && is_array($array)) {
            $this->__array = $array;
            $this->__flags = $flags & 0xFFFF;
            return;
        }
        $this->__adopt($array, __FUNCTION__);
        self::setFlags($this->__source !== null && func_num_args() === 1 ? $this->__source->getFlags() : $flags);
    }

    public function getIterator(): Iterator
    {
        $iterator = $this->__iteratorClass === ArrayIterator::class
            ? new ArrayIterator()
            : __instantiate($this->__iteratorClass);
        $iterator->__attach($this, $this->__flags);
        return $iterator;
    }

    public function exchangeArray(object|array $array): array
    {
        $this->__checkNotSorting();
        $previous = $this->__table();
        $this->__adopt($array, __FUNCTION__);
        return $previous;
    }

    public function setIteratorClass(string $iteratorClass): void
    {
        $this->__iteratorClass = __subclass_argument($iteratorClass, ArrayIterator::class, 1);
    }

    public function getIteratorClass(): string
    {
        return $this->__iteratorClass;
    }

    public function __afterCopy(): void
    {
        if (!$this->__ownsArray && !$this->__backsItself) {
            $this->__adopt($this->__table(), null);
        }
    }
}

class ArrayIterator implements SeekableIterator, ArrayAccess, Serializable, Countable
{
    use __ArrayStorage;

    public const int STD_PROP_LIST = 1;
    public const int ARRAY_AS_PROPS = 2;

    private int $__position = 0;

    public function __construct(object|array $array = [], int $flags = 0)
    {
        $this->__position = 0;
        if ($this->__ownsArray && is_array($array)) {
            $this->__array = $array;
            $this->__flags = $flags & 0xFFFF;
            return;
        }
        $this->__adopt($array, __FUNCTION__);
        self::setFlags($this->__source !== null && func_num_args() === 1 ? $this->__source->getFlags() : $flags);
    }

    public function rewind(): void
    {
        $this->__position = 0;
    }

    public function current(): mixed
    {
        $elements = $this->__ownsArray ? $this->__array : $this->__elements();
        return __value_at($elements, $this->__position);
    }

    public function key(): string|int|null
    {
        $elements = $this->__ownsArray ? $this->__array : $this->__elements();
        return __key_at($elements, $this->__position);
    }

    public function next(): void
    {
        $elements = $this->__ownsArray ? $this->__array : $this->__elements();
        $this->__position = __position_after($elements, $this->__position);
    }

    public function valid(): bool
    {
        $elements = $this->__ownsArray ? $this->__array : $this->__elements();
        return __key_at($elements, $this->__position) !== null;
    }

    public function seek(int $offset): void
    {
        self::rewind();
        for ($skipped = 0; $skipped < $offset && self::valid(); $skipped++) {
            self::next();
        }
        if ($offset < 0 || !self::valid()) {
            throw new OutOfBoundsException("Seek position $offset is out of range");
        }
    }

    public function __attach(ArrayObject $source, int $flags): void
    {
        $this->__source = $source;
        $this->__ownsArray = false;
        $this->__flags = $flags;
    }

    // Also moves the position past the properties that are not public.
    private function __elements(): array
    {
        $holder = $this->__source ?? $this;
        if ($holder->__ownsArray) {
            return $holder->__array;
        }
        $table = $this->__table();
        if ($this->__backingObject() !== null) {
            while (str_starts_with((string) __key_at($table, $this->__position), "\0")) {
                $this->__position = __position_after($table, $this->__position);
            }
        }
        return $table;
    }
}

class RecursiveArrayIterator extends ArrayIterator implements RecursiveIterator
{
    public const int CHILD_ARRAYS_ONLY = 4;

    public function hasChildren(): bool
    {
        $current = parent::current();
        return is_array($current) || (is_object($current) && !(parent::getFlags() & self::CHILD_ARRAYS_ONLY));
    }

    public function getChildren(): ?RecursiveArrayIterator
    {
        $current = parent::current();
        if (!parent::valid() || (is_object($current) && parent::getFlags() & self::CHILD_ARRAYS_ONLY)) {
            return null;
        }
        if (!is_array($current) && !is_object($current) && !__overrides($this, '__construct')) {
            throw new TypeError(
                'ArrayIterator::__construct(): Argument #1 ($array) must be of type array, '
                    . (is_bool($current) ? var_export($current, true) : get_debug_type($current)) . ' given',
            );
        }
        return $current instanceof static ? $current : new static($current, parent::getFlags());
    }
}
