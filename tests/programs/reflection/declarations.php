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

#[Attribute(Attribute::TARGET_METHOD)]
class Route
{
    public function __construct(public string $path, public array $methods = []) {}
}

enum Size: int
{
    case Small = 1;
    const DEFAULT = self::Small;
}

/** A shelf. */
abstract class Shelf implements Countable
{
    final protected const DEPTH = 2 * 20;

    private static array $made = [];
    public private(set) ?string $label = null;

    public function __construct(protected readonly int|float $width = self::DEPTH) {}

    #[Route('/count', methods: ['GET'])]
    public function count(): int
    {
        return 0;
    }

    private function fit(Size $size = Size::Small, (Countable&Traversable)|null &...$items): string
    {
        return $size->name;
    }
}

class Bookshelf extends Shelf {}

$class = new ReflectionClass(Shelf::class);
attempt(fn() => [$class->getDocComment(), $class->isInstantiable(), $class->getConstants(), $class->getDefaultProperties()]);
foreach ([...$class->getProperties(), ...$class->getMethods()] as $member) {
    echo implode(' ', Reflection::getModifierNames($member->getModifiers())), " $member->name\n";
}

$fit = $class->getMethod('fit');
echo implode("\n", $fit->getParameters()), "\n";
attempt(fn() => array_map(get_class(...), $fit->getParameters()[1]->getType()->getTypes()));
attempt(fn() => $class->getMethod('count')->getAttributes(Route::class)[0]->newInstance());
attempt(fn() => $class->getMethod('count')->getPrototype());

$shelf = (new ReflectionClass(Bookshelf::class))->newInstanceArgs(['width' => 2.5]);
attempt(fn() => [$fit->invoke($shelf), $class->getProperty('width')->getValue($shelf)]);
attempt(fn() => $class->getProperty('width')->setValue($shelf, 1));
attempt(fn() => $class->getMethod('missing'));

$enum = new ReflectionEnum(Size::class);
attempt(fn() => [(string) $enum->getBackingType(), $enum->getCases()[0]->getBackingValue(), $enum->hasCase('DEFAULT')]);

$closure = new ReflectionFunction(function (int $step) use ($shelf) {
    static $calls = 0;
});
attempt(fn() => [array_keys($closure->getClosureUsedVariables()), $closure->isAnonymous(), $closure->getNumberOfParameters()]);
