<?php // A formula written out in a loop, though most of it is the same in every round.

function area(float $mean, float $deviation, int $steps): float
{
    $sum = 0.0;
    for ($step = 0; $step < $steps; $step++) {
        $x = ($step - $steps * 0.5) * (8.0 * $deviation) * 1e-7 - $mean;
        $sum += sqrt(2.0 * M_PI * $deviation * $deviation) * (1.0 + $x * $x * ($deviation * $deviation + 0.5));
    }

    return $sum;
}

$scale = (int) ($argv[1] ?? 1);
printf("%.3f\n", area(0.25 * $scale, 1.5 * $scale, 20000000 * $scale));
