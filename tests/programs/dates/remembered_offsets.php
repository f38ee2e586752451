<?php // A zone's offset is remembered for some days at a time, which must not blur a change of the clocks.

foreach (['Europe/Paris', 'Europe/Oslo', 'Australia/Lord_Howe'] as $name) {
    date_default_timezone_set($name);
    $sum = 0;
    foreach (new DateTimeZone($name)->getTransitions(-1_000_000_000, 1_700_000_000) as ['ts' => $time]) {
        foreach ([-400_000, -1, 0, 1, 400_000] as $distance) {
            $sum = crc32($sum . date('c T I z', $time + $distance));
        }
    }
    echo "$name $sum\n";
}

// Here the law has swapped summer time and standard time without moving the clocks.
date_default_timezone_set('Africa/Casablanca');
echo date('c I ', 1_540_691_999), date('c I', 1_540_692_000), "\n";
