//! Integers of any size, with the interface and the results of GMP.

mod arithmetic;
mod bits;
mod class;
mod number_theory;
mod operators;
mod primes;
mod random;
mod text;

use std::rc::Rc;

use dashu_int::IBig;
use sengi_core::error::{argument_error, argument_label, argument_mismatch, deprecated, value_error};
use sengi_core::{Array, Throws, Value, View, constants, stack};

use crate::class::wrap;
use crate::operators::{Unfit, operand};

constants! {
    const GMP_ROUND_ZERO: i64 = 0;
    const GMP_ROUND_PLUSINF: i64 = 1;
    const GMP_ROUND_MINUSINF: i64 = 2;
    const GMP_VERSION: &str = "6.3.0";
    const GMP_MSW_FIRST: i64 = 1;
    const GMP_LSW_FIRST: i64 = 2;
    const GMP_LITTLE_ENDIAN: i64 = 4;
    const GMP_BIG_ENDIAN: i64 = 8;
    const GMP_NATIVE_ENDIAN: i64 = 16;
}

const TYPE: &str = "GMP|string|int";
const NOT_NEGATIVE: &str = "must be greater than or equal to 0";
/// Half a gigabyte. A small argument can ask for a result that would take all memory and hours.
const MOST_BITS: u128 = 1 << 32;

fn check_size(bits: u128) -> Throws<()> {
    if bits > MOST_BITS {
        Err(value_error(format_args!("The result would have more than {MOST_BITS} bits")))
    } else {
        Ok(())
    }
}

/// The argument of that number.
fn argument(value: &Value, number: usize) -> Throws<Rc<IBig>> {
    let is_exact = matches!(value.view(), View::Object(_) | View::String(_) | View::Int(_));
    if !is_exact && stack::is_caller_strict() {
        return Err(argument_mismatch(number, TYPE, value));
    }
    if value.is_null() {
        let label = argument_label(number).to_string();
        let parameter = label.split_once("Argument ").map_or("", |(_, parameter)| parameter);
        deprecated(format_args!("Passing null to parameter {parameter} of type {TYPE} is deprecated"))?;
        return Ok(IBig::ZERO.into());
    }
    operand(value)?.map_err(|unfit| match unfit {
        Unfit::Text => argument_error(number, "is not an integer string"),
        Unfit::Type => argument_mismatch(number, TYPE, value),
    })
}

/// The first two arguments.
fn pair(first: &Value, second: &Value) -> Throws<(Rc<IBig>, Rc<IBig>)> {
    Ok((argument(first, 1)?, argument(second, 2)?))
}

fn list(numbers: (IBig, IBig)) -> Array {
    Array::list(<[IBig; 2]>::from(numbers).map(wrap))
}
