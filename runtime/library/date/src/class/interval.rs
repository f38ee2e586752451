//! `DateInterval`. Programs read and assign its amounts as properties, which keep their types.

use std::cmp::Ordering;

use sengi_core::error::{E_WARNING, error, report, throw_new, warning};
use sengi_core::value::compare::UNCOMPARABLE;
use sengi_core::{Array, Class, Object, OrFalse, Raw, Throws, Value, builtin};

use super::{Content, persistence};
use crate::format;
use crate::moment::{Difference, Moment};
use crate::parse::{Parsed, free_form, iso};
use crate::report::locate;
use crate::shift::{Amounts, Shift};
use crate::zone::Zone;

#[derive(Clone, Default)]
pub struct Interval {
    shift: Shift,
    /// It runs backwards unless this is zero.
    invert: i64,
    whole_days: Option<i64>,
    /// Whether its hours are real ones, and not those on the wall. Only the constructor sets it.
    is_elapsed: bool,
    /// The relative time that it was read from.
    source: Option<Vec<u8>>,
}

impl From<Difference> for Interval {
    fn from(Difference { amounts, is_backwards, whole_days }: Difference) -> Interval {
        Interval {
            shift: amounts.into(),
            invert: is_backwards.into(),
            whole_days: Some(whole_days),
            ..Interval::default()
        }
    }
}

impl From<Amounts> for Interval {
    fn from(amounts: Amounts) -> Interval {
        Interval { shift: amounts.into(), ..Interval::default() }
    }
}

impl Interval {
    fn amount_mut(&mut self, name: &[u8]) -> Option<&mut i64> {
        let amounts = &mut self.shift.amounts;
        Some(match name {
            b"y" => &mut amounts.years,
            b"m" => &mut amounts.months,
            b"d" => &mut amounts.days,
            b"h" => &mut amounts.hours,
            b"i" => &mut amounts.minutes,
            b"s" => &mut amounts.seconds,
            b"invert" => &mut self.invert,
            _ => return None,
        })
    }

    fn counts_weekdays(&self) -> bool {
        self.shift.weekday.is_some() || self.shift.special.is_some()
    }

    pub fn add_to(&self, moment: &Moment) -> Moment {
        let is_negated = self.invert != 0 && !self.counts_weekdays();
        let amounts = if is_negated { self.shift.amounts.negated() } else { self.shift.amounts };
        if self.is_elapsed { moment.advanced(amounts) } else { moment.shifted(&Shift { amounts, ..self.shift }) }
    }

    /// `None` if it cannot be undone.
    pub fn reversed(self) -> Option<Interval> {
        (!self.counts_weekdays()).then(|| Interval { shift: self.shift.amounts.negated().into(), ..self })
    }

    /// As a period keeps it: by the clock on the wall, and without its text.
    pub fn for_period(self) -> Interval {
        Interval { is_elapsed: false, source: None, ..self }
    }

    fn from_relative_time(text: &[u8]) -> Result<Interval, String> {
        let parsed = free_form::parse(text);
        let interval = Interval::from_relative_part(text, &parsed)?;
        if parsed.has_date || parsed.has_time || parsed.has_zone {
            return Err(format!("String '{}' contains non-relative elements", Raw(text)));
        }
        Ok(interval)
    }

    fn from_relative_part(text: &[u8], parsed: &Parsed) -> Result<Interval, String> {
        match parsed.problems.errors.first() {
            Some(problem) => Err(format!("Unknown or bad format {}", locate(text, problem))),
            None => Ok(Interval {
                shift: parsed.shift.unwrap_or_default(),
                source: Some(text.to_vec()),
                ..Interval::default()
            }),
        }
    }
}

impl Content for Interval {
    const FIELDS: &[&str] = &["y", "m", "d", "h", "i", "s", "f", "invert", "days", "from_string", "date_string"];

    const HAS_PROPERTIES: bool = true;
    const ASSIGNABLE: &[&str] = &["y", "m", "d", "h", "i", "s", "f", "invert"];

    fn fields(&self, _: &Object) -> Throws<Array> {
        if let Some(text) = &self.source {
            return Ok(Array::from_iter([("from_string", Value::TRUE), ("date_string", text[..].into())]));
        }
        let amounts = Self::FIELDS.iter().filter_map(|&name| Some((name, self.property(name.as_bytes())?)));
        Ok(amounts.chain([("from_string", Value::FALSE)]).collect())
    }

    fn property(&self, name: &[u8]) -> Option<Value> {
        let amounts = self.shift.amounts;
        Some(match name {
            b"y" => amounts.years.into(),
            b"m" => amounts.months.into(),
            b"d" => amounts.days.into(),
            b"h" => amounts.hours.into(),
            b"i" => amounts.minutes.into(),
            b"s" => amounts.seconds.into(),
            b"f" => (amounts.microseconds as f64 / 1e6).into(),
            b"invert" => self.invert.into(),
            b"days" => OrFalse(self.whole_days).into(),
            _ => return None,
        })
    }

    fn with_property(mut self, name: &[u8], value: &Value) -> Throws<Interval> {
        match self.amount_mut(name) {
            Some(amount) => *amount = value.to_int()?,
            None => self.shift.amounts.microseconds = Value::from(value.to_float()? * 1e6).to_int()?,
        }
        Ok(self)
    }

    fn from_fields(fields: &Array) -> Throws<Option<Interval>> {
        if let Some(text) = fields.get("date_string").and_then(Value::into_str) {
            return Interval::from_relative_part(&text, &free_form::parse(&text))
                .map(Some)
                .map_err(|problem| error(problem.replacen("): ", ") while unserializing: ", 1)));
        }
        let is_scalar = |value: &Value| value.as_array().is_none() && value.as_object().is_none();
        let whole_days = match fields.get("days").filter(is_scalar) {
            Some(days) if days.as_bool() == Some(false) => None,
            days => Some(days.map_or(Ok(-1), |days| days.to_int())?),
        };
        let mut interval = Interval { whole_days, ..Interval::default() };
        for &name in Self::ASSIGNABLE {
            let missing = if matches!(name, "f" | "invert") { 0 } else { -1 };
            let value = fields.get(name).filter(is_scalar).unwrap_or(missing.into());
            interval = interval.with_property(name.as_bytes(), &value)?;
        }
        Ok(Some(interval))
    }

    fn compare(&self, other: &Object) -> Throws<Option<Ordering>> {
        other
            .is_a("DateInterval")
            .then(|| report(E_WARNING, "Cannot compare DateInterval objects").map(|()| UNCOMPARABLE))
            .transpose()
    }
}

persistence!(
    Interval, "DateInterval":
    "DateInterval::__serialize", "DateInterval::__unserialize", "DateInterval::__wakeup", "DateInterval::__set_state"
);

const MALFORMED: &str = "DateMalformedIntervalStringException";

#[builtin(name = "DateInterval::__construct")]
fn construct(this: &Object, duration: &[u8]) -> Throws<()> {
    let failure = |problem: &str| throw_new(MALFORMED, format_args!("{problem} ({})", Raw(duration)));
    let interval = match iso::parse(duration).ok_or_else(|| failure("Unknown or bad format"))? {
        iso::Specification { duration: Some(amounts), .. } => Interval::from(amounts),
        iso::Specification { start: Some(start), end: Some(end), .. } => {
            let [start, end] = [start, end].map(|civil| Moment::at(civil.seconds(), Zone::Offset(0)));
            start.until(&end).into()
        }
        _ => return Err(failure("Failed to parse interval")),
    };
    Interval { is_elapsed: true, ..interval }.store(this);
    Ok(())
}

#[builtin(name = "DateInterval::createFromDateString", returns = "DateInterval")]
fn from_date_string(datetime: &[u8]) -> Throws<Object> {
    Interval::from_relative_time(datetime)
        .map_err(|problem| throw_new(MALFORMED, problem))?
        .into_object(Class::builtin("DateInterval"))
}

#[builtin(returns = "DateInterval|false")]
fn date_interval_create_from_date_string(datetime: &[u8]) -> Throws<OrFalse<Object>> {
    match Interval::from_relative_time(datetime) {
        Ok(interval) => interval.into_object(Class::builtin("DateInterval")).map(OrFalse::some),
        Err(problem) => warning(problem).map(|()| OrFalse::FALSE),
    }
}

#[builtin]
fn date_interval_format(#[php("DateInterval")] object: &Object, format: &[u8]) -> Throws<Vec<u8>> {
    let interval = Interval::of(object)?;
    Ok(format::interval(format, interval.shift.amounts, interval.invert != 0, interval.whole_days))
}

#[builtin(name = "DateInterval::format")]
fn format_method(this: &Object, format: &[u8]) -> Throws<Vec<u8>> {
    date_interval_format(this, format)
}
