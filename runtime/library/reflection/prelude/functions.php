<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
abstract class ReflectionFunctionAbstract implements Reflector
{
    public string $name;

    protected ?array $__facts = null;

    private function __clone(): void {}

    public function inNamespace(): bool
    {
        return self::getNamespaceName() !== '';
    }

    public function isClosure(): bool
    {
        return $this->__fact('anonymous') || ($this instanceof ReflectionFunction && $this->__fact('closure') !== null);
    }

    public function isDeprecated(): bool
    {
        return $this->__fact('deprecated');
    }

    public function isInternal(): bool
    {
        return $this->__fact('file') === false;
    }

    public function isUserDefined(): bool
    {
        return !self::isInternal();
    }

    public function isGenerator(): bool
    {
        return $this->__fact('generator');
    }

    public function isVariadic(): bool
    {
        return array_last($this->__fact('parameters'))['variadic'] ?? false;
    }

    public function isStatic(): bool
    {
        return ($this->__fact('modifiers') & ReflectionMethod::IS_STATIC) !== 0;
    }

    public function getClosureThis(): ?object
    {
        return $this->__binding('this');
    }

    public function getClosureScopeClass(): ?ReflectionClass
    {
        return $this->__binding('scope') === null ? null : ReflectionClass::__of($this->__binding('scope'));
    }

    public function getClosureCalledClass(): ?ReflectionClass
    {
        return $this->__binding('called') === null ? null : ReflectionClass::__of($this->__binding('called'));
    }

    public function getClosureUsedVariables(): array
    {
        return $this->__binding('captures') ?? [];
    }

    public function getDocComment(): string|false
    {
        return $this->__fact('doc');
    }

    public function getEndLine(): int|false
    {
        return $this->__fact('end');
    }

    public function getExtension(): ?ReflectionExtension
    {
        return $this->__fact('extension') === false ? null : new ReflectionExtension($this->__fact('extension'));
    }

    public function getExtensionName(): string|false
    {
        return $this->__fact('extension');
    }

    public function getFileName(): string|false
    {
        return $this->__fact('file');
    }

    public function getName(): string
    {
        return $this->__fact('name');
    }

    public function getNamespaceName(): string
    {
        return $this->__fact('anonymous') ? '' : Reflection::__namespaceOf(self::getName());
    }

    public function getNumberOfParameters(): int
    {
        return count($this->__fact('parameters'));
    }

    public function getNumberOfRequiredParameters(): int
    {
        return $this->__fact('required');
    }

    public function getParameters(): array
    {
        $parameters = [];
        foreach ($this->__fact('parameters') as $position => $_) {
            $parameters[] = ReflectionParameter::__of($this->__facts, $position);
        }
        return $parameters;
    }

    public function getShortName(): string
    {
        return $this->__fact('anonymous') ? self::getName() : Reflection::__shortName(self::getName());
    }

    public function getStartLine(): int|false
    {
        return $this->__fact('start');
    }

    public function getStaticVariables(): array
    {
        return __static_variables($this->__fact('closure') ?? self::getName(), $this->__fact('class'));
    }

    public function returnsReference(): bool
    {
        return $this->__fact('byReference');
    }

    public function hasReturnType(): bool
    {
        return $this->__fact('returns') !== null && !$this->__fact('tentative');
    }

    public function getReturnType(): ?ReflectionType
    {
        return self::hasReturnType() ? ReflectionType::__of($this->__fact('returns')) : null;
    }

    public function hasTentativeReturnType(): bool
    {
        return $this->__fact('tentative');
    }

    public function getTentativeReturnType(): ?ReflectionType
    {
        return $this->__fact('tentative') ? ReflectionType::__of($this->__fact('returns')) : null;
    }

    public function getAttributes(?string $name = null, int $flags = 0): array
    {
        $target = $this->__fact('class') === null || $this->__fact('anonymous') ? 2 : 4;
        return ReflectionAttribute::__select(
            $this->__fact('attributes'),
            $this->__fact('class'),
            $target,
            $name,
            $flags,
        );
    }

    protected function __fact(string $key): mixed
    {
        return ($this->__facts ?? Reflection::__uninitialized())[$key];
    }

    private function __binding(string $key): mixed
    {
        return $this->__fact('closure') === null ? null : __describe_binding($this->__fact('closure'))[$key];
    }
}

class ReflectionFunction extends ReflectionFunctionAbstract
{
    public const int IS_DEPRECATED = 2048;

    public function __construct(Closure|string $function)
    {
        $this->__facts = __describe_function($function)
            ?? throw new ReflectionException("Function $function() does not exist");
        $this->name = $this->__facts['name'];
    }

    public function __toString(): string
    {
        return __ReflectionPrinter::ofFunction($this->__facts ?? Reflection::__uninitialized(), null, '');
    }

    public function isAnonymous(): bool
    {
        return $this->__fact('anonymous');
    }

    #[Deprecated('as ReflectionFunction can no longer be constructed for disabled functions', since: '8.0')]
    public function isDisabled(): bool
    {
        return false;
    }

    public function invoke(mixed ...$args): mixed
    {
        return self::invokeArgs($args);
    }

    public function invokeArgs(array $args): mixed
    {
        return call_user_func_array($this->__fact('closure') ?? parent::getName(), $args);
    }

    public function getClosure(): Closure
    {
        return $this->__fact('closure') ?? Closure::fromCallable(parent::getName());
    }
}

class ReflectionMethod extends ReflectionFunctionAbstract
{
    public const int IS_STATIC = 16;
    public const int IS_PUBLIC = 1;
    public const int IS_PROTECTED = 2;
    public const int IS_PRIVATE = 4;
    public const int IS_ABSTRACT = 64;
    public const int IS_FINAL = 32;

    public string $class;

    // The class that it was asked of, which may have inherited it.
    private string $__origin = '';

    public function __construct(object|string $objectOrMethod, ?string $method = null)
    {
        if (func_num_args() === 1) {
            __report(E_DEPRECATED, 'Calling ReflectionMethod::__construct() with 1 argument is deprecated, '
                . 'use ReflectionMethod::createFromMethodName() instead');
        }
        if ($method === null && is_object($objectOrMethod)) {
            __reject_argument(2, 'cannot be null when argument #1 ($objectOrMethod) is an object');
        }
        $this->__find(
            ...$method === null
                ? self::__split($objectOrMethod, __METHOD__, 'objectOrMethod')
                : [$objectOrMethod, $method],
        );
    }

    public static function createFromMethodName(string $method): static
    {
        $parts = self::__split($method, __METHOD__, 'method');
        $reflection = __instantiate(static::class);
        $reflection->__find(...$parts);
        return $reflection;
    }

    public function __toString(): string
    {
        return __ReflectionPrinter::ofFunction($this->__facts ?? Reflection::__uninitialized(), $this->__origin, '');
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

    public function isAbstract(): bool
    {
        return (self::getModifiers() & self::IS_ABSTRACT) !== 0;
    }

    public function isFinal(): bool
    {
        return (self::getModifiers() & self::IS_FINAL) !== 0;
    }

    public function isConstructor(): bool
    {
        return strcasecmp(parent::getName(), '__construct') === 0;
    }

    public function isDestructor(): bool
    {
        return strcasecmp(parent::getName(), '__destruct') === 0;
    }

    public function getClosure(?object $object = null): Closure
    {
        if (parent::isStatic()) {
            return __method_closure($this->__fact('class'), parent::getName(), $this->__fact('class'));
        }
        if ($object === null) {
            __reject_argument(1, 'cannot be null for non-static methods');
        }
        $this->__checkReceiver($object);
        return $this->__invokesClosure()
            ? $object
            : __method_closure($this->__fact('class'), parent::getName(), $object);
    }

    public function getModifiers(): int
    {
        return $this->__fact('modifiers');
    }

    public function invoke(?object $object, mixed ...$args): mixed
    {
        return self::invokeArgs($object, $args);
    }

    public function invokeArgs(?object $object = null, array $args = []): mixed
    {
        [$class, $name] = [$this->__fact('class'), parent::getName()];
        if (self::isAbstract()) {
            throw new ReflectionException("Trying to invoke abstract method $class::$name()");
        }
        if (parent::isStatic()) {
            return __invoke_method($class, $name, $this->__origin, $args);
        }
        $this->__checkReceiver(
            $object
                ?? throw new ReflectionException(
                    "Trying to invoke non static method $class::$name() without an object",
                ),
        );
        return $this->__invokesClosure()
            ? call_user_func_array($object, $args)
            : __invoke_method($class, $name, $object, $args);
    }

    public function getDeclaringClass(): ReflectionClass
    {
        return ReflectionClass::__of($this->__fact('class'));
    }

    public function getPrototype(): ReflectionMethod
    {
        $name = parent::getName();
        $class = __prototype_class($this->__origin, $name)
            ?? throw new ReflectionException("Method $this->__origin::$name does not have a prototype");
        return new self($class, $name);
    }

    public function hasPrototype(): bool
    {
        return __prototype_class($this->__origin, parent::getName()) !== null;
    }

    #[Deprecated('as it has no effect since PHP 8.1', since: '8.5')]
    public function setAccessible(bool $accessible): void {}

    public static function __of(array $facts, string $origin): ReflectionMethod
    {
        $method = __instantiate(self::class);
        $method->__adopt($facts, $origin);
        return $method;
    }

    public static function __require(object|string $class, string $method): array
    {
        $name = Reflection::__requireClass($class)['name'];
        return array_first(__describe_methods($class, $method))
            ?? throw new ReflectionException("Method $name::$method() does not exist");
    }

    private static function __split(string $text, string $method, string $parameter): array
    {
        return str_contains($text, '::')
            ? explode('::', $text, 2)
            : throw new ReflectionException("$method(): Argument #1 (\$$parameter) must be a valid method name");
    }

    private function __find(object|string $class, string $method): void
    {
        $this->__adopt(self::__require($class, $method), Reflection::__requireClass($class)['name']);
    }

    private function __adopt(array $facts, string $origin): void
    {
        $this->__facts = $facts;
        $this->__origin = $origin;
        $this->name = $facts['name'];
        $this->class = $facts['class'] ?? $origin;
    }

    private function __checkReceiver(object $object): void
    {
        if (!is_a($object, $this->__fact('class'))) {
            throw new ReflectionException('Given object is not an instance of the class this method was declared in');
        }
    }

    private function __invokesClosure(): bool
    {
        return $this->__fact('class') === Closure::class && parent::getName() === '__invoke';
    }
}
