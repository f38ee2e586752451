//! The `bc` functions, which take and give strings.

use dashu_int::{IBig, UBig};
use sengi_core::error::argument_error;
use sengi_core::setting::{self, Setting};
use sengi_core::{Array, Str, Throws, Value, builtin, settings};

use crate::decimal::{Decimal, modular_power};
use crate::rounding::{self, Mode, checked_precision};
use crate::{LARGEST_SCALE, checked_scale, division_by_zero, modulo_by_zero, negative_power_of_zero, parsed};

settings! {
    SCALE = Setting::new("bcmath.scale", "0").of_quantity().validated(is_fit_scale);
}

fn is_fit_scale(value: &[u8]) -> Throws<bool> {
    Ok((0..=LARGEST_SCALE).contains(&setting::quantity(value)))
}

fn scale_or_default(scale: Option<i64>, argument: usize) -> Throws<usize> {
    scale.map_or(Ok(SCALE.int() as usize), |scale| checked_scale(scale, argument))
}

/// The three arguments that most of the functions have.
fn operands(left: &[u8], right: &[u8], scale: Option<i64>) -> Throws<(Decimal, Decimal, usize)> {
    let scale = scale_or_default(scale, 3)?;
    Ok((parsed(left, 1)?, parsed(right, 2)?, scale))
}

pub fn whole(number: &Decimal, argument: usize) -> Throws<IBig> {
    number.to_integer().ok_or_else(|| argument_error(argument, "cannot have a fractional part"))
}

pub fn natural(number: &Decimal, argument: usize) -> Throws<UBig> {
    UBig::try_from(whole(number, argument)?).map_err(|_| argument_error(argument, "must be greater than or equal to 0"))
}

#[builtin]
fn bcadd(num1: &[u8], num2: &[u8], #[default(null)] scale: Option<i64>) -> Throws<Str> {
    let (left, right, scale) = operands(num1, num2, scale)?;
    Ok(left.plus(&right).to_str(scale))
}

#[builtin]
fn bcsub(num1: &[u8], num2: &[u8], #[default(null)] scale: Option<i64>) -> Throws<Str> {
    let (left, right, scale) = operands(num1, num2, scale)?;
    Ok(left.minus(&right).to_str(scale))
}

#[builtin]
fn bcmul(num1: &[u8], num2: &[u8], #[default(null)] scale: Option<i64>) -> Throws<Str> {
    let (left, right, scale) = operands(num1, num2, scale)?;
    Ok(left.times(&right).to_str(scale))
}

#[builtin]
fn bcdiv(num1: &[u8], num2: &[u8], #[default(null)] scale: Option<i64>) -> Throws<Str> {
    let (left, right, scale) = operands(num1, num2, scale)?;
    Ok(left.quotient(&right, scale).ok_or_else(division_by_zero)?.to_str(scale))
}

#[builtin]
fn bcmod(num1: &[u8], num2: &[u8], #[default(null)] scale: Option<i64>) -> Throws<Str> {
    let (left, right, scale) = operands(num1, num2, scale)?;
    Ok(left.remainder(&right).ok_or_else(modulo_by_zero)?.to_str(scale))
}

#[builtin]
fn bcdivmod(num1: &[u8], num2: &[u8], #[default(null)] scale: Option<i64>) -> Throws<Array> {
    let (left, right, scale) = operands(num1, num2, scale)?;
    let quotient = left.quotient(&right, 0).ok_or_else(division_by_zero)?;
    Ok(Array::list([quotient.to_str(0), left.minus(&quotient.times(&right)).to_str(scale)]))
}

#[builtin]
fn bcpowmod(num: &[u8], exponent: &[u8], modulus: &[u8], #[default(null)] scale: Option<i64>) -> Throws<Str> {
    let scale = scale_or_default(scale, 4)?;
    let (base, exponent, modulus) = (parsed(num, 1)?, parsed(exponent, 2)?, parsed(modulus, 3)?);
    let power = modular_power(whole(&base, 1)?, natural(&exponent, 2)?, whole(&modulus, 3)?);
    Ok(power.ok_or_else(modulo_by_zero)?.to_str(scale))
}

#[builtin]
fn bcpow(num: &[u8], exponent: &[u8], #[default(null)] scale: Option<i64>) -> Throws<Str> {
    let (base, exponent, scale) = operands(num, exponent, scale)?;
    let exponent = i64::try_from(whole(&exponent, 2)?).map_err(|_| argument_error(2, "is too large"))?;
    Ok(base.power(exponent, scale).ok_or_else(negative_power_of_zero)?.to_str(scale))
}

#[builtin]
fn bcsqrt(num: &[u8], #[default(null)] scale: Option<i64>) -> Throws<Str> {
    let scale = scale_or_default(scale, 2)?;
    let root = parsed(num, 1)?.square_root(scale);
    Ok(root.ok_or_else(|| argument_error(1, "must be greater than or equal to 0"))?.to_str(scale))
}

#[builtin]
fn bccomp(num1: &[u8], num2: &[u8], #[default(null)] scale: Option<i64>) -> Throws<i64> {
    let (left, right, scale) = operands(num1, num2, scale)?;
    Ok(left.compare(&right, scale) as i64)
}

#[builtin]
fn bcscale(#[default(null)] scale: Option<i64>) -> Throws<i64> {
    let old = SCALE.int();
    if let Some(scale) = scale {
        checked_scale(scale, 1)?;
        SCALE.set(Str::from_int(scale))?;
    }
    Ok(old)
}

#[builtin]
fn bcfloor(num: &[u8]) -> Throws<Str> {
    Ok(rounding::round(&parsed(num, 1)?, 0, Mode::NegativeInfinity).to_str(0))
}

#[builtin]
fn bcceil(num: &[u8]) -> Throws<Str> {
    Ok(rounding::round(&parsed(num, 1)?, 0, Mode::PositiveInfinity).to_str(0))
}

#[builtin]
fn bcround(
    num: &[u8],
    #[default(0)] precision: i64,
    #[php("RoundingMode")]
    #[default(0, "RoundingMode::HalfAwayFromZero")]
    mode: &Value,
) -> Throws<Str> {
    let precision = checked_precision(precision, 2)?;
    let rounded = rounding::round(&parsed(num, 1)?, precision, Mode::of(mode));
    Ok(rounded.to_str(rounded.scale))
}
