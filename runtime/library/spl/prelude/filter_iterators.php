<?php

abstract class FilterIterator extends IteratorIterator
{
    abstract public function accept(): bool;

    public function __construct(Iterator $iterator)
    {
        $this->__wrap($iterator, self::class);
    }

    public function rewind(): void
    {
        $this->__restart();
        $this->__skipRejected();
    }

    public function next(): void
    {
        $this->__advance();
        $this->__skipRejected();
    }

    private function __skipRejected(): void
    {
        while ($this->__fetch() && !$this->accept()) {
            $this->__inner->next();
        }
    }
}

class CallbackFilterIterator extends FilterIterator
{
    protected mixed $__callback = null;

    public function __construct(Iterator $iterator, callable $callback)
    {
        $this->__wrap($iterator, self::class);
        $this->__callback = $callback;
    }

    public function accept(): bool
    {
        $this->__check();
        return $this->__valid && call_user_func($this->__callback, $this->__current, $this->__key, $this->__inner);
    }
}

class RecursiveCallbackFilterIterator extends CallbackFilterIterator implements RecursiveIterator
{
    public function __construct(RecursiveIterator $iterator, callable $callback)
    {
        $this->__wrap($iterator, self::class);
        $this->__callback = $callback;
    }

    public function hasChildren(): bool
    {
        $this->__check();
        return (bool) $this->__inner->hasChildren();
    }

    public function getChildren(): RecursiveCallbackFilterIterator
    {
        $this->__check();
        $children = $this->__inner->getChildren();
        return new static($children, $this->__callback);
    }
}

abstract class RecursiveFilterIterator extends FilterIterator implements RecursiveIterator
{
    public function __construct(RecursiveIterator $iterator)
    {
        $this->__wrap($iterator, self::class);
    }

    public function hasChildren(): bool
    {
        $this->__check();
        return (bool) $this->__inner->hasChildren();
    }

    public function getChildren(): ?RecursiveFilterIterator
    {
        $this->__check();
        $children = $this->__inner->getChildren();
        return new static($children);
    }
}

class ParentIterator extends RecursiveFilterIterator
{
    public function __construct(RecursiveIterator $iterator)
    {
        $this->__wrap($iterator, self::class);
    }

    public function accept(): bool
    {
        return parent::hasChildren();
    }
}
