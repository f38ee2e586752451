//! Counting, and finding keys and values.

use std::ops::Deref;

use sengi_core::array::Element;
use sengi_core::error::{E_DEPRECATED, argument_error, report, warning};
use sengi_core::value::compare::{equal, identical};
use sengi_core::value::numeric;
use sengi_core::{Array, Key, OrFalse, Throws, Value, View, builtin, bytes, constants};

constants! {
    const COUNT_NORMAL: i64 = 0;
    const COUNT_RECURSIVE: i64 = 1;
}

#[builtin(operation, alias = "sizeof", intrinsic = Count, borrows)]
fn count(#[php("Countable|array")] value: &Value, #[default(COUNT_NORMAL)] mode: i64) -> Throws<i64> {
    match (value.view(), mode) {
        (View::Array(array), COUNT_NORMAL) => Ok(array.len() as i64),
        (View::Array(array), COUNT_RECURSIVE) => count_recursively(array),
        (View::Object(object), COUNT_NORMAL | COUNT_RECURSIVE) => object.count(),
        _ => Err(argument_error(2, "must be either COUNT_NORMAL or COUNT_RECURSIVE")),
    }
}

fn count_recursively(array: &Array) -> Throws<i64> {
    let count = || {
        let mut nested = array.values().filter_map(Value::into_array);
        nested.try_fold(array.len() as i64, |total, inner| Ok(total + count_recursively(&inner)?))
    };
    array.guard_recursion(count).unwrap_or_else(|| warning("Recursion detected").map(|()| 0))
}

#[builtin(operation, frameless, alias = "key_exists", intrinsic = KeyExists)]
fn array_key_exists(#[shown("")] key: &Value, array: &Array) -> Throws<bool> {
    Ok(match key.view() {
        View::Int(int) => array.contains(int),
        View::String(text) => array.contains(text),
        View::Null => {
            report(
                E_DEPRECATED,
                "Using null as the key parameter for array_key_exists() is deprecated, use an empty string instead",
            )?;
            array.contains("")
        }
        _ => array.contains(key.to_key()?),
    })
}

#[builtin(pure)]
fn array_is_list(array: &Array) -> bool {
    array.is_list()
}

#[builtin(pure)]
fn array_key_first(array: &Array) -> Option<Key> {
    array.keys().next()
}

#[builtin(pure)]
fn array_key_last(array: &Array) -> Option<Key> {
    array.keys().next_back()
}

#[builtin(pure)]
fn array_first(array: &Array) -> Value {
    array.values().next().into()
}

#[builtin(pure)]
fn array_last(array: &Array) -> Value {
    array.values().next_back().into()
}

#[inline(always)]
fn is_match(needle: &Value, candidate: &Value, strict: bool) -> Throws<bool> {
    if strict { Ok(identical(needle, candidate)) } else { equal(needle, candidate) }
}

fn position_of_value(needle: &Value, haystack: &Array, strict: bool) -> Throws<Option<usize>> {
    if let (Some(wanted), Some(ints)) = (needle.as_int(), haystack.as_ints()) {
        return Ok(ints.iter().position(|&int| int == wanted));
    }
    // A string that is not numeric is equal to no other, even loosely.
    if let Some(wanted) = needle.as_str().filter(|wanted| strict || numeric::parse(wanted).is_none()) {
        return match haystack.as_stored_values() {
            Some(values) => {
                position_of_text(values.iter().enumerate(), wanted, |other| is_match(needle, other, strict))
            }
            None => position_of_text(positioned(haystack), wanted, |other| is_match(needle, other, strict)),
        };
    }
    for (position, value) in positioned(haystack) {
        if is_match(needle, &value, strict)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

#[inline(always)]
fn positioned(array: &Array) -> impl Iterator<Item = (usize, Element<'_>)> {
    array.positions().zip(array.lent_iter().map(|(_, element)| element))
}

/// The first element that is this text, or is no string and passes a test.
#[inline(always)]
fn position_of_text(
    elements: impl Iterator<Item = (usize, impl Deref<Target = Value>)>,
    wanted: &[u8],
    is_equal: impl Fn(&Value) -> Throws<bool>,
) -> Throws<Option<usize>> {
    // Names of one length mostly differ at the end.
    let last = wanted.last().copied();
    for (position, value) in elements {
        let is_wanted = match value.as_str() {
            Some(text) => text.len() == wanted.len() && text.last().copied() == last && bytes::same(text, wanted),
            None => is_equal(&value)?,
        };
        if is_wanted {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

#[builtin(frameless, borrows)]
fn in_array(needle: &Value, haystack: &Array, #[default(false)] strict: bool) -> Throws<bool> {
    Ok(position_of_value(needle, haystack, strict)?.is_some())
}

#[builtin]
fn array_search(needle: &Value, haystack: &Array, #[default(false)] strict: bool) -> Throws<OrFalse<Key>> {
    Ok(position_of_value(needle, haystack, strict)?.map(|position| haystack.key_at(position)).into())
}

#[builtin(predicts = ListOfKeys)]
fn array_keys(
    array: &Array,
    #[optional] filter_value: Option<&Value>,
    #[default(false)] strict: bool,
) -> Throws<Array> {
    let Some(wanted) = filter_value else { return Ok(Array::list(array.keys())) };
    let mut keys = Array::new();
    for (key, value) in array.iter() {
        if is_match(wanted, &value, strict)? {
            keys.push(key);
        }
    }
    Ok(keys)
}

#[builtin(pure, predicts = ListOfElements)]
fn array_values(array: &Array) -> Array {
    if array.is_packed() { array.clone() } else { Array::list(array.stored_values()) }
}
