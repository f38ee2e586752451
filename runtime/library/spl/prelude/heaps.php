<?php

// The methods that touch the heap itself are native.
abstract class SplHeap implements Countable, Iterator
{
    public function rewind(): void {}

    abstract protected function compare(mixed $value1, mixed $value2): int;

    public function __debugInfo(): array
    {
        return get_mangled_object_vars($this) + [
            "\0SplHeap\0flags" => 0,
            "\0SplHeap\0isCorrupted" => self::isCorrupted(),
            "\0SplHeap\0heap" => $this->__entries(),
        ];
    }

    public function __serialize(): array
    {
        __check_heap($this);
        return [get_mangled_object_vars($this), ['flags' => 0, 'heap_elements' => $this->__entries()]];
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

    private function __entries(): array
    {
        return __heap_entries($this, SplPriorityQueue::EXTR_PRIORITY);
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
