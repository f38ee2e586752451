//! Conversions of strings and floats to numbers.

pub use sengi_abi::numeric::{Prefix, leading_float, may_be_numeric, parse, parse_short, prefix};

use crate::{Number, bytes};

/// How many digits a text starts with.
#[inline]
pub fn leading_digits(text: &[u8]) -> usize {
    bytes::position(text, |lanes| lanes.outside(b'0', b'9')).unwrap_or(text.len())
}

/// `(int)` of a string.
pub fn leading_int(bytes: &[u8]) -> i64 {
    match prefix(bytes).map(|prefix| prefix.number) {
        Some(Number::Int(int)) => int,
        Some(Number::Float(float)) if float.is_finite() => float as i64,
        _ => 0,
    }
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
    fn strings_saturate_and_floats_wrap() {
        assert_eq!(leading_int(b"1e30 apples"), i64::MAX);
        assert_eq!(wrapped_int(1e30), 5076964154930102272);
        assert_eq!(wrapped_int(f64::INFINITY), 0);
    }
}
