//! `strptime`: reads a time by a format of C's, in the `C` locale.

use sengi_core::{Array, OrFalse, Value, builtin};

use crate::calendar::{Civil, MONTH_NAMES, WEEKDAY_NAMES};

/// What has been read, counted as in C's `struct tm`.
#[derive(Default)]
struct Scanner<'a> {
    rest: &'a [u8],
    second: i64,
    minute: i64,
    hour: i64,
    day: Option<i64>,
    month: Option<i64>,
    year: Option<i64>,
    weekday: Option<i64>,
    day_of_year: Option<i64>,
    has_twelve_hours: bool,
    is_afternoon: bool,
}

impl Scanner<'_> {
    fn number(&mut self, least: i64, most: i64) -> Option<i64> {
        self.rest = self.rest.trim_ascii_start();
        let mut number = None;
        for _ in 0..=most.ilog10() {
            let Some(digit) = self.rest.first().and_then(|&byte| char::from(byte).to_digit(10)) else { break };
            if number.is_some_and(|number| number * 10 > most) {
                break;
            }
            number = Some(number.unwrap_or(0) * 10 + i64::from(digit));
            self.rest = &self.rest[1..];
        }
        number.filter(|number| (least..=most).contains(number))
    }

    /// The position of the name that comes next, whole or as its first three letters.
    fn name(&mut self, names: &[&str]) -> Option<i64> {
        for (position, name) in (0..).zip(names) {
            for spelling in [name.as_bytes(), &name.as_bytes()[..name.len().min(3)]] {
                if self.rest.get(..spelling.len()).is_some_and(|start| start.eq_ignore_ascii_case(spelling)) {
                    self.rest = &self.rest[spelling.len()..];
                    return Some(position);
                }
            }
        }
        None
    }

    fn field(&mut self, letter: u8) -> Option<()> {
        match letter {
            b'a' | b'A' => self.weekday = Some(self.name(&WEEKDAY_NAMES)?),
            b'b' | b'B' | b'h' => self.month = Some(self.name(&MONTH_NAMES)?),
            b'd' | b'e' => self.day = Some(self.number(1, 31)?),
            b'm' => self.month = Some(self.number(1, 12)? - 1),
            b'Y' => self.year = Some(self.number(0, 9999)? - 1900),
            b'y' => self.year = Some(self.number(0, 99).map(|year| if year < 69 { year + 100 } else { year })?),
            b'C' => self.year = Some((self.number(0, 99)? - 19) * 100 + self.year.unwrap_or(0).rem_euclid(100)),
            b'j' => self.day_of_year = Some(self.number(1, 366)? - 1),
            b'w' => self.weekday = Some(self.number(0, 6)?),
            b'u' => self.weekday = Some(self.number(1, 7)? % 7),
            b'H' | b'k' => (self.hour, self.has_twelve_hours) = (self.number(0, 23)?, false),
            b'I' | b'l' => (self.hour, self.has_twelve_hours) = (self.number(1, 12)? % 12, true),
            b'M' => self.minute = self.number(0, 59)?,
            b'S' => self.second = self.number(0, 61)?,
            b'p' => self.is_afternoon = self.name(&["AM", "PM"])? == 1,
            b'U' | b'V' | b'W' => _ = self.number(0, 53)?,
            b'c' => self.scan(b"%a %b %e %H:%M:%S %Y")?,
            b'D' | b'x' => self.scan(b"%m/%d/%y")?,
            b'F' => self.scan(b"%Y-%m-%d")?,
            b'r' => self.scan(b"%I:%M:%S %p")?,
            b'R' => self.scan(b"%H:%M")?,
            b'T' | b'X' => self.scan(b"%H:%M:%S")?,
            b'n' | b't' => self.scan(b" ")?,
            b'z' | b'Z' => {
                let zone = self.rest.trim_ascii_start();
                self.rest = &zone[zone.iter().take_while(|byte| !byte.is_ascii_whitespace()).count()..];
            }
            b'%' => self.rest = self.rest.strip_prefix(b"%")?,
            _ => return None,
        }
        Some(())
    }

    fn scan(&mut self, mut format: &[u8]) -> Option<()> {
        while let Some(&byte) = format.split_off_first() {
            match byte {
                b'%' => self.field(*format.split_off_first()?)?,
                _ if byte.is_ascii_whitespace() => self.rest = self.rest.trim_ascii_start(),
                _ => self.rest = self.rest.strip_prefix(&[byte])?,
            }
        }
        Some(())
    }

    /// Works out the parts of the date that were not read from those that were.
    fn complete_date(&mut self) {
        if self.day.or(self.month).or(self.year).is_none() {
            return;
        }
        let year = 1900 + self.year.unwrap_or(0);
        if let Some(day_of_year) = self.day_of_year {
            let date = Civil::date(year, 1, 1 + day_of_year).normalized();
            self.month.get_or_insert(date.month - 1);
            self.day.get_or_insert(date.day);
        }
        let date = Civil::date(year, 1 + self.month.unwrap_or(0), self.day.unwrap_or(0));
        self.weekday.get_or_insert(date.weekday());
        self.day_of_year.get_or_insert(date.day_of_year());
    }
}

#[builtin(
    extension = "standard",
    deprecated = "since 8.2, use date_parse_from_format() (for locale-independent parsing), or \
                  IntlDateFormatter::parse() (for locale-dependent parsing) instead"
)]
fn strptime(timestamp: &[u8], format: &[u8]) -> OrFalse<Array> {
    let mut time = Scanner { rest: timestamp, ..Scanner::default() };
    if time.scan(format).is_none() {
        return OrFalse::FALSE;
    }
    time.complete_date();
    let hour = time.hour + if time.has_twelve_hours && time.is_afternoon { 12 } else { 0 };
    let mut fields = Array::from_iter([("tm_sec", time.second), ("tm_min", time.minute), ("tm_hour", hour)]);
    let date = [time.day, time.month, time.year, time.weekday, time.day_of_year];
    for (name, part) in ["tm_mday", "tm_mon", "tm_year", "tm_wday", "tm_yday"].into_iter().zip(date) {
        fields.insert(name, part.unwrap_or(0));
    }
    fields.insert("unparsed", Value::from(time.rest));
    OrFalse::some(fields)
}
