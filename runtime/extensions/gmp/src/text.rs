//! Integers as digits. Up to base 36 a letter's case does not count; beyond it, capitals come first.

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, Sign, UBig, Word};

pub const LARGEST_BASE: i64 = 62;
const LARGEST_CASELESS_BASE: u8 = 36;
const DIGITS: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

fn is_space(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0x0b
}

fn unspaced(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| is_space(byte)).count()..]
}

/// With a base of zero, a prefix tells the base. Spaces may stand before the number and between its digits.
pub fn parse(text: &[u8], base: u8) -> Option<IBig> {
    let text = text.split(|&byte| byte == 0).next()?;
    let (text, base) = match (unspaced(text), base) {
        ([b'0', b'x' | b'X', rest @ ..], 0 | 16) => (rest, 16),
        ([b'0', b'o' | b'O', rest @ ..], 0 | 8) => (rest, 8),
        ([b'0', b'b' | b'B', rest @ ..], 0 | 2) => (rest, 2),
        unprefixed => unprefixed,
    };
    let text = unspaced(text);
    let (sign, digits) = text.strip_prefix(b"-").map_or((Sign::Positive, text), |digits| (Sign::Negative, digits));
    digits.first().filter(|first| first.is_ascii_alphanumeric())?;
    let (digits, base) = match (digits, base) {
        ([b'0', b'x' | b'X', rest @ ..], 0) => (rest, 16),
        ([b'0', b'b' | b'B', rest @ ..], 0) => (rest, 2),
        ([b'0', ..], 0) => (digits, 8),
        (_, 0) => (digits, 10),
        given => given,
    };
    let digits: Vec<u8> = digits.iter().copied().filter(|byte| !is_space(byte)).collect();
    let magnitude = if digits.is_empty() {
        UBig::ZERO
    } else if base > LARGEST_CASELESS_BASE {
        let values =
            digits.iter().map(|digit| DIGITS.iter().position(|known| known == digit).map(|value| value as Word));
        UBig::from_digits(base.into(), &values.collect::<Option<Vec<_>>>()?).ok()?
    } else if digits.iter().all(u8::is_ascii_alphanumeric) {
        UBig::from_str_radix(str::from_utf8(&digits).ok()?, base.into()).ok()?
    } else {
        return None;
    };
    Some(IBig::from_parts(sign, magnitude))
}

pub fn format(number: &IBig, base: u8) -> String {
    if base <= LARGEST_CASELESS_BASE {
        return number.in_radix(base).to_string();
    }
    let digits =
        number.unsigned_abs().to_digits(base.into()).into_iter().map(|value| char::from(DIGITS[value as usize]));
    (*number < IBig::ZERO).then_some('-').into_iter().chain(digits).collect()
}
