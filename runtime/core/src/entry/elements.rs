//! Entries for arrays, references and writes to variables.

use std::mem::ManuallyDrop;
use std::ptr;

use sengi_abi::layout::HashEntry;
use sengi_abi::operator::Action;

use super::{Cache, Memory, OwnedList};
use crate::error::error;
use crate::iteration::Iteration;
use crate::object::read::Reading;
use crate::place::{Change, Place, element, overloaded, quick};
use crate::value::slot::Slot;
use crate::{Array, Key, Reference, Tag, Throws, Value, View, collector};

#[inline(always)]
pub fn new_list(elements: OwnedList) -> Value {
    // SAFETY: the list is owned.
    unsafe { Array::adopt_list(elements.0.all()) }.into()
}

#[inline(always)]
pub fn new_shaped(elements: OwnedList, template: &Value) -> Value {
    // SAFETY: the list is owned, and has a value for each key.
    template.as_array().map(|template| unsafe { template.adopt_shaped(elements.0.all()) }).into()
}

pub fn array_insert(array: Value, key: &Value, value: Value) -> Throws<Array> {
    let mut array = array.into_array().unwrap_or_default();
    if let Some(reference) = value.as_reference() {
        collector::references::watch(reference);
        collector::collect_if_due()?;
    }
    if key.is_undef() {
        array.try_push(value)?
    } else {
        array.insert(key.to_key()?, value)
    }
    Ok(array)
}

pub fn copy_element(array: Value, source: &Value, key: &Value) -> Value {
    let mut array = array.into_array().unwrap_or_default();
    if let Some((source, key)) = source.as_array().zip(key.plain_key())
        && let Some(element) = source.get_stored(key)
    {
        array.add(key, element);
    }
    array.into()
}

pub fn array_spread(array: Value, source: &Value) -> Throws<Array> {
    let mut array = array.into_array().unwrap_or_default();
    if let Some(source) = source.as_array().filter(|source| source.is_packed() && array.is_packed()) {
        array.push_run(source, 0..source.len());
        return Ok(array);
    }
    if let Some(source) =
        source.as_array().filter(|source| source.has_only_names() && array.is_packed() && array.is_empty())
    {
        return Ok(source.rewound_copy());
    }
    let mut add = |key, value: Value| match key {
        Key::Int(_) => array.try_push(value),
        key => {
            array.insert(key, value);
            Ok(())
        }
    };
    match source.view() {
        View::Array(source) => source.stored_iter().try_for_each(|(key, value)| add(key, value))?,
        View::Object(source) if source.class().is_traversable() => Iteration::of(source)?.for_each(|key, value| {
            add(
                key.plain_key().ok_or_else(|| error("Keys must be of type int|string during array unpacking"))?.into(),
                value,
            )
        })?,
        _ => return Err(crate::call::arguments::not_unpackable(source)),
    }
    Ok(array)
}

#[inline(always)]
pub fn array_find(array: &Value, key: &Value) -> ManuallyDrop<Value> {
    match (array.as_array(), key.plain_key()) {
        (Some(array), Some(key)) => array.lookup(key),
        _ => ManuallyDrop::new(Value::UNDEF),
    }
}

#[inline(always)]
pub fn array_find_named(array: &Value, key: &Value, cache: Option<&Cache>) -> ManuallyDrop<Value> {
    let find = |array: &Array| {
        let position = array.position_of(key.plain_key()?)?;
        cache?.guess(position * size_of::<HashEntry>());
        Some(array.lend(position))
    };
    array.as_array().and_then(find).unwrap_or(ManuallyDrop::new(Value::UNDEF))
}

#[inline(always)]
pub fn element_place(mut array: ManuallyDrop<Value>, key: &Value, cache: Option<&Cache>) -> Memory {
    let mut find = || {
        let array = array.as_array_mut().filter(|array| array.may_hold_counted())?;
        let position = array.position_of(key.plain_key()?)?;
        if let Some(cache) = cache {
            cache.guess(position * size_of::<HashEntry>());
        }
        Some(ptr::from_mut(array.stored_mut(position)))
    };
    Memory(find().unwrap_or_default())
}

#[inline(always)]
pub fn read_element(container: &Value, key: &Value) -> Throws<Value> {
    element::read(container, key, Reading::Loud)
}

#[inline(always)]
pub fn read_element_quietly(container: &Value, key: &Value) -> Throws<Value> {
    element::read(container, key, Reading::Quiet)
}

#[inline(always)]
pub fn read_list_element(container: &Value, key: &Value) -> Throws<Value> {
    element::read_listed(container, key)
}

#[inline(always)]
pub fn isset_element(container: &Value, key: &Value) -> Throws<bool> {
    element::isset(container, key)
}

pub fn new_reference(value: Value) -> Value {
    Reference::new(value).into()
}

#[inline(always)]
pub fn modify(operand: Value, keys: &[Value], root: &Slot, action: Action) -> Throws<Value> {
    if let ([key], Action::Assign, Tag::Object) = (keys, action, root.tag()) {
        return assign_element_otherwise(operand.clone(), key, root).map(|()| operand);
    }
    Place::variable(root).modify(Change { action, operand, keys })
}

#[inline(always)]
pub fn assign_element(value: Value, key: &Value, root: &Slot) -> Throws<()> {
    // SAFETY: storing runs no PHP code.
    let container = unsafe { &mut *Place::variable(root).target().as_ptr() };
    if quick::store_byte(container, key, &value).is_some() {
        return Ok(());
    }
    // What is left over is the old element, or else the value, if the general path has to store it.
    let stored = match container.as_array_mut() {
        Some(array) => quick::store(array, key, value),
        None => Err(value),
    };
    stored.map_or_else(|value| assign_element_otherwise(value, key, root), |_old| Ok(()))
}

#[inline(never)]
fn assign_element_otherwise(value: Value, key: &Value, root: &Slot) -> Throws<()> {
    match root.get().into_object() {
        Some(object) => overloaded::assign(object, key, value),
        None => modify(value, std::slice::from_ref(key), root, Action::Assign).map(drop),
    }
}

#[inline(always)]
pub fn assign_variable(value: Value, root: &Slot) -> Throws<()> {
    if root.tag() == Tag::Ref {
        return Place::variable(root).assign(value).map(drop);
    }
    root.set(value);
    Ok(())
}
