<?php

class ReflectionEnum extends ReflectionClass
{
    public function __construct(object|string $objectOrClass)
    {
        parent::__construct($objectOrClass);
        if (!parent::isEnum()) {
            throw new ReflectionException("Class \"$this->name\" is not an enum", -1);
        }
    }

    public function hasCase(string $name): bool
    {
        return array_first(__describe_constants(parent::getName(), $name))['case'] ?? false;
    }

    public function getCase(string $name): ReflectionEnumUnitCase
    {
        $enum = parent::getName();
        return match (true) {
            !parent::hasConstant($name) => throw new ReflectionException("Case $enum::$name does not exist"),
            !self::hasCase($name) => throw new ReflectionException("$enum::$name is not a case"),
            self::isBacked() => new ReflectionEnumBackedCase($enum, $name),
            default => new ReflectionEnumUnitCase($enum, $name),
        };
    }

    public function getCases(): array
    {
        $cases = [];
        foreach (__describe_constants(parent::getName()) as $facts) {
            if ($facts['case']) {
                $cases[] = self::getCase($facts['name']);
            }
        }
        return $cases;
    }

    public function isBacked(): bool
    {
        return $this->__fact('backing') !== null;
    }

    public function getBackingType(): ?ReflectionNamedType
    {
        return ReflectionType::__of($this->__fact('backing'));
    }
}

class ReflectionEnumUnitCase extends ReflectionClassConstant
{
    public function __construct(object|string $class, string $constant)
    {
        parent::__construct($class, $constant);
        if (!parent::isEnumCase()) {
            throw new ReflectionException("Constant $this->class::$constant is not a case");
        }
    }

    public function getEnum(): ReflectionEnum
    {
        return new ReflectionEnum($this->__fact('class'));
    }

    public function getValue(): UnitEnum
    {
        return parent::getValue();
    }
}

class ReflectionEnumBackedCase extends ReflectionEnumUnitCase
{
    public function __construct(object|string $class, string $constant)
    {
        parent::__construct($class, $constant);
        if (!is_a($this->class, BackedEnum::class, true)) {
            throw new ReflectionException("Enum case $this->class::$constant is not a backed case");
        }
    }

    public function getBackingValue(): int|string
    {
        return parent::getValue()->value;
    }
}
