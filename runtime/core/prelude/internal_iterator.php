<?php

// What getIterator() gives for built-in collections.
#[\Sengi\StrictProperties, \Sengi\Uncloneable, \Sengi\Unserializable]
final class InternalIterator implements Iterator
{
    #[\Sengi\Hidden]
    private object $collection;
    #[\Sengi\Hidden]
    private string $method;
    #[\Sengi\Hidden]
    private ?Generator $elements = null;

    private function __construct() {}

    // Each pass calls the collection's method for a new generator.
    #[\Sengi\Hidden]
    public static function over(object $collection, string $method): InternalIterator
    {
        $iterator = new InternalIterator();
        $iterator->collection = $collection;
        $iterator->method = $method;
        return $iterator;
    }

    #[\Sengi\Hidden]
    private function elements(): Generator
    {
        return $this->elements ??= $this->collection->{$this->method}();
    }

    public function &__offsetReference(mixed $key): mixed
    {
        if ($this->collection::class !== 'WeakMap') {
            throw new Error('An iterator cannot be used with foreach by reference');
        }
        return $this->collection[$key];
    }

    public function current(): mixed
    {
        return $this->elements()->current();
    }

    public function key(): mixed
    {
        return $this->elements()->key();
    }

    public function next(): void
    {
        $this->elements()->next();
    }

    public function valid(): bool
    {
        return $this->elements()->valid();
    }

    public function rewind(): void
    {
        $this->elements = null;
    }
}
