//! Common divisors, modular arithmetic and perfect powers.

use dashu_int::fast_div::ConstDivisor;
use dashu_int::monty::MontgomeryRepr;
use dashu_int::ops::{BitTest, ExtendedGcd, Gcd, RemEuclid, SquareRootRem, UnsignedAbs};
use dashu_int::{IBig, UBig};
use sengi_core::error::{argument_error, throw_new};
use sengi_core::{Array, Object, OrFalse, Throws, Value, builtin};

use crate::class::wrap;
use crate::primes::is_small_prime;
use crate::{NOT_NEGATIVE, argument, pair};

fn gcd(left: &IBig, right: &IBig) -> UBig {
    if left.is_zero() && right.is_zero() { UBig::ZERO } else { left.gcd(right) }
}

#[builtin(returns = "GMP")]
fn gmp_gcd(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Object> {
    pair(num1, num2).map(|(left, right)| wrap(gcd(&left, &right)))
}

#[builtin(returns = "GMP")]
fn gmp_lcm(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Object> {
    let (left, right) = pair(num1, num2)?;
    Ok(if left.is_zero() { wrap(0) } else { wrap((&*left / gcd(&left, &right) * &*right).unsigned_abs()) })
}

/// `g`, `s` and `t` with `g = a·s + b·t`, where `s` is as near to zero as it can be.
fn bezout(a: &IBig, b: &IBig) -> [IBig; 3] {
    if b.is_zero() {
        return [a.unsigned_abs().into(), a.signum(), IBig::ZERO];
    }
    let (g, s, _) = a.gcd_ext(b);
    let period = IBig::from(b.unsigned_abs() / &g);
    let mut s = IBig::from(s.rem_euclid(&period));
    let twice = &s << 1;
    if twice > period || twice == period && *a < IBig::ZERO {
        s -= period;
    }
    let g = IBig::from(g);
    let t = (&g - a * &s) / b;
    [g, s, t]
}

#[builtin]
fn gmp_gcdext(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Array> {
    let (a, b) = pair(num1, num2)?;
    Ok(["g", "s", "t"].into_iter().zip(bezout(&a, &b).map(wrap)).collect())
}

#[builtin(returns = "GMP|false")]
fn gmp_invert(
    #[shown("GMP|string|int")] num1: &Value,
    #[shown("GMP|string|int")] num2: &Value,
) -> Throws<OrFalse<Object>> {
    let (number, modulus) = pair(num1, num2)?;
    if modulus.is_zero() {
        return Err(throw_new("DivisionByZeroError", "Division by zero"));
    }
    let (divisor, inverse, _) = (&*number).gcd_ext(&*modulus);
    Ok(divisor.is_one().then(|| wrap(inverse.rem_euclid(&*modulus))).into())
}

pub fn modular_power(base: UBig, exponent: &UBig, modulus: &UBig) -> UBig {
    if modulus.is_one() {
        UBig::ZERO
    } else if modulus.bit(0) {
        MontgomeryRepr::new(modulus.clone()).reduce(base).pow(exponent).residue()
    } else {
        ConstDivisor::new(modulus.clone()).reduce(base).pow(exponent).residue()
    }
}

#[builtin(returns = "GMP")]
fn gmp_powm(
    #[shown("GMP|string|int")] num: &Value,
    #[shown("GMP|string|int")] exponent: &Value,
    #[shown("GMP|string|int")] modulus: &Value,
) -> Throws<Object> {
    let ((base, exponent), modulus) = (pair(num, exponent)?, argument(modulus, 3)?);
    let exponent = exponent.as_ubig().ok_or_else(|| argument_error(2, NOT_NEGATIVE))?;
    if modulus.is_zero() {
        return Err(throw_new("DivisionByZeroError", "Modulo by zero"));
    }
    Ok(wrap(modular_power((&*base).rem_euclid(&*modulus), exponent, &(&*modulus).unsigned_abs())))
}

/// The symbol (`top`/`bottom`), by quadratic reciprocity.
pub fn kronecker(top: &IBig, bottom: &IBig) -> i64 {
    let Some(twos) = bottom.trailing_zeros() else { return top.unsigned_abs().is_one().into() };
    if twos > 0 && !top.bit(0) {
        return 0;
    }
    // (2/n) is −1 where n is 3 or 5 modulo 8.
    let two_flips = |number: &IBig, count: usize| count % 2 == 1 && number.bit(1) != number.bit(2);
    let mut is_negative = two_flips(top, twos) != (*bottom < IBig::ZERO && *top < IBig::ZERO);
    let mut bottom = IBig::from(bottom.unsigned_abs() >> twos);
    let mut top = IBig::from(top.rem_euclid(&bottom));
    while let Some(twos) = top.trailing_zeros() {
        top >>= twos;
        is_negative ^= two_flips(&bottom, twos) != (top.bit(1) && bottom.bit(1));
        (top, bottom) = (bottom % &top, top);
    }
    match (bottom.is_one(), is_negative) {
        (false, _) => 0,
        (true, false) => 1,
        (true, true) => -1,
    }
}

/// The other two symbols are special cases of it.
#[builtin(alias = "gmp_jacobi", alias = "gmp_legendre")]
fn gmp_kronecker(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<i64> {
    pair(num1, num2).map(|(top, bottom)| kronecker(&top, &bottom))
}

pub fn is_square(number: &UBig) -> bool {
    number.sqrt_rem().1.is_zero()
}

#[builtin]
fn gmp_perfect_square(#[shown("GMP|string|int")] num: &Value) -> Throws<bool> {
    Ok(argument(num, 1)?.as_ubig().is_some_and(is_square))
}

#[builtin]
fn gmp_perfect_power(#[shown("GMP|string|int")] num: &Value) -> Throws<bool> {
    let number = argument(num, 1)?;
    let (magnitude, least_degree) = ((&*number).unsigned_abs(), if *number < IBig::ZERO { 3 } else { 2 });
    let twos = magnitude.trailing_zeros().unwrap_or(0);
    let mut degrees =
        (least_degree..magnitude.bit_len()).filter(|&degree| twos.is_multiple_of(degree) && is_small_prime(degree));
    Ok(magnitude <= UBig::ONE || degrees.any(|degree| magnitude.nth_root_with_exact(degree).1))
}
