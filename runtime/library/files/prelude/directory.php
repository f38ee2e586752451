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
        return is_resource($this->handle)
            ? $this->handle
            : throw new TypeError("$method(): cannot use Directory resource after it has been closed");
    }
}
