<?php

// A binary heap with the greatest element, by `compare`, on top.
abstract class SplHeap implements Countable, Iterator
{
    private array $__elements = [];
    private bool $__corrupted = false;
    private bool $__changing = false;

    public function extract(): mixed
    {
        $this->__checkChangeable();
        if ($this->__elements === []) {
            throw new RuntimeException("Can't extract from an empty heap");
        }
        return $this->__removeTop();
    }

    public function insert(mixed $value): true
    {
        $this->__checkChangeable();
        $hole = count($this->__elements);
        $this->__changing = true;
        try {
            while ($hole > 0 && $this->compare($this->__elements[($hole - 1) >> 1], $value) < 0) {
                $this->__elements[$hole] = $this->__elements[($hole - 1) >> 1];
                $hole = ($hole - 1) >> 1;
            }
        } catch (Throwable $failure) {
            $this->__corrupted = true;
            throw $failure;
        } finally {
            $this->__elements[$hole] = $value;
            $this->__changing = false;
        }
        return true;
    }

    public function top(): mixed
    {
        $this->__checkIntact();
        return $this->__elements === []
            ? throw new RuntimeException("Can't peek at an empty heap")
            : $this->__elements[0];
    }

    public function count(): int
    {
        return count($this->__elements);
    }

    public function isEmpty(): bool
    {
        return $this->__elements === [];
    }

    public function rewind(): void {}

    public function current(): mixed
    {
        return $this->__elements[0] ?? null;
    }

    public function key(): int
    {
        return count($this->__elements) - 1;
    }

    public function next(): void
    {
        $this->__checkChangeable();
        if ($this->__elements !== []) {
            $this->__removeTop();
        }
    }

    public function valid(): bool
    {
        return $this->__elements !== [];
    }

    public function recoverFromCorruption(): true
    {
        $this->__corrupted = false;
        return true;
    }

    abstract protected function compare(mixed $value1, mixed $value2): int;

    public function isCorrupted(): bool
    {
        return $this->__corrupted;
    }

    public function __debugInfo(): array
    {
        return get_mangled_object_vars($this) + [
            "\0SplHeap\0flags" => 0,
            "\0SplHeap\0isCorrupted" => $this->__corrupted,
            "\0SplHeap\0heap" => $this->__elements,
        ];
    }

    public function __serialize(): array
    {
        $this->__checkChangeable();
        return [get_mangled_object_vars($this), ['flags' => 0, 'heap_elements' => $this->__elements]];
    }

    public function __unserialize(array $data): void
    {
        $state = $data[1] ?? null;
        if (
            !is_array($data[0] ?? null) || ($state['flags'] ?? null) !== 0 || !is_array($state['heap_elements'] ?? null)
        ) {
            throw new Exception('Invalid serialization data for ' . static::class . ' object');
        }
        __restore_properties($this, $data[0]);
        foreach ($state['heap_elements'] as $element) {
            self::insert($element);
        }
    }

    private function __removeTop(): mixed
    {
        $top = $this->__elements[0];
        $last = array_pop($this->__elements);
        $count = count($this->__elements);
        if ($count === 0) {
            return $top;
        }
        $hole = 0;
        $this->__changing = true;
        try {
            // The element that was last still competes from its old place, which decides the order of equals.
            while (($child = 2 * $hole + 1) < $count) {
                $right = $child + 1 < $count ? $this->__elements[$child + 1] : $last;
                $greater = $this->__elements[$child];
                if ($this->compare($right, $greater) > 0) {
                    $child++;
                    $greater = $right;
                }
                if ($this->compare($last, $greater) >= 0 || $child === $count) {
                    break;
                }
                $this->__elements[$hole] = $greater;
                $hole = $child;
            }
        } catch (Throwable $failure) {
            $this->__corrupted = true;
            throw $failure;
        } finally {
            $this->__elements[$hole] = $last;
            $this->__changing = false;
        }
        return $top;
    }

    private function __checkIntact(): void
    {
        if ($this->__corrupted) {
            throw new RuntimeException('Heap is corrupted, heap properties are no longer ensured.');
        }
    }

    private function __checkChangeable(): void
    {
        $this->__checkIntact();
        if ($this->__changing) {
            throw new RuntimeException('Heap cannot be changed when it is already being modified.');
        }
    }
}

class SplMinHeap extends SplHeap
{
    protected function compare(mixed $value1, mixed $value2): int
    {
        return $value2 <=> $value1;
    }
}

class SplMaxHeap extends SplHeap
{
    protected function compare(mixed $value1, mixed $value2): int
    {
        return $value1 <=> $value2;
    }
}
