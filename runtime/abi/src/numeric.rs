//! Numbers in strings, and how they compare, for the runtime and for constant folding alike.

use std::cmp::Ordering;

use crate::scalar::Number;

/// What values that do not compare give, so that `<`, `>` and `==` are all false.
pub const UNCOMPARABLE: Ordering = Ordering::Greater;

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
    Some((str::from_utf8(&text[..end]).ok()?, &text[end..], end == integer_end))
}

#[inline(always)]
fn leading_digits(text: &[u8]) -> usize {
    let (words, _) = text.as_chunks::<8>();
    let whole = 8 * words.iter().take_while(|&&word| digits_of(word).is_some()).count();
    whole + text[whole..].iter().take_while(|byte| byte.is_ascii_digit()).count()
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
    if let Some(int) = parse_short(text) {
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

/// `(float)` of a string.
pub fn leading_float(bytes: &[u8]) -> f64 {
    split(bytes).and_then(|(text, ..)| text.parse().ok()).unwrap_or(0.0)
}

/// The number that up to eighteen bytes spell, if they are all digits.
#[inline]
pub fn parse_short(digits: &[u8]) -> Option<i64> {
    if !(1..=18).contains(&digits.len()) {
        return None;
    }
    let (words, tail) = digits.as_chunks::<8>();
    let head = words.iter().try_fold(0, |number, word| Some(number * 100_000_000 + parse_eight(*word)?))?;
    tail.iter().try_fold(head, |number, &byte| byte.is_ascii_digit().then(|| number * 10 + i64::from(byte - b'0')))
}

/// The value of each of eight bytes, if they are all digits.
#[inline(always)]
fn digits_of(word: [u8; 8]) -> Option<u64> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let digits = u64::from_le_bytes(word) ^ (EACH * b'0' as u64);
    ((digits.wrapping_add(EACH * 6) | digits) & (EACH * 0xF0) == 0).then_some(digits)
}

/// Joins neighbouring digits, then neighbouring pairs, then the two halves.
#[inline(always)]
fn parse_eight(word: [u8; 8]) -> Option<i64> {
    let digits = digits_of(word)?;
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let halves = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some(((halves & 0xFFFF) * 10_000 + (halves >> 32)) as i64)
}

#[inline]
pub fn compare_numbers(left: Number, right: Number) -> Ordering {
    match (left, right) {
        (Number::Int(left), Number::Int(right)) => left.cmp(&right),
        _ => left.to_float().partial_cmp(&right.to_float()).unwrap_or(UNCOMPARABLE),
    }
}

/// Two strings: as numbers if both are numeric, and otherwise as bytes.
#[inline]
pub fn compare_strings(left: &[u8], right: &[u8]) -> Ordering {
    let whole = |text| prefix(text).filter(|prefix| prefix.is_whole);
    let Some((first, second)) = whole(left).and_then(|first| Some((first, whole(right)?))) else {
        return left.cmp(right);
    };
    match (first.number, second.number) {
        // Floats cannot tell these apart.
        (Number::Float(a), Number::Float(b))
            if a == b && ((first.overflows && second.overflows) || a.is_infinite()) =>
        {
            left.cmp(right)
        }
        (Number::Int(_), Number::Float(huge)) if second.overflows => 0_f64.total_cmp(&huge),
        (Number::Float(huge), Number::Int(_)) if first.overflows => huge.total_cmp(&0.0),
        (first, second) => compare_numbers(first, second),
    }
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
}
