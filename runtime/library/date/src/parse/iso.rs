//! Reads ISO 8601 durations and repeating intervals, such as `R4/2012-07-01T00:00:00Z/P7D`.

use super::words::{digit_count, number};
use crate::calendar::Civil;
use crate::shift::Amounts;

#[derive(Debug, Default, PartialEq)]
pub struct Specification {
    pub recurrences: Option<i64>,
    /// In UTC.
    pub start: Option<Civil>,
    pub end: Option<Civil>,
    pub duration: Option<Amounts>,
}

pub fn parse(text: &[u8]) -> Option<Specification> {
    let mut found = Specification::default();
    for part in Some(text).filter(|text| !text.is_empty())?.split(|byte| b"/ \t\n".contains(byte)) {
        match part {
            [] => {}
            [b'R', digits @ ..] if digit_count(digits) == digits.len() => found.recurrences = Some(number(digits)?),
            [b'P', rest @ ..] => found.duration = Some(tabular_duration(rest).or_else(|| duration(rest))?),
            _ => {
                let fields = fields(part, b"####-##-##T##:##:##Z").or_else(|| fields(part, b"########T######Z"))?;
                *if found.start.is_none() { &mut found.start } else { &mut found.end } = Some(fields);
            }
        }
    }
    Some(found)
}

fn has_shape(text: &[u8], shape: &[u8]) -> bool {
    let fits = |(byte, wanted): (&u8, &u8)| if *wanted == b'#' { byte.is_ascii_digit() } else { byte == wanted };
    text.len() == shape.len() && text.iter().zip(shape).all(fits)
}

/// Reads the digits of a date, and of its time if it has one, which are where `shape` has a `#`.
pub fn fields(text: &[u8], shape: &[u8]) -> Option<Civil> {
    if !has_shape(text, shape) {
        return None;
    }
    let mut digits = text.iter().filter(|byte| byte.is_ascii_digit());
    let mut field = |width: usize, most: i64| {
        let value = digits.by_ref().take(width).fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
        (value <= most).then_some(value)
    };
    let date = Civil::date(field(4, 9999)?, field(2, 12)?, field(2, 31)?);
    Some(Civil { hour: field(2, 24)?, minute: field(2, 59)?, second: field(2, 59)?, ..date })
}

fn tabular_duration(text: &[u8]) -> Option<Amounts> {
    let Civil { year, month, day, hour, minute, second } = fields(text, b"####-##-##T##:##:##")?;
    Some(Amounts {
        years: year,
        months: month,
        days: day,
        hours: hour,
        minutes: minute,
        seconds: second,
        microseconds: 0,
    })
}

fn duration(text: &[u8]) -> Option<Amounts> {
    let (date, time) = match text.iter().position(|&byte| byte == b'T') {
        Some(position) => (&text[..position], &text[position + 1..]),
        None => (text, &[][..]),
    };
    let [years, months, weeks, days] = designated(date, *b"YMWD")?;
    let [hours, minutes, seconds] = designated(time, *b"HMS")?;
    let amounts = Amounts { years, months, days: weeks * 7 + days, hours, minutes, seconds, microseconds: 0 };
    text.last().is_some_and(|&last| last != b'T').then_some(amounts)
}

/// The number in front of each designator. Any may be missing, but they come in order.
fn designated<const N: usize>(mut text: &[u8], designators: [u8; N]) -> Option<[i64; N]> {
    let amounts = designators.map(|designator| match digit_count(text) {
        digits @ 1..=12 if text.get(digits) == Some(&designator) => {
            text.split_off(..=digits).and_then(number).unwrap_or(0)
        }
        _ => 0,
    });
    text.is_empty().then_some(amounts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_designator_means_minutes_only_after_the_t() {
        let expected = Amounts { months: 1, days: 16, minutes: 3, ..Amounts::default() };
        assert_eq!(parse(b"P1M2W2DT3M").unwrap().duration, Some(expected));
    }

    #[test]
    fn malformed_durations_are_refused() {
        for text in ["", "P", "PT", "P1DT", "P1H", "P1M1H", "P1D1M", "P1.5D", "1D"] {
            assert_eq!(parse(text.as_bytes()), None, "{text}");
        }
    }
}
