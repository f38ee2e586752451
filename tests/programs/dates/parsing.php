<?php
date_default_timezone_set('Europe/Paris');
$now = mktime(13, 14, 15, 1, 31, 2024);
$texts = [
    'tomorrow noon', '+1 month', 'last day of next month', 'second friday of march 2025', '3 weekdays ago',
    '12/22/78 4:08pm', '2024-W10-3', '10 Oct 2000 13:55:36 -0700', '@86400.5', '25:00',
];
foreach ($texts as $text) {
    $time = strtotime($text, $now);
    echo str_pad($text, 30), $time === false ? 'false' : date('D Y-m-d H:i:s T', $time), "\n";
}

echo DateTime::createFromFormat('!d/m/y G\hi e', '29/02/24 7h05 Asia/Tokyo')->format(DATE_RFC3339_EXTENDED), "\n";
var_dump(DateTime::createFromFormat('Y-m-d', '2023-02-29 x'));
echo json_encode(DateTime::getLastErrors()), "\n";
try {
    new DateTime('11:00 12:00');
} catch (DateMalformedStringException $error) {
    echo $error->getMessage(), "\n";
}

// Which of two equal times on the clock is meant depends on where the zone comes from.
echo date_create('2023-10-29 02:30 Europe/Paris')->format('P'), ' ', date_create('2023-10-29 02:30')->format('P'), "\n";
