<?php // Each frame shows its own arguments, through recursion, surplus arguments and unwinding.

function show(): void
{
    foreach (array_slice(debug_backtrace(), 1) as $frame) {
        echo $frame['function'], json_encode($frame['args'] ?? null), ' ';
    }
    echo "\n";
}

function descend($depth, $label = 'default')
{
    try {
        $depth > 0 ? descend($depth - 1, "at $depth", [$depth]) : throw new Exception();
    } catch (Exception $caught) {
        show();
        $depth < 2 && throw $caught;
    }
    return [$depth, $label];
}

function start($from, ...$rest)
{
    show();
    return [descend($from), $rest];
}

start(2, 'x', 1.5);
