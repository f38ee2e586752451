//! Dates and times of the Gregorian calendar, as a locale writes them.

mod functions;
mod parsing;
mod zone;

use jiff::Timestamp;
use jiff::civil::Date;
use sengi_core::{Throws, Value, View};

use self::zone::Zone;
use crate::locale::{Data, Tag};
use crate::status::{Attempt, illegal, unsupported};

pub const NONE: i64 = -1;
pub const MEDIUM: i64 = 2;
const PATTERN: i64 = -2;
const GREGORIAN: i64 = 1;

#[derive(Clone)]
pub struct DateFormatter {
    data: Data,
    digits: Vec<char>,
    date_style: i64,
    time_style: i64,
    calendar: i64,
    zone: Zone,
    pattern: String,
    is_lenient: bool,
}

enum Token {
    Literal(char),
    /// A letter, and how often it is repeated.
    Field(char, usize),
}

fn tokens(pattern: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut is_quoted = false;
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\'' if characters.next_if_eq(&'\'').is_none() => is_quoted = !is_quoted,
            _ if is_quoted || !character.is_ascii_alphabetic() => tokens.push(Token::Literal(character)),
            letter => {
                tokens.push(Token::Field(letter, 1 + std::iter::from_fn(|| characters.next_if_eq(&letter)).count()))
            }
        }
    }
    tokens
}

/// The moment that a number of seconds or a `DateTimeInterface` stands for, to the millisecond.
pub fn moment_of(value: &Value) -> Attempt<Timestamp> {
    let milliseconds = match value.view() {
        View::Object(object) if object.is_a("DateTimeInterface") => {
            let field = |letter: &str| object.call_method("format", [letter.into()])?.to_float();
            field("U")? * 1000.0 + field("v")?
        }
        View::Object(_) => {
            return Err(illegal(
                "invalid object type for date/time (only IntlCalendar and DateTimeInterface permitted)",
            ));
        }
        View::String(text) if sengi_core::value::numeric::parse(text).is_none() => {
            return Err(illegal(format_args!(
                "string '{text}' is not numeric, which would be required for it to be a valid date"
            )));
        }
        View::Int(_) | View::Float(_) | View::String(_) => value.to_float()? * 1000.0,
        _ => return Err(illegal("invalid PHP type for date")),
    };
    Timestamp::from_millisecond(milliseconds.floor() as i64).map_err(|_| unsupported("years beyond 9999").into())
}

impl DateFormatter {
    pub fn new(tag: &Tag, date_style: i64, time_style: i64, pattern: &str) -> Attempt<DateFormatter> {
        let data = tag.data();
        if let Some(calendar) = tag.keywords.get("calendar").filter(|calendar| *calendar != "gregorian") {
            return Err(unsupported(format_args!("the calendar \"{calendar}\"")).into());
        }
        for (style, kind) in [(date_style, "date"), (time_style, "time")] {
            match style {
                PATTERN..=3 => {}
                128..=131 => return Err(unsupported("the relative styles of IntlDateFormatter").into()),
                _ => return Err(illegal(format_args!("invalid {kind} format style"))),
            }
        }
        let part = |kind: &str, style: i64| data.get(&format!("{kind}.{style}"));
        let pattern = match (part("date", date_style), part("time", time_style)) {
            _ if !pattern.is_empty() => pattern.into(),
            ("", "") => "yMMdd hh:mm a".into(),
            (only, "") | ("", only) => only.into(),
            (date, time) => part("both", date_style).replace("{1}", date).replace("{0}", time),
        };
        let zone = Zone::current()?;
        Ok(DateFormatter {
            data,
            digits: tag.digits()?,
            date_style,
            time_style,
            calendar: GREGORIAN,
            zone,
            pattern,
            is_lenient: true,
        })
    }

    /// The names that a field of this width has, or `None` if it is a number.
    fn names(&self, letter: char, width: usize) -> Option<Vec<&'static str>> {
        let letter = match letter {
            'a' | 'b' => return Some(self.data.list("a3")),
            'B' => return Some(self.data.list("B3")),
            'E' | 'G' => letter,
            _ if width < 3 => return None,
            'M' | 'L' | 'c' | 'Q' => letter,
            'e' => 'E',
            'q' => 'Q',
            _ => return None,
        };
        Some(self.data.list(&format!("{letter}{}", if matches!(width, 4 | 5) { width } else { 3 })))
    }

    /// The first day of the week, counted from Sunday, and the fewest days that the first week of a year has.
    fn week_rule(&self) -> (i64, i64) {
        let rule = self.data.list("week");
        let number = |index: usize| rule.get(index).and_then(|it| it.parse().ok()).unwrap_or(1);
        (number(0) - 1, number(1))
    }

    /// From 0.
    fn local_weekday(&self, date: Date) -> i64 {
        (i64::from(date.weekday().to_sunday_zero_offset()) - self.week_rule().0).rem_euclid(7)
    }

    /// The year that a date's week belongs to, and the number of that week.
    fn week(&self, date: Date) -> (i64, i64) {
        let deciding = jiff::Span::new().days(7 - self.week_rule().1 - self.local_weekday(date));
        let deciding = date.saturating_add(deciding);
        (deciding.year().into(), (i64::from(deciding.day_of_year()) + 6) / 7)
    }

    fn localized(&self, numeral: &str) -> String {
        numeral
            .chars()
            .map(|it| it.to_digit(10).and_then(|value| self.digits.get(value as usize).copied()).unwrap_or(it))
            .collect()
    }

    fn field(&self, letter: char, width: usize, moment: Timestamp) -> Throws<String> {
        let time = self.zone.rules.to_datetime(moment);
        let [month, day, hour] = [time.month(), time.day(), time.hour()].map(i64::from);
        let year = i64::from(time.year());
        if let Some(names) = self.names(letter, width) {
            let index = match letter {
                'M' | 'L' => month - 1,
                'Q' | 'q' => (month - 1) / 3,
                'G' => (year > 0).into(),
                'a' | 'b' => hour / 12,
                'B' => hour,
                _ => time.weekday().to_sunday_zero_offset().into(),
            };
            return Ok(names.get(index as usize).copied().unwrap_or_default().into());
        }
        let shortened = |year: i64| if width == 2 { year % 100 } else { year };
        let number = match letter {
            'y' => shortened(if year > 0 { year } else { 1 - year }),
            'Y' => shortened(self.week(time.date()).0),
            'u' | 'r' => year,
            'M' | 'L' => month,
            'Q' | 'q' => (month + 2) / 3,
            'w' => self.week(time.date()).1,
            'W' => (day + 13 - self.week_rule().1 - self.local_weekday(time.date())) / 7,
            'd' => day,
            'D' => time.day_of_year().into(),
            'F' => (day + 6) / 7,
            'e' | 'c' => self.local_weekday(time.date()) + 1,
            'h' => (hour + 11) % 12 + 1,
            'H' => hour,
            'k' => (hour + 23) % 24 + 1,
            'K' => hour % 12,
            'm' => time.minute().into(),
            's' => time.second().into(),
            'A' => {
                ((hour * 60 + i64::from(time.minute())) * 60 + i64::from(time.second())) * 1000
                    + i64::from(time.millisecond())
            }
            'S' => {
                let digits = format!("{:03}", time.millisecond()) + &"0".repeat(width);
                return Ok(self.localized(&digits[..width]));
            }
            'z' | 'Z' | 'O' | 'x' | 'X' => return Ok(self.zone_field(letter, width, moment)),
            'V' if width == 2 => return Ok(self.zone.id.clone()),
            _ => return Err(unsupported(format_args!("the letter \"{letter}\" in a date pattern"))),
        };
        let digits = number.to_string();
        Ok(self.localized(&("0".repeat(width.saturating_sub(digits.len())) + &digits)))
    }

    pub fn format(&self, moment: Timestamp) -> Throws<String> {
        let mut text = String::new();
        for token in tokens(&self.pattern) {
            match token {
                Token::Literal(character) => text.push(character),
                Token::Field(letter, width) => text += &self.field(letter, width, moment)?,
            }
        }
        Ok(text)
    }
}
