//! Integers as bits, in two's complement with endless leading ones or zeros, and as bytes.

use std::rc::Rc;

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use sengi_core::error::argument_error;
use sengi_core::{Object, Throws, Value, builtin};

use crate::class::{state, wrap};
use crate::{
    GMP_BIG_ENDIAN, GMP_LITTLE_ENDIAN, GMP_LSW_FIRST, GMP_MSW_FIRST, GMP_NATIVE_ENDIAN, argument, check_size, pair,
};

/// The answer where there is no such bit, or no end of them.
const NONE: i64 = -1;

#[builtin(returns = "GMP")]
fn gmp_and(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Object> {
    pair(num1, num2).map(|(left, right)| wrap(&*left & &*right))
}

#[builtin(returns = "GMP")]
fn gmp_or(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Object> {
    pair(num1, num2).map(|(left, right)| wrap(&*left | &*right))
}

#[builtin(returns = "GMP")]
fn gmp_xor(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<Object> {
    pair(num1, num2).map(|(left, right)| wrap(&*left ^ &*right))
}

#[builtin(returns = "GMP")]
fn gmp_com(#[shown("GMP|string|int")] num: &Value) -> Throws<Object> {
    Ok(wrap(!&*argument(num, 1)?))
}

fn checked_index(index: i64) -> Throws<usize> {
    if index < 0 || index / 64 >= i32::MAX.into() {
        return Err(argument_error(2, format_args!("must be between 0 and {} * 64", i32::MAX)));
    }
    Ok(index as usize)
}

#[builtin]
fn gmp_setbit(#[php("GMP")] num: &Object, index: i64, #[default(true)] value: bool) -> Throws<()> {
    let (index, cell) = (checked_index(index)?, &state(num).0);
    if cell.borrow().bit(index) == value {
        return Ok(());
    }
    check_size(index as u128)?;
    // In place, so that setting bit after bit does not copy the number each time.
    let number = Rc::unwrap_or_clone(cell.take());
    let is_negative = number < IBig::ZERO;
    let mut bits = if is_negative { !number } else { number }.unsigned_abs();
    if value != is_negative {
        bits.set_bit(index)
    } else {
        bits.clear_bit(index)
    }
    cell.replace(Rc::new(if is_negative { !IBig::from(bits) } else { bits.into() }));
    Ok(())
}

#[builtin]
fn gmp_clrbit(#[php("GMP")] num: &Object, index: i64) -> Throws<()> {
    gmp_setbit(num, index, false)
}

#[builtin]
fn gmp_testbit(#[shown("GMP|string|int")] num: &Value, index: i64) -> Throws<bool> {
    Ok(argument(num, 1)?.bit(checked_index(index)?))
}

/// The first bit of that value from `start` on.
fn scan(number: &IBig, start: usize, wanted: bool) -> i64 {
    let last = start.max(number.bit_len() + 1);
    (start..=last).find(|&index| number.bit(index) == wanted).map_or(NONE, |index| index as i64)
}

#[builtin]
fn gmp_scan0(#[shown("GMP|string|int")] num1: &Value, start: i64) -> Throws<i64> {
    Ok(scan(&*argument(num1, 1)?, checked_index(start)?, false))
}

#[builtin]
fn gmp_scan1(#[shown("GMP|string|int")] num1: &Value, start: i64) -> Throws<i64> {
    Ok(scan(&*argument(num1, 1)?, checked_index(start)?, true))
}

fn count_ones(number: &IBig) -> i64 {
    number.as_ubig().map_or(NONE, |bits| bits.count_ones() as i64)
}

#[builtin]
fn gmp_popcount(#[shown("GMP|string|int")] num: &Value) -> Throws<i64> {
    Ok(count_ones(&*argument(num, 1)?))
}

#[builtin]
fn gmp_hamdist(#[shown("GMP|string|int")] num1: &Value, #[shown("GMP|string|int")] num2: &Value) -> Throws<i64> {
    pair(num1, num2).map(|(left, right)| count_ones(&(&*left ^ &*right)))
}

/// How a number is laid out in words.
struct Layout {
    word_size: usize,
    starts_low: bool,
    is_big_endian: bool,
}

impl Layout {
    fn new(word_size: i64, flags: i64) -> Throws<Layout> {
        if word_size < 1 {
            return Err(argument_error(2, "must be greater than or equal to 1"));
        }
        if (flags & (GMP_MSW_FIRST | GMP_LSW_FIRST)).count_ones() > 1 {
            return Err(argument_error(3, "cannot use multiple word order options"));
        }
        if (flags & (GMP_LITTLE_ENDIAN | GMP_BIG_ENDIAN | GMP_NATIVE_ENDIAN)).count_ones() > 1 {
            return Err(argument_error(3, "cannot use multiple endian options"));
        }
        Ok(Layout {
            word_size: word_size as usize,
            starts_low: flags & GMP_LSW_FIRST != 0,
            is_big_endian: flags & GMP_BIG_ENDIAN != 0,
        })
    }

    /// Turns bytes in this layout into little-endian ones, and those back.
    fn rearrange(&self, bytes: &mut [u8]) {
        if !self.starts_low {
            bytes.reverse();
        }
        if self.is_big_endian == self.starts_low {
            for word in bytes.chunks_mut(self.word_size) {
                word.reverse();
            }
        }
    }
}

#[builtin(returns = "GMP")]
fn gmp_import(
    data: &[u8],
    #[default(1)] word_size: i64,
    #[default(GMP_MSW_FIRST | GMP_NATIVE_ENDIAN)] flags: i64,
) -> Throws<Object> {
    let (layout, mut bytes) = (Layout::new(word_size, flags)?, data.to_vec());
    if !bytes.len().is_multiple_of(layout.word_size) {
        return Err(argument_error(1, "must be a multiple of argument #2 ($word_size)"));
    }
    layout.rearrange(&mut bytes);
    Ok(wrap(UBig::from_le_bytes(&bytes)))
}

#[builtin]
fn gmp_export(
    #[shown("GMP|string|int")] num: &Value,
    #[default(1)] word_size: i64,
    #[default(GMP_MSW_FIRST | GMP_NATIVE_ENDIAN)] flags: i64,
) -> Throws<Vec<u8>> {
    let (magnitude, layout) = ((&*argument(num, 1)?).unsigned_abs(), Layout::new(word_size, flags)?);
    if !magnitude.is_zero() && layout.word_size > isize::MAX as usize / 8 {
        return Err(argument_error(2, "is too large for argument #1 ($num)"));
    }
    let mut bytes = magnitude.to_le_bytes().into_vec();
    bytes.resize(magnitude.bit_len().div_ceil(8).next_multiple_of(layout.word_size), 0);
    layout.rearrange(&mut bytes);
    Ok(bytes)
}
