<?php

class SplObjectStorage implements Countable, SeekableIterator, Serializable, ArrayAccess
{
    // Both by the same key: the object's id, or what an overriding `getHash` gives.
    private array $__objects = [];
    private array $__data = [];
    private ?bool $__hashesById = null;
    private int $__position = 0;
    private int $__index = 0;

    #[Deprecated('use method SplObjectStorage::offsetSet() instead', since: '8.5')]
    public function attach(object $object, mixed $info = null): void
    {
        $this->__store($object, $info);
    }

    #[Deprecated('use method SplObjectStorage::offsetUnset() instead', since: '8.5')]
    public function detach(object $object): void
    {
        self::offsetUnset($object);
    }

    #[Deprecated('use method SplObjectStorage::offsetExists() instead', since: '8.5')]
    public function contains(object $object): bool
    {
        return self::offsetExists($object);
    }

    public function addAll(SplObjectStorage $storage): int
    {
        foreach ($storage->__objects as $key => $object) {
            $this->__store($object, $storage->__data[$key]);
        }
        $this->__index = 0;
        return count($this->__objects);
    }

    public function removeAll(SplObjectStorage $storage): int
    {
        foreach ($storage->__objects as $object) {
            self::offsetUnset($object);
        }
        self::rewind();
        return count($this->__objects);
    }

    public function removeAllExcept(SplObjectStorage $storage): int
    {
        foreach ($this->__objects as $object) {
            if (!isset($storage->__objects[$storage->__keyOf($object)])) {
                self::offsetUnset($object);
            }
        }
        self::rewind();
        return count($this->__objects);
    }

    public function getInfo(): mixed
    {
        return __value_at($this->__data, $this->__position);
    }

    public function setInfo(mixed $info): void
    {
        $key = __key_at($this->__objects, $this->__position);
        if ($key !== null) {
            $this->__data[$key] = $info;
        }
    }

    public function count(int $mode = COUNT_NORMAL): int
    {
        return count($this->__objects);
    }

    public function rewind(): void
    {
        $this->__position = $this->__index = 0;
    }

    public function valid(): bool
    {
        return __key_at($this->__objects, $this->__position) !== null;
    }

    public function key(): int
    {
        return $this->__index;
    }

    public function current(): object
    {
        return __value_at($this->__objects, $this->__position)
            ?? throw new RuntimeException('Called current() on invalid iterator');
    }

    public function next(): void
    {
        $this->__position = __position_after($this->__objects, $this->__position);
        $this->__index++;
    }

    public function seek(int $offset): void
    {
        if ($offset < 0 || $offset >= count($this->__objects)) {
            throw new OutOfBoundsException("Seek position $offset is out of range");
        }
        if ($offset < $this->__index) {
            self::rewind();
        }
        while ($this->__index < $offset) {
            self::next();
        }
    }

    public function unserialize(string $data): void
    {
        if ($data === '') {
            return;
        }
        $parts = __unserialize_parts($data);
        for ($count = __take_part($parts, 'x:', 'integer'), $label = ''; $count > 0; $count--, $label = ';') {
            $object = __take_part($parts, $label, 'object');
            $this->__store($object, __has_part($parts, ',') ? __take_part($parts, ',') : null);
        }
        __restore_properties($this, __take_part($parts, $label . 'm:', 'array'));
    }

    public function serialize(): string
    {
        [$pairs, $properties] = self::__serialize();
        $parts = __serialize_parts([count($this->__objects), ...$pairs, $properties]);
        $text = 'x:' . array_shift($parts);
        $properties = array_pop($parts);
        foreach (array_chunk($parts, 2) as [$object, $info]) {
            $text .= "$object,$info;";
        }
        return $text . "m:$properties";
    }

    public function offsetExists($object): bool
    {
        return isset($this->__objects[$this->__keyOf($object)]);
    }

    public function offsetGet($object): mixed
    {
        $key = $this->__keyOf($object);
        return isset($this->__objects[$key])
            ? $this->__data[$key]
            : throw new UnexpectedValueException('Object not found');
    }

    public function offsetSet($object, mixed $info = null): void
    {
        $this->__store($object, $info);
    }

    public function offsetUnset($object): void
    {
        if ($this->__hashesById && is_object($object)) {
            __remove_by_id($this, $object);
            return;
        }
        $key = $this->__hashOf($object);
        unset($this->__objects[$key], $this->__data[$key]);
    }

    public function getHash(object $object): string
    {
        return spl_object_hash($object);
    }

    public function __serialize(): array
    {
        $pairs = [];
        foreach ($this->__objects as $key => $object) {
            array_push($pairs, $object, $this->__data[$key]);
        }
        return [$pairs, get_mangled_object_vars($this)];
    }

    public function __unserialize(array $data): void
    {
        if (!is_array($data[0] ?? null) || !is_array($data[1] ?? null)) {
            throw new UnexpectedValueException('Incomplete or ill-typed serialization data');
        }
        if (count($data[0]) % 2 !== 0) {
            throw new UnexpectedValueException('Odd number of elements');
        }
        foreach (array_chunk($data[0], 2) as [$object, $info]) {
            $this->__store(is_object($object) ? $object : throw new UnexpectedValueException('Non-object key'), $info);
        }
        __restore_properties($this, $data[1]);
    }

    public function __debugInfo(): array
    {
        $storage = [];
        foreach ($this->__objects as $key => $object) {
            $storage[] = ['obj' => $object, 'inf' => $this->__data[$key]];
        }
        return get_mangled_object_vars($this) + ["\0SplObjectStorage\0storage" => $storage];
    }

    public function __compare(object $other): ?int
    {
        if ($other::class !== static::class) {
            return null;
        }
        return $this->__data == $other->__data ? get_mangled_object_vars($this) <=> get_mangled_object_vars($other) : 1;
    }

    private function __store(mixed $object, mixed $info): void
    {
        if ($this->__hashesById && is_object($object)) {
            __store_by_id($this, $object, $info);
            return;
        }
        $key = $this->__hashOf($object);
        $this->__objects[$key] ??= $object;
        $this->__data[$key] = $info;
    }

    // Small enough to be inlined.
    private function __keyOf(mixed $object): int|string
    {
        return $this->__hashesById && is_object($object) ? spl_object_id($object) : $this->__hashOf($object);
    }

    private function __hashOf(mixed $object): int|string
    {
        $object = is_object($object) ? $object : __object_argument($object);
        if ($this->__hashesById ??= !__overrides($this, 'gethash')) {
            return spl_object_id($object);
        }
        $hash = $this->getHash($object);
        return is_string($hash) ? $hash : throw new TypeError(
            static::class . '::getHash(): Return value must be of type string, ' . get_debug_type($hash) . ' returned',
        );
    }
}
