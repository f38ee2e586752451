//! The position that every array carries: `current` and the functions that move it.

use sengi_core::error::deprecated;
use sengi_core::{Array, Key, Reference, Throws, Value, View, builtin};

use crate::not_an_array;

fn current_or_false(array: &Array) -> Value {
    array.cursor().and_then(|position| array.value_at(position)).unwrap_or(Value::FALSE)
}

/// Looks at an array, or at the properties of an object. Those start from the first at each call.
#[inline]
fn look<R>(value: &Value, function: &str, look: impl FnOnce(&Array) -> R) -> Throws<R> {
    match value.view() {
        View::Array(array) => Ok(look(array)),
        View::Object(object) => {
            deprecated(format_args!("Calling {function}() on an object is deprecated"))?;
            Ok(look(&object.to_array()?.iter().filter(|(key, _)| !key.to_str().starts_with(b"\0")).collect()))
        }
        _ => Err(not_an_array(1, value)),
    }
}

#[inline]
fn move_cursor(variable: &Reference, function: &str, target: impl Fn(&Array) -> Option<usize>) -> Throws<Value> {
    let step = |array: &mut Array| {
        array.set_cursor(target(array));
        current_or_false(array)
    };
    let value = variable.get();
    if value.as_array().is_none() {
        return look(&value, function, |properties| step(&mut properties.clone()));
    }
    drop(value);
    Ok(sengi_core::ArrayReference(variable).modify(step))
}

#[builtin(alias = "pos")]
fn current(#[shown("object|array")] array: &Value) -> Throws<Value> {
    look(array, "current", current_or_false)
}

#[builtin]
fn key(#[shown("object|array")] array: &Value) -> Throws<Option<Key>> {
    look(array, "key", |array| array.cursor().map(|position| array.key_at(position)))
}

#[builtin]
fn reset(#[shown("object|array")] array: &Reference) -> Throws<Value> {
    move_cursor(array, "reset", |_| Some(0))
}

#[builtin]
fn end(#[shown("object|array")] array: &Reference) -> Throws<Value> {
    move_cursor(array, "end", |array| array.positions().next_back())
}

#[builtin]
fn next(#[shown("object|array")] array: &Reference) -> Throws<Value> {
    move_cursor(array, "next", |array| array.position_from(array.cursor()? + 1))
}

#[builtin]
fn prev(#[shown("object|array")] array: &Reference) -> Throws<Value> {
    move_cursor(array, "prev", |array| array.position_before(array.cursor()?))
}
