<?php

function attempt(callable $work): void
{
    try {
        echo json_encode($work(), JSON_PRESERVE_ZERO_FRACTION | JSON_UNESCAPED_SLASHES), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}

set_error_handler(function (int $level, string $message) {
    echo "[$level] $message\n";
});

interface Named {}

trait Greets {}

class Base implements Named
{
    public $open = 1;
    protected $family = 2;
    private $secret = 3;
    public static $count = 0;

    public static function who(): string
    {
        return get_called_class();
    }

    private function hidden() {}

    public function inside(): array
    {
        return get_object_vars($this);
    }
}

class Derived extends Base
{
    use Greets;

    public static function forward(): array
    {
        return [forward_static_call('Base::who'), call_user_func('Base::who')];
    }
}

$object = new Derived();
attempt(fn() => [get_object_vars($object), $object->inside(), get_class_vars('Base'), get_class_methods($object)]);
attempt(fn() => [class_parents($object), class_implements('Derived'), class_uses($object), Derived::forward()]);
attempt(fn() => [method_exists($object, 'HIDDEN'), method_exists('Derived', 'hidden'), property_exists('Derived', 'secret')]);
attempt(fn() => [is_a('Derived', 'Named'), is_subclass_of('Derived', 'Named'), class_exists('Named'), trait_exists('Greets')]);
attempt(fn() => [is_callable([$object, 'hidden']), is_callable('No::such', true, $name), $name]);
attempt(fn() => call_user_func_array(fn($first, $second) => "$first$second", ['second' => 'b', 'first' => 'a']));
attempt(fn() => get_parent_class('Missing'));
