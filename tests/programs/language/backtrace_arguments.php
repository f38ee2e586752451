<?php
function probe() { echo json_encode(array_map(fn($frame) => [$frame['args'], isset($frame['object'])], debug_backtrace())), "\n"; }
class Till {
    function charge(int $cents, #[SensitiveParameter] string $pin, ...$rest) { $cents *= 2; probe(); }
}
(new Till)->charge(5, '0000', 'tip', note: 'n');
