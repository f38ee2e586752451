<?php

class SplFixedArray implements IteratorAggregate, ArrayAccess, Countable, JsonSerializable
{
    // By this name, the runtime reads and replaces the elements that are there without calling a method.
    private array $__indexed = [];

    public function __construct(int $size = 0)
    {
        self::__checkSize($size);
        $this->__indexed = $this->__indexed ?: array_fill(0, $size, null);
    }

    #[Deprecated(
        'this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()',
        since: '8.4',
    )]
    public function __wakeup(): void {}

    public function __serialize(): array
    {
        return $this->__toArray();
    }

    public function __unserialize(array $data): void
    {
        if ($this->__indexed !== []) {
            return;
        }
        foreach ($data as $key => $value) {
            if (is_int($key)) {
                $this->__indexed[] = $value;
            } else {
                __restore_properties($this, [$key => $value]);
            }
        }
    }

    public function count(): int
    {
        return count($this->__indexed);
    }

    public function toArray(): array
    {
        return $this->__indexed;
    }

    public static function fromArray(array $array, bool $preserveKeys = true): SplFixedArray
    {
        $size = $preserveKeys ? 0 : count($array);
        foreach ($preserveKeys ? $array : [] as $key => $_) {
            if (!is_int($key) || $key < 0) {
                throw new InvalidArgumentException('array must contain only positive integer keys');
            }
            if ($key === PHP_INT_MAX) {
                throw new InvalidArgumentException('integer overflow detected');
            }
            $size = max($size, $key + 1);
        }
        $fixed = new self($size);
        foreach ($preserveKeys ? $array : array_values($array) as $key => $value) {
            $fixed->__indexed[$key] = $value;
        }
        return $fixed;
    }

    public function getSize(): int
    {
        return count($this->__indexed);
    }

    public function setSize(int $size): true
    {
        self::__checkSize($size);
        $change = $size - count($this->__indexed);
        // A large step makes one new array, and many small ones cost no more than their sum.
        if ($change > count($this->__indexed)) {
            $this->__indexed = array_pad($this->__indexed, $size, null);
            return true;
        }
        for (; $change > 0; $change--) {
            $this->__indexed[] = null;
        }
        // The elements are released from first to last, once the array has its new size.
        for ($removed = []; $change < 0; $change++) {
            $removed[] = array_pop($this->__indexed);
        }
        $removed = array_reverse($removed);
        return true;
    }

    public function offsetExists($index): bool
    {
        return isset($this->__indexed[is_int($index) ? $index : self::__toIndex($index)]);
    }

    public function offsetGet($index): mixed
    {
        return $this->__indexed[$this->__locate($index)];
    }

    public function offsetSet($index, mixed $value): void
    {
        $this->__indexed[$this->__locate($index)] = $value;
    }

    public function offsetUnset($index): void
    {
        $this->__indexed[$this->__locate($index)] = null;
    }

    public function getIterator(): Iterator
    {
        return InternalIterator::over($this, '__walk');
    }

    public function jsonSerialize(): array
    {
        return $this->__indexed;
    }

    public function __offsetRead(mixed $index): mixed
    {
        return self::offsetGet($index);
    }

    public function __offsetWrite(mixed $index, mixed $value): void
    {
        self::offsetSet($index ?? throw new Error('[] operator not supported for SplFixedArray'), $value);
    }

    public function __offsetRemove(mixed $index): void
    {
        self::offsetUnset($index);
    }

    public function __offsetReference(mixed $index): mixed
    {
        return self::offsetGet($index ?? throw new Error('[] operator not supported for SplFixedArray'));
    }

    public function __offsetIsset(mixed $index): bool
    {
        return self::offsetExists($index);
    }

    public function __toArray(): array
    {
        return $this->__indexed + get_mangled_object_vars($this);
    }

    public function __walk(): Generator
    {
        for ($index = 0; $index < count($this->__indexed); $index++) {
            yield $index => $this->__indexed[$index];
        }
    }

    private static function __checkSize(int $size): void
    {
        if ($size < 0) {
            __reject_argument(1, 'must be greater than or equal to 0');
        }
    }

    private function __locate(mixed $index): int
    {
        $index = is_int($index) ? $index : self::__toIndex($index);
        if ($index < 0 || $index >= count($this->__indexed)) {
            throw new OutOfBoundsException('Index invalid or out of range');
        }
        return $index;
    }

    private static function __toIndex(mixed $index): int
    {
        $key = is_scalar($index) || is_resource($index) ? array_key_first([$index => true]) : null;
        return is_int($key) ? $key : throw new TypeError(
            'Cannot access offset of type ' . get_debug_type($index) . ' on SplFixedArray',
        );
    }
}
