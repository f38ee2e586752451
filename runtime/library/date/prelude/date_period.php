<?php

class DatePeriod implements IteratorAggregate
{
    public const int EXCLUDE_START_DATE = 1;
    public const int INCLUDE_END_DATE = 2;

    public ?DateTimeInterface $start {
        get => date_period_field($this, 'start');
    }

    public ?DateTimeInterface $current {
        get => date_period_field($this, 'current');
    }

    public ?DateTimeInterface $end {
        get => date_period_field($this, 'end');
    }

    public ?DateInterval $interval {
        get => date_period_field($this, 'interval');
    }

    public int $recurrences {
        get => date_period_field($this, 'recurrences');
    }

    public bool $include_start_date {
        get => date_period_field($this, 'include_start_date');
    }

    public bool $include_end_date {
        get => date_period_field($this, 'include_end_date');
    }

    public function getIterator(): Iterator
    {
        return new DatePeriodIterator($this);
    }
}

#[\Sengi\Hidden]
final class DatePeriodIterator implements Iterator
{
    private ?int $key = null;

    public function __construct(private DatePeriod $period)
    {
        $this->rewind();
    }

    public function rewind(): void
    {
        $this->key = date_period_move($this->period, null);
    }

    public function next(): void
    {
        if ($this->key !== null) {
            $this->key = date_period_move($this->period, $this->key);
        }
    }

    public function valid(): bool
    {
        return $this->key !== null;
    }

    public function key(): ?int
    {
        return $this->key;
    }

    public function current(): ?DateTimeInterface
    {
        return date_period_current($this->period);
    }
}
