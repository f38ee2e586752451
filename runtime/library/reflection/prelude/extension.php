<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionExtension implements Reflector
{
    public string $name;

    public function __construct(string $name)
    {
        $this->name = array_change_key_case(array_combine(get_loaded_extensions(), get_loaded_extensions()))[strtolower($name)]
            ?? throw new ReflectionException("Extension \"$name\" does not exist");
    }

    public function __toString(): string
    {
        throw new Error('ReflectionExtension::__toString() is not implemented');
    }

    public function getName(): string
    {
        return $this->name;
    }

    public function getVersion(): ?string
    {
        return PHP_VERSION;
    }

    public function getFunctions(): array
    {
        $functions = [];
        foreach (get_extension_funcs($this->name) ?: [] as $name) {
            $functions[$name] = new ReflectionFunction($name);
        }
        return $functions;
    }

    public function isPersistent(): bool
    {
        return true;
    }

    public function isTemporary(): bool
    {
        return false;
    }
}
