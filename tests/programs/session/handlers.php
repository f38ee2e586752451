<?php // A program's own stores: the order of their calls, their failures, and the last write.

ob_start();
set_error_handler(function (int $level, string $message): void { echo $message, "\n"; });

class Recorder implements SessionHandlerInterface, SessionIdInterface, SessionUpdateTimestampHandlerInterface
{
    public array $answers = [];
    private int $count = 0;

    private function answer(string $method, array $arguments, mixed $usual): mixed
    {
        echo $method, '(', implode(', ', $arguments), ') ';
        return $this->answers[$method] ?? $usual;
    }

    public function open(string $path, string $name): bool { return $this->answer('open', [$name], true); }
    public function close(): bool { return $this->answer('close', [], true); }
    public function read(string $id): string|false { return $this->answer('read', [$id], 'a|i:1;'); }
    public function write(string $id, string $data): bool { return $this->answer('write', [$id, $data], true); }
    public function destroy(string $id): bool { return $this->answer('destroy', [$id], true); }
    public function gc(int $max_lifetime): int|false { return $this->answer('gc', [$max_lifetime], 3); }
    public function create_sid(): string { return $this->answer('create', [], 'id' . $this->count++); }
    public function validateId(string $id): bool { return $this->answer('validate', [$id], false); }
    public function updateTimestamp(string $id, string $data): bool { return $this->answer('touch', [$id], true); }
    public function __destruct() { echo "destructed\n"; }
}

$reversing = new class extends SessionHandler {
    public function read(string $id): string|false { return strrev(parent::read($id)); }
    public function write(string $id, string $data): bool { return parent::write($id, strrev($data)); }
};
session_set_save_handler($reversing);
session_start(['gc_probability' => 0]);
$_SESSION['word'] = 'level';
session_commit();
echo file_get_contents(sys_get_temp_dir() . '/sess_' . session_id()), "\n";
session_start();
echo json_encode([$_SESSION, session_module_name(), session_destroy()]), "\n";

session_set_save_handler($recorder = new Recorder());
ini_set('session.use_strict_mode', 1);
foreach ([[], ['open' => false], ['read' => false], ['read' => 'junk'], ['validate' => true, 'touch' => false]] as $answers) {
    $recorder->answers = $answers;
    echo json_encode([session_start(), session_id(), session_commit()]), "\n";
}
$recorder->answers = [];
echo json_encode([session_start(), session_gc(), session_create_id('p-'), session_regenerate_id(true)]), "\n";
register_shutdown_function(function (): void { $_SESSION['late'] = true; });
