<?php

// Runs one element ahead of what it shows.
class CachingIterator extends IteratorIterator implements ArrayAccess, Countable, Stringable
{
    public const int CALL_TOSTRING = 1;
    public const int CATCH_GET_CHILD = 16;
    public const int TOSTRING_USE_KEY = 2;
    public const int TOSTRING_USE_CURRENT = 4;
    public const int TOSTRING_USE_INNER = 8;
    public const int FULL_CACHE = 256;

    protected int $__flags = 0;
    private string $__text = '';
    private array $__cache = [];

    public function __construct(Iterator $iterator, int $flags = CachingIterator::CALL_TOSTRING)
    {
        $this->__flags = self::__checkFlags($flags, 'CachingIterator::__construct(): Argument #2');
        $this->__wrap($iterator, self::class);
    }

    public function rewind(): void
    {
        $this->__restart();
        $this->__cache = [];
        self::next();
    }

    public function valid(): bool
    {
        return parent::valid();
    }

    public function next(): void
    {
        $this->__check();
        $this->__text = '';
        $fetched = $this->__fetch();
        if ($fetched && $this->__flags & self::FULL_CACHE) {
            $this->__cache[$this->__key] = $this->__current;
        }
        $this->__fetchChildren();
        if (!$fetched) {
            return;
        }
        if ($this->__flags & self::TOSTRING_USE_INNER) {
            $this->__text = (string) $this->__inner;
        } elseif ($this->__flags & self::CALL_TOSTRING) {
            $this->__text = (string) $this->__current;
        }
        $this->__inner->next();
    }

    public function hasNext(): bool
    {
        $this->__check();
        return (bool) $this->__inner->valid();
    }

    public function __toString(): string
    {
        $this->__check();
        return match ($this->__flags & 15) {
            0 => throw new BadMethodCallException(
                static::class . ' does not fetch string value (see CachingIterator::__construct)',
            ),
            self::TOSTRING_USE_KEY => (string) $this->__key,
            self::TOSTRING_USE_CURRENT => (string) $this->__current,
            default => $this->__text,
        };
    }

    public function getFlags(): int
    {
        $this->__check();
        // A bit that no constant names says whether there is an element.
        return $this->__flags | (self::valid() ? 0x10000 : 0);
    }

    public function setFlags(int $flags): void
    {
        $this->__check();
        $flags = self::__checkFlags($flags, 'CachingIterator::setFlags(): Argument #1');
        $cleared = $this->__flags & ~$flags;
        if ($cleared & self::CALL_TOSTRING) {
            throw new InvalidArgumentException('Unsetting flag CALL_TO_STRING is not possible');
        }
        if ($cleared & self::TOSTRING_USE_INNER) {
            throw new InvalidArgumentException('Unsetting flag TOSTRING_USE_INNER is not possible');
        }
        if ($flags & ~$this->__flags & self::FULL_CACHE) {
            $this->__cache = [];
        }
        $this->__flags = $flags;
    }

    public function offsetGet($key): mixed
    {
        $key = $this->__cacheKey($key);
        if (!array_key_exists($key, $this->__cache)) {
            __report(E_WARNING, "Undefined array key \"$key\"");
        }
        return $this->__cache[$key] ?? null;
    }

    public function offsetSet($key, mixed $value): void
    {
        $this->__cache[$this->__cacheKey($key)] = $value;
    }

    public function offsetUnset($key): void
    {
        unset($this->__cache[$this->__cacheKey($key)]);
    }

    public function offsetExists($key): bool
    {
        return isset($this->__cache[$this->__cacheKey($key)]);
    }

    public function getCache(): array
    {
        $this->__checkCache();
        return $this->__cache;
    }

    public function count(): int
    {
        return count(self::getCache());
    }

    protected function __fetchChildren(): void {}

    protected static function __checkFlags(int $flags, string $argument): int
    {
        $conversions = $flags & 15;
        if ($conversions & ($conversions - 1)) {
            throw new ValueError(
                "$argument (\$flags) must contain only one of CachingIterator::CALL_TOSTRING, "
                . 'CachingIterator::TOSTRING_USE_KEY, CachingIterator::TOSTRING_USE_CURRENT, '
                . 'or CachingIterator::TOSTRING_USE_INNER',
            );
        }
        return $flags & 0xFFFF;
    }

    private function __checkCache(): void
    {
        $this->__check();
        if (!($this->__flags & self::FULL_CACHE)) {
            throw new BadMethodCallException(
                static::class . ' does not use a full cache (see CachingIterator::__construct)',
            );
        }
    }

    private function __cacheKey(mixed $key): string
    {
        $key = __string_argument($key);
        $this->__checkCache();
        return $key;
    }
}

class RecursiveCachingIterator extends CachingIterator implements RecursiveIterator
{
    private ?RecursiveCachingIterator $__children = null;

    public function __construct(RecursiveIterator $iterator, int $flags = RecursiveCachingIterator::CALL_TOSTRING)
    {
        $this->__flags = self::__checkFlags($flags, 'RecursiveCachingIterator::__construct(): Argument #2');
        $this->__wrap($iterator, self::class);
    }

    public function hasChildren(): bool
    {
        $this->__check();
        return $this->__children !== null;
    }

    public function getChildren(): ?RecursiveCachingIterator
    {
        $this->__check();
        return $this->__children;
    }

    protected function __fetchChildren(): void
    {
        $this->__children = null;
        try {
            if (!$this->__valid || !$this->__inner->hasChildren()) {
                return;
            }
            $children = $this->__inner->getChildren();
        } catch (Throwable $failure) {
            if ($this->__flags & self::CATCH_GET_CHILD) {
                return;
            }
            throw $failure;
        }
        $this->__children = new self($children, $this->__flags);
    }
}
