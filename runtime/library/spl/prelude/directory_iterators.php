<?php

class DirectoryIterator extends SplFileInfo implements SeekableIterator
{
    protected ?array $__entries = null;
    protected int $__index = 0;
    protected int $__flags = 0;
    protected string $__subPath = '';
    // Set where the entries are the paths that a pattern matched, and not names in one directory.
    private ?string $__pattern = null;
    private string $__entry = '';

    public function __construct(string $directory)
    {
        $this->__open($directory, 0);
    }

    public function getFilename(): string
    {
        $this->__check();
        return $this->__entry;
    }

    public function getExtension(): string
    {
        return pathinfo(self::getFilename(), PATHINFO_EXTENSION);
    }

    public function getBasename(string $suffix = ""): string
    {
        return basename(self::getFilename(), $suffix);
    }

    public function isDot(): bool
    {
        return in_array(self::getFilename(), ['.', '..'], true);
    }

    public function rewind(): void
    {
        $this->__check();
        $this->__list();
    }

    public function valid(): bool
    {
        return self::getFilename() !== '';
    }

    public function key(): mixed
    {
        $this->__check();
        return $this->__index;
    }

    public function current(): mixed
    {
        $this->__check();
        return $this;
    }

    public function next(): void
    {
        $this->__check();
        $this->__select($this->__index + 1);
    }

    public function seek(int $offset): void
    {
        $this->__check();
        if ($this->__index > $offset) {
            $this->rewind();
        }
        while ($this->__index < $offset) {
            if (!$this->valid()) {
                throw new OutOfBoundsException("Seek position $offset is out of range");
            }
            $this->next();
        }
    }

    public function __toString(): string
    {
        return self::getFilename();
    }

    protected function __open(string $directory, int $flags, bool $isPattern = false): void
    {
        if ($directory === '' || str_contains($directory, "\0")) {
            __reject_argument(1, $directory === '' ? 'must not be empty' : 'must not contain any null bytes');
        }
        if ($this->__entries !== null) {
            throw new Error('Directory object is already initialized');
        }
        $hasScheme = str_starts_with($directory, 'glob://');
        $this->__pattern = $hasScheme ? substr($directory, 7) : ($isPattern ? $directory : null);
        $this->__path = $directory !== '/' && str_ends_with($directory, '/') ? substr($directory, 0, -1) : $directory;
        $this->__flags = $flags;
        $this->__list();
    }

    final protected function __check(): void
    {
        if ($this->__entries === null) {
            throw new Error('Object not initialized');
        }
    }

    protected function __name(): string
    {
        $this->__check();
        return $this->__pathname ?? "$this->__path/";
    }

    protected function __details(): array
    {
        return [
            "\0DirectoryIterator\0glob" => $this->__pattern === null ? false : "glob://$this->__pattern",
            "\0RecursiveDirectoryIterator\0subPathName" => $this->__subPath,
        ];
    }

    private function __list(): void
    {
        $entries = $this->__pattern === null
            ? __call_or_throw(UnexpectedValueException::class, 'scandir', $this->__path, SCANDIR_SORT_NONE)
            : glob($this->__pattern);
        $skipsDots = ($this->__flags & FilesystemIterator::SKIP_DOTS) !== 0;
        $this->__entries = $skipsDots ? array_values(array_diff($entries, ['.', '..'])) : $entries;
        $this->__select(0);
    }

    private function __select(int $index): void
    {
        $this->__index = $index;
        $entry = $this->__entries[$index] ?? '';
        if ($this->__pattern !== null) {
            $this->__path = substr($entry, 0, (int) strrpos($entry, '/'));
            $entry = basename($entry);
        }
        $this->__entry = $entry;
        $this->__pathname = $entry === '' ? null : ($this->__path === '' ? $entry : "$this->__path/$entry");
    }
}

class FilesystemIterator extends DirectoryIterator
{
    public const int CURRENT_MODE_MASK = 240;
    public const int CURRENT_AS_PATHNAME = 32;
    public const int CURRENT_AS_FILEINFO = 0;
    public const int CURRENT_AS_SELF = 16;
    public const int KEY_MODE_MASK = 3840;
    public const int KEY_AS_PATHNAME = 0;
    public const int FOLLOW_SYMLINKS = 16384;
    public const int KEY_AS_FILENAME = 256;
    public const int NEW_CURRENT_AND_KEY = 256;
    public const int OTHER_MODE_MASK = 28672;
    public const int SKIP_DOTS = 4096;
    public const int UNIX_PATHS = 8192;

    public function __construct(
        string $directory,
        int $flags = FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO
            | FilesystemIterator::SKIP_DOTS,
    ) {
        $this->__open($directory, $flags);
    }

    public function rewind(): void
    {
        parent::rewind();
    }

    public function key(): string
    {
        return $this->__flags & self::KEY_AS_FILENAME ? parent::getFilename() : $this->__name();
    }

    public function current(): string|SplFileInfo|FilesystemIterator
    {
        return match (true) {
            ($this->__flags & self::CURRENT_AS_PATHNAME) !== 0 => $this->__name(),
            ($this->__flags & self::CURRENT_MODE_MASK) !== 0 => $this,
            parent::valid() => parent::getFileInfo(),
            default => throw new RuntimeException('Could not open file'),
        };
    }

    public function getFlags(): int
    {
        return $this->__flags & (self::KEY_MODE_MASK | self::CURRENT_MODE_MASK | self::OTHER_MODE_MASK);
    }

    public function setFlags(int $flags): void
    {
        $this->__flags = $flags;
    }
}

class RecursiveDirectoryIterator extends FilesystemIterator implements RecursiveIterator
{
    public function __construct(
        string $directory,
        int $flags = FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO,
    ) {
        $this->__open($directory, $flags);
    }

    public function hasChildren(bool $allowLinks = false): bool
    {
        if (!parent::valid() || parent::isDot()) {
            return false;
        }
        return ($allowLinks || $this->__flags & self::FOLLOW_SYMLINKS || !parent::isLink()) && parent::isDir();
    }

    public function getChildren(): RecursiveDirectoryIterator
    {
        $children = new static($this->__name(), $this->__flags);
        $children->__subPath = self::getSubPathname();
        $children->__infoClass = $this->__infoClass;
        $children->__fileClass = $this->__fileClass;
        return $children;
    }

    public function getSubPath(): string
    {
        return $this->__subPath;
    }

    public function getSubPathname(): string
    {
        return ($this->__subPath === '' ? '' : "$this->__subPath/") . parent::getFilename();
    }
}

#[\Sengi\Uncloneable]
class GlobIterator extends FilesystemIterator implements Countable
{
    public function __construct(
        string $pattern,
        int $flags = FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO,
    ) {
        $this->__open($pattern, $flags, true);
    }

    public function count(): int
    {
        return isset($this->__entries) ? count($this->__entries) : throw new Error('GlobIterator is not initialized');
    }
}
