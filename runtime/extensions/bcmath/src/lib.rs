//! Decimal numbers of any size, as strings and as `BcMath\Number`.

mod decimal;
mod functions;
mod number;
mod rounding;

use sengi_core::error::{argument_error, throw_new};
use sengi_core::{Thrown, Throws};

use crate::decimal::Decimal;

const LARGEST_SCALE: i64 = i32::MAX as i64;

fn checked_scale(scale: i64, argument: usize) -> Throws<usize> {
    if !(0..=LARGEST_SCALE).contains(&scale) {
        return Err(argument_error(argument, format_args!("must be between 0 and {LARGEST_SCALE}")));
    }
    Ok(scale as usize)
}

fn parsed(text: &[u8], argument: usize) -> Throws<Decimal> {
    Decimal::parse(text).ok_or_else(|| argument_error(argument, "is not well-formed"))
}

fn division_by_zero() -> Thrown {
    throw_new("DivisionByZeroError", "Division by zero")
}

fn modulo_by_zero() -> Thrown {
    throw_new("DivisionByZeroError", "Modulo by zero")
}

fn negative_power_of_zero() -> Thrown {
    throw_new("DivisionByZeroError", "Negative power of zero")
}
