<?php

class InfiniteIterator extends IteratorIterator
{
    public function __construct(Iterator $iterator)
    {
        $this->__wrap($iterator, self::class);
    }

    public function next(): void
    {
        $this->__advance();
        if (!$this->__fetch()) {
            parent::rewind();
        }
    }
}

class NoRewindIterator extends IteratorIterator
{
    public function __construct(Iterator $iterator)
    {
        $this->__wrap($iterator, self::class);
    }

    public function rewind(): void {}

    public function valid(): bool
    {
        $this->__check();
        return (bool) $this->__inner->valid();
    }

    public function key(): mixed
    {
        $this->__check();
        return $this->__inner->key();
    }

    public function current(): mixed
    {
        $this->__check();
        if (!$this->__valid) {
            $this->__current = $this->__inner->current();
            $this->__valid = true;
        }
        return $this->__current;
    }

    public function next(): void
    {
        $this->__advance();
    }
}
