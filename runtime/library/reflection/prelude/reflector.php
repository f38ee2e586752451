<?php

interface Reflector extends Stringable {}

class ReflectionException extends Exception {}

class Reflection
{
    public static function getModifierNames(int $modifiers): array
    {
        $visibility = [1 => 'public', 2 => 'protected', 4 => 'private'][$modifiers & 7] ?? null;
        $setVisibility = [2048 => 'protected(set)', 4096 => 'private(set)'][$modifiers & 7168] ?? null;
        return array_values(array_filter([
            $modifiers & 64 ? 'abstract' : null,
            $modifiers & 32 ? 'final' : null,
            $modifiers & 512 ? 'virtual' : null,
            $visibility,
            $setVisibility,
            $modifiers & 16 ? 'static' : null,
            $modifiers & (128 | 65536) ? 'readonly' : null,
        ]));
    }

    public static function __namespaceOf(string $name): string
    {
        return substr($name, 0, (int) strrpos($name, '\\'));
    }

    public static function __shortName(string $name): string
    {
        $separator = strrpos($name, '\\');
        return $separator ? substr($name, $separator + 1) : $name;
    }

    public static function __requireClass(object|string $class, int $code = 0): array
    {
        return __describe_class($class) ?? throw new ReflectionException("Class \"$class\" does not exist", $code);
    }

    public static function __uninitialized(): never
    {
        throw new Error('Internal error: Failed to retrieve the reflection object');
    }
}
