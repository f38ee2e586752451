//! Reducing an array to a number or an extreme.

use std::cmp::Ordering;

use sengi_core::abi::operator::BinaryOp;
use sengi_core::abi::scalar::arithmetic;
use sengi_core::error::{E_WARNING, argument_error, report, warning};
use sengi_core::value::compare::compare;
use sengi_core::value::convert::native_number;
use sengi_core::value::numeric;
use sengi_core::{Array, Number, Throws, Value, View, builtin, stack};

use crate::not_an_array;

/// The first of the values that no later one beats.
#[inline(always)]
fn extreme(
    mut best: Value,
    others: impl Iterator<Item = Value>,
    wanted: Ordering,
    beats: impl Fn(&Value, &Value) -> Throws<bool>,
) -> Throws<Value> {
    for other in others {
        let is_better = match (other.as_int(), best.as_int()) {
            (Some(other), Some(best)) => other.cmp(&best) == wanted,
            _ => beats(&other, &best)?,
        };
        if is_better {
            best = other;
        }
    }
    Ok(best)
}

/// Whether both are numbers and one is NaN.
fn are_unordered_numbers(left: &Value, right: &Value) -> bool {
    let is_nan = |value: &Value| value.as_float().is_some_and(f64::is_nan);
    (is_nan(left) && right.as_number().is_some()) || (is_nan(right) && left.as_number().is_some())
}

// Values that do not compare are greater either way round, so it matters which is on the left. That differs between
// arguments, elements, and the two arguments of a call by name.

#[inline(always)]
fn extreme_argument(value: &Value, values: &[Value], wanted: Ordering) -> Throws<Value> {
    if values.is_empty() {
        return match value.as_array().and_then(Array::as_ints) {
            Some(&[first, ref rest @ ..]) => {
                Ok(rest.iter().fold(first, |best, &int| if int.cmp(&best) == wanted { int } else { best }).into())
            }
            _ => extreme_element(value, wanted),
        };
    }
    extreme(value.clone(), values.iter().cloned(), wanted, |other, best| {
        let is_pair_for_max = wanted.is_gt() && values.len() == 1;
        if are_unordered_numbers(other, best) {
            Ok(is_pair_for_max && stack::frames().next().is_some_and(|frame| frame.is_called_by_name()))
        } else if is_pair_for_max {
            Ok(compare(best, other)?.is_lt())
        } else {
            Ok(compare(other, best)? == wanted)
        }
    })
}

fn extreme_element(value: &Value, wanted: Ordering) -> Throws<Value> {
    let array = value.as_array().ok_or_else(|| not_an_array(1, value))?;
    let mut values = array.values();
    let first = values.next().ok_or_else(|| argument_error(1, "must contain at least one element"))?;
    extreme(first, values, wanted, |other, best| Ok(compare(best, other)? == wanted.reverse()))
}

#[builtin(frameless, intrinsic = Min, predicts = AnArgument)]
fn min(value: &Value, values: &[Value]) -> Throws<Value> {
    extreme_argument(value, values, Ordering::Less)
}

#[builtin(frameless, intrinsic = Max, predicts = AnArgument)]
fn max(value: &Value, values: &[Value]) -> Throws<Value> {
    extreme_argument(value, values, Ordering::Greater)
}

/// What an element counts as in a sum or a product, if it counts.
#[cold]
fn operand(value: &Value, operation: &str) -> Throws<Option<Number>> {
    let number = match value.view() {
        View::Null | View::Bool(_) => return Ok(Some(Number::Int(value.to_int()?))),
        View::String(text) => match numeric::prefix(text) {
            Some(prefix) if prefix.is_whole => return Ok(Some(prefix.number)),
            Some(prefix) => return report(E_WARNING, "A non-numeric value encountered").map(|()| Some(prefix.number)),
            None => Some(Number::Int(0)),
        },
        View::Object(object) if let Some(number) = native_number(object, None)? => return Ok(Some(number)),
        View::Resource(resource) => Some(Number::Int(resource.id())),
        _ => None,
    };
    warning(format_args!("{operation} is not supported on type {}", value.type_name()))?;
    Ok(number)
}

#[inline(always)]
fn fold(array: &Array, start: i64, op: BinaryOp, operation: &str) -> Throws<Number> {
    array.values().try_fold(Number::Int(start), |total, value| {
        let number = value.as_number().map_or_else(|| operand(&value, operation), |number| Ok(Some(number)))?;
        Ok(number.and_then(|number| arithmetic(op, total, number)).unwrap_or(total))
    })
}

#[builtin(predicts = Total, borrows)]
fn array_sum(array: &Array) -> Throws<Number> {
    if let Some(sum) = array.lent_iter().try_fold(0_i64, |sum, (_, value)| sum.checked_add(value.as_int()?)) {
        return Ok(Number::Int(sum));
    }
    fold(array, 0, BinaryOp::Add, "Addition")
}

#[builtin(predicts = Total, borrows)]
fn array_product(array: &Array) -> Throws<Number> {
    fold(array, 1, BinaryOp::Mul, "Multiplication")
}

#[builtin]
fn array_count_values(array: &Array) -> Throws<Array> {
    let mut counts = Array::new();
    for value in array.values() {
        match value.plain_key() {
            Some(key) => {
                let count = counts.get(key).and_then(|count| count.as_int()).unwrap_or(0);
                counts.insert(key, count + 1);
            }
            None => warning("Can only count string and integer values, entry skipped")?,
        }
    }
    Ok(counts)
}
