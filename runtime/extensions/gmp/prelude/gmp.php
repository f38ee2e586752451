<?php

final class GMP
{
    // The text of the old `C:` format: the digits, and then the properties.
    private function __unserializeText(string $data): void
    {
        [$number, $properties] = array_reverse(__unserialize_parts($data));
        $this->__restore($number['value'] ?? null, 10, $properties['value'] ?? false);
    }
}
