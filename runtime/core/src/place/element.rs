//! Reading `$container[$key]`.

use super::{overloaded, string_offset};
use crate::error::{type_error, warn};
use crate::object::read::Reading;
use crate::value::convert::illegal_offset;
use crate::{Tag, Throws, Value, View};

#[inline(always)]
pub fn read(container: &Value, key: &Value, reading: Reading) -> Throws<Value> {
    let (Some(array), Some(plain)) = (container.as_array(), key.plain_key()) else {
        return match container.as_object() {
            Some(object) => overloaded::read(object, key, reading),
            None => read_otherwise(container, key, reading),
        };
    };
    match array.lookup(plain) {
        found if !found.is_undef() => Ok(found.dereferenced()),
        _ if reading == Reading::Quiet => Ok(Value::NULL),
        _ => missing(key),
    }
}

#[cold]
#[inline(never)]
fn missing(key: &Value) -> Throws<Value> {
    warn(format_args!("Undefined array key {}", key.to_key()?)).map(|()| Value::NULL)
}

/// The container is no object.
#[inline(never)]
fn read_otherwise(container: &Value, key: &Value, reading: Reading) -> Throws<Value> {
    match container.view() {
        View::Array(_) => {
            read(container, &key.converted_key()?.ok_or_else(|| illegal_offset(key, "array"))?.into(), reading)
        }
        View::String(text) => string_offset::read(text, key, reading),
        _ if reading == Reading::Quiet => Ok(Value::NULL),
        _ => warn(format_args!("Trying to access array offset on {}", container.value_name())).map(|()| Value::NULL),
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

#[inline(always)]
pub fn isset(container: &Value, key: &Value) -> Throws<bool> {
    match container.as_array().zip(key.plain_key()).map(|(array, key)| array.lookup(key).tag()) {
        Some(tag) if tag != Tag::Ref => Ok(tag > Tag::Null),
        _ if let Some(object) = container.as_object() => overloaded::isset(object, key),
        _ => isset_otherwise(container, key),
    }
}

#[inline(never)]
fn isset_otherwise(container: &Value, key: &Value) -> Throws<bool> {
    match container.view() {
        View::String(text) => string_offset::isset(text, key),
        View::Array(_) => {
            let illegal =
                || type_error(format_args!("Cannot access offset of type {} in isset or empty", key.type_name()));
            Ok(!read(container, &key.converted_key()?.ok_or_else(illegal)?.into(), Reading::Quiet)?.is_null())
        }
        _ => Ok(false),
    }
}
