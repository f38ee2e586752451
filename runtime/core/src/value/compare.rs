//! `===`, `==` and `<=>`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

pub use sengi_abi::numeric::{UNCOMPARABLE, compare_numbers as numbers, compare_strings as strings};

use super::slot::Slot;
use super::{float, numeric};
use crate::error::{E_NOTICE, error, report};
use crate::{Array, Number, Object, Str, Tag, Throws, Value, View};

const TOO_DEEP: &str = "Nesting level too deep - recursive dependency?";

/// `===`.
#[inline(always)]
pub fn identical(left: &Value, right: &Value) -> bool {
    match (left.view(), right.view()) {
        (View::Int(left), View::Int(right)) => left == right,
        (View::String(left), View::String(right)) => left == right,
        _ => identical_otherwise(left, right),
    }
}

fn identical_otherwise(left: &Value, right: &Value) -> bool {
    match (left.view(), right.view()) {
        (View::Null, View::Null) => true,
        (View::Float(left), View::Float(right)) => left == right,
        (View::Array(left), View::Array(right)) => identical_arrays(left, right),
        (View::Reference(_), _) | (_, View::Reference(_)) => identical(&left.dereferenced(), &right.dereferenced()),
        _ => left.tag() == right.tag() && left.payload() == right.payload(),
    }
}

fn identical_arrays(left: &Array, right: &Array) -> bool {
    if left.address() == right.address() || left.len() != right.len() {
        return left.len() == right.len();
    }
    if let (Some(left), Some(right)) = (left.as_ints(), right.as_ints()) {
        return left == right;
    }
    let elements = || match (left.as_stored_values(), right.as_stored_values()) {
        (Some(left), Some(right)) => left.iter().zip(right).all(|(left, right)| identical(left, right)),
        _ => left.iter().zip(right.iter()).all(|(left, right)| left.0 == right.0 && identical(&left.1, &right.1)),
    };
    left.guard_recursion(elements).unwrap_or_else(|| crate::error::fatal(TOO_DEEP))
}

/// `==`.
#[inline(always)]
pub fn equal(left: &Value, right: &Value) -> Throws<bool> {
    match (left.view(), right.view()) {
        (View::Int(left), View::Int(right)) => Ok(left == right),
        (View::String(left), View::String(right)) => {
            let may_be_numbers = numeric::may_be_numeric(left) && numeric::may_be_numeric(right);
            Ok(left == right || (may_be_numbers && strings(left, right) == Equal))
        }
        (View::Null, View::Null) => Ok(true),
        (View::Bool(left), View::Bool(right)) => Ok(left == right),
        (View::Null, View::String(text)) | (View::String(text), View::Null) => Ok(text.is_empty()),
        (View::Object(left), View::Object(right)) if left.class() == right.class() && left.class().is_enum() => {
            Ok(left == right)
        }
        _ => Ok(compare(left, right)? == Equal),
    }
}

fn number_and_string(number: Number, text: &Str) -> Ordering {
    match (numeric::parse(text), number) {
        (Some(other), _) => numbers(number, other),
        (None, Number::Int(int)) => Str::from_int(int).as_bytes().cmp(text),
        (None, Number::Float(number)) => float::to_str(number).as_bytes().cmp(text),
    }
}

/// `<=>`.
#[inline]
pub fn compare(left: &Value, right: &Value) -> Throws<Ordering> {
    match (left.as_number(), right.as_number()) {
        (Some(left), Some(right)) => Ok(numbers(left, right)),
        _ => compare_otherwise(left, right),
    }
}

fn compare_otherwise(left: &Value, right: &Value) -> Throws<Ordering> {
    use View::*;
    if (left.tag() == Tag::Object || right.tag() == Tag::Object)
        && let Some(order) = compare_natively(left, right)?
    {
        return Ok(order);
    }
    Ok(match (left.view(), right.view()) {
        (String(left), String(right)) => strings(left, right),
        (Reference(_), _) | (_, Reference(_)) => compare(&left.dereferenced(), &right.dereferenced())?,
        (Array(left), Array(right)) => arrays(left, right)?,
        (Object(left), Object(right)) => objects(left, right)?,
        (Null, String(text)) => 0.cmp(&text.len()),
        (String(text), Null) => text.len().cmp(&0),
        (Float(float), String(_)) | (String(_), Float(float)) if float.is_nan() => UNCOMPARABLE,
        (Int(_) | Float(_), String(text)) => number_and_string(left.to_number()?, text),
        (String(text), Int(_) | Float(_)) => number_and_string(right.to_number()?, text).reverse(),
        (Null | Bool(_), _) | (_, Null | Bool(_)) => left.is_truthy().cmp(&right.is_truthy()),
        (Object(object), _) | (_, Object(object)) if object.class().is_enum() => UNCOMPARABLE,
        (Object(object), _) => cast_like(object, right)?.map_or(Ok(Greater), |cast| compare(&cast, right))?,
        (_, Object(object)) => cast_like(object, left)?.map_or(Ok(Less), |cast| compare(left, &cast))?,
        (Array(_), _) => Greater,
        (_, Array(_)) => Less,
        _ => numbers(left.to_number()?, right.to_number()?),
    })
}

/// The order that either side's built-in class gives the two, if any.
#[inline(never)]
fn compare_natively(left: &Value, right: &Value) -> Throws<Option<Ordering>> {
    for state in [left, right].into_iter().filter_map(|side| side.as_object()?.native_state()) {
        if let Some(order) = state.compare_values(left, right)? {
            return Ok(Some(order));
        }
    }
    Ok(None)
}

/// An object as the type of what it is compared with.
fn cast_like(object: &Object, other: &Value) -> Throws<Option<Value>> {
    if other.as_number().is_some() {
        if let Some(number) = super::convert::native_number(object, Some(other.tag()))? {
            return Ok(Some(number.into()));
        }
        report(
            E_NOTICE,
            format_args!("Object of class {} could not be converted to {}", object.class(), other.type_name()),
        )?;
        return Ok(Some(1.into()));
    }
    let is_castable = other.as_str().is_some() && object.class().magic.to_string.is_some();
    is_castable.then(|| object.to_str().map(Value::from)).transpose()
}

pub fn arrays(left: &Array, right: &Array) -> Throws<Ordering> {
    if left.address() == right.address() || left.len() != right.len() {
        return Ok(left.len().cmp(&right.len()));
    }
    if let (Some(left), Some(right)) = (left.as_ints(), right.as_ints()) {
        return Ok(left.cmp(right));
    }
    let elements = || {
        for (key, value) in left.lent_iter() {
            let other = right.lookup(key);
            if is_plainly_equal(&value, &other) {
                continue;
            }
            let order = if other.is_undef() { UNCOMPARABLE } else { compare(&value, &other)? };
            if order != Equal {
                return Ok(order);
            }
        }
        Ok(Equal)
    };
    left.guard_recursion(elements).unwrap_or_else(|| Err(error(TOO_DEEP)))
}

/// Whether both are the very same value, of a kind that equals itself.
#[inline(always)]
fn is_plainly_equal(left: &Value, right: &Value) -> bool {
    matches!(left.tag(), Tag::Int | Tag::String) && left.tag() == right.tag() && left.payload() == right.payload()
}

fn first_difference(left: &[Slot], right: &[Slot]) -> Throws<Ordering> {
    for (left, right) in left.iter().zip(right) {
        if left.peek(|left| right.peek(|right| is_plainly_equal(left, right))) {
            continue;
        }
        let order = match (left.get().defined(), right.get().defined()) {
            (Some(left), Some(right)) => compare(&left, &right)?,
            (None, None) => Equal,
            _ => UNCOMPARABLE,
        };
        if order != Equal {
            return Ok(order);
        }
    }
    Ok(Equal)
}

fn objects(left: &Object, right: &Object) -> Throws<Ordering> {
    if left == right {
        return Ok(Equal);
    }
    if let Some(order) = left.native_state().map(|native| native.compare(left, right)).transpose()?.flatten() {
        return Ok(order);
    }
    if let Some(hook) = left.class().magic.compare
        && let Some(order) = hook.call_on(left, [right.into()])?.as_int()
    {
        return Ok(order.cmp(&0));
    }
    if let (Some(left), Some(right)) = (left.as_closure(), right.as_closure()) {
        return Ok(if left.wraps_the_same(right) { Equal } else { UNCOMPARABLE });
    }
    properties(left, right)
}

/// Compares objects in the ordinary way: by class, and then by properties.
pub fn properties(left: &Object, right: &Object) -> Throws<Ordering> {
    if left.class() != right.class() || left.class().is_enum() {
        return Ok(UNCOMPARABLE);
    }
    let (left, right) = (&left.initialized()?, &right.initialized()?);
    let all = || {
        let (own, other) = (left.dynamic_properties(), right.dynamic_properties());
        if own.len() != other.len() {
            return Ok(own.len().cmp(&other.len()));
        }
        match first_difference(left.slots(), right.slots())? {
            Equal => arrays(&own, &other),
            order => Ok(order),
        }
    };
    left.guard_recursion(all).unwrap_or_else(|| Err(error(TOO_DEEP)))
}
