//! Arrays made from keys and values.

use sengi_core::array::MAX_LENGTH;
use sengi_core::error::{argument_error, warning};
use sengi_core::{Array, IntOrString, Key, Object, Str, Throws, Value, View, builtin, constants};

use crate::push_renumbered;

constants! {
    const CASE_LOWER: i64 = 0;
    const CASE_UPPER: i64 = 1;
}

#[builtin(predicts = ListOfLastArgument)]
fn array_fill(start_index: i64, count: i64, value: &Value) -> Throws<Array> {
    match usize::try_from(count) {
        Err(_) => Err(argument_error(2, "must be greater than or equal to 0")),
        Ok(count) if count > i32::MAX as usize => Err(argument_error(2, "is too large")),
        Ok(0) => Ok(Array::new()),
        Ok(count) if start_index == 0 => Ok(Array::filled(count, value)),
        Ok(count) => {
            let mut array = Array::with_hash_capacity(count);
            array.insert(start_index, value);
            (1..count).try_for_each(|_| array.try_push(value))?;
            Ok(array)
        }
    }
}

/// Each of the values under one of the keys, of which anything but an int is converted to a string first.
fn keyed(keys: &Array, values: impl Iterator<Item = Value>) -> Throws<Array> {
    let may_be_list = keys.values().next().is_none_or(|first| first.as_int() == Some(0));
    let mut array = if may_be_list { Array::new() } else { Array::with_hash_capacity(keys.len()) };
    for ((_, key), value) in keys.lent_iter().zip(values) {
        match key.plain_key() {
            Some(key) => array.insert(key, value),
            None => array.insert(key.dereferenced().to_str()?, value),
        }
    }
    Ok(array)
}

#[builtin]
fn array_fill_keys(keys: &Array, value: &Value) -> Throws<Array> {
    keyed(keys, std::iter::repeat_with(|| value.clone()))
}

#[builtin]
fn array_combine(keys: &Array, values: &Array) -> Throws<Array> {
    if keys.len() != values.len() {
        return Err(argument_error(1, "and argument #2 ($values) must have the same number of elements"));
    }
    keyed(keys, values.stored_values())
}

#[builtin]
fn array_flip(array: &Array) -> Throws<Array> {
    let mut flipped = Array::with_hash_capacity(array.len());
    for (key, value) in array.iter() {
        match value.plain_key() {
            Some(new_key) => flipped.insert(new_key, key),
            None => warning("Can only flip string and integer values, entry skipped")?,
        }
    }
    Ok(flipped)
}

#[builtin(pure)]
fn array_change_key_case(array: &Array, #[default(CASE_LOWER)] case: i64) -> Array {
    let change = |key| match key {
        Key::String(text) if case == CASE_LOWER => Key::String(text.lowercase()),
        Key::String(text) => Key::String(text.to_ascii_uppercase().into()),
        int => int,
    };
    array.stored_iter().map(|(key, value)| (change(key), value)).collect()
}

#[builtin]
fn array_pad(array: &Array, length: i64, value: &Value) -> Throws<Array> {
    let wanted = length.unsigned_abs() as usize;
    if wanted >= MAX_LENGTH {
        return Err(argument_error(2, "must not exceed the maximum allowed array size"));
    }
    if wanted <= array.len() {
        return Ok(array.clone());
    }
    let mut padded = if length < 0 { Array::filled(wanted - array.len(), value) } else { Array::new() };
    for (key, value) in array.stored_iter() {
        push_renumbered(&mut padded, key, value);
    }
    for _ in padded.len()..wanted {
        padded.push(value);
    }
    Ok(padded)
}

/// An element of an array, or a property that the caller can see.
#[inline(always)]
fn field(row: &Value, name: &Key) -> Throws<Option<Value>> {
    match row.view() {
        View::Array(array) => Ok(array.get(name)),
        View::Object(object) => visible_property(object, &name.to_str()),
        _ => Ok(None),
    }
}

fn visible_property(object: &Object, name: &Str) -> Throws<Option<Value>> {
    let scope = sengi_core::stack::caller_scope();
    let is_there = object.isset(name, scope)? || object.visible_properties(scope)?.contains(name);
    is_there.then(|| object.get(name, scope)).transpose()
}

#[builtin(reads_caller)]
fn array_column(
    array: &Array,
    column_key: Option<IntOrString>,
    #[default(null)] index_key: Option<IntOrString>,
) -> Throws<Array> {
    let [column_key, index_key] = [column_key, index_key].map(|name| match name? {
        IntOrString::Int(int) => Some(Key::Int(int)),
        IntOrString::String(text) => Some(text.clone().into()),
    });
    let mut column = match index_key {
        _ if array.is_empty() => return Ok(Array::new()),
        Some(_) => Array::with_hash_capacity(array.len()),
        None => Array::with_capacity(array.len()),
    };
    for row in array.values() {
        let Some(value) = column_key.as_ref().map_or_else(|| Ok(Some(row.clone())), |name| field(&row, name))? else {
            continue;
        };
        match index_key.as_ref().map_or(Ok(None), |name| field(&row, name))? {
            Some(index) => column.insert(index.to_key()?, value),
            None => column.try_push(value)?,
        }
    }
    Ok(column)
}
