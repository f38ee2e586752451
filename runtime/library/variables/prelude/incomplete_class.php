<?php

final class __PHP_Incomplete_Class
{
    private ?string $__class = null;
    private array $__properties = [];

    public function __get(string $name): mixed
    {
        return __warn_as_caller($this->__complaint('access a property'));
    }

    public function __isset(string $name): bool
    {
        return (bool) $this->__get($name);
    }

    public function __set(string $name, mixed $value): void
    {
        throw new Error($this->__complaint('modify a property'));
    }

    public function __unset(string $name): void
    {
        throw new Error($this->__complaint('delete property'));
    }

    public function __call(string $name, array $arguments): mixed
    {
        throw new Error($this->__complaint('call a method'));
    }

    public function __toArray(): array
    {
        return ($this->__class === null ? [] : ['__PHP_Incomplete_Class_Name' => $this->__class]) + $this->__properties;
    }

    private function __complaint(string $attempt): string
    {
        return "The script tried to $attempt on an incomplete object. Please ensure that the class definition \""
            . ($this->__class ?? 'unknown') . '" of the object you are trying to operate on was loaded _before_ '
            . 'unserialize() gets called or provide an autoloader to load the class definition';
    }
}
