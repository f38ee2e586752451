<?php

require __DIR__ . '/generator.php';

const ZONES = ['UTC', 'Europe/Berlin', 'America/Sao_Paulo', 'Australia/Lord_Howe', 'Asia/Kathmandu', '+05:30', '-11:00'];
const WORDS = [
    '2024', '12', '31', '7', '0', '99999999999', '9223372036854775807', '-', '+', '/', ':', '.', ',', ' ', ' ', ' ', 'T', 'W', '@', 'Z', 'pm',
    'feb', 'monday', 'next', 'last', 'first day of', 'third', 'of', 'ago', 'weekdays', 'week', 'days', 'months', 'years', 'hours', 'usec',
    'noon', 'back of', 'CEST', 'Europe/Berlin', 'GMT+2',
];

/** From 1986 on, all these zones are whole minutes from UTC. */
function anyMoment(): DateTimeImmutable
{
    $moment = new DateTimeImmutable('@' . mt_rand(505_000_000, 4_000_000_000));
    return $moment->setTimezone(new DateTimeZone(pick(ZONES)));
}

function anyPhrase(): string
{
    $written = anyMoment()->format(pick([DATE_ATOM, DATE_RFC2822, 'j M y g:ia', 'o-\WW-N', 'm/d/Y H:i:s.u e']));
    return mt_rand(0, 1) ? damaged($written, WORDS) : implode(pick(['', ' ']), repeated(6, fn() => pick(WORDS)));
}

check('a written moment is read back', function (): bool {
    [$moment, $format] = [anyMoment(), pick([DATE_ATOM, DATE_RFC2822, DATE_RFC3339_EXTENDED, 'l, j F Y g:i:s a P', '@U'])];
    $text = outcome($moment->format(...), $format);
    return strtotime($text) === $moment->getTimestamp() && DateTimeImmutable::createFromFormat($format, $text) == $moment;
});

check('a difference leads from one moment to the other', function (): bool {
    $utc = new DateTimeZone('UTC');
    [$start, $end] = [anyMoment()->setTimezone($utc)->modify('first day of'), anyMoment()->setTimezone($utc)];
    return $start > $end || $start->add($start->diff($end)) == $end;
});

check('any phrase is refused exactly if it has errors', function (): bool {
    $phrase = anyPhrase();
    $errors = outcome(date_parse(...), $phrase)['error_count'];
    $shift = fn(string $phrase) => new DateTimeImmutable('2024-02-29 12:00 UTC')->modify($phrase)->format('x-m-d H:i:s.u e');
    return $phrase === '' || (outcome($shift, $phrase) === null) === ($errors > 0);
});

check('a damaged template is refused exactly if it has errors', function (): bool {
    $letters = str_split('dDjlSzFMmnXxYyaAgGhHisvueOPpTU #;:/.,-()?*!|+\\');
    $format = '!' . implode(pick(['', ' ']), repeated(6, fn() => pick($letters)));
    $text = str_replace("\0", '', damaged(anyMoment()->format(substr($format, 1)), WORDS));
    $errors = outcome(date_parse_from_format(...), $format, $text)['error_count'];
    return (DateTime::createFromFormat($format, $text) === false) === ($errors > 0);
});

check('a damaged duration is refused, or survives serializing', function (): bool {
    $valid = pick(['P1Y2M3DT4H5M6S', 'P2W', 'PT36H', 'P0001-02-03T04:05:06', '2020-01-01T00:00:00Z/2021-02-03T04:05:06Z']);
    $text = damaged($valid, [...str_split('PTYMWDHSR/-:.'), '9', '99999999999', '99999999999999999999']);
    $spell = fn(DateInterval $interval) => $interval->format('%R %y %m %d %h %i %s');
    $spelled = outcome(fn(string $text) => $spell(new DateInterval($text)), $text);
    return $spelled === null || $spell(unserialize(serialize(new DateInterval($text)))) === $spelled;
});
