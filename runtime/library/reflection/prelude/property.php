<?php

enum PropertyHookType: string
{
    case Get = 'get';
    case Set = 'set';
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionProperty implements Reflector
{
    public const int IS_STATIC = 16;
    public const int IS_READONLY = 128;
    public const int IS_PUBLIC = 1;
    public const int IS_PROTECTED = 2;
    public const int IS_PRIVATE = 4;
    public const int IS_ABSTRACT = 64;
    public const int IS_PROTECTED_SET = 2048;
    public const int IS_PRIVATE_SET = 4096;
    public const int IS_VIRTUAL = 512;
    public const int IS_FINAL = 32;

    public string $name;
    public string $class;

    private ?array $__facts = null;

    private function __clone(): void {}

    public function __construct(object|string $class, string $property)
    {
        $name = Reflection::__requireClass($class)['name'];
        $this->__adopt(
            array_first(__describe_properties($class, $property))
                ?? throw new ReflectionException("Property $name::\$$property does not exist"),
        );
    }

    public function __toString(): string
    {
        return __ReflectionPrinter::ofProperty($this->__facts ?? Reflection::__uninitialized(), '');
    }

    public function getName(): string
    {
        return $this->__fact('name');
    }

    public function getMangledName(): string
    {
        return (self::isPrivate() ? "\0{$this->__fact('class')}\0" : (self::isProtected() ? "\0*\0" : ''))
            . self::getName();
    }

    public function getValue(?object $object = null): mixed
    {
        return __read_property($this->__holder($object, __METHOD__), $this->__fact('class'), self::getName());
    }

    public function setValue(mixed $objectOrValue, mixed $value = null): void
    {
        if (!self::isStatic()) {
            if (func_num_args() < 2) {
                throw new ArgumentCountError('ReflectionProperty::setValue() expects exactly 2 arguments, 1 given');
            }
            $object = __object_argument($objectOrValue);
        } elseif (func_num_args() === 1) {
            __report(E_DEPRECATED, 'Calling ReflectionProperty::setValue() with a single argument is deprecated');
            $value = $objectOrValue;
        } elseif ($objectOrValue !== null && !is_object($objectOrValue)) {
            __report(
                E_DEPRECATED,
                'Calling ReflectionProperty::setValue() with a 1st argument which is not null or an object is '
                . 'deprecated',
            );
        }
        __write_property($object ?? null, $this->__fact('class'), self::getName(), $value);
    }

    public function getRawValue(object $object): mixed
    {
        if (self::isStatic()) {
            throw new ReflectionException('May not use getRawValue on static properties');
        }
        return __read_property($this->__holder($object, __METHOD__), $this->__fact('class'), self::getName(), true);
    }

    public function setRawValue(object $object, mixed $value): void
    {
        if (self::isStatic()) {
            throw new ReflectionException('May not use setRawValue on static properties');
        }
        __write_property($object, $this->__fact('class'), self::getName(), $value, true);
    }

    public function isInitialized(?object $object = null): bool
    {
        return __is_initialized($this->__holder($object, __METHOD__), $this->__fact('class'), self::getName());
    }

    public function isPublic(): bool
    {
        return $this->__is(self::IS_PUBLIC);
    }

    public function isPrivate(): bool
    {
        return $this->__is(self::IS_PRIVATE);
    }

    public function isProtected(): bool
    {
        return $this->__is(self::IS_PROTECTED);
    }

    public function isPrivateSet(): bool
    {
        return $this->__is(self::IS_PRIVATE_SET);
    }

    public function isProtectedSet(): bool
    {
        return $this->__is(self::IS_PROTECTED_SET);
    }

    public function isStatic(): bool
    {
        return $this->__is(self::IS_STATIC);
    }

    public function isReadOnly(): bool
    {
        return $this->__is(self::IS_READONLY);
    }

    public function isDefault(): bool
    {
        return !self::isDynamic();
    }

    public function isDynamic(): bool
    {
        return $this->__fact('dynamic');
    }

    public function isAbstract(): bool
    {
        return $this->__is(self::IS_ABSTRACT);
    }

    public function isVirtual(): bool
    {
        return $this->__is(self::IS_VIRTUAL);
    }

    public function isPromoted(): bool
    {
        return $this->__fact('promoted');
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

    #[Deprecated('as it has no effect since PHP 8.1', since: '8.5')]
    public function setAccessible(bool $accessible): void {}

    public function getType(): ?ReflectionType
    {
        return ReflectionType::__of($this->__fact('type'));
    }

    public function getSettableType(): ?ReflectionType
    {
        $setter = $this->__fact('hooks')['set'] ?? null;
        return ReflectionType::__of(
            $setter['parameters'][0]['type'] ?? (self::isVirtual() && !$setter ? 'never' : $this->__fact('type')),
        );
    }

    public function hasType(): bool
    {
        return $this->__fact('type') !== null;
    }

    public function hasDefaultValue(): bool
    {
        return $this->__fact('default') !== null;
    }

    public function getDefaultValue(): mixed
    {
        if (self::hasDefaultValue()) {
            return __evaluate($this->__fact('default'), $this->__fact('class'));
        }
        __report(E_DEPRECATED, 'ReflectionProperty::getDefaultValue() for a property without a default value '
            . 'is deprecated, use ReflectionProperty::hasDefaultValue() to check if the default value exists');
        return null;
    }

    public function getAttributes(?string $name = null, int $flags = 0): array
    {
        return ReflectionAttribute::__select($this->__fact('attributes'), $this->__fact('class'), 8, $name, $flags);
    }

    public function hasHooks(): bool
    {
        return $this->__fact('hooks') !== [];
    }

    public function getHooks(): array
    {
        $hooks = [];
        foreach ($this->__fact('hooks') as $kind => $facts) {
            $hooks[$kind] = ReflectionMethod::__of($facts, $facts['class']);
        }
        return $hooks;
    }

    public function hasHook(PropertyHookType $type): bool
    {
        return isset($this->__fact('hooks')[$type->value]);
    }

    public function getHook(PropertyHookType $type): ?ReflectionMethod
    {
        $facts = $this->__fact('hooks')[$type->value] ?? null;
        return $facts === null ? null : ReflectionMethod::__of($facts, $facts['class']);
    }

    public function isFinal(): bool
    {
        return $this->__is(self::IS_FINAL);
    }

    public static function __of(array $facts): ReflectionProperty
    {
        $property = __instantiate(self::class);
        $property->__adopt($facts);
        return $property;
    }

    private function __adopt(array $facts): void
    {
        $this->__facts = $facts;
        $this->name = $facts['name'];
        $this->class = $facts['class'];
    }

    private function __fact(string $key): mixed
    {
        return ($this->__facts ?? Reflection::__uninitialized())[$key];
    }

    private function __is(int $modifier): bool
    {
        return ($this->__fact('modifiers') & $modifier) !== 0;
    }

    // The object that holds the value, or null for a static property.
    private function __holder(?object $object, string $method): ?object
    {
        return match (true) {
            self::isStatic() => null,
            $object === null => throw new TypeError(
                "$method(): Argument #1 (\$object) must be provided for instance properties",
            ),
            is_a($object, $this->__fact('class')) => $object,
            default => throw new ReflectionException(
                'Given object is not an instance of the class this property was declared in',
            ),
        };
    }
}
