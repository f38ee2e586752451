<?php

class AppendIterator extends IteratorIterator
{
    private ?ArrayIterator $__iterators = null;

    public function __construct()
    {
        $this->__wrap(null, self::class);
        $this->__iterators = new ArrayIterator();
    }

    public function append(Iterator $iterator): void
    {
        $this->__check();
        $exhausted = $this->__iterators->valid() && !$this->__inner?->valid();
        $this->__iterators->append($iterator);
        if ($exhausted) {
            $this->__iterators->next();
        }
        if (!$this->__inner?->valid()) {
            if (!$this->__iterators->valid()) {
                $this->__iterators->rewind();
            }
            while ($this->__enter() && $this->__inner !== $iterator) {
                $this->__iterators->next();
            }
            $this->__skipExhausted();
        }
    }

    public function rewind(): void
    {
        $this->__check();
        $this->__iterators->rewind();
        if ($this->__enter()) {
            $this->__skipExhausted();
        }
    }

    public function valid(): bool
    {
        return parent::valid();
    }

    public function current(): mixed
    {
        $this->__check();
        $this->__fetch();
        return $this->__current;
    }

    public function next(): void
    {
        $this->__check();
        if ($this->__inner?->valid()) {
            $this->__advance();
        }
        $this->__skipExhausted();
    }

    public function getIteratorIndex(): ?int
    {
        $this->__check();
        return $this->__iterators->key();
    }

    public function getArrayIterator(): ArrayIterator
    {
        $this->__check();
        return $this->__iterators;
    }

    // Starts the iterator that the list is at, if there is one.
    private function __enter(): bool
    {
        $this->__inner = $this->__iterators->current();
        $this->__restart();
        return $this->__inner !== null;
    }

    private function __skipExhausted(): void
    {
        while (!$this->__fetch()) {
            $this->__iterators->next();
            if (!$this->__enter()) {
                return;
            }
        }
    }
}
