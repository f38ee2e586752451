//! Numbers in strings.

use super::decimal;
use crate::{Number, bytes};

/// The number that a string starts with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prefix {
    pub number: Number,
    /// Whether only white space follows.
    pub is_whole: bool,
    /// Whether it is spelled as an integer but too large for one.
    pub overflows: bool,
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The longest spelling of a number at the start, what follows it, and whether it is an integer's.
#[inline(always)]
fn split(text: &[u8]) -> Option<(&str, &[u8], bool)> {
    let text = &text[text.iter().take_while(|byte| is_space(byte)).count()..];
    let digits = |from: usize| from + leading_digits(&text[from..]);
    let sign = |at: usize| at + usize::from(matches!(text.get(at), Some(b'+' | b'-')));
    let integer_end = digits(sign(0));
    let mut end = if text.get(integer_end) == Some(&b'.') { digits(integer_end + 1) } else { integer_end };
    if integer_end == sign(0) && end <= integer_end + 1 {
        return None;
    }
    if matches!(text.get(end), Some(b'e' | b'E')) && digits(sign(end + 1)) > sign(end + 1) {
        end = digits(sign(end + 1));
    }
    // SAFETY: signs, digits, points and exponents are ASCII.
    Some((unsafe { str::from_utf8_unchecked(&text[..end]) }, &text[end..], end == integer_end))
}

/// How many digits a text starts with.
#[inline]
pub fn leading_digits(text: &[u8]) -> usize {
    bytes::position(text, |lanes| lanes.outside(b'0', b'9')).unwrap_or(text.len())
}

/// Whether the first byte leaves it open that a text is numeric.
#[inline(always)]
pub fn may_be_numeric(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| first <= b'9')
}

#[inline(always)]
pub fn prefix(text: &[u8]) -> Option<Prefix> {
    if may_be_numeric(text) { scan(text) } else { None }
}

fn scan(text: &[u8]) -> Option<Prefix> {
    if let Some(int) = decimal::parse_short(text) {
        return Some(Prefix { number: Number::Int(int), is_whole: true, overflows: false });
    }
    let (text, rest, is_integer) = split(text)?;
    let is_surely_too_long = text.len() > 19 && text.starts_with(|first| matches!(first, '1'..='9'));
    let int = if is_integer && !is_surely_too_long { text.parse().ok() } else { None };
    let number = int.map(Number::Int).or_else(|| text.parse().ok().map(Number::Float))?;
    Some(Prefix { number, is_whole: rest.iter().all(is_space), overflows: is_integer && int.is_none() })
}

/// The number that a numeric string is.
#[inline]
pub fn parse(bytes: &[u8]) -> Option<Number> {
    prefix(bytes).filter(|prefix| prefix.is_whole).map(|prefix| prefix.number)
}

/// `(int)` of a string.
pub fn leading_int(bytes: &[u8]) -> i64 {
    match prefix(bytes).map(|prefix| prefix.number) {
        Some(Number::Int(int)) => int,
        Some(Number::Float(float)) if float.is_finite() => float as i64,
        _ => 0,
    }
}

/// `(float)` of a string.
pub fn leading_float(bytes: &[u8]) -> f64 {
    split(bytes).and_then(|(text, ..)| text.parse().ok()).unwrap_or(0.0)
}

/// Whether a float lies in the range of ints.
#[inline]
pub fn fits_int(float: f64) -> bool {
    (i64::MIN as f64..-(i64::MIN as f64)).contains(&float)
}

/// A float as an int, modulo 2⁶⁴ and without a warning.
#[inline]
pub fn wrapped_int(float: f64) -> i64 {
    if fits_int(float) { float as i64 } else { (float % 2_f64.powi(64)) as i128 as i64 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numeric_strings_allow_white_space_at_both_ends() {
        assert_eq!(parse(b" 12 "), Some(Number::Int(12)));
        assert_eq!(parse(b"-.5e1"), Some(Number::Float(-5.0)));
        assert_eq!(parse(b"1."), Some(Number::Float(1.0)));
        for text in ["", ".", "-", "1e", "1 2", "0x1A", "e1"] {
            assert_eq!(parse(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn strings_saturate_and_floats_wrap() {
        assert_eq!(leading_int(b"1e30 apples"), i64::MAX);
        assert_eq!(wrapped_int(1e30), 5076964154930102272);
        assert_eq!(wrapped_int(f64::INFINITY), 0);
    }
}
