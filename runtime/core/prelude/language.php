<?php

// The interfaces and classes that the language itself needs. Their methods are native.

interface Traversable {}

interface IteratorAggregate extends Traversable
{
    public function getIterator(): Traversable;
}

interface Iterator extends Traversable
{
    public function current(): mixed;

    public function next(): void;

    public function key(): mixed;

    public function valid(): bool;

    public function rewind(): void;
}

interface Serializable
{
    public function serialize();

    public function unserialize(string $data);
}

interface ArrayAccess
{
    public function offsetExists(mixed $offset): bool;

    public function offsetGet(mixed $offset): mixed;

    public function offsetSet(mixed $offset, mixed $value): void;

    public function offsetUnset(mixed $offset): void;
}

interface Countable
{
    public function count(): int;
}

interface Stringable
{
    public function __toString(): string;
}

interface UnitEnum
{
    public static function cases(): array;
}

interface BackedEnum extends UnitEnum
{
    public static function from(int|string $value): static;

    public static function tryFrom(int|string $value): ?static;
}

#[AllowDynamicProperties]
class stdClass {}

#[\Sengi\StrictProperties, \Sengi\Unserializable]
#[\Sengi\Uninstantiable('Instantiation of class Closure is not allowed')]
final class Closure {}

#[\Sengi\StrictProperties, \Sengi\Uncloneable, \Sengi\Unserializable]
#[\Sengi\Uninstantiable('The "Generator" class is reserved for internal use and cannot be manually instantiated')]
final class Generator implements Iterator {}
