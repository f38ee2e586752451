<?php

class SplFixedArray implements IteratorAggregate, ArrayAccess, Countable, JsonSerializable
{
    private array $__elements = [];

    public function __construct(int $size = 0)
    {
        self::__checkSize($size);
        $this->__elements = $this->__elements ?: array_fill(0, $size, null);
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
        if ($this->__elements !== []) {
            return;
        }
        foreach ($data as $key => $value) {
            if (is_int($key)) {
                $this->__elements[] = $value;
            } else {
                __restore_properties($this, [$key => $value]);
            }
        }
    }

    public function count(): int
    {
        return count($this->__elements);
    }

    public function toArray(): array
    {
        return $this->__elements;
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
            $fixed->__elements[$key] = $value;
        }
        return $fixed;
    }

    public function getSize(): int
    {
        return count($this->__elements);
    }

    public function setSize(int $size): true
    {
        self::__checkSize($size);
        // A large step makes one new array, and fails at once if that cannot be had.
        if ($size > 2 * count($this->__elements)) {
            $this->__elements = array_pad($this->__elements, $size, null);
        } else {
            __resize_fixed_array($this, $size);
        }
        return true;
    }

    public function offsetExists($index): bool
    {
        return isset($this->__elements[is_int($index) ? $index : self::__toIndex($index)]);
    }

    public function offsetGet($index): mixed
    {
        return $this->__elements[$this->__locate($index)];
    }

    public function offsetSet($index, mixed $value): void
    {
        $this->__elements[$this->__locate($index)] = $value;
    }

    public function offsetUnset($index): void
    {
        $this->__elements[$this->__locate($index)] = null;
    }

    public function getIterator(): Iterator
    {
        return InternalIterator::over($this, '__walk');
    }

    public function jsonSerialize(): array
    {
        return $this->__elements;
    }

    public function __offsetRead(mixed $index): mixed
    {
        return self::offsetGet($index);
    }

    public function __offsetWrite(mixed $index, mixed $value): void
    {
        self::offsetSet($index, $value);
    }

    public function __offsetAppend(mixed $index, mixed $value): void
    {
        $this->__offsetNext($index);
    }

    public function __offsetNext(mixed $index): never
    {
        throw new Error('[] operator not supported for SplFixedArray');
    }

    public function __offsetRemove(mixed $index): void
    {
        self::offsetUnset($index);
    }

    public function __offsetReference(mixed $index): mixed
    {
        return self::offsetGet($index);
    }

    public function __offsetIsset(mixed $index): bool
    {
        return self::offsetExists($index);
    }

    public function __toArray(): array
    {
        return $this->__elements + get_mangled_object_vars($this);
    }

    public function __walk(): Generator
    {
        for ($index = 0; $index < count($this->__elements); $index++) {
            yield $index => $this->__elements[$index];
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
        if ($index < 0 || $index >= count($this->__elements)) {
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
