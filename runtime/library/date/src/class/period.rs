//! `DatePeriod`: the moments from a start on, an interval apart.

use std::cmp::Ordering;

use sengi_core::error::{E_DEPRECATED, report, throw_new};
use sengi_core::{Array, Class, Object, Raw, Throws, Value, builtin, stack};

use super::interval::Interval;
use super::{Content, built_in_ancestor, persistence, uninitialized};
use crate::moment::Moment;
use crate::parse::iso;
use crate::zone::Zone;

const EXCLUDE_START_DATE: i64 = 1;
const INCLUDE_END_DATE: i64 = 2;
const MALFORMED: &str = "DateMalformedPeriodStringException";

#[derive(Clone)]
struct Period {
    /// What its moments are shown as.
    class: Class,
    /// Only stored data can lack it.
    start: Option<Moment>,
    current: Option<Moment>,
    end: Option<Moment>,
    interval: Interval,
    /// As programs see it: one more for each end that is included.
    recurrences: i64,
    includes_start: bool,
    includes_end: bool,
}

impl Period {
    fn new(
        class: Class,
        start: Moment,
        interval: Interval,
        end: Option<Moment>,
        recurrences: i64,
        options: i64,
    ) -> Throws<Period> {
        const LIMIT: i64 = i32::MAX as i64 - 7;
        if end.is_none() && !(1..=LIMIT).contains(&recurrences) {
            let name = stack::running_name();
            return Err(throw_new(
                MALFORMED,
                format_args!("{name}(): Recurrence count must be greater or equal to 1 and lower than {LIMIT}"),
            ));
        }
        let interval = interval.for_period();
        let (includes_start, includes_end) = (options & EXCLUDE_START_DATE == 0, options & INCLUDE_END_DATE != 0);
        let recurrences = recurrences + i64::from(includes_start) + i64::from(includes_end);
        Ok(Period {
            class,
            start: Some(start),
            current: None,
            end,
            interval,
            recurrences,
            includes_start,
            includes_end,
        })
    }

    fn from_iso(class: &str, text: &[u8], options: i64) -> Throws<Period> {
        let found = iso::parse(text)
            .ok_or_else(|| throw_new(MALFORMED, format_args!("Unknown or bad format ({})", Raw(text))))?;
        let lacks = |part: &str| {
            throw_new(
                MALFORMED,
                format_args!("{}(): ISO interval must contain {part}, \"{}\" given", stack::running_name(), Raw(text)),
            )
        };
        let [start, end] =
            [found.start, found.end].map(|civil| civil.map(|civil| Moment::at(civil.seconds(), Zone::Offset(0))));
        let (start, duration) =
            (start.ok_or_else(|| lacks("a start date"))?, found.duration.ok_or_else(|| lacks("an interval"))?);
        let recurrences = found.recurrences.unwrap_or(0);
        if end.is_none() && recurrences < 1 {
            return Err(lacks("an end date or a recurrence count"));
        }
        Period::new(Class::builtin(class), start, duration.into(), end, recurrences, options)
    }

    fn field(&self, name: &[u8]) -> Throws<Value> {
        let show = |moment: Option<&Moment>| {
            Ok(moment.map(|moment| moment.clone().into_object(self.class)).transpose()?.into())
        };
        match name {
            b"start" => show(self.start.as_ref()),
            b"current" => show(self.current.as_ref()),
            b"end" => show(self.end.as_ref()),
            b"interval" => self.interval.clone().into_object(Class::builtin("DateInterval")).map(Value::from),
            b"recurrences" => Ok(self.recurrences.into()),
            b"include_start_date" => Ok(self.includes_start.into()),
            _ => Ok(self.includes_end.into()),
        }
    }
}

impl Content for Period {
    const FIELDS: &[&str] =
        &["start", "current", "end", "interval", "recurrences", "include_start_date", "include_end_date"];

    fn fields(&self, _: &Object) -> Throws<Array> {
        Self::FIELDS.iter().map(|name| Ok((name, self.field(name.as_bytes())?))).collect()
    }

    fn from_fields(fields: &Array) -> Throws<Option<Period>> {
        let object = |name: &str| fields.get(name)?.into_object();
        let optional =
            |name: &str| if fields.get(name)?.is_null() { Some(None) } else { Moment::find(&object(name)?).map(Some) };
        let interval = object("interval")
            .filter(|interval| interval.is_a("DateInterval"))
            .as_ref()
            .map(Interval::of)
            .transpose()?;
        let read = || {
            Some(Period {
                class: object("start").map_or_else(|| Class::builtin("DateTime"), |start| start.class()),
                start: optional("start")?,
                current: optional("current")?,
                end: optional("end")?,
                interval: interval?.for_period(),
                recurrences: fields
                    .get("recurrences")?
                    .as_int()
                    .filter(|count| (0..=i32::MAX.into()).contains(count))?,
                includes_start: fields.get("include_start_date")?.as_bool()?,
                includes_end: fields.get("include_end_date")?.as_bool()?,
            })
        };
        Ok(read())
    }

    fn compare(&self, _: &Object) -> Throws<Option<Ordering>> {
        Ok(None)
    }
}

persistence!(
    Period, "DatePeriod":
    "DatePeriod::__serialize", "DatePeriod::__unserialize", "DatePeriod::__wakeup", "DatePeriod::__set_state"
);

#[builtin(name = "DatePeriod::__construct")]
fn construct(
    this: &Object,
    #[shown("")] start: &Value,
    #[shown("")]
    #[optional]
    interval: Option<&Value>,
    #[shown("")]
    #[optional]
    end: Option<&Value>,
    #[shown("")]
    #[optional]
    options: Option<&Value>,
) -> Throws<()> {
    fn instance<'a>(value: Option<&'a Value>, class: &str) -> Option<&'a Object> {
        value?.as_object().filter(|object| object.is_a(class))
    }
    let int = |value: Option<&Value>| {
        value.map_or(Some(0), |value| value.as_int().or_else(|| str::from_utf8(value.as_str()?).ok()?.parse().ok()))
    };
    let last = instance(end, "DateTimeInterface");
    let period = if let (Some(start), Some(interval), Some(_)) =
        (instance(Some(start), "DateTimeInterface"), instance(interval, "DateInterval"), end)
        && let (Some(recurrences), Some(options)) = (last.map_or(int(end), |_| Some(0)), int(options))
    {
        Period::new(
            start.class(),
            Moment::of(start)?,
            Interval::of(interval)?,
            last.map(Moment::of).transpose()?,
            recurrences,
            options,
        )?
    } else if let (Some(text), Some(options), None) = (start.as_str(), int(interval), end) {
        report(
            E_DEPRECATED,
            "Calling DatePeriod::__construct(string $isostr, int $options = 0) is deprecated, use \
             DatePeriod::createFromISO8601String() instead",
        )?;
        Period::from_iso("DateTime", text, options)?
    } else {
        return Err(throw_new(
            "TypeError",
            "DatePeriod::__construct() accepts (DateTimeInterface, DateInterval, int [, int]), or (DateTimeInterface, \
             DateInterval, DateTime [, int]), or (string [, int]) as arguments",
        ));
    };
    period.store(this);
    Ok(())
}

#[builtin(name = "DatePeriod::createFromISO8601String", returns = "static")]
fn from_iso(this: Class, specification: &[u8], #[default(0)] options: i64) -> Throws<Object> {
    Period::from_iso("DateTimeImmutable", specification, options)?.into_object(this)
}

#[builtin(name = "DatePeriod::getStartDate", returns = "DateTimeInterface")]
fn start_date(this: &Object) -> Throws<Value> {
    Period::of(this)?.field(b"start")
}

#[builtin(name = "DatePeriod::getEndDate", returns = "?DateTimeInterface")]
fn end_date(this: &Object) -> Throws<Value> {
    Period::find(this).map_or(Ok(Value::NULL), |period| period.field(b"end"))
}

#[builtin(name = "DatePeriod::getDateInterval", returns = "DateInterval")]
fn date_interval(this: &Object) -> Throws<Value> {
    Period::of(this)?.field(b"interval")
}

#[builtin(name = "DatePeriod::getRecurrences")]
fn recurrences(this: &Object) -> Option<i64> {
    let period = Period::find(this)?;
    Some(period.recurrences - i64::from(period.includes_start) - i64::from(period.includes_end))
        .filter(|&count| count != 0)
}

#[builtin(hidden)]
fn date_period_field(period: &Object, name: &[u8]) -> Throws<Value> {
    match (Period::find(period), name) {
        (Some(period), _) => period.field(name),
        (None, b"recurrences") => Ok(0.into()),
        (None, b"include_start_date" | b"include_end_date") => Ok(Value::FALSE),
        (None, _) => Ok(Value::NULL),
    }
}

/// Goes on from a key, or without one to the start. Gives the new key, unless the period is over.
#[builtin(hidden)]
fn date_period_move(object: &Object, key: Option<i64>) -> Throws<Option<i64>> {
    let incomplete = || uninitialized(Class::builtin("DatePeriod"));
    let period = Period::find(object).ok_or_else(incomplete)?;
    let start = period.start.as_ref().ok_or_else(incomplete)?;
    let (current, key) = match (key, &period.current) {
        (Some(key), Some(current)) => (period.interval.add_to(current), key + 1),
        _ if period.includes_start => (start.clone(), 0),
        _ => (period.interval.add_to(start), 0),
    };
    let is_within = match &period.end {
        Some(end) => current.instant() < end.instant() || period.includes_end && current.instant() == end.instant(),
        None => key < period.recurrences,
    };
    Period { current: Some(current), ..period }.store(object);
    Ok(is_within.then_some(key))
}

/// Iteration never gives a subclass, whose constructor would not have run.
#[builtin(hidden)]
fn date_period_current(object: &Object) -> Throws<Value> {
    let period = Period::of(object)?;
    Period { class: built_in_ancestor(period.class), ..period }.field(b"current")
}
