<?php

// The methods of these classes are native.

class ReflectionException extends Exception {}

class Reflection {}

interface Reflector extends Stringable {}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
abstract class ReflectionFunctionAbstract implements Reflector
{
    public string $name;

    private function __clone(): void {}
}

class ReflectionFunction extends ReflectionFunctionAbstract
{
    public const int IS_DEPRECATED = 2048;
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionParameter implements Stringable, Reflector
{
    public string $name;

    private function __clone(): void {}
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
abstract class ReflectionType implements Stringable
{
    private function __clone(): void {}
}

class ReflectionNamedType extends ReflectionType {}

class ReflectionUnionType extends ReflectionType {}

class ReflectionIntersectionType extends ReflectionType {}

class ReflectionMethod extends ReflectionFunctionAbstract
{
    public const int IS_STATIC = 16;
    public const int IS_PUBLIC = 1;
    public const int IS_PROTECTED = 2;
    public const int IS_PRIVATE = 4;
    public const int IS_ABSTRACT = 64;
    public const int IS_FINAL = 32;

    public string $class;
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionClass implements Stringable, Reflector
{
    public const int IS_IMPLICIT_ABSTRACT = 16;
    public const int IS_EXPLICIT_ABSTRACT = 64;
    public const int IS_FINAL = 32;
    public const int IS_READONLY = 65536;
    public const int SKIP_INITIALIZATION_ON_SERIALIZE = 8;
    public const int SKIP_DESTRUCTOR = 16;

    public string $name;

    private function __clone(): void {}
}

class ReflectionObject extends ReflectionClass {}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionProperty implements Stringable, Reflector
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

    private function __clone(): void {}
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionClassConstant implements Stringable, Reflector
{
    public const int IS_PUBLIC = 1;
    public const int IS_PROTECTED = 2;
    public const int IS_PRIVATE = 4;
    public const int IS_FINAL = 32;

    public string $name;
    public string $class;

    private function __clone(): void {}
}

#[\Sengi\NativeFirst, \Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionAttribute implements Stringable, Reflector
{
    public const int IS_INSTANCEOF = 2;

    public string $name;

    private function __clone(): void {}

    private function __construct() {}
}

class ReflectionEnum extends ReflectionClass {}

class ReflectionEnumUnitCase extends ReflectionClassConstant {}

class ReflectionEnumBackedCase extends ReflectionEnumUnitCase {}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionConstant implements Stringable, Reflector
{
    public string $name;
}

enum PropertyHookType: string
{
    case Get = 'get';
    case Set = 'set';
}
