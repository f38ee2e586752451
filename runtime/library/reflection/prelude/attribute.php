<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionAttribute implements Reflector
{
    public const int IS_INSTANCEOF = 2;

    private const array __TARGETS = [
        1 => 'class',
        2 => 'function',
        4 => 'method',
        8 => 'property',
        16 => 'class constant',
        32 => 'parameter',
        64 => 'constant',
    ];

    public string $name;

    private array $__facts = [];
    private ?string $__scope = null;
    private int $__target = 0;
    private bool $__repeated = false;

    public function getName(): string
    {
        return $this->__facts['name'];
    }

    public function getTarget(): int
    {
        return $this->__target;
    }

    public function isRepeated(): bool
    {
        return $this->__repeated;
    }

    public function getArguments(): array
    {
        return __evaluate($this->__facts['arguments'], $this->__scope);
    }

    public function newInstance(): object
    {
        $name = self::getName();
        $class = __describe_class($name) ?? throw new Error("Attribute class \"$name\" not found");
        $marker = self::__select($class['attributes'], $class['name'], 1, Attribute::class, 0)[0]
            ?? throw new Error("Attempting to use non-attribute class \"{$class['name']}\" as attribute");
        $flags = array_first($marker->getArguments()) ?? Attribute::TARGET_ALL;
        // Its id is the one that PHP gives the instance.
        unset($marker);
        if (!is_int($flags)) {
            throw new Error(
                'Attribute::__construct(): Argument #1 ($flags) must be of type int, ' . get_debug_type($flags)
                    . ' given',
            );
        }
        if ($flags & ~(Attribute::TARGET_ALL | Attribute::IS_REPEATABLE)) {
            throw new Error('Invalid attribute flags specified');
        }
        if (!($flags & $this->__target)) {
            $allowed = [];
            foreach (self::__TARGETS as $target => $noun) {
                if ($flags & $target) {
                    $allowed[] = $noun;
                }
            }
            $actual = self::__TARGETS[$this->__target];
            throw new Error(
                "Attribute \"$name\" cannot target $actual (allowed targets: " . implode(', ', $allowed) . ')',
            );
        }
        if ($this->__repeated && !($flags & Attribute::IS_REPEATABLE)) {
            throw new Error("Attribute \"$name\" must not be repeated");
        }
        $arguments = self::getArguments();
        $constructor = __describe_methods($name, '__construct')['__construct'] ?? null;
        if ($constructor === null && $arguments !== []) {
            throw new Error("Attribute class {$class['name']} does not have a constructor, cannot pass arguments");
        }
        if ($constructor !== null && !($constructor['modifiers'] & 1)) {
            throw new Error("Attribute constructor of class {$class['name']} must be public");
        }
        return new $name(...$arguments);
    }

    public function __toString(): string
    {
        $arguments = self::getArguments();
        if ($arguments === []) {
            return "Attribute [ $this->name ]\n";
        }
        $text = "Attribute [ $this->name ] {\n  - Arguments [" . count($arguments) . "] {\n";
        foreach (array_keys($arguments) as $position => $key) {
            $label = is_string($key) ? "$key = " : '';
            $text .= "    Argument #$position [ $label" . __ReflectionPrinter::value($arguments[$key]) . " ]\n";
        }
        return "$text  }\n}\n";
    }

    private function __clone(): void {}

    private function __construct() {}

    // What `getAttributes` answers, for any kind of declaration.
    public static function __select(array $attributes, ?string $scope, int $target, ?string $name, int $flags): array
    {
        if ($flags & ~self::IS_INSTANCEOF) {
            __reject_argument(2, 'must be a valid attribute filter flag');
        }
        if ($name !== null && $flags && __describe_class($name) === null) {
            throw new Error("Class \"$name\" not found");
        }
        $counts = array_count_values(array_map('strtolower', array_column($attributes, 'name')));
        $selected = [];
        foreach ($attributes as $facts) {
            $isNamed = $name === null || strcasecmp($facts['name'], ltrim($name, '\\')) === 0;
            if ($isNamed || ($flags && is_a($facts['name'], $name, true))) {
                $selected[] = $attribute = new self();
                $attribute->name = $facts['name'];
                $attribute->__facts = $facts;
                $attribute->__scope = $scope;
                $attribute->__target = $target;
                $attribute->__repeated = $counts[strtolower($facts['name'])] > 1;
            }
        }
        return $selected;
    }
}
