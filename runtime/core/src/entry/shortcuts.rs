//! The commonest cases of the commonest entries, in functions that call nothing and so save no registers.
//!
//! Each ends in a jump to the general entry for any other case, with its words as they came.

use std::mem::ManuallyDrop;

use super::{Flag, general, passed};
use crate::place::Place;
use crate::value::slot::Slot;
use crate::{Str, Tag, Value};

#[inline(always)]
fn glance(container: &Value, key: &Value) -> Option<ManuallyDrop<Value>> {
    container.as_array()?.glance(key)
}

/// A copy of the value of an element that is there.
#[inline(always)]
fn plain(element: &Value) -> Option<Value> {
    (!element.is_undef()).then(|| element.dereferenced())
}

pub extern "C" fn array_find(array: passed::Lent, key: passed::Lent) -> ManuallyDrop<Value> {
    match glance(&array, &key) {
        Some(element) => element,
        None => general::array_find(array, key),
    }
}

pub extern "C" fn array_find_named(
    array: passed::Lent,
    key: passed::Lent,
    cache: passed::Cache,
) -> ManuallyDrop<Value> {
    if let Some(cache) = cache
        && let Some((element, offset)) =
            array.as_array().and_then(|array| array.glance_near(&key, cache.target().addr()))
    {
        cache.guess(offset);
        return element;
    }
    general::array_find_named(array, key, cache)
}

pub extern "C" fn isset_element(container: passed::Lent, key: passed::Lent) -> Flag {
    if let (Some(text), Some(offset @ 0..)) = (container.as_str(), key.as_int()) {
        return Flag(((offset as usize) < text.len()).into());
    }
    match glance(&container, &key).map(|element| element.tag()) {
        Some(tag) if tag != Tag::Ref => Flag((tag > Tag::Null).into()),
        _ => general::isset_element(container, key),
    }
}

pub extern "C" fn read_element(container: passed::Lent, key: passed::Lent) -> Value {
    match glance(&container, &key).and_then(|element| plain(&element)) {
        Some(element) => element,
        None => general::read_element(container, key),
    }
}

pub extern "C" fn read_list_element(container: passed::Lent, key: passed::Lent) -> Value {
    match glance(&container, &key).and_then(|element| plain(&element)) {
        Some(element) => element,
        None => general::read_list_element(container, key),
    }
}

pub extern "C" fn read_element_quietly(container: passed::Lent, key: passed::Lent) -> Value {
    match glance(&container, &key) {
        Some(element) => plain(&element).unwrap_or(Value::NULL),
        None => general::read_element_quietly(container, key),
    }
}

pub extern "C" fn assign_element(value: passed::Owned, key: passed::Lent, root: passed::Slot) {
    let value = ManuallyDrop::new(value);
    // SAFETY: compiled code passes the address of a variable, and the value is only passed on if it was not stored.
    let stored = unsafe {
        let variable = Place::variable(Slot::from_mut(&mut *root.0)).target();
        (*variable.as_ptr()).as_array_mut().and_then(|array| array.store_at_a_glance(&key, &value))
    };
    if stored.is_none() {
        general::assign_element(ManuallyDrop::into_inner(value), key, root);
    }
}

pub extern "C" fn concat(parts: passed::LentList) -> Value {
    match Str::joined_at_once(parts.all()) {
        Some(joined) => joined.into(),
        None => general::concat(parts),
    }
}

/// A property of the class that the cache knows, as it is stored.
#[inline(always)]
fn glance_at_property(
    object: &Value,
    name: &Str,
    scope: passed::Class,
    cache: passed::Cache,
) -> Option<ManuallyDrop<Value>> {
    let (object, cache) = object.as_object().zip(cache)?;
    match cache.slot_in(object, scope) {
        // SAFETY: the copy is never dropped.
        Some(slot) => Some(ManuallyDrop::new(slot.peek(|value| unsafe { value.read_fresh() }))),
        None if cache.is_undeclared(object.class(), scope) => object.glance_at_dynamic(name),
        None => None,
    }
}

pub extern "C" fn read_property(
    object: passed::Lent,
    name: passed::Text,
    scope: passed::Class,
    cache: passed::Cache,
) -> Value {
    match glance_at_property(&object, &name, scope, cache).and_then(|stored| plain(&stored)) {
        Some(value) => value,
        None => general::read_property(object, name, scope, cache),
    }
}

pub extern "C" fn read_property_quietly(
    object: passed::Lent,
    name: passed::Text,
    scope: passed::Class,
    cache: passed::Cache,
) -> Value {
    match glance_at_property(&object, &name, scope, cache).and_then(|stored| plain(&stored)) {
        Some(value) => value,
        None => general::read_property_quietly(object, name, scope, cache),
    }
}

pub extern "C" fn isset_property(
    object: passed::Lent,
    name: passed::Text,
    scope: passed::Class,
    cache: passed::Cache,
) -> Flag {
    match glance_at_property(&object, &name, scope, cache).map(|stored| stored.tag()) {
        Some(tag) if !matches!(tag, Tag::Undef | Tag::Ref) => Flag((tag != Tag::Null).into()),
        _ => general::isset_property(object, name, scope, cache),
    }
}
