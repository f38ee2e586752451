<?php

// The methods that touch the elements are native.
#[\Sengi\NativeFirst]
class SplDoublyLinkedList implements Iterator, Countable, ArrayAccess, Serializable
{
    public const int IT_MODE_LIFO = 2;
    public const int IT_MODE_FIFO = 0;
    public const int IT_MODE_DELETE = 1;
    public const int IT_MODE_KEEP = 0;

    public function unserialize(string $data): void
    {
        if ($data === '') {
            return;
        }
        while (self::count() > 0) {
            self::pop();
        }
        $parts = __unserialize_parts($data);
        __restore_list_mode($this, __take_part($parts, '', 'integer'));
        while (__has_part($parts)) {
            self::push(__take_part($parts, ':'));
        }
    }

    public function serialize(): string
    {
        return implode(':', __serialize_parts([self::getIteratorMode(), ...self::toArray()]));
    }

    public function __serialize(): array
    {
        return [self::getIteratorMode(), self::toArray(), get_mangled_object_vars($this)];
    }

    public function __unserialize(array $data): void
    {
        if (!is_int($data[0] ?? null) || !is_array($data[1] ?? null) || !is_array($data[2] ?? null)) {
            throw new UnexpectedValueException('Incomplete or ill-typed serialization data');
        }
        __restore_list_mode($this, $data[0]);
        foreach ($data[1] as $value) {
            self::push($value);
        }
        __restore_properties($this, $data[2]);
    }
}

class SplQueue extends SplDoublyLinkedList {}

class SplStack extends SplDoublyLinkedList {}
