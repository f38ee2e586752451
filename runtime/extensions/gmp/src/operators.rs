//! PHP's operators, where an operand is a `GMP` object.

use std::cmp::Ordering;
use std::rc::Rc;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, RemEuclid};
use sengi_core::abi::operator::BinaryOp;
use sengi_core::error::{throw_new, type_error, value_error};
use sengi_core::value::convert::float_to_int_implicitly;
use sengi_core::value::numeric::fits_int;
use sengi_core::{Throws, Value, View};

use crate::arithmetic::power;
use crate::class::{Integer, state};
use crate::{NOT_NEGATIVE, TYPE, check_size, text};

const NOT_AN_INTEGER: &str = "Number is not an integer string";

/// Why a value is no integer.
pub enum Unfit {
    Text,
    Type,
}

pub fn operand(value: &Value) -> Throws<Result<Rc<IBig>, Unfit>> {
    let number = match value.view() {
        View::Object(object) if object.native::<Integer>().is_some() || object.is_a("GMP") => {
            return Ok(Ok(state(object).get()));
        }
        View::Int(int) => Ok(int.into()),
        View::String(digits) => text::parse(digits, 0).ok_or(Unfit::Text),
        View::Bool(bool) => Ok(u8::from(bool).into()),
        View::Float(float) if fits_int(float) => Ok(float_to_int_implicitly(float)?.into()),
        _ => Err(Unfit::Type),
    };
    Ok(number.map(Rc::new))
}

fn required(value: &Value) -> Throws<Rc<IBig>> {
    operand(value)?.map_err(|unfit| match unfit {
        Unfit::Text => value_error(NOT_AN_INTEGER),
        Unfit::Type => type_error(format_args!("Number must be of type {TYPE}, {} given", value.type_name())),
    })
}

pub fn compare(left: &Value, right: &Value) -> Throws<Option<Ordering>> {
    if [left, right].iter().any(|side| side.is_null() || side.as_bool().is_some()) {
        return Ok(None);
    }
    Ok(Some(required(left)?.cmp(&required(right)?)))
}

/// `**`, `<<` and `>>`, whose right operand is a count.
fn apply_counted(op: BinaryOp, left: &Value, right: &Value) -> Throws<IBig> {
    let unsupported = || {
        let symbol = match op {
            BinaryOp::Pow => "**",
            BinaryOp::Shl => "<<",
            _ => ">>",
        };
        type_error(format_args!("Unsupported operand types: {} {symbol} {}", left.type_name(), right.type_name()))
    };
    let convert = |value: &Value| match (value.view(), operand(value)?) {
        (View::Bool(_), _) | (_, Err(Unfit::Type)) => Err(unsupported()),
        (_, Err(Unfit::Text)) => Err(value_error(NOT_AN_INTEGER)),
        (_, Ok(number)) => Ok(number),
    };
    // A count loses its fraction in silence.
    let count = if right.as_float().is_some() { Rc::new(right.to_int()?.into()) } else { convert(right)? };
    if *count < IBig::ZERO {
        return Err(value_error(format_args!(
            "{} {NOT_NEGATIVE}",
            if op == BinaryOp::Pow { "Exponent" } else { "Shift" }
        )));
    }
    let number = convert(left)?;
    // Beyond any size, only the count's parity matters.
    let count = usize::try_from(&*count).unwrap_or(usize::MAX - usize::from(!count.bit(0)));
    match op {
        BinaryOp::Pow => power(&number, count),
        BinaryOp::Shl if number.is_zero() => Ok(IBig::ZERO),
        BinaryOp::Shl => check_size(number.bit_len() as u128 + count as u128).map(|()| &*number << count),
        _ => Ok(&*number >> count.min(number.bit_len() + 1)),
    }
}

pub fn apply(op: BinaryOp, left: &Value, right: &Value) -> Throws<Option<IBig>> {
    if matches!(op, BinaryOp::Pow | BinaryOp::Shl | BinaryOp::Shr) {
        return apply_counted(op, left, right).map(Some);
    }
    let (left, right) = (required(left)?, required(right)?);
    let (left, right) = (&*left, &*right);
    Ok(Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div if right.is_zero() => return Err(throw_new("DivisionByZeroError", "Division by zero")),
        BinaryOp::Div => left / right,
        BinaryOp::Mod if right.is_zero() => return Err(throw_new("DivisionByZeroError", "Modulo by zero")),
        BinaryOp::Mod => left.rem_euclid(right).into(),
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        _ => return Ok(None),
    }))
}
