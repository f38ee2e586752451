<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionParameter implements Reflector
{
    public string $name;

    private ?array $__function = null;
    private int $__position = 0;

    private function __clone(): void {}

    public function __construct($function, int|string $param)
    {
        $facts = match (true) {
            is_string($function), $function instanceof Closure => __describe_function($function)
                ?? throw new ReflectionException("Function $function() does not exist"),
            is_object($function) => ReflectionMethod::__require($function, '__invoke'),
            !is_array($function) => throw new ReflectionException(
                'ReflectionParameter::__construct(): Argument #1 ($function) must be a string, an array(class, '
                . 'method), '
                . 'or a callable object, ' . get_debug_type($function) . ' given',
            ),
            isset($function[0], $function[1])
                => ReflectionMethod::__require(
                    is_object($function[0]) ? $function[0] : (string) $function[0],
                    (string) $function[1],
                ),
            default => throw new ReflectionException('Expected array($object, $method) or array($classname, $method)'),
        };
        $position = is_int($param) ? $param : array_search($param, array_column($facts['parameters'], 'name'), true);
        if ($position === false) {
            throw new ReflectionException('The parameter specified by its name could not be found');
        }
        if ($position < 0) {
            __reject_argument(2, 'must be greater than or equal to 0');
        }
        if ($position >= count($facts['parameters'])) {
            throw new ReflectionException('The parameter specified by its offset could not be found');
        }
        $this->__adopt($facts, $position);
    }

    public function __toString(): string
    {
        return __ReflectionPrinter::ofParameter($this->__function ?? Reflection::__uninitialized(), $this->__position);
    }

    public function getName(): string
    {
        return $this->__fact('name');
    }

    public function isPassedByReference(): bool
    {
        return $this->__fact('byReference');
    }

    public function canBePassedByValue(): bool
    {
        return $this->__fact('byValue');
    }

    public function getDeclaringFunction(): ReflectionFunctionAbstract
    {
        $facts = $this->__function ?? Reflection::__uninitialized();
        return $facts['class'] === null
            ? new ReflectionFunction($facts['closure'] ?? $facts['name'])
            : ReflectionMethod::__of($facts, $facts['class']);
    }

    public function getDeclaringClass(): ?ReflectionClass
    {
        return isset($this->__function['class']) ? ReflectionClass::__of($this->__function['class']) : null;
    }

    #[Deprecated('use ReflectionParameter::getType() instead', since: '8.0')]
    public function getClass(): ?ReflectionClass
    {
        $type = ltrim($this->__fact('type') ?? 'mixed', '?(');
        $name = substr($type, 0, strcspn($type, '|&'));
        $scope = $this->__function['class'];
        $relation = strtolower($name);
        if ($relation === 'self' || $relation === 'parent') {
            $complaint = "Parameter uses \"$relation\" as type";
            $name = $scope ?? throw new ReflectionException("$complaint but function is not a class member");
            if ($relation === 'parent') {
                $name = get_parent_class($scope)
                    ?: throw new ReflectionException("$complaint although class does not have a parent");
            }
        }
        if ($name === 'iterable') {
            return new ReflectionClass(Traversable::class);
        }
        return ReflectionType::__of($name)->isBuiltin()
            ? null
            : ReflectionClass::__of(Reflection::__requireClass($name)['name']);
    }

    public function hasType(): bool
    {
        return $this->__fact('type') !== null;
    }

    public function getType(): ?ReflectionType
    {
        return ReflectionType::__of($this->__fact('type'));
    }

    #[Deprecated('use ReflectionParameter::getType() instead', since: '8.0')]
    public function isArray(): bool
    {
        return in_array($this->__fact('type'), ['array', '?array'], true);
    }

    #[Deprecated('use ReflectionParameter::getType() instead', since: '8.0')]
    public function isCallable(): bool
    {
        return in_array($this->__fact('type'), ['callable', '?callable'], true);
    }

    public function allowsNull(): bool
    {
        return self::getType()?->allowsNull() ?? true;
    }

    public function getPosition(): int
    {
        return $this->__position;
    }

    public function isOptional(): bool
    {
        return $this->__fact('optional');
    }

    public function isDefaultValueAvailable(): bool
    {
        return $this->__fact('default') !== null;
    }

    public function getDefaultValue(): mixed
    {
        return __evaluate($this->__default(), $this->__function['class']);
    }

    public function isDefaultValueConstant(): bool
    {
        return self::getDefaultValueConstantName() !== null;
    }

    public function getDefaultValueConstantName(): ?string
    {
        $this->__default();
        return $this->__fact('defaultConstant');
    }

    public function isVariadic(): bool
    {
        return $this->__fact('variadic');
    }

    public function isPromoted(): bool
    {
        return $this->__fact('promoted');
    }

    public function getAttributes(?string $name = null, int $flags = 0): array
    {
        return ReflectionAttribute::__select(
            $this->__fact('attributes'),
            $this->__function['class'],
            32,
            $name,
            $flags,
        );
    }

    public static function __of(array $function, int $position): ReflectionParameter
    {
        $parameter = __instantiate(self::class);
        $parameter->__adopt($function, $position);
        return $parameter;
    }

    private function __adopt(array $function, int $position): void
    {
        $this->__function = $function;
        $this->__position = $position;
        $this->name = $this->__fact('name');
    }

    private function __fact(string $key): mixed
    {
        return ($this->__function ?? Reflection::__uninitialized())['parameters'][$this->__position][$key];
    }

    private function __default(): array|int
    {
        return $this->__fact('default')
            ?? throw new ReflectionException('Internal error: Failed to retrieve the default value');
    }
}
