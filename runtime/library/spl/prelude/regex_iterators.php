<?php

class RegexIterator extends FilterIterator
{
    public const int USE_KEY = 1;
    public const int INVERT_MATCH = 2;
    public const int MATCH = 0;
    public const int GET_MATCH = 1;
    public const int ALL_MATCHES = 2;
    public const int SPLIT = 3;
    public const int REPLACE = 4;

    public ?string $replacement = null;

    protected string $__pattern = '';
    protected int $__mode = 0;
    protected int $__flags = 0;
    protected int $__pregFlags = 0;

    public function __construct(
        Iterator $iterator,
        string $pattern,
        int $mode = RegexIterator::MATCH,
        int $flags = 0,
        int $pregFlags = 0,
    ) {
        $this->__configure(self::class, $pattern, $mode, $flags, $pregFlags);
        $this->__wrap($iterator, self::class);
    }

    public function accept(): bool
    {
        $this->__check();
        $usesKey = ($this->__flags & self::USE_KEY) !== 0;
        if (!$this->__valid || (!$usesKey && is_array($this->__current))) {
            return false;
        }
        $subject = (string) ($usesKey ? $this->__key : $this->__current);
        switch ($this->__mode) {
            case self::MATCH:
                $matched = preg_match($this->__pattern, $subject) > 0;
                break;
            case self::GET_MATCH:
                $matched = preg_match($this->__pattern, $subject, $groups, $this->__pregFlags) > 0;
                $this->__current = $groups;
                break;
            case self::ALL_MATCHES:
                $matched = preg_match_all($this->__pattern, $subject, $groups, $this->__pregFlags) > 0;
                $this->__current = $groups;
                break;
            case self::SPLIT:
                $this->__current = preg_split($this->__pattern, $subject, -1, $this->__pregFlags);
                $matched = count($this->__current) > 1;
                break;
            default:
                $replaced = preg_replace($this->__pattern, (string) $this->replacement, $subject, -1, $count);
                if ($usesKey) {
                    $this->__key = $replaced;
                } else {
                    $this->__current = $replaced;
                }
                $matched = $count > 0;
        }
        return $matched !== (($this->__flags & self::INVERT_MATCH) !== 0);
    }

    public function getMode(): int
    {
        $this->__check();
        return $this->__mode;
    }

    public function setMode(int $mode): void
    {
        self::__checkMode($mode, 'RegexIterator::setMode(): Argument #1');
        $this->__check();
        $this->__mode = $mode;
    }

    public function getFlags(): int
    {
        $this->__check();
        return $this->__flags;
    }

    public function setFlags(int $flags): void
    {
        $this->__check();
        $this->__flags = $flags;
    }

    public function getRegex(): string
    {
        $this->__check();
        return $this->__pattern;
    }

    public function getPregFlags(): int
    {
        $this->__check();
        return $this->__pregFlags;
    }

    public function setPregFlags(int $pregFlags): void
    {
        $this->__check();
        $this->__pregFlags = $pregFlags;
    }

    protected function __configure(string $class, string $pattern, int $mode, int $flags, int $pregFlags): void
    {
        self::__checkMode($mode, "$class::__construct(): Argument #3");
        __call_or_throw(InvalidArgumentException::class, 'preg_match', $pattern, '');
        $this->__pattern = $pattern;
        $this->__mode = $mode;
        $this->__flags = $flags;
        $this->__pregFlags = $pregFlags;
    }

    private static function __checkMode(int $mode, string $argument): void
    {
        if ($mode < self::MATCH || $mode > self::REPLACE) {
            throw new ValueError(
                "$argument (\$mode) must be RegexIterator::MATCH, RegexIterator::GET_MATCH, "
                . 'RegexIterator::ALL_MATCHES, RegexIterator::SPLIT, or RegexIterator::REPLACE',
            );
        }
    }
}

class RecursiveRegexIterator extends RegexIterator implements RecursiveIterator
{
    public function __construct(
        RecursiveIterator $iterator,
        string $pattern,
        int $mode = RecursiveRegexIterator::MATCH,
        int $flags = 0,
        int $pregFlags = 0,
    ) {
        $this->__configure(self::class, $pattern, $mode, $flags, $pregFlags);
        $this->__wrap($iterator, self::class);
    }

    public function accept(): bool
    {
        return is_array($this->__current) ? $this->__current !== [] : parent::accept();
    }

    public function hasChildren(): bool
    {
        $this->__check();
        return (bool) $this->__inner->hasChildren();
    }

    public function getChildren(): RecursiveRegexIterator
    {
        $this->__check();
        $children = $this->__inner->getChildren();
        return new static($children, $this->__pattern, $this->__mode, $this->__flags, $this->__pregFlags);
    }
}
