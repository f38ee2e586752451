//! `DateInterval`. Programs may change its amounts, so those live in ordinary properties.

use std::cmp::Ordering;

use sengi_core::error::{E_WARNING, error, report, throw_new, warning};
use sengi_core::value::compare::UNCOMPARABLE;
use sengi_core::{Array, Class, Object, OrFalse, Raw, Str, Throws, Value, builtin};

use super::{Content, State, persistence};
use crate::format;
use crate::moment::{Difference, Moment};
use crate::parse::{free_form, iso};
use crate::report::locate;
use crate::shift::{Amounts, Shift};
use crate::zone::Zone;

#[derive(Clone, Default)]
pub struct Interval {
    shift: Shift,
    is_backwards: bool,
    whole_days: Option<i64>,
    /// Whether its hours are real ones, and not those on the wall. Only the constructor sets it.
    pub is_elapsed: bool,
    /// The relative time that it was read from.
    source: Option<Vec<u8>>,
}

impl From<Difference> for Interval {
    fn from(Difference { amounts, is_backwards, whole_days }: Difference) -> Interval {
        Interval { shift: amounts.into(), is_backwards, whole_days: Some(whole_days), ..Interval::default() }
    }
}

impl From<Amounts> for Interval {
    fn from(amounts: Amounts) -> Interval {
        Interval { shift: amounts.into(), ..Interval::default() }
    }
}

impl Interval {
    /// With the amounts that the object has now.
    pub fn read(object: &Object) -> Throws<Interval> {
        Interval::of(object)?.with_amounts(&object.mangled_properties(), 0)
    }

    fn with_amounts(self, fields: &Array, missing: i64) -> Throws<Interval> {
        let is_scalar = |value: &Value| value.as_array().is_none() && value.as_object().is_none();
        let int = |name: &str, missing| fields.get(name).filter(is_scalar).map_or(Ok(missing), |value| value.to_int());
        let fraction = fields.get("f").map_or(Ok(0.0), |value| value.to_float())?;
        let amounts = Amounts {
            years: int("y", missing)?,
            months: int("m", missing)?,
            days: int("d", missing)?,
            hours: int("h", missing)?,
            minutes: int("i", missing)?,
            seconds: int("s", missing)?,
            microseconds: (fraction * 1e6).round() as i64,
        };
        Ok(Interval { shift: Shift { amounts, ..self.shift }, is_backwards: int("invert", 0)? != 0, ..self })
    }

    fn amount_fields(&self) -> Array {
        let Amounts { years, months, days, hours, minutes, seconds, microseconds } = self.shift.amounts;
        let mut fields = Array::from_iter(Self::FIELDS.iter().zip([years, months, days, hours, minutes, seconds]));
        fields.insert("f", microseconds as f64 / 1e6);
        fields.insert("invert", i64::from(self.is_backwards));
        fields.insert("days", OrFalse(self.whole_days));
        fields.insert("from_string", self.source.is_some());
        fields
    }

    fn counts_weekdays(&self) -> bool {
        self.shift.weekday.is_some() || self.shift.special.is_some()
    }

    pub fn add_to(&self, moment: &Moment) -> Moment {
        let is_negated = self.is_backwards && !self.counts_weekdays();
        let amounts = if is_negated { self.shift.amounts.negated() } else { self.shift.amounts };
        if self.is_elapsed { moment.advanced(amounts) } else { moment.shifted(&Shift { amounts, ..self.shift }) }
    }

    /// `None` if it cannot be undone.
    pub fn reversed(self) -> Option<Interval> {
        (!self.counts_weekdays()).then(|| Interval { shift: self.shift.amounts.negated().into(), ..self })
    }

    fn from_relative_time(text: &[u8]) -> Result<Interval, String> {
        let parsed = free_form::parse(text);
        match parsed.problems.errors.first() {
            Some(problem) => Err(format!("Unknown or bad format {}", locate(text, problem))),
            None if parsed.has_date || parsed.has_time || parsed.has_zone => {
                Err(format!("String '{}' contains non-relative elements", Raw(text)))
            }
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

    fn fields(&self, object: &Object) -> Throws<Array> {
        Ok(match &self.source {
            Some(text) => Array::from_iter([("from_string", Value::TRUE), ("date_string", text[..].into())]),
            None => Interval::read(object)?.amount_fields(),
        })
    }

    fn from_fields(fields: &Array) -> Throws<Option<Interval>> {
        if let Some(text) = fields.get("date_string").and_then(Value::into_str) {
            return Interval::from_relative_time(&text)
                .map(Some)
                .map_err(|problem| error(problem.replacen("): ", ") while unserializing: ", 1)));
        }
        let whole_days = match fields.get("days") {
            Some(days) if days.as_bool() == Some(false) => None,
            days => Some(days.map_or(Ok(-1), |days| days.to_int())?),
        };
        Interval { whole_days, ..Interval::default() }.with_amounts(fields, -1).map(Some)
    }

    fn compare(&self, other: &Object) -> Throws<Option<Ordering>> {
        other
            .is_a("DateInterval")
            .then(|| report(E_WARNING, "Cannot compare DateInterval objects").map(|()| UNCOMPARABLE))
            .transpose()
    }

    fn store(self, object: &Object) {
        for (name, value) in self.amount_fields().iter() {
            object.insert_dynamic_property(&name.to_str(), value);
        }
        if let Some(text) = &self.source {
            object.insert_dynamic_property(&Str::from("date_string"), text[..].into());
        }
        State::set(object, self);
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
    let interval = Interval::read(object)?;
    Ok(format::interval(format, interval.shift.amounts, interval.is_backwards, interval.whole_days))
}

#[builtin(name = "DateInterval::format")]
fn format_method(this: &Object, format: &[u8]) -> Throws<Vec<u8>> {
    date_interval_format(this, format)
}
