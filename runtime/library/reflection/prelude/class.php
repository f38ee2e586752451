<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionClass implements Reflector
{
    public const int IS_IMPLICIT_ABSTRACT = 16;
    public const int IS_EXPLICIT_ABSTRACT = 64;
    public const int IS_FINAL = 32;
    public const int IS_READONLY = 65536;
    public const int SKIP_INITIALIZATION_ON_SERIALIZE = 8;
    public const int SKIP_DESTRUCTOR = 16;

    public string $name;

    protected ?array $__facts = null;
    // The object whose dynamic properties count too.
    protected ?object $__subject = null;

    private function __clone(): void {}

    public function __construct(object|string $objectOrClass)
    {
        $this->__facts = Reflection::__requireClass($objectOrClass, -1);
        $this->name = $this->__facts['name'];
    }

    public function __toString(): string
    {
        return __ReflectionPrinter::ofClass(self::getName(), $this->__subject);
    }

    public function getName(): string
    {
        return $this->__fact('name');
    }

    public function isInternal(): bool
    {
        return $this->__fact('file') === false;
    }

    public function isUserDefined(): bool
    {
        return !self::isInternal();
    }

    public function isAnonymous(): bool
    {
        return $this->__fact('anonymous');
    }

    public function isInstantiable(): bool
    {
        return $this->__offers('__construct');
    }

    public function isCloneable(): bool
    {
        return $this->__fact('cloneable') && $this->__offers('__clone');
    }

    public function getFileName(): string|false
    {
        return $this->__fact('file');
    }

    public function getStartLine(): int|false
    {
        return $this->__fact('start');
    }

    public function getEndLine(): int|false
    {
        return $this->__fact('end');
    }

    public function getDocComment(): string|false
    {
        return $this->__fact('doc');
    }

    public function getConstructor(): ?ReflectionMethod
    {
        $facts = $this->__method('__construct');
        return $facts === null ? null : ReflectionMethod::__of($facts, self::getName());
    }

    public function hasMethod(string $name): bool
    {
        return $this->__method($name) !== null;
    }

    public function getMethod(string $name): ReflectionMethod
    {
        $class = self::getName();
        $facts = $this->__method($name) ?? throw new ReflectionException("Method $class::$name() does not exist");
        return ReflectionMethod::__of($facts, $class);
    }

    public function getMethods(?int $filter = null): array
    {
        $methods = [];
        foreach (__describe_methods($this->__subject ?? self::getName()) as $facts) {
            if ($facts['modifiers'] & ($filter ?? -1)) {
                $methods[] = ReflectionMethod::__of($facts, self::getName());
            }
        }
        return $methods;
    }

    public function hasProperty(string $name): bool
    {
        return __describe_properties($this->__subject ?? self::getName(), $name) !== [];
    }

    public function getProperty(string $name): ReflectionProperty
    {
        $class = self::getName();
        $facts = array_first(__describe_properties($this->__subject ?? $class, $name));
        if ($facts === null && str_contains($name, '::')) {
            [$qualifier, $name] = explode('::', $name, 2);
            $base = Reflection::__requireClass(strtolower($qualifier), -1)['name'];
            if (!is_a($class, $base, true)) {
                throw new ReflectionException(
                    "Fully qualified property name $base::\$$name does not specify a base class of $class",
                    -1,
                );
            }
            $facts = array_first(__describe_properties($class = $base, $name));
        }
        return ReflectionProperty::__of(
            $facts ?? throw new ReflectionException("Property $class::\$$name does not exist"),
        );
    }

    public function getProperties(?int $filter = null): array
    {
        $properties = [];
        foreach (__describe_properties($this->__subject ?? self::getName()) as $facts) {
            if ($facts['modifiers'] & ($filter ?? -1)) {
                $properties[] = ReflectionProperty::__of($facts);
            }
        }
        return $properties;
    }

    public function hasConstant(string $name): bool
    {
        return __describe_constants(self::getName(), $name) !== [];
    }

    public function getConstants(?int $filter = null): array
    {
        $values = [];
        foreach (__describe_constants(self::getName()) as $facts) {
            $value = __constant_value($facts['class'], $facts['name']);
            if ($facts['modifiers'] & ($filter ?? -1)) {
                $values[$facts['name']] = $value;
            }
        }
        return $values;
    }

    public function getReflectionConstants(?int $filter = null): array
    {
        $constants = [];
        foreach (__describe_constants(self::getName()) as $facts) {
            if ($facts['modifiers'] & ($filter ?? -1)) {
                $constants[] = new ReflectionClassConstant($facts['class'], $facts['name']);
            }
        }
        return $constants;
    }

    public function getConstant(string $name): mixed
    {
        $values = self::getConstants();
        if (array_key_exists($name, $values)) {
            return $values[$name];
        }
        __report(E_DEPRECATED, 'ReflectionClass::getConstant() for a non-existent constant is deprecated, '
            . 'use ReflectionClass::hasConstant() to check if the constant exists');
        return false;
    }

    public function getReflectionConstant(string $name): ReflectionClassConstant|false
    {
        return self::hasConstant($name) ? new ReflectionClassConstant(self::getName(), $name) : false;
    }

    public function getInterfaces(): array
    {
        return self::__byName($this->__fact('interfaces'));
    }

    public function getInterfaceNames(): array
    {
        return $this->__fact('interfaces');
    }

    public function isInterface(): bool
    {
        return $this->__fact('kind') === 'interface';
    }

    public function getTraits(): array
    {
        return self::__byName($this->__fact('traits'));
    }

    public function getTraitNames(): array
    {
        return $this->__fact('traits');
    }

    public function getTraitAliases(): array
    {
        return $this->__fact('aliases');
    }

    public function isTrait(): bool
    {
        return $this->__fact('kind') === 'trait';
    }

    public function isEnum(): bool
    {
        return $this->__fact('kind') === 'enum';
    }

    public function isAbstract(): bool
    {
        return $this->__fact('abstract');
    }

    public function isFinal(): bool
    {
        return (self::getModifiers() & self::IS_FINAL) !== 0;
    }

    public function isReadOnly(): bool
    {
        return (self::getModifiers() & self::IS_READONLY) !== 0;
    }

    public function getModifiers(): int
    {
        return $this->__fact('modifiers');
    }

    public function isInstance(object $object): bool
    {
        return is_a($object, self::getName());
    }

    public function newInstance(mixed ...$args): object
    {
        return self::newInstanceArgs($args);
    }

    public function newInstanceWithoutConstructor(): object
    {
        $class = self::getName();
        if (self::isInternal() && self::isFinal() && !self::isEnum()) {
            throw new ReflectionException(
                "Class $class is an internal class marked as final that cannot be instantiated without invoking "
                . "its constructor",
            );
        }
        return __instantiate($class);
    }

    public function newInstanceArgs(array $args = []): ?object
    {
        $class = self::getName();
        $constructor = $this->__method('__construct');
        if ($this->__fact('kind') === 'class' && !self::isAbstract()) {
            if ($constructor === null && $args !== []) {
                throw new ReflectionException(
                    "Class $class does not have a constructor, so you cannot pass any constructor arguments",
                );
            }
            if ($constructor !== null && !($constructor['modifiers'] & ReflectionMethod::IS_PUBLIC)) {
                throw new ReflectionException("Access to non-public constructor of class $class");
            }
        }
        return __construct_with($class, $args);
    }

    public function getParentClass(): ReflectionClass|false
    {
        return $this->__fact('parent') === null ? false : self::__of($this->__fact('parent'));
    }

    public function isSubclassOf(ReflectionClass|string $class): bool
    {
        $name = is_string($class) ? Reflection::__requireClass($class, -1)['name'] : $class->__fact('name');
        return is_subclass_of(self::getName(), $name);
    }

    public function getStaticProperties(): array
    {
        __evaluate_members(self::getName());
        $values = [];
        foreach (__describe_properties(self::getName()) as $facts) {
            if (
                $facts['modifiers'] & ReflectionProperty::IS_STATIC
                && __is_initialized(null, self::getName(), $facts['name'])
            ) {
                $values[$facts['name']] = __read_property(null, self::getName(), $facts['name']);
            }
        }
        return $values;
    }

    public function getStaticPropertyValue(string $name, mixed $default = null): mixed
    {
        $class = self::getName();
        $facts = $this->__staticProperty($name);
        return match (true) {
            $facts !== null && __is_initialized(null, $class, $name) => __read_property(null, $class, $name),
            func_num_args() > 1 => $default,
            $facts !== null => throw new Error(
                "Typed property {$facts['class']}::\$$name must not be accessed before initialization",
            ),
            default => throw new ReflectionException("Property $class::\$$name does not exist"),
        };
    }

    public function setStaticPropertyValue(string $name, mixed $value): void
    {
        $class = self::getName();
        if ($this->__staticProperty($name) === null) {
            throw new ReflectionException("Class $class does not have a property named $name");
        }
        __write_property(null, $class, $name, $value);
    }

    public function getDefaultProperties(): array
    {
        $statics = $others = [];
        foreach (__describe_properties(self::getName()) as $facts) {
            if ($facts['default'] === null) {
                continue;
            } elseif ($facts['modifiers'] & ReflectionProperty::IS_STATIC) {
                $statics[$facts['name']] = __evaluate($facts['default'], $facts['class']);
            } else {
                $others[$facts['name']] = __evaluate($facts['default'], $facts['class']);
            }
        }
        return $statics + $others;
    }

    public function isIterable(): bool
    {
        return !self::isInterface() && !self::isAbstract() && is_a(self::getName(), Traversable::class, true);
    }

    public function isIterateable(): bool
    {
        return self::isIterable();
    }

    public function implementsInterface(ReflectionClass|string $interface): bool
    {
        $facts = is_string($interface)
            ? __describe_class($interface) ?? throw new ReflectionException("Interface \"$interface\" does not exist")
            : $interface->__facts ?? Reflection::__uninitialized();
        if ($facts['kind'] !== 'interface') {
            throw new ReflectionException("{$facts['name']} is not an interface");
        }
        return is_a(self::getName(), $facts['name'], true);
    }

    public function getExtension(): ?ReflectionExtension
    {
        return self::isInternal() ? new ReflectionExtension($this->__fact('extension')) : null;
    }

    public function getExtensionName(): string|false
    {
        return $this->__fact('extension');
    }

    public function inNamespace(): bool
    {
        return self::getNamespaceName() !== '';
    }

    public function getNamespaceName(): string
    {
        return Reflection::__namespaceOf(self::getName());
    }

    public function getShortName(): string
    {
        return Reflection::__shortName(self::getName());
    }

    public function getAttributes(?string $name = null, int $flags = 0): array
    {
        return ReflectionAttribute::__select($this->__fact('attributes'), self::getName(), 1, $name, $flags);
    }

    public static function __of(string $name): ReflectionClass
    {
        return enum_exists($name, false) ? new ReflectionEnum($name) : new self($name);
    }

    public static function __byName(array $names): array
    {
        $classes = [];
        foreach ($names as $name) {
            $classes[$name] = self::__of($name);
        }
        return $classes;
    }

    protected function __fact(string $key): mixed
    {
        return ($this->__facts ?? Reflection::__uninitialized())[$key];
    }

    private function __method(string $name): ?array
    {
        return array_first(__describe_methods($this->__subject ?? self::getName(), $name));
    }

    private function __staticProperty(string $name): ?array
    {
        $facts = array_first(__describe_properties(self::getName(), $name));
        return ($facts['modifiers'] ?? 0) & ReflectionProperty::IS_STATIC ? $facts : null;
    }

    // Whether the class can have objects, and the method is public if it is there.
    private function __offers(string $method): bool
    {
        return $this->__fact('kind') === 'class' && !self::isAbstract()
            && ($this->__method($method)['modifiers'] ?? 1) & 1;
    }
}

class ReflectionObject extends ReflectionClass
{
    public function __construct(object $object)
    {
        parent::__construct($object);
        $this->__subject = $object;
    }
}
