<?php // Days from all over the calendars' ranges. A line is the digest of one conversion's results.

putenv('TZ=UTC');
$days = [...range(-2, 40), ...range(347_990, 348_400, 7), ...range(1_721_000, 1_721_500, 11), ...range(2_375_830, 2_380_960, 13), ...range(2_400_000, 3_000_000, 397)];
foreach (cal_info() as $calendar => ['calname' => $name]) {
    $results = [];
    foreach ($days as $day) {
        $results[] = ['month' => $month, 'year' => $year] = $date = cal_from_jd($day, $calendar);
        if ($year !== 0) {
            $results[] = [cal_to_jd($calendar, $month, $date['day'], $year), cal_days_in_month($calendar, $month, $year)];
        }
    }
    echo $name, ' ', md5(json_encode($results)), "\n";
}
echo 'Hebrew ', md5(implode(array_map(fn(int $day) => jdtojewish($day, true, $day % 16), range(348_000, 3_900_000, 1999)))), "\n";
foreach ([CAL_EASTER_DEFAULT, CAL_EASTER_ROMAN, CAL_EASTER_ALWAYS_GREGORIAN, CAL_EASTER_ALWAYS_JULIAN] as $mode) {
    echo 'Easter ', md5(implode(' ', array_map(fn(int $year) => easter_days($year, $mode), range(1, 4200)))), "\n";
}
putenv('TZ=CET-1CEST,M3.5.0,M10.5.0/3');
echo json_encode([easter_date(2024), easter_date(2025), easter_date(40_000), unixtojd(82_800), jdtounix(2_460_000), jdmonthname(2_460_000, CAL_MONTH_JEWISH)]), "\n";
