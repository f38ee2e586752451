<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionConstant implements Reflector
{
    public string $name;

    private array $__facts = [];

    public function __construct(string $name)
    {
        $this->__facts = __describe_constant($name)
            ?? throw new ReflectionException("Constant \"$name\" does not exist");
        $this->name = $this->__facts['name'];
    }

    public function getName(): string
    {
        return $this->name;
    }

    public function getNamespaceName(): string
    {
        return Reflection::__namespaceOf($this->name);
    }

    public function getShortName(): string
    {
        return Reflection::__shortName($this->name);
    }

    public function getValue(): mixed
    {
        return $this->__facts['value'];
    }

    public function isDeprecated(): bool
    {
        return $this->__facts['deprecated'];
    }

    public function getFileName(): string|false
    {
        return $this->__facts['file'];
    }

    public function getAttributes(?string $name = null, int $flags = 0): array
    {
        return ReflectionAttribute::__select($this->__facts['attributes'], null, 64, $name, $flags);
    }

    public function getExtension(): ?ReflectionExtension
    {
        return self::getExtensionName() === false ? null : new ReflectionExtension(self::getExtensionName());
    }

    public function getExtensionName(): string|false
    {
        return $this->__facts['extension'];
    }

    public function __toString(): string
    {
        $value = self::getValue();
        $traits = array_keys(
            array_filter(['persistent' => self::getExtensionName(), 'deprecated' => self::isDeprecated()]),
        );
        $shown = is_array($value) ? 'Array' : (is_object($value) ? 'Object' : $value);
        return 'Constant [ ' . ($traits ? '<' . implode(', ', $traits) . '> ' : '') . get_debug_type($value)
            . " $this->name ] { $shown }\n";
    }
}
