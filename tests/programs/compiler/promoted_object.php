<?php
// The object lives in registers until the sum overflows or an exception needs it.
final class Sum {
    public string $label = 'sum';
    function __construct(public int|float $total) {}
    function plus(int $n): self { return new self($this->total + $n); }
}
function run(int $start, int $divisor) {
    for ($i = 0; $i < 4; $i++) {
        $first = new Sum($start);
        try {
            echo $first->plus($i)->plus(intdiv(2, $divisor + $i))->total, ' ', $first->label, "\n";
        } catch (DivisionByZeroError) {
            echo "kept $first->total\n";
        }
    }
}
run($argc, -1);
run(PHP_INT_MAX - 3 + $argc, 1);
