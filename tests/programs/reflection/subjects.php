<?php // What reflectors say of types, attributes and closures, and that built-in classes show nothing of their insides.

declare(strict_types=1);

function attempt(Closure $action): void
{
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ': ', str_replace(__FILE__, 'FILE', $failure->getMessage()), "\n";
    }
}

#[Attribute(Attribute::TARGET_PROPERTY | Attribute::TARGET_METHOD)]
class Column
{
    public function __construct(public int $length = 0)
    {
        if ($length < 0) {
            throw new LengthException('line ' . debug_backtrace()[0]['line']);
        }
    }
}

const ORIGIN = new stdClass();

class Base
{
    private int $hidden = 1;
    public stdClass $origin = ORIGIN;

    public static function called(): string
    {
        return static::class;
    }
}

#[AllowDynamicProperties]
class Entity extends Base
{
    #[Column(length: 3), Column('4')]
    private readonly int $id;

    #[Column('5')]
    protected (Countable&Traversable)|bool|null $items = null;

    #[Column(-1)]
    public function join(iterable $parts, ?self $other = null, string $glue = "\e\1", int ...$rest): ?static
    {
        echo json_encode([$parts, $glue, $rest]), "\n";
        return null;
    }
}

echo "-- types\n";
$class = new ReflectionClass(Entity::class);
$join = $class->getMethod('JOIN');
$union = $class->getProperty('items')->getType();
foreach ([...$union->getTypes(), $join->getReturnType(), $join->getParameters()[0]->getType()] as $type) {
    attempt(fn () => [$type::class, (string) $type, $type->allowsNull()]);
}
attempt(fn () => (string) new ReflectionMethod(new class { public function same(): self {} }, 'same')->getReturnType());
echo $join->getParameters()[2], "\n";

echo "-- attributes\n";
foreach ([$class->getProperty('id'), $class->getProperty('items'), $join] as $member) {
    attempt(fn () => $member->getAttributes('column')[0]->newInstance());
}

echo "-- values and calls\n";
echo $class->getProperty('origin');
$entity = $class->newInstanceWithoutConstructor();
echo $class->getProperty('origin');
$id = $class->getProperty('id');
attempt(fn () => [$id->isInitialized($entity), $id->setValue($entity, '7'), $id->getValue($entity)]);
attempt(fn () => $id->setValue($entity, 8));
attempt(fn () => $id->getValue(new Base()));
$entity->hidden = 'dynamic';
attempt(fn () => new ReflectionProperty(Base::class, 'hidden')->getValue($entity));
attempt(fn () => str_contains((string) new ReflectionObject($entity), 'Dynamic properties [0]'));
attempt(fn () => $join->invoke($entity, [1], glue: '+', extra: 2));
attempt(fn () => $join->invokeArgs($entity, ['parts' => []]));
attempt(fn () => $join->invoke(null));
attempt(fn () => $class->getMethod('called')->invoke(null));
attempt(fn () => new ReflectionMethod(Countable::class, 'count')->invoke(true));
attempt(fn () => new ReflectionClass(ReflectionNamedType::class)->newInstanceWithoutConstructor()->getName());

echo "-- closures\n";
$invoke = new ReflectionMethod(fn (int $step = 1): int => $step + 1, '__invoke');
echo $invoke;
attempt(fn () => $invoke->getParameters()[0]->isDefaultValueAvailable());
$holder = new stdClass();
$holder->parameters = new ReflectionFunction(fn ($unused) => $holder)->getParameters();
$watch = WeakReference::create($holder);
unset($holder);
gc_collect_cycles();
var_dump($watch->get());
$self = [&$self];
$copy = [$self];
unset($self);
var_dump(ReflectionReference::fromArrayElement($copy[0], 0) !== null);

echo "-- built in\n";
echo new ReflectionProperty(DatePeriod::class, 'start'), new ReflectionMethod(ArrayIterator::class, '__construct');
attempt(fn () => new ReflectionProperty(DatePeriod::class, 'start')->getHooks());
$bag = new ReflectionClass(ArrayObject::class);
attempt(fn () => [$bag->getTraitNames(), $bag->getProperties(), $bag->hasProperty('__array'), $bag->hasMethod('__table')]);
attempt(fn () => [get_class_methods(ReflectionClass::class), class_implements(ReflectionMethod::class)]);
attempt(fn () => new ReflectionExtension('dom')->getDependencies());
