<?php

namespace BcMath;

#[\Sengi\StrictProperties]
final readonly class Number implements \Stringable
{
    public string $value;
    public int $scale;

    public function __toString(): string
    {
        return $this->value;
    }

    public function __serialize(): array
    {
        return ['value' => $this->value];
    }
}
