//! Telling primes by the test of Baillie, Pomerance, Selfridge and Wagstaff, which no known composite passes.

use dashu_int::ops::{BitTest, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};
use sengi_core::{Object, Throws, Value, builtin};

use crate::argument;
use crate::class::wrap;
use crate::number_theory::{is_square, kronecker, modular_power};

/// Dividing by the odd numbers up to here rules out five of six odd numbers, for far less than one power costs.
const LARGEST_TRIAL: usize = 1000;
/// Below this GMP calls a number that passes certainly prime.
const CERTAIN_BELOW: u64 = 31 << 46;
/// The test counts for so many of the repetitions that a program asks for.
const WORTH_IN_ROUNDS: i64 = 24;

pub fn is_small_prime(number: usize) -> bool {
    number >= 2 && (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor))
}

/// Miller and Rabin's test, of an odd number.
fn passes_for_base(number: &UBig, base: UBig) -> bool {
    let below = number - 1_u8;
    let twos = below.trailing_zeros().unwrap_or(0);
    let mut power = modular_power(base, &(&below >> twos), number);
    if power.is_one() {
        return true;
    }
    for _ in 0..twos {
        if power == below {
            return true;
        }
        power = power.sqr() % number;
    }
    false
}

/// The strong Lucas test with Selfridge's parameters, of an odd number without small factors.
fn passes_lucas(number: &UBig) -> bool {
    if is_square(number) {
        return false;
    }
    let modulus = number.as_ibig();
    let mut discriminants = (5_i64..).step_by(2).map(|size| if size % 4 == 1 { size } else { -size });
    let Some(discriminant) = discriminants.find(|&candidate| kronecker(&candidate.into(), modulus) == -1) else {
        return false;
    };
    let q = (1 - discriminant) / 4;
    let reduce = |value: IBig| IBig::from(value.rem_euclid(modulus));
    let halve = |value: IBig| reduce(if value.bit(0) { value + modulus } else { value } >> 1);

    let above = number + 1_u8;
    let twos = above.trailing_zeros().unwrap_or(0);
    // The terms U and V and the power of Q, at the index that the leading bits of `above` spell.
    let (mut u, mut v, mut q_power) = (IBig::ZERO, IBig::from(2), IBig::ONE);
    for bit in (0..above.bit_len()).rev() {
        (u, v, q_power) = (reduce(u * &v), reduce(&v * &v - (&q_power << 1)), reduce(&q_power * &q_power));
        if above.bit(bit) {
            (u, v, q_power) = (halve(&u + &v), halve(u * discriminant + v), reduce(q_power * q));
        }
        if bit == twos && u.is_zero() || (1..=twos).contains(&bit) && v.is_zero() {
            return true;
        }
    }
    false
}

fn is_prime(number: &UBig) -> bool {
    if let Ok(small) = usize::try_from(number)
        && small <= LARGEST_TRIAL * LARGEST_TRIAL
    {
        return is_small_prime(small);
    }
    let has_small_factor = !number.bit(0) || (3..LARGEST_TRIAL).step_by(2).any(|divisor| number % divisor == 0);
    !has_small_factor && passes_for_base(number, 2_u8.into()) && passes_lucas(number)
}

/// 0 for a composite, 1 for what is probably prime, and 2 for what certainly is.
#[builtin]
fn gmp_prob_prime(#[shown("GMP|string|int")] num: &Value, #[default(10)] repetitions: i64) -> Throws<i64> {
    let number = (&*argument(num, 1)?).unsigned_abs();
    if !is_prime(&number) {
        return Ok(0);
    }
    if number < CERTAIN_BELOW.into() {
        return Ok(2);
    }
    let further_rounds = (i64::from(repetitions as i32) - WORTH_IN_ROUNDS).max(0) as usize;
    Ok((3_u64..).step_by(2).take(further_rounds).all(|base| passes_for_base(&number, base.into())).into())
}

#[builtin(returns = "GMP")]
fn gmp_nextprime(#[shown("GMP|string|int")] num: &Value) -> Throws<Object> {
    let mut candidate = argument(num, 1)?.as_ubig().cloned().unwrap_or_default() + 1_u8;
    while !is_prime(&candidate) {
        candidate += 1_u8;
    }
    Ok(wrap(candidate))
}
