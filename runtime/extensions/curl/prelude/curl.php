<?php

#[\Sengi\Unserializable, \Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct CurlHandle, use curl_init() instead')]
final class CurlHandle
{
}

#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct CurlMultiHandle, use curl_multi_init() instead')]
final class CurlMultiHandle
{
}

#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct CurlShareHandle, use curl_share_init() instead')]
final class CurlShareHandle
{
}

#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct CurlSharePersistentHandle, use curl_share_init_persistent() instead')]
final class CurlSharePersistentHandle
{
    public readonly array $options;
}

#[\Sengi\Unserializable]
class CURLFile
{
    public string $name = '';
    public string $mime = '';
    public string $postname = '';

    public function getFilename(): string
    {
        return $this->name;
    }

    public function getMimeType(): string
    {
        return $this->mime;
    }

    public function getPostFilename(): string
    {
        return $this->postname;
    }

    public function setMimeType(string $mime_type): void
    {
        $this->mime = $mime_type;
    }

    public function setPostFilename(string $posted_filename): void
    {
        $this->postname = $posted_filename;
    }
}

class CURLStringFile
{
    public string $data;
    public string $postname;
    public string $mime;

    public function __construct(string $data, string $postname, string $mime = 'application/octet-stream')
    {
        $this->data = $data;
        $this->postname = $postname;
        $this->mime = $mime;
    }
}
