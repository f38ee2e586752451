<?php

interface DateTimeInterface
{
    public const string ATOM = DATE_ATOM;
    public const string COOKIE = DATE_COOKIE;
    public const string ISO8601 = DATE_ISO8601;
    public const string ISO8601_EXPANDED = DATE_ISO8601_EXPANDED;
    public const string RFC822 = DATE_RFC822;
    public const string RFC850 = DATE_RFC850;
    public const string RFC1036 = DATE_RFC1036;
    public const string RFC1123 = DATE_RFC1123;
    #[Deprecated(since: '8.5', message: 'as this format ignores the associated timezone and always uses GMT')]
    public const string RFC7231 = 'D, d M Y H:i:s \G\M\T';
    public const string RFC2822 = DATE_RFC2822;
    public const string RFC3339 = DATE_RFC3339;
    public const string RFC3339_EXTENDED = DATE_RFC3339_EXTENDED;
    public const string RSS = DATE_RSS;
    public const string W3C = DATE_W3C;

    public function format(string $format): string;

    public function getTimezone(): DateTimeZone|false;

    public function getOffset(): int;

    public function getTimestamp(): int;

    public function getMicrosecond(): int;

    public function diff(DateTimeInterface $targetObject, bool $absolute = false): DateInterval;

    public function __wakeup(): void;

    public function __serialize(): array;

    public function __unserialize(array $data): void;
}

class DateTime implements DateTimeInterface
{
    // Only reached if no constructor has run.
    public function __compare(object $other): ?int
    {
        return $other instanceof DateTimeInterface
            ? throw new DateObjectError('Trying to compare an incomplete DateTime or DateTimeImmutable object')
            : null;
    }
}

class DateTimeImmutable implements DateTimeInterface
{
    // Only reached if no constructor has run.
    public function __compare(object $other): ?int
    {
        return $other instanceof DateTimeInterface
            ? throw new DateObjectError('Trying to compare an incomplete DateTime or DateTimeImmutable object')
            : null;
    }
}

class DateTimeZone
{
    public const int AFRICA = 1;
    public const int AMERICA = 2;
    public const int ANTARCTICA = 4;
    public const int ARCTIC = 8;
    public const int ASIA = 16;
    public const int ATLANTIC = 32;
    public const int AUSTRALIA = 64;
    public const int EUROPE = 128;
    public const int INDIAN = 256;
    public const int PACIFIC = 512;
    public const int UTC = 1024;
    public const int ALL = 2047;
    public const int ALL_WITH_BC = 4095;
    public const int PER_COUNTRY = 4096;

    // Only reached if no constructor has run.
    public function __compare(object $other): ?int
    {
        return $other instanceof DateTimeZone
            ? throw new DateObjectError('Trying to compare uninitialized DateTimeZone objects')
            : null;
    }
}

class DateInterval
{
}

#[\Sengi\StrictProperties]
class DateError extends Error
{
}

#[\Sengi\StrictProperties]
class DateObjectError extends DateError
{
}

#[\Sengi\StrictProperties]
class DateRangeError extends DateError
{
}

#[\Sengi\StrictProperties]
class DateException extends Exception
{
}

#[\Sengi\StrictProperties]
class DateInvalidTimeZoneException extends DateException
{
}

#[\Sengi\StrictProperties]
class DateInvalidOperationException extends DateException
{
}

#[\Sengi\StrictProperties]
class DateMalformedStringException extends DateException
{
}

#[\Sengi\StrictProperties]
class DateMalformedIntervalStringException extends DateException
{
}

#[\Sengi\StrictProperties]
class DateMalformedPeriodStringException extends DateException
{
}
