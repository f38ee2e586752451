<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionClassConstant implements Reflector
{
    public const int IS_PUBLIC = 1;
    public const int IS_PROTECTED = 2;
    public const int IS_PRIVATE = 4;
    public const int IS_FINAL = 32;

    public string $name;
    public string $class;

    private ?array $__facts = null;

    private function __clone(): void {}

    public function __construct(object|string $class, string $constant)
    {
        $class = Reflection::__requireClass($class)['name'];
        $this->__facts = array_first(__describe_constants($class, $constant))
            ?? throw new ReflectionException("Constant $class::$constant does not exist");
        $this->name = $constant;
        $this->class = $this->__facts['class'];
    }

    public function __toString(): string
    {
        self::getName();
        return __ReflectionPrinter::ofConstant($this->__facts, '');
    }

    public function getName(): string
    {
        $this->__fact('name');
        return $this->name;
    }

    public function getValue(): mixed
    {
        return __constant_value($this->__fact('class'), $this->__fact('name'));
    }

    public function isPublic(): bool
    {
        return (self::getModifiers() & self::IS_PUBLIC) !== 0;
    }

    public function isPrivate(): bool
    {
        return (self::getModifiers() & self::IS_PRIVATE) !== 0;
    }

    public function isProtected(): bool
    {
        return (self::getModifiers() & self::IS_PROTECTED) !== 0;
    }

    public function isFinal(): bool
    {
        return (self::getModifiers() & self::IS_FINAL) !== 0;
    }

    public function getModifiers(): int
    {
        return $this->__fact('modifiers');
    }

    public function getDeclaringClass(): ReflectionClass
    {
        return ReflectionClass::__of($this->__fact('class'));
    }

    public function getDocComment(): string|false
    {
        return $this->__fact('doc');
    }

    public function getAttributes(?string $name = null, int $flags = 0): array
    {
        return ReflectionAttribute::__select($this->__fact('attributes'), $this->__fact('class'), 16, $name, $flags);
    }

    public function isEnumCase(): bool
    {
        return $this->__fact('case');
    }

    public function isDeprecated(): bool
    {
        return $this->__fact('deprecated');
    }

    public function hasType(): bool
    {
        return $this->__fact('type') !== null;
    }

    public function getType(): ?ReflectionType
    {
        return ReflectionType::__of($this->__fact('type'));
    }

    protected function __fact(string $key): mixed
    {
        return ($this->__facts ?? Reflection::__uninitialized())[$key];
    }
}
