<?php

// A binary heap like SplHeap's, in two parallel lists so that numeric priorities stay packed.
class SplPriorityQueue implements Countable, Iterator
{
    public const int EXTR_BOTH = 3;
    public const int EXTR_PRIORITY = 2;
    public const int EXTR_DATA = 1;

    private array $__values = [];
    private array $__priorities = [];
    private int $__flags = self::EXTR_DATA;
    private bool $__corrupted = false;
    private bool $__changing = false;

    public function compare(mixed $priority1, mixed $priority2): int
    {
        return $priority1 <=> $priority2;
    }

    public function insert(mixed $value, mixed $priority): true
    {
        $this->__checkChangeable();
        $hole = count($this->__values);
        $this->__changing = true;
        try {
            while ($hole > 0 && $this->compare($this->__priorities[$parent = ($hole - 1) >> 1], $priority) < 0) {
                $this->__values[$hole] = $this->__values[$parent];
                $this->__priorities[$hole] = $this->__priorities[$parent];
                $hole = $parent;
            }
        } catch (Throwable $failure) {
            $this->__corrupted = true;
            throw $failure;
        } finally {
            $this->__values[$hole] = $value;
            $this->__priorities[$hole] = $priority;
            $this->__changing = false;
        }
        return true;
    }

    public function setExtractFlags(int $flags): int
    {
        return $this->__flags = $flags & self::EXTR_BOTH
            ?: throw new RuntimeException('Must specify at least one extract flag');
    }

    public function top(): mixed
    {
        $this->__checkIntact();
        return $this->__values === [] ? throw new RuntimeException("Can't peek at an empty heap") : self::current();
    }

    public function extract(): mixed
    {
        $this->__checkChangeable();
        if ($this->__values === []) {
            throw new RuntimeException("Can't extract from an empty heap");
        }
        $top = self::current();
        $this->__removeTop();
        return $top;
    }

    public function count(): int
    {
        return count($this->__values);
    }

    public function isEmpty(): bool
    {
        return $this->__values === [];
    }

    public function rewind(): void {}

    public function current(): mixed
    {
        return $this->__values === [] ? null : match ($this->__flags) {
            self::EXTR_DATA => $this->__values[0],
            self::EXTR_PRIORITY => $this->__priorities[0],
            default => ['data' => $this->__values[0], 'priority' => $this->__priorities[0]],
        };
    }

    public function key(): int
    {
        return count($this->__values) - 1;
    }

    public function next(): void
    {
        $this->__checkChangeable();
        if ($this->__values !== []) {
            $this->__removeTop();
        }
    }

    public function valid(): bool
    {
        return $this->__values !== [];
    }

    public function recoverFromCorruption(): true
    {
        $this->__corrupted = false;
        return true;
    }

    public function isCorrupted(): bool
    {
        return $this->__corrupted;
    }

    public function getExtractFlags(): int
    {
        return $this->__flags;
    }

    public function __debugInfo(): array
    {
        return get_mangled_object_vars($this) + [
            "\0SplPriorityQueue\0flags" => $this->__flags,
            "\0SplPriorityQueue\0isCorrupted" => $this->__corrupted,
            "\0SplPriorityQueue\0heap" => $this->__pairs(),
        ];
    }

    public function __serialize(): array
    {
        $this->__checkChangeable();
        return [get_mangled_object_vars($this), ['flags' => $this->__flags, 'heap_elements' => $this->__pairs()]];
    }

    public function __unserialize(array $data): void
    {
        $invalid = 'Invalid serialization data for ' . static::class . ' object';
        $flags = $data[1]['flags'] ?? null;
        $pairs = $data[1]['heap_elements'] ?? null;
        if (!is_array($data[0] ?? null) || !is_int($flags) || !($flags & self::EXTR_BOTH) || !is_array($pairs)) {
            throw new Exception($invalid);
        }
        __restore_properties($this, $data[0]);
        self::setExtractFlags($flags);
        foreach ($pairs as $pair) {
            if (!is_array($pair) || !array_key_exists('data', $pair) || !array_key_exists('priority', $pair)) {
                throw new Exception($invalid);
            }
            self::insert($pair['data'], $pair['priority']);
        }
    }

    private function __pairs(): array
    {
        $pairs = [];
        foreach ($this->__values as $index => $value) {
            $pairs[] = ['data' => $value, 'priority' => $this->__priorities[$index]];
        }
        return $pairs;
    }

    private function __removeTop(): void
    {
        $value = array_pop($this->__values);
        $priority = array_pop($this->__priorities);
        $count = count($this->__values);
        if ($count === 0) {
            return;
        }
        $hole = 0;
        $this->__changing = true;
        try {
            while (($child = 2 * $hole + 1) < $count) {
                $right = $child + 1 < $count ? $this->__priorities[$child + 1] : $priority;
                $greater = $this->__priorities[$child];
                if ($this->compare($right, $greater) > 0) {
                    $child++;
                    $greater = $right;
                }
                if ($this->compare($priority, $greater) >= 0 || $child === $count) {
                    break;
                }
                $this->__values[$hole] = $this->__values[$child];
                $this->__priorities[$hole] = $greater;
                $hole = $child;
            }
        } catch (Throwable $failure) {
            $this->__corrupted = true;
            throw $failure;
        } finally {
            $this->__values[$hole] = $value;
            $this->__priorities[$hole] = $priority;
            $this->__changing = false;
        }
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
