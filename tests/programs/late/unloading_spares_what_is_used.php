<?php
[$texts, $arrays, $closures] = [[], [], []];
for ($i = 0; $i < 1500; $i++) {
    $made = eval("return ['text $i' . '', [\$i ? 'k$i' : '' => 1] + ['a' => ['inner $i']], fn(\$n) => \$n + $i];");
    if ($i % 500 == 1) $texts[] = $made[0];
    if ($i % 500 == 2) $arrays[] = $made[1]['a'];
    if ($i % 500 == 3) $closures[] = $made[2];
}
echo json_encode([$texts, $arrays, array_map(fn($f) => $f(1), $closures)]), "\n";
