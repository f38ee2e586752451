<?php
// Sorting asks the questions that php asks, so an order that is no order gives the same result.
mt_srand(7);
$log = '';
function logging(string $name, callable $answer): Closure {
    return function ($a, $b) use ($name, $answer) { $GLOBALS['log'] .= "$name$a,$b "; return $answer($a, $b); };
}
function report(string $title): void { echo $title, ' ', md5($GLOBALS['log']), "\n"; $GLOBALS['log'] = ''; }
function numbers(int $count, int $range): array {
    for ($numbers = []; count($numbers) < $count;) { $numbers[mt_rand(0, 2 * $count)] = mt_rand(0, $range); }
    return $numbers;
}
$answers = [
    'order' => fn($a, $b) => $a <=> $b,
    'ties' => fn($a, $b) => $a % 3 <=> $b % 3,
    'fractions' => fn($a, $b) => ($a - $b) / 7,
    'unequal' => fn($a, $b) => $a == $b ? 0 : 1,
    'booleans' => fn($a, $b) => $a > $b,
    'chance' => fn() => mt_rand(-1, 1),
];
set_error_handler(function ($level, $message) { $GLOBALS['log'] .= $message; });
foreach ($answers as $kind => $answer) {
    foreach (['usort', 'uasort', 'uksort'] as $sort) {
        foreach ([...range(0, 40), 100, 1023, 1024, 1100] as $count) {
            $numbers = numbers($count, 50);
            $sort($numbers, logging('', $answer));
            $log .= json_encode($numbers);
        }
        report("$sort $kind");
    }
    $callbacks = ['u%s' => 'v', '%s_ukey' => 'k', '%s_uassoc' => 'k', 'u%s_assoc' => 'v', 'u%s_uassoc' => 'vk'];
    foreach (['diff', 'intersect'] as $operation) {
        foreach ($callbacks as $pattern => $names) {
            $function = sprintf("array_$pattern", $operation);
            for ($round = 0; $round < 60; $round++) {
                $arguments = array_map(fn() => numbers(mt_rand(0, $round % 3 ? 6 : 24), 5), range(0, $round % 4));
                foreach (str_split($names) as $name) { $arguments[] = logging($name, $answer); }
                $result = $function(...$arguments);
                $log .= json_encode($result);
            }
            report("$function $kind");
        }
    }
}

$pool = [10, 9, '10', '9', '9a', '1e1', 'abc', 'ABC', '', 0, '0', 1.5, -0.0, NAN, null, true, false, PHP_INT_MAX, PHP_INT_MAX - 1];
$mixed = fn(int $count) => array_map(fn() => $pool[mt_rand(0, count($pool) - 1)], range(0, $count));
foreach (['SORT_REGULAR', 'SORT_NUMERIC', 'SORT_STRING', 'SORT_NATURAL'] as $flag) {
    foreach (['sort', 'rsort', 'asort', 'arsort', 'ksort', 'krsort', 'array_unique', 'array_multisort'] as $sort) {
        $results = '';
        foreach (range(0, 60) as $count) {
            [$values, $second] = [$mixed($count), $mixed($count)];
            if ($sort[0] === 'k') { $values = array_flip(array_map('strval', $values)); }
            match ($sort) {
                'array_unique' => $values = array_unique($values, constant($flag)),
                'array_multisort' => array_multisort($values, constant($flag), $second, SORT_DESC),
                default => $sort($values, constant($flag)),
            };
            $results .= serialize([$values, $second]);
        }
        $log = $results;
        report("$sort $flag");
    }
}
