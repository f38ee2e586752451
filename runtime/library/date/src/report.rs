//! Tells programs what was read from a date, and what was wrong with it.

use std::cell::RefCell;

use sengi_core::{Array, Global, OrFalse, Path, Raw, Value, builtin};

use crate::parse::{Parsed, Problem, Problems, free_form, template};
use crate::shift::{MonthEdge, Shift, Special};
use crate::zone::Zone;

static LAST: Global<RefCell<Option<Problems>>> = Global::new(RefCell::new(None));

/// Keeps the problems for `getLastErrors`, and gives the first error.
pub fn remember(parsed: &Parsed) -> Option<&Problem> {
    let Problems { warnings, errors } = &parsed.problems;
    LAST.replace((warnings.len() + errors.len() > 0).then(|| parsed.problems.clone()));
    errors.first()
}

/// "(text) at position 1 (e): why".
pub fn locate(text: &[u8], Problem { position, byte, message }: &Problem) -> String {
    let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
    format!("({}) at position {position} ({}): {message}", Raw(text), Raw(&[if *byte == 0 { b' ' } else { *byte }]))
}

fn list_problems(problems: &Problems, array: &mut Array) {
    for (kind, list) in [("warning", &problems.warnings), ("error", &problems.errors)] {
        array.insert(&*format!("{kind}_count"), list.len());
        array.insert(
            &*format!("{kind}s"),
            Array::from_iter(list.iter().map(|problem| (problem.position as i64, problem.message))),
        );
    }
}

#[builtin(alias = "DateTime::getLastErrors", alias = "DateTimeImmutable::getLastErrors")]
fn date_get_last_errors() -> OrFalse<Array> {
    let mut array = Array::new();
    LAST.borrow().as_ref().map(|problems| list_problems(problems, &mut array)).map(|()| array).into()
}

const FIELD_NAMES: [&str; 6] = ["year", "month", "day", "hour", "minute", "second"];

fn describe(parsed: &Parsed) -> Array {
    let mut array = Array::from_iter(FIELD_NAMES.into_iter().zip(parsed.fields().map(OrFalse)));
    array.insert("fraction", OrFalse(parsed.microsecond.map(|count| count as f64 / 1e6)));
    list_problems(&parsed.problems, &mut array);
    array.insert("is_localtime", parsed.has_zone);
    if parsed.has_zone {
        array.insert("zone_type", parsed.zone.as_ref().map_or(0, Zone::type_number));
    }
    match &parsed.zone {
        None => {}
        Some(Zone::Region(region)) => {
            if region.name == "UTC" {
                array.insert("tz_abbr", "UTC");
            }
            array.insert("tz_id", &*region.name);
        }
        Some(fixed) => {
            let observance = fixed.observance_at(0);
            array.insert("zone", observance.offset - 3600 * i64::from(observance.is_summer));
            array.insert("is_dst", observance.is_summer);
            if let Zone::Abbreviation(_) = fixed {
                array.insert("tz_abbr", &*observance.abbreviation);
            }
        }
    }
    if let Some(shift) = &parsed.shift {
        array.insert("relative", describe_shift(shift));
    }
    array
}

fn describe_shift(shift: &Shift) -> Array {
    let amounts = shift.amounts;
    let amounts = [amounts.years, amounts.months, amounts.days, amounts.hours, amounts.minutes, amounts.seconds];
    let mut array = Array::from_iter(FIELD_NAMES.into_iter().zip(amounts));
    if let Some(weekday) = shift.weekday {
        array.insert("weekday", weekday);
    }
    if let Some(Special::Workdays(count)) = shift.special {
        array.insert("weekdays", count);
    }
    if let Some(edge) = shift.month_edge {
        array.insert(if edge == MonthEdge::First { "first_day_of_month" } else { "last_day_of_month" }, Value::TRUE);
    }
    array
}

#[builtin]
fn date_parse(datetime: &[u8]) -> Array {
    describe(&free_form::parse(datetime))
}

#[builtin]
fn date_parse_from_format(format: &[u8], datetime: Path) -> Array {
    describe(&template::parse(format, &datetime))
}
