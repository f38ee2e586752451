<?php

class Shop
{
    public static function open(): int
    {
        return 1;
    }

    public static function keep(
        callable $task,
    ): callable {
        return $task;
    }

    public static function note(callable|string $task): void
    {
    }

    public static function run(): void
    {
        foreach (['self::open', ['static', 'open'], 'Shop::open', [new Stall(), 'parent::open']] as $task) {
            echo json_encode($task), "\n";
            self::keep($task);
        }
        self::note('self::open');
        set_error_handler(fn (int $level, string $message) => throw new Exception($message));
        try {
            self::keep('self::open');
        } catch (Exception $exception) {
            echo 'Thrown: ', $exception->getMessage(), "\n";
        }
    }
}

class Stall extends Shop
{
}

set_error_handler(function (int $level, string $message, string $file, int $line): void {
    echo "$message, on line $line\n";
});
Shop::run();
