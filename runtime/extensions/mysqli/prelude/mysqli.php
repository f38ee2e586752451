<?php

final class mysqli_sql_exception extends RuntimeException
{
    protected string $sqlstate = '00000';

    public function getSqlState(): string
    {
        return $this->sqlstate;
    }
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
final class mysqli_driver
{
    public string $client_info { get => mysqli_get_client_info(); }
    public int $client_version { get => mysqli_get_client_version(); }
    public int $report_mode {
        get => self::__reportMode();
        set { mysqli_report($value); }
    }

    /** @return array<string, int|string> */
    #[\Sengi\Hidden]
    public function __debugInfo(): array
    {
        return get_object_vars($this);
    }
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class mysqli
{
    public string|int $affected_rows { get => $this->__read('affected_rows'); }
    public string $client_info { get => $this->__read('client_info'); }
    public int $client_version { get => $this->__read('client_version'); }
    public int $connect_errno { get => $this->__read('connect_errno'); }
    public ?string $connect_error { get => $this->__read('connect_error'); }
    public int $errno { get => $this->__read('errno'); }
    public string $error { get => $this->__read('error'); }
    public array $error_list { get => $this->__read('error_list'); }
    public int $field_count { get => $this->__read('field_count'); }
    public string $host_info { get => $this->__read('host_info'); }
    public ?string $info { get => $this->__read('info'); }
    public string|int $insert_id { get => $this->__read('insert_id'); }
    public string $server_info { get => $this->__read('server_info'); }
    public int $server_version { get => $this->__read('server_version'); }
    public string $sqlstate { get => $this->__read('sqlstate'); }
    public int $protocol_version { get => $this->__read('protocol_version'); }
    public int $thread_id { get => $this->__read('thread_id'); }
    public int $warning_count { get => $this->__read('warning_count'); }
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
final class mysqli_warning
{
    public string $message;
    public string $sqlstate;
    public int $errno;
    /** @var list<array{string, int}> The later warnings, last first. */
    private array $__later = [];

    private function __construct() {}

    public function next(): bool
    {
        if ($this->__later === []) {
            return false;
        }
        [$this->message, $this->errno] = array_pop($this->__later);
        return true;
    }
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class mysqli_result implements IteratorAggregate
{
    public int $current_field { get => $this->__read('current_field'); }
    public int $field_count { get => $this->__read('field_count'); }
    public ?array $lengths { get => $this->__read('lengths'); }
    public string|int $num_rows { get => $this->__read('num_rows'); }
    public int $type { get => $this->__read('type'); }

    public function getIterator(): Iterator
    {
        return InternalIterator::over($this, '__walk');
    }

    public function __walk(): Generator
    {
        $this->__rewind();
        while ($row = mysqli_fetch_assoc($this)) {
            yield $row;
        }
    }
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class mysqli_stmt
{
    public string|int $affected_rows { get => $this->__read('affected_rows'); }
    public string|int $insert_id { get => $this->__read('insert_id'); }
    public string|int $num_rows { get => $this->__read('num_rows'); }
    public int $param_count { get => $this->__read('param_count'); }
    public int $field_count { get => $this->__read('field_count'); }
    public int $errno { get => $this->__read('errno'); }
    public string $error { get => $this->__read('error'); }
    public array $error_list { get => $this->__read('error_list'); }
    public string $sqlstate { get => $this->__read('sqlstate'); }
    public int $id { get => $this->__read('id'); }
}
