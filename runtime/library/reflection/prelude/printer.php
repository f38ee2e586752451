<?php

// What the reflectors' `__toString` methods give.
#[\Sengi\Hidden]
final class __ReflectionPrinter
{
    public static function ofClass(string $name, ?object $subject): string
    {
        $class = __describe_class($name);
        $noun = $class['kind'];
        $text = self::doc($class, '') . ($subject === null ? ucfirst($noun) : 'Object of class') . ' [ <'
            . self::origin($class) . '> ';
        $hasHooks = $class['file'] !== false && array_filter(array_column(__describe_properties($name), 'hooks')) !== [];
        $text .= $hasHooks || is_subclass_of($name, Traversable::class) ? '<iterateable> ' : '';
        if ($noun === 'class') {
            $text .= ($class['abstract'] ? 'abstract ' : '')
                . ($class['modifiers'] & ReflectionClass::IS_FINAL ? 'final ' : '');
            $text .= $class['modifiers'] & ReflectionClass::IS_READONLY ? 'readonly ' : '';
        }
        $text .= "$noun " . explode("\0", $name)[0] . ($class['parent'] === null ? '' : " extends {$class['parent']}");
        $text .= $class['backing'] === null ? '' : ": {$class['backing']}";
        if ($class['interfaces'] !== []) {
            $text .= ($noun === 'interface' ? ' extends ' : ' implements ') . implode(', ', $class['interfaces']);
        }
        $text .= " ] {\n"
            . ($class['file'] === false ? '' : "  @@ {$class['file']} {$class['start']}-{$class['end']}\n");

        $sections = ['Enum cases' => [], 'Constants' => [], 'Static properties' => [], 'Static methods' => []];
        $sections += ['Properties' => [], 'Dynamic properties' => [], 'Methods' => []];
        foreach (__describe_constants($name) as $facts) {
            $sections[$facts['case'] ? 'Enum cases' : 'Constants'][] = $facts['case']
                ? self::ofCase($facts)
                : self::ofConstant($facts, '    ');
        }
        foreach (__describe_properties($subject ?? $name) as $facts) {
            $title = $facts['dynamic']
                ? 'Dynamic properties'
                : ($facts['modifiers'] & ReflectionMethod::IS_STATIC ? 'Static properties' : 'Properties');
            $sections[$title][] = self::ofProperty($facts, '    ');
        }
        foreach (__describe_methods($name) as $facts) {
            if (!($facts['modifiers'] & ReflectionMethod::IS_PRIVATE) || $facts['class'] === $name) {
                $title = $facts['modifiers'] & ReflectionMethod::IS_STATIC ? 'Static methods' : 'Methods';
                $sections[$title][] = self::ofFunction($facts, $name, '    ');
            }
        }
        foreach ($sections as $title => $members) {
            if (
                ($title !== 'Enum cases' || $members !== []) && ($title !== 'Dynamic properties' || $subject !== null)
            ) {
                $text .= "\n  - $title [" . count($members) . "] {\n"
                    . implode(stripos($title, 'methods') !== false ? "\n" : '', $members) . "  }\n";
            }
        }
        return "$text}\n";
    }

    public static function ofConstant(array $facts, string $indent): string
    {
        $value = __constant_value($facts['class'], $facts['name']);
        $type = self::type($facts['type'] ?? get_debug_type($value));
        $shown = is_array($value) ? 'Array' : (is_object($value) ? 'Object' : (string) $value);
        return self::doc($facts, $indent) . "{$indent}Constant [ " . self::modifiers($facts)
            . "$type {$facts['name']} ] { $shown }\n";
    }

    public static function ofProperty(array $facts, string $indent): string
    {
        $text = self::doc($facts, $indent) . "{$indent}Property [ " . ($facts['dynamic'] ? '<dynamic> ' : '')
            . self::modifiers($facts);
        $text .= ($facts['type'] === null ? '' : self::type($facts['type']) . ' ') . "\${$facts['name']}";
        if ($facts['default'] !== null) {
            $text .= ' = ' . ($facts['defaultText'] ?? self::value(__evaluate($facts['default'], $facts['class'])));
        }
        if ($facts['hooks'] !== []) {
            $text .= ' {';
            foreach ($facts['hooks'] as $kind => $hook) {
                $text .= $hook['modifiers'] & ReflectionMethod::IS_FINAL ? " final $kind;" : " $kind;";
            }
            $text .= ' }';
        }
        return "$text ]\n";
    }

    // `$origin` is the class that a method was asked of.
    public static function ofFunction(array $facts, ?string $origin, string $indent): string
    {
        $class = $facts['class'];
        $isClosure = $facts['closure'] !== null && $facts['file'] !== false;
        $text = self::doc($facts, $indent) . $indent
            . ($isClosure ? 'Closure' : ($class === null ? 'Function' : 'Method'));
        $text .= ' [ <' . self::origin($facts) . ($origin === null ? '' : self::lineage($facts, $origin)) . '> ';
        $text .= self::modifiers(['modifiers' => $facts['modifiers'] & ~7]);
        $text .= $class === null ? 'function ' : self::modifiers(['modifiers' => $facts['modifiers'] & 7]) . 'method ';
        $text .= ($facts['byReference'] ? '&' : '') . "{$facts['name']} ] {\n";
        if ($facts['file'] !== false) {
            $text .= "$indent  @@ {$facts['file']} {$facts['start']} - {$facts['end']}\n";
        }
        $variables = $isClosure ? array_keys(__static_variables($facts['closure'], null)) : [];
        if ($variables !== []) {
            $text .= "\n$indent  - Bound Variables [" . count($variables) . "] {\n";
            foreach ($variables as $position => $variable) {
                $text .= "$indent      Variable #$position [ \$$variable ]\n";
            }
            $text .= "$indent  }\n";
        }
        if ($facts['parameters'] !== [] || $facts['returns'] !== null || $facts['file'] === false) {
            $text .= "\n$indent  - Parameters [" . count($facts['parameters']) . "] {\n";
            foreach ($facts['parameters'] as $position => $_) {
                $text .= "$indent    " . self::ofParameter($facts, $position) . "\n";
            }
            $text .= "$indent  }\n";
        }
        if ($facts['returns'] !== null) {
            $text .= "$indent  - " . ($facts['tentative'] ? 'Tentative return' : 'Return')
                . ' [ ' . self::type($facts['returns']) . " ]\n";
        }
        return "$text$indent}\n";
    }

    public static function ofParameter(array $function, int $position): string
    {
        $facts = $function['parameters'][$position];
        $text = "Parameter #$position [ <" . ($facts['optional'] ? 'optional' : 'required') . '> ';
        $text .= ($facts['type'] === null ? '' : self::type($facts['type']) . ' ') . ($facts['byReference'] ? '&' : '');
        $text .= ($facts['variadic'] ? '...' : '') . "\${$facts['name']}";
        if ($facts['optional'] && !$facts['variadic']) {
            $isLiteral = $function['file'] !== false && is_array($facts['default'])
                && $facts['defaultConstant'] === null;
            $text .= ' = ' . ($isLiteral ? self::value($facts['default'][0]) : $facts['defaultText']);
        }
        return "$text ]";
    }

    public static function value(mixed $value): string
    {
        if (is_string($value)) {
            return "'" . addcslashes($value, "\n\r\t\f\v\\") . "'";
        }
        if (!is_array($value)) {
            return is_object($value) && !$value instanceof UnitEnum
                ? 'object(' . $value::class . ')'
                : var_export($value, true);
        }
        $elements = [];
        foreach ($value as $key => $element) {
            $elements[] = (array_is_list($value) ? '' : self::value($key) . ' => ') . self::value($element);
        }
        return '[' . implode(', ', $elements) . ']';
    }

    public static function type(string $text): string
    {
        return ['iterable' => 'Traversable|array', '?iterable' => 'Traversable|array|null'][$text] ?? $text;
    }

    private static function ofCase(array $facts): string
    {
        $backing = __constant_value($facts['class'], $facts['name'])->value ?? null;
        return self::doc($facts, '    ') . "    Case {$facts['name']}"
            . ($backing === null ? '' : " = $backing") . "\n";
    }

    private static function doc(array $facts, string $indent): string
    {
        return $facts['doc'] === false ? '' : "$indent{$facts['doc']}\n";
    }

    private static function origin(array $facts): string
    {
        $deprecation = isset($facts['parameters']) && $facts['deprecated'] ? ', deprecated' : '';
        return $facts['file'] !== false
            ? "user$deprecation"
            : "internal$deprecation" . ($facts['extension'] ? ":{$facts['extension']}" : '');
    }

    private static function modifiers(array $facts): string
    {
        $names = Reflection::getModifierNames($facts['modifiers'] & ~ReflectionProperty::IS_VIRTUAL);
        $virtual = $facts['modifiers'] & ReflectionProperty::IS_VIRTUAL ? 'virtual ' : '';
        return ltrim(implode(' ', $names) . ' ') . $virtual;
    }

    private static function lineage(array $method, string $origin): string
    {
        $parent = get_parent_class($origin);
        $overwritten = $parent === false ? null : array_first(__describe_methods($parent, $method['name']));
        $isPrivate = ($overwritten['modifiers'] ?? 0) & ReflectionMethod::IS_PRIVATE;
        $prototype = __prototype_class($origin, $method['name']);
        $text = match (true) {
            $method['class'] !== $origin => ", inherits {$method['class']}",
            $overwritten !== null && !$isPrivate => ", overwrites {$overwritten['class']}",
            default => '',
        };
        return $text . ($prototype === null ? '' : ", prototype $prototype")
            . (strcasecmp($method['name'], '__construct') ? '' : ', ctor');
    }
}
