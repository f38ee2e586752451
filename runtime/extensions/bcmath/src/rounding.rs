//! Rounding to a number of places, in each `RoundingMode`.

use std::cmp::Ordering;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use sengi_core::error::argument_error;
use sengi_core::{Throws, Value};

use crate::LARGEST_SCALE;
use crate::decimal::{Decimal, power_of_ten};

#[derive(Clone, Copy)]
pub enum Mode {
    HalfAwayFromZero,
    HalfTowardsZero,
    HalfEven,
    HalfOdd,
    TowardsZero,
    AwayFromZero,
    NegativeInfinity,
    PositiveInfinity,
}

impl Mode {
    /// From a case of the enum. Anything else is the default.
    pub fn of(case: &Value) -> Mode {
        match case.as_object().and_then(|case| case.case_name()).unwrap_or_default().as_bytes() {
            b"HalfTowardsZero" => Mode::HalfTowardsZero,
            b"HalfEven" => Mode::HalfEven,
            b"HalfOdd" => Mode::HalfOdd,
            b"TowardsZero" => Mode::TowardsZero,
            b"AwayFromZero" => Mode::AwayFromZero,
            b"NegativeInfinity" => Mode::NegativeInfinity,
            b"PositiveInfinity" => Mode::PositiveInfinity,
            _ => Mode::HalfAwayFromZero,
        }
    }

    /// Whether to go away from zero, given how the dropped part, which is not zero, compares with a half.
    fn goes_out(self, dropped: Ordering, is_negative: bool, is_odd: bool) -> bool {
        match (self, dropped) {
            (Mode::TowardsZero, _) => false,
            (Mode::AwayFromZero, _) => true,
            (Mode::NegativeInfinity, _) => is_negative,
            (Mode::PositiveInfinity, _) => !is_negative,
            (_, Ordering::Less) | (Mode::HalfTowardsZero, Ordering::Equal) => false,
            (Mode::HalfEven, Ordering::Equal) => is_odd,
            (Mode::HalfOdd, Ordering::Equal) => !is_odd,
            _ => true,
        }
    }
}

pub fn checked_precision(precision: i64, argument: usize) -> Throws<i64> {
    if precision > LARGEST_SCALE {
        return Err(argument_error(argument, format_args!("must be between {} and {LARGEST_SCALE}", i64::MIN)));
    }
    Ok(precision)
}

/// A negative precision rounds to tens, hundreds and so on.
pub fn round(number: &Decimal, precision: i64, mode: Mode) -> Decimal {
    let scale = precision.max(0) as usize;
    let Ok(places @ 1..) = usize::try_from(number.scale as i128 - i128::from(precision)) else {
        return number.clone().at_scale(scale);
    };
    // More places than the number has bits drop it whole, and need no such power of ten.
    let unit = power_of_ten(places.min(number.units.bit_len() + 2));
    let (mut kept, dropped) = (&number.units).div_rem(&unit);
    let is_inexact = !dropped.is_zero();
    let against_half = IBig::from(dropped.unsigned_abs() << 1).cmp(&unit);
    if is_inexact && mode.goes_out(against_half, number.is_negative(), kept.bit(0)) {
        kept += number.units.signum();
    }
    if precision < 0 && !kept.is_zero() {
        kept *= power_of_ten(precision.unsigned_abs() as usize);
    }
    Decimal { units: kept, scale }
}
