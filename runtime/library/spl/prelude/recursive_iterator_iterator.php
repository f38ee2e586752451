<?php

// A depth-first walk. Each open level remembers what is to be done there next.
#[\Sengi\Uncloneable]
class RecursiveIteratorIterator implements OuterIterator
{
    public const int LEAVES_ONLY = 0;
    public const int SELF_FIRST = 1;
    public const int CHILD_FIRST = 2;
    public const int CATCH_GET_CHILD = 16;

    private const int __ADVANCE = 0;
    private const int __EXAMINE = 1;
    private const int __SHOW = 2;
    private const int __DESCEND = 3;

    protected array $__levels = [];
    protected int $__depth = 0;
    protected int $__flags = 0;
    private array $__steps = [self::__EXAMINE];
    private int $__mode = 0;
    private int $__maxDepth = -1;
    private bool $__iterating = false;

    public function __construct(
        Traversable $iterator,
        int $mode = RecursiveIteratorIterator::LEAVES_ONLY,
        int $flags = 0,
    ) {
        $iterator = self::__unwrap($iterator);
        if (!$iterator instanceof RecursiveIterator) {
            throw new InvalidArgumentException(
                'An instance of RecursiveIterator or IteratorAggregate creating it is required',
            );
        }
        $this->__levels = [$iterator];
        $this->__depth = 0;
        $this->__mode = $mode;
        $this->__flags = $flags;
    }

    public function rewind(): void
    {
        $this->__innermost();
        while ($this->__depth > 0) {
            $this->__depth--;
            array_pop($this->__levels);
            $this->endChildren();
        }
        $this->__steps = [self::__EXAMINE];
        $this->__levels[0]->rewind();
        if (!$this->__iterating) {
            $this->beginIteration();
        }
        $this->__iterating = true;
        self::next();
    }

    public function valid(): bool
    {
        $this->__innermost();
        for ($level = $this->__depth; $level >= 0; $level--) {
            if ($this->__levels[$level]->valid()) {
                return true;
            }
        }
        if ($this->__iterating) {
            $this->endIteration();
        }
        return $this->__iterating = false;
    }

    public function key(): mixed
    {
        return $this->__innermost()->key();
    }

    public function current(): mixed
    {
        return $this->__innermost()->current();
    }

    public function next(): void
    {
        $this->__innermost();
        while (true) {
            $depth = $this->__depth;
            $step = $this->__steps[$depth];
            if ($step === self::__SHOW) {
                $this->__steps[$depth] = $this->__mode === self::SELF_FIRST ? self::__DESCEND : self::__ADVANCE;
                $this->nextElement();
                return;
            }
            if ($step === self::__DESCEND) {
                $this->__descend();
                continue;
            }
            $iterator = $this->__levels[$depth];
            if ($step === self::__ADVANCE) {
                try {
                    $iterator->next();
                } catch (Throwable $failure) {
                    $this->__tolerate($failure);
                }
            }
            if ($iterator->valid()) {
                if ($this->__examine()) {
                    return;
                }
            } elseif ($this->__depth === 0) {
                return;
            } else {
                $this->__ascend();
            }
        }
    }

    public function getDepth(): int
    {
        $this->__innermost();
        return $this->__depth;
    }

    public function getSubIterator(?int $level = null): ?RecursiveIterator
    {
        $innermost = $this->__innermost();
        return $level === null ? $innermost : $this->__levels[$level] ?? null;
    }

    public function getInnerIterator(): RecursiveIterator
    {
        return $this->__innermost();
    }

    public function beginIteration(): void {}

    public function endIteration(): void {}

    public function callHasChildren(): bool
    {
        return (bool) $this->__innermost()->hasChildren();
    }

    public function callGetChildren(): ?RecursiveIterator
    {
        $children = $this->__innermost()->getChildren();
        return $children instanceof RecursiveIterator ? $children : null;
    }

    public function beginChildren(): void {}

    public function endChildren(): void {}

    public function nextElement(): void {}

    public function setMaxDepth(int $maxDepth = -1): void
    {
        if ($maxDepth < -1) {
            __reject_argument(1, 'must be greater than or equal to -1');
        }
        $this->__maxDepth = min($maxDepth, 0x7FFFFFFF);
    }

    public function getMaxDepth(): int|false
    {
        return $this->__maxDepth === -1 ? false : $this->__maxDepth;
    }

    #[\Sengi\Hidden]
    public function __call(string $name, array $arguments): mixed
    {
        $inner = $this->__innermost();
        if (!is_callable([$inner, $name])) {
            throw new Error('Call to undefined method ' . static::class . "::$name()");
        }
        return $inner->$name(...$arguments);
    }

    protected static function __unwrap(Traversable $iterator): Traversable
    {
        if (!$iterator instanceof IteratorAggregate) {
            return $iterator;
        }
        $inner = $iterator->getIterator();
        return $inner instanceof Traversable ? $inner : throw new LogicException(
            $iterator::class . '::getIterator() must return an object that implements Traversable',
        );
    }

    public function __loopStart(): void
    {
        if ($this->__levels === []) {
            throw new Error('Object is not initialized');
        }
        self::rewind();
    }

    public function __loopStep(): void
    {
        self::next();
    }

    final protected function __innermost(): RecursiveIterator
    {
        return $this->__levels[$this->__depth]
            ?? throw new Error('The ' . static::class . " instance wasn't initialized properly");
    }

    // Plans what to do with the current element, and says whether it is shown now.
    private function __examine(): bool
    {
        $this->__steps[$this->__depth] = self::__ADVANCE;
        $branches = false;
        try {
            $branches = $this->callHasChildren();
        } catch (Throwable $failure) {
            $this->__tolerate($failure);
        }
        if ($branches && ($this->__maxDepth === -1 || $this->__depth < $this->__maxDepth)) {
            $this->__steps[$this->__depth] = $this->__mode === self::SELF_FIRST ? self::__SHOW : self::__DESCEND;
            return false;
        }
        if ($branches && $this->__mode === self::LEAVES_ONLY) {
            return false;
        }
        try {
            $this->nextElement();
        } catch (Throwable $failure) {
            $this->__tolerate($failure);
        }
        return true;
    }

    private function __descend(): void
    {
        try {
            $children = $this->callGetChildren();
        } catch (Throwable $failure) {
            $this->__tolerate($failure);
            $this->__steps[$this->__depth] = self::__ADVANCE;
            return;
        }
        if (!$children instanceof RecursiveIterator) {
            throw new UnexpectedValueException(
                'Objects returned by RecursiveIterator::getChildren() must implement RecursiveIterator',
            );
        }
        $this->__steps[$this->__depth++] = $this->__mode === self::CHILD_FIRST ? self::__SHOW : self::__ADVANCE;
        $this->__levels[$this->__depth] = $children;
        $this->__steps[$this->__depth] = self::__EXAMINE;
        $children->rewind();
        try {
            $this->beginChildren();
        } catch (Throwable $failure) {
            $this->__tolerate($failure);
        }
    }

    private function __ascend(): void
    {
        try {
            $this->endChildren();
        } catch (Throwable $failure) {
            $this->__tolerate($failure);
        }
        if ($this->__depth > 0) {
            $this->__depth--;
            array_pop($this->__levels);
        }
    }

    private function __tolerate(Throwable $failure): void
    {
        if (!($this->__flags & self::CATCH_GET_CHILD)) {
            throw $failure;
        }
    }
}
