<?php
// Readonly, asymmetric, hooked and typed properties.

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

class Account
{
    public readonly array $tags;
    public private(set) int $balance = 0;
    public protected(set) array $log = [];
    public int $count = PHP_INT_MAX;
    public ?string $note = null;
    public string $owner = '' {
        set => ucfirst($value);
    }
    public int $double {
        get => $this->balance * 2;
    }
    public static int $opened;

    public function __construct()
    {
        $this->tags = ['new'];
    }

    public function __clone()
    {
        $this->tags = ['copy'];
    }

    public function retagged(): static
    {
        return clone($this, ['tags' => ['again'], 'balance' => '3']);
    }
}

$account = new Account();
attempt(fn() => $account->tags = []);
attempt(fn() => $account->tags[] = 'x');
attempt(function () use ($account) { unset($account->tags); });
attempt(fn() => $account->balance++);
attempt(fn() => $account->balance = 1);
attempt(fn() => $account->log[] = 1);
attempt(fn() => $account->count++);
attempt(fn() => $account->count += 1);
attempt(fn() => $account->note[] = 1);
attempt(fn() => $account->note = 12);
attempt(fn() => $account->owner = 'ada');
attempt(fn() => $account->owner .= '!');
attempt(fn() => $account->double = 1);
attempt(function () use ($account) { $r = &$account->double; });
attempt(function () use ($account) { unset($account->owner); });
attempt(function () use ($account) { $r = &$account->count; $r = 'many'; });
attempt(fn() => Account::$opened);
attempt(fn() => $account->opened);
attempt(fn() => $account->extra = 1);
attempt(fn() => (clone $account)->tags);
attempt(fn() => get_object_vars($account->retagged()));
attempt(fn() => clone($account, ['tags' => []]));
foreach ($account as $name => $value) {
    echo $name, ' ';
}
attempt(fn() => $account->count %= 0);
attempt(fn() => $account->count);
