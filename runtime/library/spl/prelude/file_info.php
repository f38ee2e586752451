<?php

#[\Sengi\Unserializable]
class SplFileInfo implements Stringable
{
    protected ?string $__pathname = null;
    protected string $__path = '';
    protected string $__infoClass = SplFileInfo::class;
    protected string $__fileClass = 'SplFileObject';

    public function __construct(string $filename)
    {
        $this->__pathname = rtrim($filename, '/') ?: ($filename === '0' ? '0' : substr($filename, 0, 1));
        $this->__path = substr($this->__pathname, 0, (int) strrpos($this->__pathname, '/'));
    }

    public function getPath(): string
    {
        return $this->__path;
    }

    public function getFilename(): string
    {
        return $this->__path === '' ? $this->__name() : substr($this->__name(), strlen($this->__path) + 1);
    }

    public function getExtension(): string
    {
        return pathinfo(self::getFilename(), PATHINFO_EXTENSION);
    }

    public function getBasename(string $suffix = ""): string
    {
        return basename(self::getFilename(), $suffix);
    }

    public function getPathname(): string
    {
        return $this->__pathname ?? '';
    }

    public function getPerms(): int|false
    {
        return $this->__ask('fileperms');
    }

    public function getInode(): int|false
    {
        return $this->__ask('fileinode');
    }

    public function getSize(): int|false
    {
        return $this->__ask('filesize');
    }

    public function getOwner(): int|false
    {
        return $this->__ask('fileowner');
    }

    public function getGroup(): int|false
    {
        return $this->__ask('filegroup');
    }

    public function getATime(): int|false
    {
        return $this->__ask('fileatime');
    }

    public function getMTime(): int|false
    {
        return $this->__ask('filemtime');
    }

    public function getCTime(): int|false
    {
        return $this->__ask('filectime');
    }

    public function getType(): string|false
    {
        return $this->__ask('filetype');
    }

    public function isWritable(): bool
    {
        return is_writable($this->__name());
    }

    public function isReadable(): bool
    {
        return is_readable($this->__name());
    }

    public function isExecutable(): bool
    {
        return is_executable($this->__name());
    }

    public function isFile(): bool
    {
        return is_file($this->__name());
    }

    public function isDir(): bool
    {
        return is_dir($this->__name());
    }

    public function isLink(): bool
    {
        return is_link($this->__name());
    }

    public function getLinkTarget(): string|false
    {
        if ($this->__name() === '') {
            throw new RuntimeException('Empty filename');
        }
        try {
            return $this->__ask('readlink');
        } catch (RuntimeException $failure) {
            $reason = substr($failure->getMessage(), strlen(__METHOD__ . '(): '));
            throw new RuntimeException("Unable to read link $this->__pathname, error: $reason");
        }
    }

    public function getRealPath(): string|false
    {
        return $this->__pathname === null ? false : realpath($this->__pathname);
    }

    public function getFileInfo(?string $class = null): SplFileInfo
    {
        $class = __subclass_argument($class ?? $this->__infoClass, self::class, 1, ' or null');
        $info = $this->__describe($class, $this->__name());
        $info->__path = $this->__path;
        return $info;
    }

    public function getPathInfo(?string $class = null): ?SplFileInfo
    {
        $class = __subclass_argument($class ?? $this->__infoClass, self::class, 1, ' or null');
        return self::getPathname() === '' ? null : $this->__describe($class, dirname($this->__pathname));
    }

    public function openFile(string $mode = "r", bool $useIncludePath = false, $context = null): SplFileObject
    {
        if (__overrides($this->__fileClass, '__construct')) {
            return new $this->__fileClass($this->__name(), $mode);
        }
        $file = __instantiate($this->__fileClass);
        $file->__open($this->__name(), $mode, $useIncludePath, $context);
        return $file;
    }

    public function setFileClass(string $class = SplFileObject::class): void
    {
        $this->__fileClass = __subclass_argument($class, SplFileObject::class, 1);
    }

    public function setInfoClass(string $class = SplFileInfo::class): void
    {
        $this->__infoClass = __subclass_argument($class, self::class, 1);
    }

    public function __toString(): string
    {
        return self::getPathname();
    }

    public function __debugInfo(): array
    {
        $info = get_mangled_object_vars($this) + ["\0SplFileInfo\0pathName" => $this->__pathname ?? false];
        if ($this->__pathname !== null) {
            $info["\0SplFileInfo\0fileName"] = self::getFilename();
        }
        return $info + $this->__details();
    }

    protected function __details(): array
    {
        return [];
    }

    protected function __name(): string
    {
        return $this->__pathname ?? throw new Error('Object not initialized');
    }

    protected function __describe(string $class, string $pathname): SplFileInfo
    {
        $info = new $class($pathname);
        $info->__infoClass = $this->__infoClass;
        $info->__fileClass = $this->__fileClass;
        return $info;
    }

    private function __ask(string $function): int|string|false
    {
        return __call_or_throw(RuntimeException::class, $function, $this->__name());
    }
}
