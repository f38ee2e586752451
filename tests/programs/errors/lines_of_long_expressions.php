<?php

function attempt(string $what, Closure $task): void
{
    try {
        $task([1], 'text');
    } catch (Throwable $failure) {
        echo "$what fails on line {$failure->getLine()}\n";
    }
}

function last(mixed ...$values): mixed
{
    return end($values);
}

final class Parcel
{
    public function __construct(
        public int $weight,
        #[SensitiveParameter]
        public readonly string $address,
        int ...$stamps,
    ) {
    }
}

set_error_handler(function (int $level, string $message, string $file, int $line): void {
    echo "$message, on line $line\n";
});

attempt('A wrong argument', fn () => new Parcel(1, []));
attempt('A wrong variadic one', fn () => new Parcel(1.5, 'here', 'no stamp'));
attempt('A missing one', fn () => new Parcel(1));
attempt('A skipped one', fn () => new Parcel(address: 'here'));
attempt('The result of a call', function (array $list): int {
    return last(
        1,
        $list,
    );
});
attempt('A constant result', function (): int {
    return [
        1,
        2,
    ];
});
attempt('An arrow function', fn (array $list, string $text): int => [
    $list,
    $text,
]);
attempt('A closure as the result', function (): int {
    return function () {
    };
});
attempt('An operator', fn (array $list) => $list
    * last(
        1,
        2,
    ));
attempt('A compound assignment', function (array $list, string $text) {
    $text .=
        $list;
    $text
        *= 2;
});
attempt('A concatenation', fn (array $list) => 'a'
    . $list
    . $missing
    . <<<END
        $list
        END);
attempt('A match with a table', fn (array $list, string $text) => match ($text) {
    'a' => 1,
    'b' => 2,
});
attempt('A match without one', fn (array $list, string $text) => match (true) {
    $text === 'a' => 1,
    $text === 'b' => 2,
});
attempt('A loop', function () {
    foreach (
        last(
            1,
        ) as $_
    ) {
    }
});
attempt('Destructuring', function () {
    [
        'a' => $a,
        'b' => $b,
    ] = [];
});
