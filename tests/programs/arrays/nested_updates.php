<?php // Writes that go down into arrays, on every storage, and with whatever makes the short way wrong.

class Ledger {
    public array $rows = [];
    function __construct(public readonly array $fixed = [[1]]) {}
}
class Noisy { function __destruct() { echo 'gone '; } }

function shapes(): array {
    $linked = 7;
    return [
        [[1, 2], [3, 4]],
        [[0.5, 1.5], [2.5, 3.5]],
        [1 => [1 => 1, 2 => 'x'], 2 => ['n' => 1.5, 1 => PHP_INT_MAX]],
        [['n' => 1, 1 => '5'], ['m' => 0, 'n' => 2.5, 1 => null]],
        [[&$linked, &$linked], ['n' => &$linked]],
        ['n' => ['n' => 1], 1 => [true, false]],
        [null, [new Noisy(), new Noisy()]],
        [],
    ];
}

function update(array $table, array &$referred, Ledger $ledger, $key, $by): array {
    for ($round = 0; $round < 2; $round++) {
        $snapshot = [$table, $referred[1] ?? null, $ledger->rows[1] ?? null];
        for ($again = 0; $again < 2; $again++) {
            try {
                $table[1][$key] += $by;
                $table[1]['n']++;
                $table[$again][0] = $by;
                $referred[1][$key] *= $by;
                $referred[$again][] = $round;
                $ledger->rows[1]['n'] -= $by;
                $ledger->rows[$again][$key] = $snapshot[1];
                unset($ledger->rows[0][$key]);
                $GLOBALS['total'][$again]['n'] += $by;
            } catch (Error $error) {
                echo $error->getMessage(), ' ';
            }
        }
        echo crc32(json_encode($snapshot)), ' ';
    }
    return $table;
}

set_error_handler(function (int $level, string $message) { echo $level, ':', strlen($message), ' '; });
foreach (array_keys(shapes()) as $index) {
    foreach ([[1, 2], ['n', 0.25], ['1', '3'], [1.5, 1], [5, PHP_INT_MAX]] as [$key, $by]) {
        $ledger = new Ledger();
        [$referred, $ledger->rows, $total] = [shapes()[$index], shapes()[$index], shapes()[$index]];
        $table = update(shapes()[$index], $referred, $ledger, $key, $by);
        echo crc32(json_encode([$table, $referred, $ledger->rows, $total])), "\n";
    }
}
for ($i = 0; $i < 2; $i++) {
    try {
        $ledger->fixed[0][0]++;
    } catch (Error $error) {
        echo $error->getMessage(), "\n";
    }
}
