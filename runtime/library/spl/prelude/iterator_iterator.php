<?php

// The base of the iterators that wrap one other. It keeps a copy of the inner iterator's current element.
#[\Sengi\Uncloneable]
class IteratorIterator implements OuterIterator
{
    protected ?Iterator $__inner = null;
    protected bool $__constructed = false;
    protected bool $__valid = false;
    protected mixed $__current = null;
    protected mixed $__key = null;
    protected int $__position = 0;

    public function __construct(Traversable $iterator, ?string $class = null)
    {
        if (!$iterator instanceof Iterator) {
            if ($class !== null && !(is_a($class, Traversable::class, true) && $iterator instanceof $class)) {
                throw new LogicException(
                    'Class to downcast to not found or not base class of or does not implement Traversable',
                );
            }
            while ($iterator instanceof IteratorAggregate) {
                $aggregate = $iterator::class;
                $iterator = $iterator->getIterator();
                if (!$iterator instanceof Traversable) {
                    throw new LogicException(
                        "$aggregate::getIterator() must return an object that implements Traversable",
                    );
                }
            }
        }
        $this->__wrap($iterator, self::class);
    }

    public function getInnerIterator(): ?Iterator
    {
        $this->__check();
        return $this->__inner;
    }

    public function rewind(): void
    {
        $this->__restart();
        $this->__fetch();
    }

    public function valid(): bool
    {
        $this->__check();
        return $this->__valid;
    }

    public function key(): mixed
    {
        $this->__check();
        return $this->__key;
    }

    public function current(): mixed
    {
        $this->__check();
        return $this->__current;
    }

    public function next(): void
    {
        $this->__advance();
        $this->__fetch();
    }

    #[\Sengi\Hidden]
    public function __call(string $name, array $arguments): mixed
    {
        if ($this->__inner === null || !is_callable([$this->__inner, $name])) {
            throw new Error('Call to undefined method ' . static::class . "::$name()");
        }
        return $this->__inner->$name(...$arguments);
    }

    final protected function __wrap(?Iterator $inner, string $class): void
    {
        if ($this->__constructed) {
            throw new BadMethodCallException("$class::getIterator() must be called exactly once per instance");
        }
        $this->__constructed = true;
        $this->__inner = $inner;
    }

    final protected function __check(): void
    {
        if (!$this->__constructed) {
            throw new Error('The object is in an invalid state as the parent constructor was not called');
        }
    }

    final protected function __forget(): void
    {
        $this->__valid = false;
        $this->__current = $this->__key = null;
    }

    final protected function __restart(): void
    {
        $this->__check();
        $this->__forget();
        $this->__position = 0;
        $this->__inner?->rewind();
    }

    final protected function __advance(): void
    {
        $this->__check();
        $this->__forget();
        $this->__inner->next();
        $this->__position++;
    }

    // Copies the inner iterator's element, if it has one.
    final protected function __fetch(): bool
    {
        $this->__forget();
        if (!$this->__inner?->valid()) {
            return false;
        }
        $this->__copy();
        return true;
    }

    final protected function __copy(): void
    {
        $this->__current = $this->__inner->current();
        $this->__valid = true;
        $this->__key = $this->__inner->key();
    }
}
