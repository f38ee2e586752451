<?php
$eve = new DateTimeImmutable('2024-03-30 12:00', new DateTimeZone('Europe/Paris'));
foreach (['P1D', 'PT24H', 'P1Y11M'] as $duration) {
    $later = $eve->add(new DateInterval($duration));
    echo $later->format('c'), ' ', $eve->diff($later)->format('%R%y-%m-%d %H:%I, %a days'), "\n";
}

$date = DateTime::createFromImmutable($eve);
$date->setTimezone(new DateTimeZone('-03:30'))->setISODate(2020, 53, 7)->setTime(25, 0);
var_dump($date, $date < $eve, unserialize(serialize($date)) == $date);

$interval = new DateInterval('P1W');
$interval->d += 3;
foreach (new DatePeriod($eve, $interval, 2, DatePeriod::EXCLUDE_START_DATE) as $key => $day) {
    echo $key, ' ', $day->format('l jS F'), "\n";
}
echo json_encode($eve->getTimezone()->getTransitions($eve->getTimestamp(), $eve->getTimestamp() + 86400)), "\n";
