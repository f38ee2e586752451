<?php // Times evals of new text and of the same text, and shows whether memory stays flat.

const ROUND = 100_000;

/** The mean microseconds of a round of evals. */
function timeRound(int $first, int $step): float
{
    $started = hrtime(true);
    for ($count = 0, $i = $first; $count < ROUND; $count++, $i += $step) {
        eval("return \$i * $i + strlen('a$i');");
    }

    return (hrtime(true) - $started) / 1e3 / ROUND;
}

function residentMib(): float
{
    preg_match('/VmRSS:\s*(\d+)/', file_get_contents('/proc/self/status'), $match);

    return $match[1] / 1024;
}

printf('%.2f µs new, %.1f MiB after %d, ', timeRound(0, 1), residentMib(), ROUND);
timeRound(ROUND, 1);
printf('%.1f MiB after %d, %.2f µs again', residentMib(), 2 * ROUND, timeRound(0, 0));
