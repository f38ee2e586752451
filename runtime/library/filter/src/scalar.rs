//! Reads bools and numbers strictly.

use crate::ids::{FILTER_FLAG_ALLOW_HEX, FILTER_FLAG_ALLOW_OCTAL};

fn trimmed(text: &[u8]) -> Option<&str> {
    Some(str::from_utf8(text).ok()?.trim_matches([' ', '\t', '\r', '\n', '\x0B']))
}

pub fn boolean(text: &[u8]) -> Option<bool> {
    match &*trimmed(text)?.to_ascii_lowercase() {
        "1" | "on" | "yes" | "true" => Some(true),
        "" | "0" | "off" | "no" | "false" => Some(false),
        _ => None,
    }
}

pub fn int(text: &[u8], flags: i64) -> Option<i64> {
    let text = trimmed(text)?;
    let unsigned = |digits: &str, radix| {
        if digits.starts_with('+') { None } else { u64::from_str_radix(digits, radix).ok().map(u64::cast_signed) }
    };
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] if flags & FILTER_FLAG_ALLOW_HEX != 0 => unsigned(&text[2..], 16),
        [b'0', b'o' | b'O', ..] if flags & FILTER_FLAG_ALLOW_OCTAL != 0 => unsigned(&text[2..], 8),
        [b'0', ..] if flags & FILTER_FLAG_ALLOW_OCTAL != 0 => unsigned(text, 8),
        [b'0', _, ..] | [b'+' | b'-', b'0', _, ..] => None,
        _ => text.parse().ok(),
    }
}

pub fn float(text: &[u8], point: u8, thousands: &[u8]) -> Option<f64> {
    let text = trimmed(text)?.as_bytes();
    let (sign, text) = text.split_at(usize::from(matches!(text, [b'+' | b'-', ..])));
    let (whole, rest) =
        text.split_at(text.iter().position(|byte| [point, b'e', b'E'].contains(byte)).unwrap_or(text.len()));
    let groups: Vec<&[u8]> = whole.split(|byte| thousands.contains(byte)).collect();
    let is_grouped_well =
        groups.len() == 1 || (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    let (digits, (dot, rest)) =
        (groups.concat(), rest.strip_prefix(&[point]).map_or((&b""[..], rest), |rest| (b".", rest)));
    let spelling = [sign, &digits, dot, rest].concat();
    let number: f64 = str::from_utf8(&spelling).ok()?.parse().ok()?;
    // PHP reads digits alone as an integer, which has no negative zero.
    let number = if number == 0.0 && dot.is_empty() && rest.is_empty() { 0.0 } else { number };
    let has_underflowed = number == 0.0 && spelling.iter().any(|digit| matches!(digit, b'1'..=b'9'));
    (is_grouped_well && digits.iter().all(u8::is_ascii_digit) && number.is_finite() && !has_underflowed)
        .then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leading_zeros_need_a_flag() {
        assert_eq!([int(b" -0\n", 0), int(b"010", 0), int(b"010", FILTER_FLAG_ALLOW_OCTAL)], [Some(0), None, Some(8)]);
    }

    #[test]
    fn thousands_come_in_threes() {
        assert_eq!(
            [&b"1.234,5"[..], b"1.23,5", b"nan"].map(|text| float(text, b',', b".")),
            [Some(1234.5), None, None]
        );
    }
}
