<?php

// The elements are `$__slots[$__head..]`: taking from the front leaves a gap, which is closed once it is the larger
// part, so both ends are amortised constant time and an index needs no walk.
class SplDoublyLinkedList implements Iterator, Countable, ArrayAccess, Serializable
{
    public const int IT_MODE_LIFO = 2;
    public const int IT_MODE_FIFO = 0;
    public const int IT_MODE_DELETE = 1;
    public const int IT_MODE_KEEP = 0;

    private const int __FROZEN = 4;

    protected int $__flags = 0;
    private array $__slots = [];
    private int $__head = 0;
    // The index, from the front, of the current element. It follows the element when others come and go.
    private ?int $__cursor = null;
    private bool $__cursorRemoved = false;
    private int $__key = 0;

    public function add(int $index, mixed $value): void
    {
        if ($index === self::count()) {
            $this->__slots[] = $value;
            return;
        }
        $index = $this->__locate($index, __METHOD__);
        if ($index < self::count() / 2) {
            $this->__growFront();
            $this->__moveGap($this->__head, $this->__head + $index);
        } else {
            $this->__slots[] = null;
            $this->__moveGap(count($this->__slots) - 1, $this->__head + $index);
        }
        $this->__slots[$this->__head + $index] = $value;
        $this->__inserted($index);
    }

    public function pop(): mixed
    {
        if (count($this->__slots) === $this->__head) {
            throw new RuntimeException("Can't pop from an empty datastructure");
        }
        if ($this->__cursor !== null) {
            $this->__removed(self::count() - 1);
        }
        return array_pop($this->__slots);
    }

    public function shift(): mixed
    {
        if (count($this->__slots) === $this->__head) {
            throw new RuntimeException("Can't shift from an empty datastructure");
        }
        $value = $this->__slots[$this->__head];
        $this->__shrinkFront();
        if ($this->__cursor !== null) {
            $this->__removed(0);
        }
        return $value;
    }

    public function push(mixed $value): void
    {
        $this->__slots[] = $value;
    }

    public function unshift(mixed $value): void
    {
        $this->__growFront();
        $this->__slots[$this->__head] = $value;
        $this->__inserted(0);
    }

    public function top(): mixed
    {
        return $this->__peek(count($this->__slots) - 1);
    }

    public function bottom(): mixed
    {
        return $this->__peek($this->__head);
    }

    public function __debugInfo(): array
    {
        return get_mangled_object_vars($this) + [
            "\0SplDoublyLinkedList\0flags" => $this->__flags,
            "\0SplDoublyLinkedList\0dllist" => self::toArray(),
        ];
    }

    public function count(): int
    {
        return count($this->__slots) - $this->__head;
    }

    public function isEmpty(): bool
    {
        return $this->count() === 0;
    }

    public function toArray(): array
    {
        return array_slice($this->__slots, $this->__head);
    }

    public function setIteratorMode(int $mode): int
    {
        if ($this->__flags & self::__FROZEN && ($this->__flags ^ $mode) & self::IT_MODE_LIFO) {
            throw new RuntimeException("Iterators' LIFO/FIFO modes for SplStack/SplQueue objects are frozen");
        }
        return $this->__flags = $mode & (self::IT_MODE_LIFO | self::IT_MODE_DELETE) | $this->__flags & self::__FROZEN;
    }

    public function getIteratorMode(): int
    {
        return $this->__flags;
    }

    public function offsetExists($index): bool
    {
        $index = is_int($index) ? $index : __int_argument($index);
        return $index >= 0 && $index < self::count();
    }

    public function offsetGet($index): mixed
    {
        return $this->__slots[$this->__head + $this->__locate($index, __METHOD__)];
    }

    public function offsetSet($index, mixed $value): void
    {
        if ($index === null) {
            $this->__slots[] = $value;
        } else {
            $this->__slots[$this->__head + $this->__locate($index, __METHOD__)] = $value;
        }
    }

    public function offsetUnset($index): void
    {
        $index = $this->__locate($index, __METHOD__);
        $this->__cursor = $this->__cursor === $index ? null : $this->__cursor;
        $this->__removed($index);
        // The value is released last, when the list is whole again.
        $value = $this->__slots[$this->__head + $index];
        if ($index < self::count() / 2) {
            $this->__moveGap($this->__head + $index, $this->__head);
            $this->__shrinkFront();
        } else {
            $this->__moveGap($this->__head + $index, count($this->__slots) - 1);
            array_pop($this->__slots);
        }
    }

    public function rewind(): void
    {
        $this->__key = $this->__flags & self::IT_MODE_LIFO ? self::count() - 1 : 0;
        $this->__moveTo($this->__key);
    }

    public function current(): mixed
    {
        return $this->__cursor === null || $this->__cursorRemoved
            ? null
            : $this->__slots[$this->__head + $this->__cursor];
    }

    public function key(): int
    {
        return $this->__key;
    }

    public function prev(): void
    {
        $this->__step($this->__flags ^ self::IT_MODE_LIFO);
    }

    public function next(): void
    {
        $this->__step($this->__flags);
    }

    public function valid(): bool
    {
        return $this->__cursor !== null;
    }

    public function unserialize(string $data): void
    {
        if ($data === '') {
            return;
        }
        [$this->__slots, $this->__head, $this->__cursor] = [[], 0, null];
        $parts = __unserialize_parts($data);
        $this->__flags = __take_part($parts, '', 'integer');
        while (__has_part($parts)) {
            $this->__slots[] = __take_part($parts, ':');
        }
    }

    public function serialize(): string
    {
        return implode(':', __serialize_parts([$this->__flags, ...self::toArray()]));
    }

    public function __serialize(): array
    {
        return [$this->__flags, self::toArray(), get_mangled_object_vars($this)];
    }

    public function __unserialize(array $data): void
    {
        if (!is_int($data[0] ?? null) || !is_array($data[1] ?? null) || !is_array($data[2] ?? null)) {
            throw new UnexpectedValueException('Incomplete or ill-typed serialization data');
        }
        $this->__flags = $data[0];
        foreach ($data[1] as $value) {
            $this->__slots[] = $value;
        }
        __restore_properties($this, $data[2]);
    }

    // A loop that finds the list's own cursor in use gets another, so that loops can nest.
    public function __traversal(): ?Generator
    {
        $isIndependent = $this->__cursor !== null && !($this->__flags & self::IT_MODE_DELETE);
        return $isIndependent && !__overrides($this, 'current') && !__overrides($this, 'next') ? $this->__walk() : null;
    }

    private function __walk(): Generator
    {
        $step = $this->__flags & self::IT_MODE_LIFO ? -1 : 1;
        for ($index = $step < 0 ? self::count() - 1 : 0; $index >= 0 && $index < self::count(); $index += $step) {
            yield $index => $this->__slots[$this->__head + $index];
        }
    }

    private function __growFront(): void
    {
        if ($this->__head === 0) {
            $this->__head = count($this->__slots) + 1;
            $this->__slots = array_pad($this->__slots, 1 - 2 * $this->__head, null);
        }
        $this->__head--;
    }

    private function __shrinkFront(): void
    {
        if (!is_scalar($this->__slots[$this->__head])) {
            $this->__slots[$this->__head] = null;
        }
        if (++$this->__head > 32 && $this->__head > 2 * self::count()) {
            $this->__slots = self::toArray();
            $this->__head = 0;
        }
    }

    // Moves a slot whose value does not matter, by shifting those in between.
    private function __moveGap(int $from, int $to): void
    {
        for ($step = $to <=> $from; $from !== $to; $from += $step) {
            $this->__slots[$from] = $this->__slots[$from + $step];
        }
    }

    private function __peek(int $slot): mixed
    {
        return self::count() > 0
            ? $this->__slots[$slot]
            : throw new RuntimeException("Can't peek at an empty datastructure");
    }

    // Turns an index, which a stack counts from the back, into one from the front.
    private function __locate(mixed $index, string $method): int
    {
        $index = is_int($index) ? $index : __int_argument($index);
        if ($index < 0 || $index >= self::count()) {
            throw new OutOfRangeException("$method(): Argument #1 (\$index) is out of range");
        }
        return $this->__flags & self::IT_MODE_LIFO ? self::count() - 1 - $index : $index;
    }

    private function __inserted(int $index): void
    {
        if ($this->__cursor !== null && $index <= $this->__cursor) {
            $this->__cursor++;
        }
    }

    private function __removed(int $index): void
    {
        if ($index === $this->__cursor) {
            $this->__cursorRemoved = true;
        } elseif ($this->__cursor !== null && $index < $this->__cursor) {
            $this->__cursor--;
        }
    }

    private function __moveTo(int $index): void
    {
        $this->__cursor = $index >= 0 && $index < self::count() ? $index : null;
        $this->__cursorRemoved = false;
    }

    private function __step(int $mode): void
    {
        if ($this->__cursor === null) {
            return;
        }
        $backwards = ($mode & self::IT_MODE_LIFO) !== 0;
        $deletes = ($mode & self::IT_MODE_DELETE) !== 0;
        $this->__moveTo($this->__cursorRemoved ? -1 : $this->__cursor + ($backwards ? -1 : 1));
        $this->__key += $backwards ? -1 : (int) !$deletes;
        if ($deletes && self::count() > 0) {
            $backwards ? self::pop() : self::shift();
        }
    }
}

class SplQueue extends SplDoublyLinkedList
{
    protected int $__flags = 4;

    public function enqueue(mixed $value): void
    {
        parent::push($value);
    }

    public function dequeue(): mixed
    {
        return parent::shift();
    }
}

class SplStack extends SplDoublyLinkedList
{
    protected int $__flags = 6;
}
