<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct Directory, use dir() instead')]
final class Directory
{
    public readonly string $path;
    public readonly mixed $handle;

    public function close(): void
    {
        closedir($this->openHandle(__METHOD__));
    }

    public function rewind(): void
    {
        rewinddir($this->openHandle(__METHOD__));
    }

    public function read(): string|false
    {
        return readdir($this->openHandle(__METHOD__));
    }

    #[\Sengi\Hidden]
    private function openHandle(string $method): mixed
    {
        $altered = 'Internal directory stream has been altered';
        $handle = $this->handle ?? throw new Error($altered);
        if (gettype($handle) === 'resource (closed)') {
            throw new TypeError("$method(): cannot use Directory resource after it has been closed");
        }
        return __is_directory_handle($handle) ? $handle : throw new Error($altered);
    }
}
