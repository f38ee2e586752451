<?php
error_reporting(E_ALL & ~E_DEPRECATED);
mt_srand(9);
$pieces = ["\xE0", "\xE1\xE2", 'a', 'bc', ' ', ' ', '.', '(', '/', '-', "\n", '1'];
for ($round = 0; $round < 80; $round++) {
    $text = implode(array_map(fn() => $pieces[mt_rand(0, 11)], range(0, mt_rand(0, 12))));
    echo strtr("$text = " . hebrev($text, $round % 5), "\xE0\xE1\xE2\n", 'XYZ|'), "\n";
}
$times = ['03/10/2004 15:54:19x' => '%d/%m/%Y %T', '5 pm' => '%I %p', 'monday' => '%a', '2004 70' => '%Y %j', 'x' => '%d',
    'Feb 29 96' => '%b %e %y', '199912' => '%Y%m', '13/01/01' => '%D', '10:30 +0100 %' => '%R %z %%'];
foreach ($times as $time => $format) { echo json_encode(strptime($time, $format)), "\n"; }
echo implode('|', array_map('nl_langinfo', [ABDAY_2, DAY_7, ABMON_12, MON_1, D_FMT, RADIXCHAR, CODESET, ERA])), "\n";
