<?php // Which key appending takes after removals and refills, over seeded random histories.

mt_srand(7);
for ($round = 0; $round < 40; $round++) {
    $digest = '';
    for ($case = 0; $case < 50; $case++) {
        $array = range(0, mt_rand(0, 6));
        for ($step = 0; $step < 10; $step++) {
            $choice = mt_rand(0, 19);
            if ($choice < 8 && $array) { unset($array[array_key_last($array)]); }
            elseif ($choice < 10) { unset($array[mt_rand(0, 7)]); }
            elseif ($choice < 15) { $array[mt_rand(0, 7)] = 1; }
            elseif ($choice < 16) { $array['name'] = 1; }
            elseif ($choice < 17) { array_pop($array); }
            else { $array[] = 1; }
        }
        $array[] = 1;
        $digest .= array_key_last($array) . ' ';
    }
    echo $digest, "\n";
}
