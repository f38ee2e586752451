<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionExtension implements Reflector
{
    public string $name;

    public function __construct(string $name)
    {
        $loaded = get_loaded_extensions();
        $this->name = array_change_key_case(array_combine($loaded, $loaded))[strtolower($name)]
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

    public function getConstants(): array
    {
        return get_defined_constants(true)[$this->name] ?? [];
    }

    public function getClasses(): array
    {
        $all = ReflectionClass::__byName([...get_declared_interfaces(), ...get_declared_classes()]);
        return array_filter($all, $this->__owns(...));
    }

    public function getClassNames(): array
    {
        return array_keys(self::getClasses());
    }

    public function isPersistent(): bool
    {
        return true;
    }

    public function isTemporary(): bool
    {
        return false;
    }

    private function __owns(ReflectionClass $class): bool
    {
        return $class->getExtensionName() === $this->name;
    }
}
