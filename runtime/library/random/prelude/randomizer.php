<?php

namespace Random;

interface Engine
{
    public function generate(): string;
}

interface CryptoSafeEngine extends Engine
{
}

enum IntervalBoundary
{
    case ClosedOpen;
    case ClosedClosed;
    case OpenClosed;
    case OpenOpen;
}

#[\Sengi\StrictProperties]
#[\Sengi\Uncloneable]
final class Randomizer
{
    public readonly Engine $engine;

    public function __construct(?Engine $engine = null)
    {
        $this->engine = $engine ?? new Engine\Secure();
    }

    public function __serialize(): array
    {
        return [['engine' => $this->engine]];
    }

    public function __unserialize(array $data): void
    {
        $engine = $data[0]['engine'] ?? null;
        if (\count($data) !== 1 || !$engine instanceof Engine) {
            throw new \Exception('Invalid serialization data for Random\Randomizer object');
        }
        $this->engine = $engine;
    }
}

namespace Random\Engine;

#[\Sengi\StrictProperties]
final class Mt19937 implements \Random\Engine
{
}

#[\Sengi\StrictProperties]
final class PcgOneseq128XslRr64 implements \Random\Engine
{
}

#[\Sengi\StrictProperties]
final class Xoshiro256StarStar implements \Random\Engine
{
}

#[\Sengi\StrictProperties]
#[\Sengi\Uncloneable]
#[\Sengi\Unserializable]
final class Secure implements \Random\CryptoSafeEngine
{
    public function generate(): string
    {
        return \random_bytes(8);
    }
}
