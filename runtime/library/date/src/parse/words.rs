//! The values of the words and numbers in a date.

use crate::calendar::{MONTH_NAMES, WEEKDAY_NAMES};
use crate::zone::Zone;

pub fn digit_count(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The first run of digits, negated by each minus in front of it. `None` if there is none or it is too large.
pub fn number(text: &[u8]) -> Option<i64> {
    let (signs, rest) = text.split_at(text.iter().position(u8::is_ascii_digit)?);
    let sign = if signs.iter().filter(|&&byte| byte == b'-').count() % 2 == 1 { -1 } else { 1 };
    rest[..digit_count(rest)]
        .iter()
        .try_fold(0_i64, |sum, digit| sum.checked_mul(10)?.checked_add(sign * i64::from(digit - b'0')))
}

/// The digits after a decimal point.
pub fn microseconds(digits: &[u8]) -> i64 {
    (0..6).fold(0, |sum, place| sum * 10 + digits.get(place).map_or(0, |digit| i64::from(digit - b'0')))
}

pub fn full_year(year: i64) -> i64 {
    match year {
        0..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    }
}

pub fn hour_of_day(hour_of_twelve: i64, is_afternoon: bool) -> i64 {
    hour_of_twelve + 12 * (i64::from(is_afternoon) - i64::from(hour_of_twelve == 12))
}

fn position(words: &[&str], is_written: impl Fn(&[u8]) -> bool) -> Option<i64> {
    words.iter().position(|word| is_written(word.as_bytes())).map(|index| index as i64)
}

pub fn month(word: &[u8]) -> Option<i64> {
    let roman = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"];
    let word = if word.eq_ignore_ascii_case(b"sept") { &word[..3] } else { word };
    position(&MONTH_NAMES, |name| word.eq_ignore_ascii_case(name) || word.eq_ignore_ascii_case(&name[..3]))
        .or_else(|| position(&roman, |numeral| word.eq_ignore_ascii_case(numeral)))
        .map(|index| index + 1)
}

pub fn weekday(word: &[u8]) -> Option<i64> {
    let word = word.to_ascii_lowercase();
    let stem = match &word[..] {
        b"tues" | b"wednes" | b"thur" | b"thurs" => &word[..3],
        other => other.strip_suffix(b"s").filter(|singular| singular.ends_with(b"day")).unwrap_or(other),
    };
    position(&WEEKDAY_NAMES, |name| stem.eq_ignore_ascii_case(name) || stem.eq_ignore_ascii_case(&name[..3]))
}

pub fn amount(text: &[u8]) -> Option<i64> {
    let ordinals = [
        "this", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
        "eleventh", "twelfth",
    ];
    match &text.to_ascii_lowercase()[..] {
        b"next" => Some(1),
        b"last" | b"previous" => Some(-1),
        b"eight" => Some(8),
        word => position(&ordinals, |ordinal| ordinal == word).or_else(|| number(text)),
    }
}

/// The time zone at the start of `text`, if it is known, and its length.
pub fn zone(text: &[u8]) -> (Option<Zone>, usize) {
    let run = |start: usize, belongs: &dyn Fn(&u8) -> bool| {
        start + text[start..].iter().take_while(|byte| belongs(byte)).count()
    };
    let mut start = run(0, &|byte| b" \t(".contains(byte));
    if let [b'G', b'M', b'T', b'+' | b'-', ..] = text[start..] {
        start += 3;
    }
    let (zone, end) = match text.get(start) {
        Some(sign @ (b'+' | b'-')) => {
            let end = run(start + 1, &|byte| byte.is_ascii_digit() || *byte == b':');
            (
                offset(&text[start + 1..end]).map(|offset| Zone::Offset(if *sign == b'-' { -offset } else { offset })),
                end,
            )
        }
        _ => {
            let end = run(start, &|byte| byte.is_ascii_alphanumeric() || b"/_+-".contains(byte));
            (Zone::named(&text[start..end]), end)
        }
    };
    (zone, run(end, &|byte| *byte == b')'))
}

fn offset(text: &[u8]) -> Option<i64> {
    let (hours, minutes, seconds): (&[u8], &[u8], &[u8]) = match text {
        [_] | [_, _] => (text, b"", b""),
        [_, b':', _] | [_, b':', _, _] => (&text[..1], &text[2..], b""),
        [_, _, b':', _] | [_, _, b':', _, _] => (&text[..2], &text[3..], b""),
        [_, _, _] | [_, _, _, _] => (&text[..text.len() - 2], &text[text.len() - 2..], b""),
        [_, _, _, _, _, _] => (&text[..2], &text[2..4], &text[4..]),
        [_, _, b':', _, _, b':', _, _] => (&text[..2], &text[3..5], &text[6..]),
        _ => return None,
    };
    Some([hours, minutes, seconds].into_iter().fold(0, |sum, part| sum * 60 + number(part).unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_have_many_spellings() {
        for text in ["-1:30", "-130", "GMT-01:30", "(-013000)"] {
            assert!(
                matches!(zone(text.as_bytes()), (Some(Zone::Offset(-5400)), length) if length == text.len()),
                "{text}"
            );
        }
    }

    #[test]
    fn signs_multiply() {
        assert_eq!([&b"--3"[..], b"+- 3", b"Third"].map(amount), [Some(3), Some(-3), Some(3)]);
    }
}
