//! Reading `$container[$key]`.

use super::{overloaded, string_offset};
use crate::error::{type_error, warn};
use crate::object::read::Reading;
use crate::value::convert::illegal_offset;
use crate::{Key, Throws, Value, View};

#[inline]
pub fn read(container: &Value, key: &Value, reading: Reading) -> Throws<Value> {
    if let (Some(array), Some(key)) = (container.as_array(), key.plain_key()) {
        return array.get(key).map_or_else(|| missing(key.into(), reading), Ok);
    }
    read_otherwise(container, key, reading)
}

#[inline(never)]
fn missing(key: Key, reading: Reading) -> Throws<Value> {
    if reading == Reading::Loud {
        warn(format_args!("Undefined array key {key}"))?;
    }
    Ok(Value::NULL)
}

fn read_otherwise(container: &Value, key: &Value, reading: Reading) -> Throws<Value> {
    match container.view() {
        View::Array(_) => {
            read(container, &key.converted_key()?.ok_or_else(|| illegal_key(key, reading))?.into(), reading)
        }
        View::String(text) => string_offset::read(text, key, reading),
        View::Object(object) => overloaded::read(object, key, reading),
        _ if reading == Reading::Quiet => Ok(Value::NULL),
        _ => warn(format_args!("Trying to access array offset on {}", container.value_name())).map(|()| Value::NULL),
    }
}

fn illegal_key(key: &Value, reading: Reading) -> crate::Thrown {
    match reading {
        Reading::Loud => illegal_offset(key, "array"),
        Reading::Quiet => {
            type_error(format_args!("Cannot access offset of type {} in isset or empty", key.type_name()))
        }
    }
}

/// As destructuring reads.
#[inline]
pub fn read_listed(container: &Value, key: &Value) -> Throws<Value> {
    match container.view() {
        View::Array(_) | View::Object(_) => read(container, key, Reading::Loud),
        View::Null => Ok(Value::NULL),
        _ => warn(format_args!("Cannot use {} as array", container.type_name())).map(|()| Value::NULL),
    }
}

#[inline]
pub fn isset(container: &Value, key: &Value) -> Throws<bool> {
    match container.view() {
        View::String(text) => string_offset::isset(text, key),
        View::Object(object) => overloaded::isset(object, key),
        _ => Ok(!read(container, key, Reading::Quiet)?.is_null()),
    }
}
