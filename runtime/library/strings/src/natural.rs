//! "Natural" order, in which runs of digits compare as numbers.

use std::cmp::Ordering;

use crate::byte_set::is_space;

/// As `strnatcmp`.
pub fn compare(left: &[u8], right: &[u8]) -> Ordering {
    compare_by(left, right, |byte| byte)
}

/// As `strnatcasecmp`.
pub fn compare_ignoring_case(left: &[u8], right: &[u8]) -> Ordering {
    compare_by(left, right, |byte| byte.to_ascii_uppercase())
}

fn compare_by(left: &[u8], right: &[u8], fold: impl Fn(u8) -> u8) -> Ordering {
    let (mut left, mut right) = (without_leading_zeros(left), without_leading_zeros(right));
    while !left.is_empty() && !right.is_empty() {
        if left[0] == right[0] && left[0] > b'9' {
            (left, right) = (&left[1..], &right[1..]);
            continue;
        }
        (left, right) = (split_run(left, is_space).1, split_run(right, is_space).1);
        let is_digit = |byte: u8| byte.is_ascii_digit();
        if let ((left_digits @ [_, ..], left_rest), (right_digits @ [_, ..], right_rest)) =
            (split_run(left, is_digit), split_run(right, is_digit))
        {
            // After a zero the digits are taken for a fraction, so their number does not count.
            let is_fraction = left_digits[0] == b'0' || right_digits[0] == b'0';
            let by_length = if is_fraction { Ordering::Equal } else { left_digits.len().cmp(&right_digits.len()) };
            let order = by_length.then_with(|| left_digits.cmp(right_digits));
            if order.is_ne() {
                return order;
            }
            (left, right) = (left_rest, right_rest);
            if left.is_empty() || right.is_empty() {
                break;
            }
        }
        let first = |text: &[u8]| fold(text.first().copied().unwrap_or(0));
        let order = first(left).cmp(&first(right));
        if order.is_ne() {
            return order;
        }
        (left, right) = (left.get(1..).unwrap_or_default(), right.get(1..).unwrap_or_default());
    }
    left.len().cmp(&right.len())
}

fn without_leading_zeros(mut text: &[u8]) -> &[u8] {
    while let [b'0', b'0'..=b'9', ..] = text {
        text = &text[1..];
    }
    text
}

fn split_run(text: &[u8], belongs: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| belongs(byte)).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_compare_as_numbers_or_fractions() {
        assert!(compare(b"img9", b"img10").is_lt());
        assert!(compare(b"1.010", b"1.02").is_lt());
        assert!(compare(b"007", b"7").is_eq());
        assert!(compare_ignoring_case(b"a 1", b"A1").is_eq());
    }
}
