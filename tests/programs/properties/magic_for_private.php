<?php // Magic methods answer for private and missing names alike, but not for the name that they are running for.

final class Record
{
    private string $secret = 'stored';

    public function __get(string $name): mixed
    {
        echo "get $name\n";
        return $name === 'outer' ? $this->inner : $this->$name ?? 'guarded';
    }

    public function __isset(string $name): bool
    {
        echo "isset $name\n";
        return isset($this->$name);
    }

    public function __set(string $name, mixed $value): void
    {
        echo "set $name\n";
        $this->secret = $value;
    }
}

$record = new Record();
var_dump($record->secret, $record->outer, isset($record->secret), isset($record->missing));
var_dump($record->missing = 'written', $record->secret ?? 'none', $record->missing ?? 'none');
