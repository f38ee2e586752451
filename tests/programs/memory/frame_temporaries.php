<?php // Temporaries made in one long-running frame are freed every round, so an arena must not grow.

final class Point { public function __construct(public int $x, public int $y) {} }
function run(int $n): int {
    $sum = 0;
    $drift = 0;
    for ($i = 0; $i < $n; $i++) {
        $cells = [$i, $i + 1, [$i % 7, $i % 11]];
        $p = new Point($cells[2][0], $cells[2][1]);
        for ($k = 0; $k < 2; $k++) { $label = 'cell-' . $i . '-' . $k; $sum += strlen($label); }
        $drift = $i % 2 ? $i : $i + 0.5;
        if ($i % 3 === 0) { continue; }
        $sum = ($sum * 31 + $p->x + $p->y + (int) $drift) % 1000000007;
    }
    return $sum;
}
echo run(2000), "\n";
