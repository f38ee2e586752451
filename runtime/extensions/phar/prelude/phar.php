<?php

class PharException extends Exception
{
}

#[\Sengi\Uncloneable]
class Phar extends RecursiveDirectoryIterator implements Countable, ArrayAccess
{
    public const int BZ2 = 8192;
    public const int GZ = 4096;
    public const int NONE = 0;
    public const int PHAR = 1;
    public const int TAR = 2;
    public const int ZIP = 3;
    public const int COMPRESSED = 61440;
    public const int PHP = 0;
    public const int PHPS = 1;
    public const int MD5 = 1;
    public const int OPENSSL = 16;
    public const int OPENSSL_SHA256 = 17;
    public const int OPENSSL_SHA512 = 18;
    public const int SHA1 = 2;
    public const int SHA256 = 3;
    public const int SHA512 = 4;

    public function __construct(
        string $filename,
        int $flags = FilesystemIterator::SKIP_DOTS | FilesystemIterator::UNIX_PATHS,
        ?string $alias = null,
    ) {
        $this->__open($this->__attach($filename, $alias, 0), $flags);
        $this->__infoClass = PharFileInfo::class;
    }

    public function __destruct()
    {
    }
}

#[\Sengi\Uncloneable]
class PharData extends RecursiveDirectoryIterator implements Countable, ArrayAccess
{
    public function __construct(
        string $filename,
        int $flags = FilesystemIterator::SKIP_DOTS | FilesystemIterator::UNIX_PATHS,
        ?string $alias = null,
        int $format = 0,
    ) {
        $this->__open($this->__attach($filename, $alias, $format), $flags);
        $this->__infoClass = PharFileInfo::class;
    }

    public function __destruct()
    {
    }
}

class PharFileInfo extends SplFileInfo
{
    public function __construct(string $filename)
    {
        $this->__attach($filename);
        parent::__construct($filename);
    }

    public function __destruct()
    {
    }
}
