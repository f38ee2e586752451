//! PHP's arithmetic on numbers, for the runtime and for constant folding alike.

use crate::operator::BinaryOp;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    #[inline]
    pub fn to_float(self) -> f64 {
        match self {
            Number::Int(int) => int as f64,
            Number::Float(float) => float,
        }
    }
}

/// `left op right`, or `None` where PHP does more than compute: it throws, warns, or converts the operands first.
#[inline]
pub fn arithmetic(op: BinaryOp, left: Number, right: Number) -> Option<Number> {
    if let (Number::Int(left), Number::Int(right)) = (left, right)
        && let Some(result) = integer_arithmetic(op, left, right)
    {
        return Some(result);
    }
    let (left, right) = (left.to_float(), right.to_float());
    Some(Number::Float(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div if right != 0.0 => left / right,
        BinaryOp::Pow if left != 0.0 || right >= 0.0 || right.is_nan() => left.powf(right),
        _ => return None,
    }))
}

/// `None` leaves the operation to floats.
#[inline]
fn integer_arithmetic(op: BinaryOp, left: i64, right: i64) -> Option<Number> {
    Some(Number::Int(match op {
        BinaryOp::Add => left.checked_add(right)?,
        BinaryOp::Sub => left.checked_sub(right)?,
        BinaryOp::Mul => left.checked_mul(right)?,
        BinaryOp::Div if left.checked_rem(right)? == 0 => left / right,
        BinaryOp::Mod if right != 0 => left.wrapping_rem(right),
        BinaryOp::Pow if right >= 0 => return Some(integer_power(left, right)),
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::Shl if right >= 0 => left.unbounded_shl(right.min(64) as u32),
        BinaryOp::Shr if right >= 0 => left >> right.min(63),
        _ => return None,
    }))
}

/// Squares and multiplies while that fits. What is left at an overflow is done in floats, which decides the
/// last bits of the result.
fn integer_power(mut base: i64, mut exponent: i64) -> Number {
    let mut product = 1_i64;
    while exponent > 0 {
        if exponent % 2 == 1 {
            exponent -= 1;
            match product.checked_mul(base) {
                Some(next) => product = next,
                None => return Number::Float(product as f64 * base as f64 * (base as f64).powf(exponent as f64)),
            }
        } else {
            exponent /= 2;
            match base.checked_mul(base) {
                Some(square) => base = square,
                None => return Number::Float(product as f64 * (base as f64 * base as f64).powf(exponent as f64)),
            }
        }
    }
    Number::Int(product)
}

/// The integer that a string stands for as an array key: only its canonical decimal spelling does.
#[inline]
pub fn integer_key(bytes: &[u8]) -> Option<i64> {
    match bytes {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] if bytes.len() <= 20 => str::from_utf8(bytes).ok()?.parse().ok(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Number::{Float, Int};
    use super::*;

    #[test]
    fn integers_overflow_into_floats() {
        assert_eq!(arithmetic(BinaryOp::Add, Int(i64::MAX), Int(1)), Some(Float(2_f64.powi(63))));
        assert_eq!(arithmetic(BinaryOp::Div, Int(i64::MIN), Int(-1)), Some(Float(2_f64.powi(63))));
        assert_eq!(arithmetic(BinaryOp::Pow, Int(2), Int(64)), Some(Float(1.8446744073709552e19)));
        assert_eq!(arithmetic(BinaryOp::Mod, Int(i64::MIN), Int(-1)), Some(Int(0)));
    }

    #[test]
    fn what_throws_is_not_computed() {
        assert_eq!(arithmetic(BinaryOp::Div, Int(1), Int(0)), None);
        assert_eq!(arithmetic(BinaryOp::Shl, Int(1), Int(-1)), None);
        assert_eq!(arithmetic(BinaryOp::Mod, Float(1.5), Int(2)), None);
    }

    #[test]
    fn only_canonical_spellings_are_integer_keys() {
        assert_eq!(integer_key(b"-12"), Some(-12));
        for text in ["012", "-0", "+1", "1 ", "", "9223372036854775808"] {
            assert_eq!(integer_key(text.as_bytes()), None, "{text}");
        }
    }
}
