<?php // A typed property that never had a value is not unset, whatever object had its memory before.

final class Account
{
    public int $balance;

    public function __set(string $name, mixed $value): void
    {
        echo "magic $name\n";
    }
}

for ($round = 0; $round < 3; $round++) {
    $account = new Account();
    $account->balance = $round;
    var_dump($account->balance);
    unset($account->balance);
    $account->balance = -1;
    unset($account);
}
