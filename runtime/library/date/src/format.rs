//! Writes dates and intervals by format strings.

use std::io::Write;

use sengi_core::value::decimal;

use crate::calendar::{Civil, DAY, days_in_month, is_leap};
use crate::moment::Moment;
use crate::shift::Amounts;
use crate::zone::Observance;

/// Appends formatted text to a byte vector, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {
        write!($out, $($format)*).unwrap_or_default()
    };
}

/// Appends a number, with zeros behind its sign up to a width.
#[inline(always)]
fn put_number(out: &mut Vec<u8>, number: i64, width: usize) {
    if let (0..100, 2) = (number, width) {
        return out.extend_from_slice(&[b'0' + number as u8 / 10, b'0' + number as u8 % 10]);
    }
    let length = decimal::length(number);
    if length < width {
        return put!(out, "{number:0width$}");
    }
    let start = out.len();
    out.resize(start + length, 0);
    decimal::spell(number, &mut out[start..start + length]);
}

/// Appends hours and minutes, as in `+01:00`.
fn put_offset(out: &mut Vec<u8>, offset: i64, separator: Option<u8>) {
    out.push(if offset < 0 { b'-' } else { b'+' });
    put_number(out, offset.abs() / 3600, 2);
    out.extend(separator);
    put_number(out, offset.abs() / 60 % 60, 2);
}

struct Reading<'a> {
    moment: &'a Moment,
    civil: Civil,
    /// What stands in place of the zone's own abbreviation.
    abbreviation: Option<&'static str>,
}

impl Reading<'_> {
    fn of(moment: &Moment) -> Reading<'_> {
        Reading { moment, civil: moment.civil(), abbreviation: None }
    }

    fn observance(&self) -> Observance {
        self.moment.zone.observance_at(self.moment.seconds)
    }

    fn is_utc(&self) -> bool {
        matches!(&*self.observance().abbreviation, "UTC" | "Z" | "GMT+0000" | "GMT-0000")
    }

    /// The value of a letter that stands for a number, and its least width.
    #[inline(always)]
    fn number(&self, letter: u8) -> Option<(i64, usize)> {
        let civil = self.civil;
        Some(match letter {
            b'd' => (civil.day, 2),
            b'j' => (civil.day, 1),
            b'N' => (civil.iso_weekday(), 1),
            b'w' => (civil.weekday(), 1),
            b'z' => (civil.day_of_year(), 1),
            b'W' => (civil.iso_week().1, 2),
            b'o' => (civil.iso_week().0, 1),
            b'm' => (civil.month, 2),
            b'n' => (civil.month, 1),
            b't' => (days_in_month(civil.year, civil.month), 1),
            b'L' => (is_leap(civil.year).into(), 1),
            b'y' => (civil.year % 100, 2),
            b'Y' => (civil.year, if civil.year < 0 { 5 } else { 4 }),
            b'B' => ((self.moment.seconds.rem_euclid(DAY) + 3600) * 1000 / DAY % 1000, 3),
            b'g' => (civil.hour_of_twelve(), 1),
            b'h' => (civil.hour_of_twelve(), 2),
            b'G' => (civil.hour, 1),
            b'H' => (civil.hour, 2),
            b'i' => (civil.minute, 2),
            b's' => (civil.second, 2),
            b'u' => (self.moment.microseconds, 6),
            b'v' => (self.moment.microseconds / 1000, 3),
            b'I' => (self.observance().is_summer.into(), 1),
            b'Z' => (self.moment.offset(), 1),
            b'U' => (self.moment.seconds, 1),
            _ => return None,
        })
    }

    fn write(&self, mut format: &[u8], out: &mut Vec<u8>) {
        let civil = self.civil;
        while let Some(&letter) = format.split_off_first() {
            match letter {
                _ if let Some((number, width)) = self.number(letter) => put_number(out, number, width),
                b'D' => out.extend_from_slice(&civil.weekday_name().as_bytes()[..3]),
                b'l' => out.extend_from_slice(civil.weekday_name().as_bytes()),
                b'M' => out.extend_from_slice(&civil.month_name().as_bytes()[..3]),
                b'F' => out.extend_from_slice(civil.month_name().as_bytes()),
                b'S' => out.extend(match civil.day {
                    1 | 21 | 31 => b"st",
                    2 | 22 => b"nd",
                    3 | 23 => b"rd",
                    _ => b"th",
                }),
                b'x' if civil.year < 10_000 => self.write(b"Y", out),
                b'x' | b'X' => put!(out, "{:+05}", civil.year),
                b'a' => out.extend(if civil.hour < 12 { b"am" } else { b"pm" }),
                b'A' => out.extend(if civil.hour < 12 { b"AM" } else { b"PM" }),
                b'p' if self.is_utc() => out.push(b'Z'),
                b'p' | b'P' => put_offset(out, self.moment.offset(), Some(b':')),
                b'O' => put_offset(out, self.moment.offset(), None),
                b'T' if let Some(abbreviation) = self.abbreviation => out.extend_from_slice(abbreviation.as_bytes()),
                b'T' => out.extend_from_slice(self.observance().abbreviation.as_bytes()),
                b'e' => put!(out, "{}", self.moment.zone.name()),
                b'c' => {
                    put_number(out, civil.year, 4);
                    self.write(br"-m-d\TH:i:sP", out);
                }
                b'r' => {
                    self.write(b"D, d M ", out);
                    put_number(out, civil.year, 4);
                    self.write(b" H:i:s O", out);
                }
                b'\\' => out.push(format.split_off_first().copied().unwrap_or(0)),
                _ => out.push(letter),
            }
        }
    }

    /// The conversions of C's `strftime`, in the C locale.
    fn write_posix(&self, mut format: &[u8], out: &mut Vec<u8>) {
        let civil = self.civil;
        let week_from = |first_weekday: i64| (civil.day_of_year() + 7 - (civil.weekday() + 7 - first_weekday) % 7) / 7;
        while let Some(&byte) = format.split_off_first() {
            let conversion = match (byte, format) {
                (b'%', [b'E' | b'O', conversion, rest @ ..] | [conversion, rest @ ..]) => {
                    format = rest;
                    *conversion
                }
                _ => {
                    out.push(byte);
                    continue;
                }
            };
            match conversion {
                _ if let Some(equivalent) = date_equivalent(conversion) => self.write(equivalent.as_bytes(), out),
                b'c' => self.write_posix(b"%a %b %e %T %Y", out),
                b'C' => put!(out, "{:02}", civil.year.div_euclid(100)),
                b'e' => put!(out, "{:2}", civil.day),
                b'g' => put!(out, "{:02}", civil.iso_week().0.rem_euclid(100)),
                b'j' => put!(out, "{:03}", civil.day_of_year() + 1),
                b'k' => put!(out, "{:2}", civil.hour),
                b'l' => put!(out, "{:2}", civil.hour_of_twelve()),
                b'U' => put!(out, "{:02}", week_from(0)),
                b'W' => put!(out, "{:02}", week_from(1)),
                b'Y' => put!(out, "{}", civil.year),
                _ => out.extend([b'%', conversion]),
            }
        }
    }
}

/// The format for `date` that does what a conversion of `strftime` does.
fn date_equivalent(conversion: u8) -> Option<&'static str> {
    Some(match conversion {
        b'a' => "D",
        b'A' => "l",
        b'b' | b'h' => "M",
        b'B' => "F",
        b'd' => "d",
        b'D' | b'x' => "m/d/y",
        b'F' => "Y-m-d",
        b'G' => "o",
        b'H' => "H",
        b'I' => "h",
        b'm' => "m",
        b'M' => "i",
        b'n' => "\n",
        b'p' => "A",
        b'P' => "a",
        b'r' => "h:i:s A",
        b'R' => "H:i",
        b's' => "U",
        b'S' => "s",
        b't' => "\t",
        b'T' | b'X' => "H:i:s",
        b'u' => "N",
        b'V' => "W",
        b'w' => "w",
        b'y' => "y",
        b'z' => "O",
        b'Z' => "T",
        b'%' => "%",
        _ => return None,
    })
}

pub fn date(format: &[u8], moment: &Moment) -> Vec<u8> {
    let mut out = Vec::with_capacity(32);
    Reading::of(moment).write(format, &mut out);
    out
}

/// UTC, but abbreviated as `GMT`.
pub fn greenwich_date(format: &[u8], moment: &Moment) -> Vec<u8> {
    let mut out = Vec::with_capacity(32);
    Reading { abbreviation: Some("GMT"), ..Reading::of(moment) }.write(format, &mut out);
    out
}

pub fn posix(format: &[u8], moment: &Moment) -> Vec<u8> {
    let mut out = Vec::new();
    Reading::of(moment).write_posix(format, &mut out);
    out
}

/// As `idate`.
pub fn number(letter: u8, moment: &Moment) -> Option<i64> {
    if b"uv".contains(&letter) {
        return None;
    }
    Reading::of(moment).number(letter).map(|(number, _)| number)
}

pub fn interval(mut format: &[u8], amounts: Amounts, is_backwards: bool, whole_days: Option<i64>) -> Vec<u8> {
    let mut out = Vec::new();
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' {
            out.push(byte);
            continue;
        }
        let Some(&letter) = format.split_off_first() else { break };
        let amount = match letter.to_ascii_lowercase() {
            b'y' => Some((amounts.years, 2)),
            b'm' => Some((amounts.months, 2)),
            b'd' => Some((amounts.days, 2)),
            b'h' => Some((amounts.hours, 2)),
            b'i' => Some((amounts.minutes, 2)),
            b's' => Some((amounts.seconds, 2)),
            b'f' => Some((amounts.microseconds, 6)),
            _ => None,
        };
        match (letter, amount) {
            (b'A'..=b'Z', Some((amount, width))) => put!(out, "{amount:0width$}"),
            (_, Some((amount, _))) => put!(out, "{amount}"),
            (b'a', _) if let Some(days) = whole_days => put!(out, "{days}"),
            (b'a', _) => put!(out, "(unknown)"),
            (b'r' | b'R', _) if is_backwards => out.push(b'-'),
            (b'r', _) => {}
            (b'R', _) => out.push(b'+'),
            (b'%', _) => out.push(b'%'),
            _ => out.extend([b'%', letter]),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::zone::Zone;

    #[test]
    fn both_kinds_of_format_agree() {
        let moment = Moment::at(1_000_000_000, Zone::region(b"Asia/Kolkata").unwrap());
        assert_eq!(date(br"D jS M Y, g:ia \T T p", &moment), b"Sun 9th Sep 2001, 7:16am T IST +05:30");
        assert_eq!(posix(b"%c %j %U %z", &moment), b"Sun Sep  9 07:16:40 2001 252 36 +0530");
    }
}
