//! Arithmetic, bitwise operators, `++` and `--` on any values.

use sengi_abi::operator::BinaryOp;
use sengi_abi::scalar::arithmetic;

use super::convert::{float_string_to_int, float_to_int_implicitly, native_number};
use super::numeric;
use crate::error::{deprecate, throw_new, type_error, warn};
use crate::{Array, Number, Str, Thrown, Throws, Value, View};

/// `left op right`.
#[inline]
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Throws<Value> {
    if let (Some(left), Some(right)) = (left.as_number(), right.as_number())
        && let Some(result) = arithmetic(op, left, right)
    {
        return Ok(result.into());
    }
    convert_and_apply(op, left, right)
}

/// The number that an operand stands for, if taking it so says nothing and runs nothing.
#[inline(always)]
fn quiet_number(operand: &Value) -> Option<Number> {
    match operand.view() {
        View::Null => Some(Number::Int(0)),
        View::Bool(value) => Some(Number::Int(value.into())),
        View::String(text) => numeric::parse_short(text).map(Number::Int),
        _ => operand.as_number(),
    }
}

/// The int that a number is exactly, as the results of `floor` and `round` are.
#[inline(always)]
fn whole_number(operand: &Value) -> Option<Number> {
    match operand.as_number()? {
        Number::Float(float) => {
            (numeric::fits_int(float) && float as i64 as f64 == float).then_some(Number::Int(float as i64))
        }
        int => Some(int),
    }
}

fn convert_and_apply(op: BinaryOp, left: &Value, right: &Value) -> Throws<Value> {
    use BinaryOp::*;
    if matches!(op, Add | Sub | Mul | Div | Mod)
        && let Some(left) = quiet_number(left)
        && let Some(right) = quiet_number(right)
        && let Some(result) = arithmetic(op, left, right)
    {
        return Ok(result.into());
    }
    if matches!(op, Mod | BitAnd | BitOr | BitXor | Shl | Shr)
        && let Some(left) = whole_number(left)
        && let Some(right) = whole_number(right)
        && let Some(result) = arithmetic(op, left, right)
    {
        return Ok(result.into());
    }
    match (op, left.view(), right.view()) {
        (Concat, ..) => return Ok(Str::concat(&[&left.to_str()?, &right.to_str()?]).into()),
        (Add, View::Array(left), View::Array(right)) => {
            let mut sum = left.clone();
            add_missing(&mut sum, right);
            return Ok(sum.into());
        }
        (BitAnd | BitOr | BitXor, View::String(left), View::String(right)) => {
            return Ok(bytewise(op, left, right).into());
        }
        _ => {}
    }
    if let Some(result) = overloaded(op, left, right)? {
        return Ok(result);
    }
    let operand = |value: &Value| {
        let number = operand(value)?.ok_or_else(|| unsupported(op, left, right))?;
        Ok(match (number, value.as_str()) {
            _ if matches!(op, Add | Sub | Mul | Div | Pow) => number,
            (Number::Int(_), _) => number,
            (Number::Float(float), Some(text)) => Number::Int(float_string_to_int(float, text)?),
            (Number::Float(float), None) => Number::Int(float_to_int_implicitly(float)?),
        })
    };
    let (left, right) = (operand(left)?, operand(right)?);
    match (arithmetic(op, left, right), op) {
        (Some(result), _) => Ok(result.into()),
        (None, Pow) => {
            deprecate("Power of base 0 and negative exponent is deprecated")?;
            Ok(left.to_float().powf(right.to_float()).into())
        }
        (None, Div) => Err(throw_new("DivisionByZeroError", "Division by zero")),
        (None, Mod) => Err(throw_new("DivisionByZeroError", "Modulo by zero")),
        (None, _) => Err(throw_new("ArithmeticError", "Bit shift by negative number")),
    }
}

/// What the built-in class of either operand makes of an operator. The left one is asked first.
fn overloaded(op: BinaryOp, left: &Value, right: &Value) -> Throws<Option<Value>> {
    for state in [left, right].into_iter().filter_map(|operand| operand.as_object()?.native_state()) {
        if let Some(result) = state.operate(op, left, right)? {
            return Ok(Some(result));
        }
    }
    Ok(None)
}

/// `+=` on arrays.
pub(crate) fn add_missing(sum: &mut Array, other: &Array) {
    // As when no options are given, and all are the defaults.
    if sum.is_packed() && sum.is_empty() && other.has_only_names() {
        return sum.keeping_positions(|sum| *sum = other.rewound_copy());
    }
    for (key, value) in other.lent_iter() {
        if !sum.contains(key) {
            sum.add(key, value.copied_element());
        }
    }
}

#[inline]
fn operand(value: &Value) -> Throws<Option<Number>> {
    match value.view() {
        View::String(text) => {
            let prefix = numeric::prefix(text);
            if prefix.is_some_and(|prefix| !prefix.is_whole) {
                warn("A non-numeric value encountered")?;
            }
            Ok(prefix.map(|prefix| prefix.number))
        }
        View::Object(object) => native_number(object, None),
        View::Array(_) | View::Resource(_) => Ok(None),
        _ => value.to_number().map(Some),
    }
}

#[cold]
fn unsupported(op: BinaryOp, left: &Value, right: &Value) -> Thrown {
    let symbol = ["+", "-", "*", "/", "%", "**", ".", "&", "|", "^", "<<", ">>"][op as usize];
    type_error(format_args!("Unsupported operand types: {} {symbol} {}", left.type_name(), right.type_name()))
}

fn bytewise(op: BinaryOp, left: &[u8], right: &[u8]) -> Str {
    let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
    Str::build(if op == BinaryOp::BitOr { long.len() } else { short.len() }, |bytes| {
        bytes.copy_from_slice(&long[..bytes.len()]);
        let pairs = bytes.iter_mut().zip(short);
        match op {
            BinaryOp::BitAnd => {
                for (byte, other) in pairs {
                    *byte &= other;
                }
            }
            BinaryOp::BitOr => {
                for (byte, other) in pairs {
                    *byte |= other;
                }
            }
            _ => {
                for (byte, other) in pairs {
                    *byte ^= other;
                }
            }
        }
    })
}

pub(crate) fn bit_not(value: &Value) -> Throws<Value> {
    match value.view() {
        View::Int(int) => Ok((!int).into()),
        View::Float(float) => Ok((!float_to_int_implicitly(float)?).into()),
        View::String(text) => Ok(text.iter().map(|byte| !byte).collect::<Vec<_>>().into()),
        _ => {
            let complement = value.as_object().and_then(|object| object.native_state()?.complement());
            complement.ok_or_else(|| type_error(format_args!("Cannot perform bitwise not on {}", value.value_name())))
        }
    }
}

/// The value after `++` (for [`BinaryOp::Add`]) or `--`.
pub(crate) fn step(op: BinaryOp, value: &Value) -> Throws<Value> {
    let is_up = op == BinaryOp::Add;
    if let Some(number) = value.as_number().or_else(|| numeric::parse(value.as_str()?)) {
        return binary(op, &number.into(), &1.into());
    }
    if let Some(result) = overloaded(op, value, &1.into())? {
        return Ok(result);
    }
    if let Some(number) = value.as_object().map_or(Ok(None), |object| native_number(object, None))? {
        return binary(op, &number.into(), &1.into());
    }
    let name = if is_up { "Increment" } else { "Decrement" };
    match value.view() {
        View::Null if is_up => return Ok(1.into()),
        View::Null | View::Bool(_) => {
            let kind = value.type_name();
            warn(format_args!(
                "{name} on type {kind} has no effect, this will change in the next major version of PHP"
            ))?;
        }
        View::String(text) if is_up => {
            deprecate("Increment on non-numeric string is deprecated, use str_increment() instead")?;
            return Ok(successor(text).into());
        }
        View::String(text) if text.is_empty() => {
            deprecate("Decrement on empty string is deprecated as non-numeric")?;
            return Ok((-1).into());
        }
        View::String(_) => deprecate("Decrement on non-numeric string has no effect and is deprecated")?,
        _ => return Err(type_error(format_args!("Cannot {} {}", name.to_lowercase(), value.type_name()))),
    }
    Ok(value.clone())
}

/// The string after this one, where letters and digits count like an odometer: `Az` gives `Ba`.
pub fn successor(text: &[u8]) -> Vec<u8> {
    let mut next = text.to_vec();
    for byte in next.iter_mut().rev() {
        match *byte {
            b'z' | b'Z' => *byte -= 25,
            b'9' => *byte = b'0',
            other => {
                *byte += u8::from(other.is_ascii_alphanumeric());
                return next;
            }
        }
    }
    next.insert(0, next.first().copied().filter(u8::is_ascii_alphabetic).unwrap_or(b'1'));
    next
}

#[cfg(test)]
mod tests {
    #[test]
    fn strings_count_like_an_odometer() {
        for (text, next) in [("", "1"), ("Az", "Ba"), ("zz", "aaa"), ("9z", "10a"), ("-z", "-a")] {
            assert_eq!(super::successor(text.as_bytes()), next.as_bytes());
        }
    }
}
