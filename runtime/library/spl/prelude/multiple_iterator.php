<?php

class MultipleIterator implements Iterator
{
    public const int MIT_NEED_ANY = 0;
    public const int MIT_NEED_ALL = 1;
    public const int MIT_KEYS_NUMERIC = 0;
    public const int MIT_KEYS_ASSOC = 2;

    // By object id, each with its label.
    private array $__iterators = [];
    private int $__flags = 0;

    public function __construct(int $flags = MultipleIterator::MIT_NEED_ALL | MultipleIterator::MIT_KEYS_NUMERIC)
    {
        $this->__flags = $flags;
    }

    public function getFlags(): int
    {
        return $this->__flags;
    }

    public function setFlags(int $flags): void
    {
        $this->__flags = $flags;
    }

    public function attachIterator(Iterator $iterator, string|int|null $info = null): void
    {
        if ($info !== null && in_array($info, array_column($this->__iterators, 'inf'), true)) {
            throw new InvalidArgumentException('Key duplication error');
        }
        $this->__iterators[spl_object_id($iterator)] = ['obj' => $iterator, 'inf' => $info];
    }

    public function detachIterator(Iterator $iterator): void
    {
        unset($this->__iterators[spl_object_id($iterator)]);
    }

    public function containsIterator(Iterator $iterator): bool
    {
        return isset($this->__iterators[spl_object_id($iterator)]);
    }

    public function countIterators(): int
    {
        return count($this->__iterators);
    }

    public function rewind(): void
    {
        foreach ($this->__iterators as ['obj' => $iterator]) {
            $iterator->rewind();
        }
    }

    public function valid(): bool
    {
        $needsAll = ($this->__flags & self::MIT_NEED_ALL) !== 0;
        foreach ($this->__iterators as ['obj' => $iterator]) {
            if (($iterator->valid() === true) !== $needsAll) {
                return !$needsAll;
            }
        }
        return $needsAll && $this->__iterators !== [];
    }

    public function key(): array
    {
        return $this->__gather('key');
    }

    public function current(): array
    {
        return $this->__gather('current');
    }

    public function next(): void
    {
        foreach ($this->__iterators as ['obj' => $iterator]) {
            $iterator->next();
        }
    }

    public function __debugInfo(): array
    {
        return get_mangled_object_vars($this) + ["\0SplObjectStorage\0storage" => array_values($this->__iterators)];
    }

    private function __gather(string $method): array
    {
        if ($this->__iterators === []) {
            throw new RuntimeException("Called $method() on an invalid iterator");
        }
        $results = [];
        foreach ($this->__iterators as ['obj' => $iterator, 'inf' => $label]) {
            $result = match (true) {
                $iterator->valid() === true => $method === 'key' ? $iterator->key() : $iterator->current(),
                !($this->__flags & self::MIT_NEED_ALL) => null,
                default => throw new RuntimeException("Called $method() with non valid sub iterator"),
            };
            if ($this->__flags & self::MIT_KEYS_ASSOC) {
                $label ??= throw new InvalidArgumentException('Sub-Iterator is associated with NULL');
                $results[$label] = $result;
            } else {
                $results[] = $result;
            }
        }
        return $results;
    }
}
