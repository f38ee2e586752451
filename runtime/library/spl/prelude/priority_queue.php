<?php

// The methods that touch the heap itself are native.
class SplPriorityQueue implements Countable, Iterator
{
    public const int EXTR_BOTH = 3;
    public const int EXTR_PRIORITY = 2;
    public const int EXTR_DATA = 1;

    public function compare(mixed $priority1, mixed $priority2): int
    {
        return $priority1 <=> $priority2;
    }

    public function rewind(): void {}

    public function __debugInfo(): array
    {
        return get_mangled_object_vars($this) + [
            "\0SplPriorityQueue\0flags" => self::getExtractFlags(),
            "\0SplPriorityQueue\0isCorrupted" => self::isCorrupted(),
            "\0SplPriorityQueue\0heap" => $this->__entries(),
        ];
    }

    public function __serialize(): array
    {
        __check_heap($this);
        $state = ['flags' => self::getExtractFlags(), 'heap_elements' => $this->__entries()];
        return [get_mangled_object_vars($this), $state];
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

    private function __entries(): array
    {
        return __heap_entries($this, self::EXTR_BOTH);
    }
}
