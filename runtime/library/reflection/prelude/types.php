<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
abstract class ReflectionType implements Stringable
{
    // As messages spell it.
    protected string $__text = '';

    private function __clone(): void {}

    public function allowsNull(): bool
    {
        return $this->__text[0] === '?' || $this->__text === 'mixed' || str_ends_with("|$this->__text", '|null');
    }

    public function __toString(): string
    {
        return $this->__text;
    }

    public static function __of(?string $text): ?ReflectionType
    {
        if ($text === null) {
            return null;
        }
        $type = match (true) {
            str_contains($text, '|') => new ReflectionUnionType(),
            str_contains($text, '&') => new ReflectionIntersectionType(),
            default => new ReflectionNamedType(),
        };
        $type->__text = $text;
        return $type;
    }

    protected function __split(string $separator): array
    {
        $types = [];
        foreach (explode($separator, $this->__text) as $part) {
            $types[] = self::__of(trim($part, '()'));
        }
        return $types;
    }
}

class ReflectionNamedType extends ReflectionType
{
    public function getName(): string
    {
        return ltrim($this->__text, '?');
    }

    public function isBuiltin(): bool
    {
        return match (self::getName()) {
            'mixed', 'callable', 'iterable', 'object', 'array', 'string', 'int', 'float' => true,
            'bool', 'false', 'true', 'void', 'never', 'null' => true,
            default => false,
        };
    }
}

class ReflectionUnionType extends ReflectionType
{
    public function getTypes(): array
    {
        return $this->__split('|');
    }
}

class ReflectionIntersectionType extends ReflectionType
{
    public function getTypes(): array
    {
        return $this->__split('&');
    }
}
