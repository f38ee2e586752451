<?php

class LimitIterator extends IteratorIterator
{
    private int $__offset = 0;
    private int $__limit = -1;

    public function __construct(Iterator $iterator, int $offset = 0, int $limit = -1)
    {
        if ($offset < 0) {
            __reject_argument(2, 'must be greater than or equal to 0');
        }
        if ($limit < -1) {
            __reject_argument(3, 'must be greater than or equal to -1');
        }
        $this->__wrap($iterator, self::class);
        $this->__offset = $offset;
        $this->__limit = $limit;
    }

    public function rewind(): void
    {
        $this->__restart();
        self::seek($this->__offset);
    }

    public function valid(): bool
    {
        $this->__check();
        return $this->__valid && $this->__allows($this->__position);
    }

    public function next(): void
    {
        $this->__advance();
        if ($this->__allows($this->__position)) {
            $this->__fetch();
        }
    }

    public function seek(int $offset): int
    {
        $this->__check();
        $this->__forget();
        if ($offset < $this->__offset) {
            throw new OutOfBoundsException("Cannot seek to $offset which is below the offset $this->__offset");
        }
        if (!$this->__allows($offset)) {
            throw new OutOfBoundsException(
                "Cannot seek to $offset which is behind offset $this->__offset plus count $this->__limit",
            );
        }
        if ($offset !== $this->__position && $this->__inner instanceof SeekableIterator) {
            $this->__inner->seek($offset);
            $this->__position = $offset;
            $this->__fetch();
            return $offset;
        }
        if ($offset < $this->__position) {
            $this->__restart();
        }
        while ($this->__position < $offset && $this->__inner->valid()) {
            $this->__advance();
        }
        if ($this->__inner->valid()) {
            $this->__fetch();
        }
        return $this->__position;
    }

    public function getPosition(): int
    {
        $this->__check();
        return $this->__position;
    }

    private function __allows(int $position): bool
    {
        return $this->__limit === -1 || $position - $this->__offset < $this->__limit;
    }
}
