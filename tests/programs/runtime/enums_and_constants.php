<?php
// Enum cases, and constants that are evaluated on first use.

function attempt(callable $action): void
{
    try {
        var_dump($action());
    } catch (Throwable $e) {
        echo $e::class, ": ", $e->getMessage(), "\n";
    }
}
set_error_handler(function (int $level, string $message) {
    echo "[$level] $message\n";
});

enum Suit: string
{
    case Hearts = 'H';
    case Spades = 'S';

    const Wild = self::Spades;
}
enum Level: int
{
    case Low = 1;
}
class Table
{
    const FIRST = self::SECOND;
    const SECOND = self::FIRST;
    const int LATE = LATER;
    private const HIDDEN = 1;
    #[Deprecated('use LATE', since: '2.0')]
    const OLD = 3;
}

attempt(fn() => [Suit::from('H'), Suit::tryFrom('x'), Suit::Wild, Suit::cases()]);
attempt(fn() => Suit::from('x'));
attempt(fn() => Level::from('1'));
attempt(fn() => Level::from('one'));
attempt(fn() => Level::from(2));
attempt(fn() => clone Suit::Hearts);
attempt(fn() => new Suit());
attempt(function () { $case = Suit::Hearts; $case->value = 'x'; });
attempt(function () { $case = Suit::Hearts; $case->other = 'x'; });
attempt(fn() => Suit::Hearts < Suit::Spades);
attempt(fn() => Table::FIRST);
attempt(fn() => Table::LATE);
define('LATER', 'text');
attempt(fn() => Table::LATE);
attempt(fn() => Table::HIDDEN);
attempt(fn() => Table::OLD);
attempt(fn() => define('LATER', 2));
attempt(fn() => constant('Suit::Spades'));
