//! Sums, products, quotients, powers and roots.

use std::ops::Range;

use dashu_int::ops::{BitTest, DivRem, NthRoot, RemEuclid, SquareRoot, SquareRootRem, UnsignedAbs};
use dashu_int::{IBig, UBig};
use sengi_core::error::{argument_error, argument_exception};
use sengi_core::{Array, Object, Throws, Value, builtin};

use crate::class::wrap;
use crate::{GMP_ROUND_MINUSINF, GMP_ROUND_PLUSINF, GMP_ROUND_ZERO, NOT_NEGATIVE, argument, check_size, list, pair};

#[builtin(returns = "GMP")]
fn gmp_add(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Object> {
    pair(num1, num2).map(|(left, right)| wrap(&*left + &*right))
}

#[builtin(returns = "GMP")]
fn gmp_sub(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Object> {
    pair(num1, num2).map(|(left, right)| wrap(&*left - &*right))
}

#[builtin(returns = "GMP")]
fn gmp_mul(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Object> {
    pair(num1, num2).map(|(left, right)| wrap(&*left * &*right))
}

fn check_divisor(divisor: &IBig, problem: &str) -> Throws<()> {
    if divisor.is_zero() { Err(argument_exception("DivisionByZeroError", 2, problem)) } else { Ok(()) }
}

/// The quotient and the remainder.
fn divide(dividend: &Value, divisor: &Value, rounding_mode: i64) -> Throws<(IBig, IBig)> {
    let (dividend, divisor) = pair(dividend, divisor)?;
    check_divisor(&divisor, "Division by zero")?;
    let (quotient, remainder) = (&*dividend).div_rem(&*divisor);
    let is_positive = dividend.sign() == divisor.sign();
    match rounding_mode {
        GMP_ROUND_PLUSINF if !remainder.is_zero() && is_positive => Ok((quotient + 1, remainder - &*divisor)),
        GMP_ROUND_MINUSINF if !remainder.is_zero() && !is_positive => Ok((quotient - 1, remainder + &*divisor)),
        GMP_ROUND_ZERO | GMP_ROUND_PLUSINF | GMP_ROUND_MINUSINF => Ok((quotient, remainder)),
        _ => Err(argument_error(3, "must be one of GMP_ROUND_ZERO, GMP_ROUND_PLUSINF, or GMP_ROUND_MINUSINF")),
    }
}

#[builtin]
fn gmp_div_qr(
    #[shown("GMP|string|int")] num1: &Value,
    #[shown("GMP|string|int")] num2: &Value,
    #[default(GMP_ROUND_ZERO)] rounding_mode: i64,
) -> Throws<Array> {
    divide(num1, num2, rounding_mode).map(list)
}

#[builtin(alias = "gmp_div", returns = "GMP")]
fn gmp_div_q(
    #[shown("GMP|string|int")] num1: &Value,
    #[shown("GMP|string|int")] num2: &Value,
    #[default(GMP_ROUND_ZERO)] rounding_mode: i64,
) -> Throws<Object> {
    divide(num1, num2, rounding_mode).map(|(quotient, _)| wrap(quotient))
}

#[builtin(returns = "GMP")]
fn gmp_div_r(
    #[shown("GMP|string|int")] num1: &Value,
    #[shown("GMP|string|int")] num2: &Value,
    #[default(GMP_ROUND_ZERO)] rounding_mode: i64,
) -> Throws<Object> {
    divide(num1, num2, rounding_mode).map(|(_, remainder)| wrap(remainder))
}

#[builtin(returns = "GMP")]
fn gmp_mod(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Object> {
    let (number, modulus) = pair(num1, num2)?;
    check_divisor(&modulus, "Modulo by zero").map(|()| wrap((&*number).rem_euclid(&*modulus)))
}

#[builtin(returns = "GMP")]
fn gmp_divexact(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Object> {
    gmp_div_q(num1, num2, GMP_ROUND_ZERO)
}

#[builtin(returns = "GMP")]
fn gmp_neg(#[shown("GMP|string|int")] num: &Value) -> Throws<Object> {
    Ok(wrap(-&*argument(num, 1)?))
}

#[builtin(returns = "GMP")]
fn gmp_abs(#[shown("GMP|string|int")] num: &Value) -> Throws<Object> {
    Ok(wrap((&*argument(num, 1)?).unsigned_abs()))
}

#[builtin]
fn gmp_cmp(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<i64> {
    pair(num1, num2).map(|(left, right)| left.cmp(&right) as i64)
}

#[builtin]
fn gmp_sign(#[shown("GMP|string|int")] num: &Value) -> Throws<i64> {
    Ok(IBig::cmp(&*argument(num, 1)?, &IBig::ZERO) as i64)
}

/// The product of `base + offset` over the offsets. Halving keeps the factors alike in size, which multiplies fastest.
fn product(base: &IBig, offsets: Range<u64>) -> IBig {
    const SHORT_RUN: u64 = 16;
    if offsets.end - offsets.start <= SHORT_RUN {
        return offsets.map(|offset| base + offset).product();
    }
    let middle = offsets.start.midpoint(offsets.end);
    product(base, offsets.start..middle) * product(base, middle..offsets.end)
}

/// `top` × (`top` − 1) × …, with so many factors.
fn falling_product(top: &IBig, count: u64) -> Throws<IBig> {
    check_size(u128::from(count) * (top.bit_len() as u128).max(count.bit_len() as u128))?;
    Ok(product(&(top - count + 1), 0..count))
}

#[builtin(returns = "GMP")]
fn gmp_fact(#[shown("GMP|string|int")] num: &Value) -> Throws<Object> {
    let number = argument(num, 1)?;
    if *number < IBig::ZERO {
        return Err(argument_error(1, NOT_NEGATIVE));
    }
    falling_product(&number, u64::try_from(&*number).unwrap_or(u64::MAX)).map(wrap)
}

#[builtin(returns = "GMP")]
fn gmp_binomial(#[shown("GMP|string|int")] n: &Value, k: i64) -> Throws<Object> {
    let top = argument(n, 1)?;
    let mut count = u64::try_from(k).map_err(|_| argument_error(2, NOT_NEGATIVE))?;
    if *top >= IBig::ZERO {
        let others = &*top - count;
        if others < IBig::ZERO {
            return Ok(wrap(0));
        }
        count = count.min(u64::try_from(others).unwrap_or(u64::MAX));
    }
    Ok(wrap(falling_product(&top, count)? / falling_product(&count.into(), count)?))
}

pub fn power(base: &IBig, exponent: usize) -> Throws<IBig> {
    match base.unsigned_abs().bit_len() {
        _ if exponent == 0 => Ok(IBig::ONE),
        ..=1 => Ok(base.pow(2 - exponent % 2)),
        bits => check_size((bits as u128 - 1) * exponent as u128).map(|()| base.pow(exponent)),
    }
}

#[builtin(returns = "GMP")]
fn gmp_pow(#[shown("GMP|string|int")] num: &Value, exponent: i64) -> Throws<Object> {
    let base = argument(num, 1)?;
    power(&base, usize::try_from(exponent).map_err(|_| argument_error(2, NOT_NEGATIVE))?).map(wrap)
}

fn radicand(num: &Value) -> Throws<UBig> {
    argument(num, 1)?.as_ubig().cloned().ok_or_else(|| argument_error(1, NOT_NEGATIVE))
}

#[builtin(returns = "GMP")]
fn gmp_sqrt(#[shown("GMP|string|int")] num: &Value) -> Throws<Object> {
    Ok(wrap(radicand(num)?.sqrt()))
}

#[builtin]
fn gmp_sqrtrem(#[shown("GMP|string|int")] num: &Value) -> Throws<Array> {
    let (root, remainder) = radicand(num)?.sqrt_rem();
    Ok(list((root.into(), remainder.into())))
}

/// Rounds towards zero.
fn root(number: &IBig, degree: i64, too_small: &str) -> Throws<IBig> {
    if degree < 1 {
        return Err(argument_error(2, too_small));
    }
    if degree % 2 == 0 && *number < IBig::ZERO {
        return Err(argument_error(2, "must be odd if argument #1 ($a) is negative"));
    }
    Ok(if degree as usize > number.bit_len() + 1 || number.is_zero() {
        number.signum()
    } else {
        NthRoot::nth_root(number, degree as usize)
    })
}

#[builtin(returns = "GMP")]
fn gmp_root(#[shown("GMP|string|int")] num: &Value, nth: i64) -> Throws<Object> {
    root(&*argument(num, 1)?, nth, "must be greater than 0").map(wrap)
}

#[builtin]
fn gmp_rootrem(#[shown("GMP|string|int")] num: &Value, nth: i64) -> Throws<Array> {
    let number = argument(num, 1)?;
    let root = root(&number, nth, "must be greater than or equal to 1")?;
    let remainder = &*number - power(&root, nth as usize)?;
    Ok(list((root, remainder)))
}
