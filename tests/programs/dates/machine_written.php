<?php // The forms that programs write are read without the grammar.

foreach (['2024-02-29', '2023-02-29', '2024-00-00', '2024-03-31T02:30:00', '2024-03-09 24:00:00'] as $start) {
    foreach (['', 'Z', '+01:00', '-19:59', '.5', '.123456789Z', '.25-03:30', '+1 day'] as $end) {
        echo "$start$end ", md5(json_encode(date_parse($start . $end)));
        echo ' ', (date_create($start . $end, new DateTimeZone('Europe/Paris')) ?: null)?->format('c u e p'), "\n";
    }
}
