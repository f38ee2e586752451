<?php

class RecursiveTreeIterator extends RecursiveIteratorIterator
{
    public const int BYPASS_CURRENT = 4;
    public const int BYPASS_KEY = 8;
    public const int PREFIX_LEFT = 0;
    public const int PREFIX_MID_HAS_NEXT = 1;
    public const int PREFIX_MID_LAST = 2;
    public const int PREFIX_END_HAS_NEXT = 3;
    public const int PREFIX_END_LAST = 4;
    public const int PREFIX_RIGHT = 5;

    private array $__prefix = ['', '| ', '  ', '|-', '\-', ''];
    private string $__postfix = '';

    public function __construct(
        RecursiveIterator|IteratorAggregate $iterator,
        int $flags = RecursiveTreeIterator::BYPASS_KEY,
        int $cachingIteratorFlags = CachingIterator::CATCH_GET_CHILD,
        int $mode = RecursiveTreeIterator::SELF_FIRST,
    ) {
        $iterator = self::__unwrap($iterator);
        parent::__construct(new RecursiveCachingIterator($iterator, $cachingIteratorFlags), $mode, $flags);
    }

    public function key(): mixed
    {
        $key = parent::key();
        return $this->__flags & self::BYPASS_KEY ? $key : self::getPrefix() . $key . $this->__postfix;
    }

    public function current(): mixed
    {
        if ($this->__flags & self::BYPASS_CURRENT) {
            return parent::current();
        }
        $entry = self::getEntry();
        return self::getPrefix() . $entry . $this->__postfix;
    }

    public function getPrefix(): string
    {
        $innermost = $this->__innermost();
        $prefix = $this->__prefix[self::PREFIX_LEFT];
        for ($level = 0; $level < $this->__depth; $level++) {
            $continues = $this->__levels[$level]->hasNext();
            $prefix .= $this->__prefix[$continues ? self::PREFIX_MID_HAS_NEXT : self::PREFIX_MID_LAST];
        }
        $prefix .= $this->__prefix[$innermost->hasNext() ? self::PREFIX_END_HAS_NEXT : self::PREFIX_END_LAST];
        return $prefix . $this->__prefix[self::PREFIX_RIGHT];
    }

    public function setPostfix(string $postfix): void
    {
        $this->__postfix = $postfix;
    }

    public function setPrefixPart(int $part, string $value): void
    {
        if (!isset($this->__prefix[$part])) {
            throw new ValueError(
                'RecursiveTreeIterator::setPrefixPart(): Argument #1 ($part) must be a '
                . 'RecursiveTreeIterator::PREFIX_* constant',
            );
        }
        $this->__prefix[$part] = $value;
    }

    public function getEntry(): string
    {
        $current = parent::current();
        return is_array($current) ? 'Array' : (string) $current;
    }

    public function getPostfix(): string
    {
        $this->__innermost();
        return $this->__postfix;
    }
}
