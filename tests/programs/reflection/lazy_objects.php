<?php

class Account
{
    public int $id;
    public string $owner = 'nobody';
    private array $entries = [];

    public function __construct(string $owner)
    {
        $this->owner = $owner;
    }

    public function add(int $amount): int
    {
        $this->entries[] = $amount;
        return array_sum($this->entries);
    }

    public function __destruct()
    {
        echo "closing $this->owner\n";
    }
}

$class = new ReflectionClass(Account::class);
$ghost = $class->newLazyGhost(function (Account $account) {
    echo "loading\n";
    $account->__construct('ghost');
});
$class->getProperty('id')->setRawValueWithoutLazyInitialization($ghost, 7);
var_dump($ghost, $ghost->id, $class->isUninitializedLazyObject($ghost));
var_dump($ghost->add(2), $class->isUninitializedLazyObject($ghost));

$proxy = $class->newLazyProxy(fn() => new Account('real'));
$proxy->add(1);
var_dump($proxy);
echo json_encode($proxy), "\n";

$failing = $class->newLazyGhost(function (Account $account) {
    $account->owner = 'half';
    throw new Exception('no connection');
});
try {
    echo $failing->owner;
} catch (Exception $failure) {
    echo $failure->getMessage(), "\n";
}
var_dump((array) $failing, $class->isUninitializedLazyObject($failing));

foreach ([fn() => 1, fn() => new stdClass()] as $wrong) {
    foreach (['newLazyGhost', 'newLazyProxy'] as $method) {
        try {
            $class->initializeLazyObject($class->$method($wrong));
        } catch (TypeError $failure) {
            echo $failure->getMessage(), "\n";
        }
    }
}
