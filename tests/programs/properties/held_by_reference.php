<?php // A property that has been passed by reference stays one, and every way of using it must see through that.

class Machine {
    public static array $frames = [];
    public array $stack = [];
    public $loose = [];
    public int $count = 0;
    public private(set) array $guarded = [1, 2, 3];

    function step(int $i): void {
        $this->stack[] = $i;
        $this->stack[0] = $i * 2;
        $this->loose['k'][] = $this->stack[0];
        self::$frames[] = count(self::$frames);
        if ($i % 2) {
            $this->count += array_pop($this->stack) + array_pop(self::$frames) + count(end($this->loose));
        }
        end($this->guarded);
    }
}

$machine = new Machine();
$count = &$machine->count;
for ($i = 0; $i < 8; $i++) {
    $before = $machine->stack;
    $machine->step($i);
    match ($i) {
        2 => $alias = &$machine->stack,
        3 => $alias[] = 100,
        4 => $copy = clone $machine,
        5 => $machine->loose = null,
        default => null,
    };
    echo json_encode([$before, $machine->stack, $machine->loose, Machine::$frames, $count, isset($machine->loose)]), "\n";
}
echo json_encode($copy), "\n";

for ($i = 0; $i < 2; $i++) {
    foreach ([fn () => array_pop($machine->guarded), fn () => $machine->guarded[0] = 5, fn () => $machine->count = 'x'] as $attempt) {
        try {
            $attempt();
        } catch (Error $error) {
            echo $error->getMessage(), "\n";
        }
    }
}
