//! Reads the dates that a formatter writes.

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{Span, Timestamp};

use super::zone::take_offset;
use super::{DateFormatter, Token, tokens};
use crate::character::digit_value;

/// A year of two digits is at most this far in the future.
const YEARS_AHEAD: i64 = 20;
/// More digits than this fit no field.
const LONGEST_NUMBER: usize = 9;

pub struct Fields {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
    pub offset: Option<Offset>,
}

pub const EPOCH: Fields = Fields { year: 1970, month: 1, day: 1, hour: 0, minute: 0, second: 0, offset: None };

/// The number, and how many digits it had.
fn take_number(text: &mut &str, limit: usize) -> Option<(i64, usize)> {
    let (mut number, mut count) = (0, 0);
    while count < limit.min(LONGEST_NUMBER)
        && let Some(character) = text.chars().next()
        && let Some(value) = digit_value(character.into())
    {
        number = number * 10 + i64::from(value);
        count += 1;
        *text = &text[character.len_utf8()..];
    }
    (count > 0).then_some((number, count))
}

fn starts_with_name(text: &str, name: &str) -> bool {
    !name.is_empty() && text.get(..name.len()).is_some_and(|start| start.to_lowercase() == name.to_lowercase())
}

impl DateFormatter {
    /// The position in its list of the longest name, long or short, that the text starts with.
    fn take_name(&self, text: &mut &str, letter: char) -> Option<i64> {
        let names = [3, 4]
            .into_iter()
            .filter_map(|width| self.names(letter, width))
            .flat_map(|names| names.into_iter().zip(0..));
        let (name, index) = names.filter(|it| starts_with_name(text, it.0)).max_by_key(|it| it.0.len())?;
        *text = &text[name.len()..];
        Some(index)
    }

    fn take_zone(&self, text: &mut &str) -> Option<Offset> {
        const HALF_A_YEAR: i64 = 182 * 86400;
        let now = sengi_date::time();
        let moments = [now, now - HALF_A_YEAR].into_iter().filter_map(|second| Timestamp::from_second(second).ok());
        for offset in moments.map(|moment| self.zone.rules.to_offset(moment)) {
            let mut names = [4, 1].into_iter().filter_map(|width| self.zone_name(offset, width));
            if let Some(name) =
                names.find(|name| starts_with_name(text, name) && !text[name.len()..].starts_with(['+', '-']))
            {
                *text = &text[name.len()..];
                return Some(offset);
            }
        }
        take_offset(text)
    }

    /// Where the formatter is lenient, a field that is out of range carries over into the next.
    pub(super) fn moment(&self, fields: &Fields) -> Option<Timestamp> {
        let start = DateTime::from(Date::new(fields.year.try_into().ok()?, 1, 1).ok()?);
        let months = Span::new().try_months(fields.month.saturating_sub(1)).ok()?;
        let parts =
            [(fields.day.saturating_sub(1), 86400), (fields.hour, 3600), (fields.minute, 60), (fields.second, 1)];
        let seconds =
            parts.into_iter().try_fold(0i64, |sum, (count, unit)| sum.checked_add(count.checked_mul(unit)?))?;
        let time = start.checked_add(months).ok()?.checked_add(Span::new().try_seconds(seconds).ok()?).ok()?;
        let resolved = [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(i64::from);
        if !self.is_lenient && resolved != [fields.month, fields.day, fields.hour, fields.minute, fields.second] {
            return None;
        }
        fields.offset.map_or_else(|| self.zone.rules.to_timestamp(time), |offset| offset.to_timestamp(time)).ok()
    }

    /// The moment that a text starts with, and what follows it.
    pub(super) fn parse<'a>(&self, mut text: &'a str) -> Option<(Timestamp, &'a str)> {
        let tokens = tokens(&self.pattern);
        let mut fields = EPOCH;
        let (mut is_afternoon, mut has_half_days) = (false, false);
        for (position, token) in tokens.iter().enumerate() {
            text = text.trim_start();
            let (letter, width) = match *token {
                Token::Field(letter, width) => (letter, width),
                Token::Literal(character) => {
                    let is_optional = character.is_whitespace() || self.is_lenient && !character.is_alphanumeric();
                    text = text.strip_prefix(character).or(is_optional.then_some(text))?;
                    continue;
                }
            };
            if "zZOxX".contains(letter) {
                fields.offset = Some(self.take_zone(&mut text)?);
                continue;
            }
            if self.names(letter, width).is_some() {
                match (letter, self.take_name(&mut text, letter)?) {
                    ('M' | 'L', index) => fields.month = index + 1,
                    ('a' | 'b', index) => is_afternoon = index == 1,
                    ('B', hour) => is_afternoon = hour >= 12,
                    _ => {}
                }
                continue;
            }
            let abuts = matches!(tokens.get(position + 1), Some(&Token::Field(next, width)) if self.names(next, width).is_none());
            let (number, digits) = take_number(&mut text, if abuts { width } else { LONGEST_NUMBER })?;
            has_half_days |= matches!(letter, 'h' | 'K');
            match letter {
                'y' | 'Y' if width <= 2 && digits == 2 => {
                    let latest =
                        i64::from(Offset::UTC.to_datetime(Timestamp::from_second(sengi_date::time()).ok()?).year())
                            + YEARS_AHEAD;
                    fields.year = latest - (latest - number).rem_euclid(100);
                }
                'y' | 'Y' | 'u' => fields.year = number,
                'M' | 'L' => fields.month = number,
                'd' | 'D' => fields.day = number,
                'h' if number == 12 => fields.hour = 0,
                'k' if number == 24 => fields.hour = 0,
                'h' | 'H' | 'k' | 'K' => fields.hour = number,
                'm' => fields.minute = number,
                's' => fields.second = number,
                'S' | 'e' | 'c' => {}
                _ => return None,
            }
        }
        if is_afternoon && has_half_days {
            fields.hour += 12;
        }
        Some((self.moment(&fields)?, text))
    }
}
