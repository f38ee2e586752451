//! Elements of objects, through `ArrayAccess`.

use sengi_abi::operator::Action;

use super::{Change, modify_temporary, quick};
use crate::class::ArrayAccess;
use crate::error::{E_NOTICE, error, report};
use crate::object::Access;
use crate::object::read::Reading;
use crate::value::slot::Slot;
use crate::{Object, Tag, Throws, Value};

#[inline]
fn methods(object: &Object) -> Throws<&'static ArrayAccess> {
    let class = object.class().data();
    class
        .magic
        .array_access
        .as_ref()
        .ok_or_else(|| error(format_args!("Cannot use object of type {} as array", object.class())))
}

/// The list and the position of an element that needs no method.
#[inline(always)]
fn indexed<'a>(object: &'a Object, key: &Value) -> Option<(&'a Slot, usize)> {
    let (list, index) = (object.slot(object.class().magic.array_access.as_ref()?.indexed?), key.as_int()?);
    Some((list, list.peek(|list| list.as_array()?.position_of(index))?))
}

fn access(key: &Value) -> Access<'_> {
    if key.is_undef() { Access::NextElement } else { Access::Element(key) }
}

pub fn read(object: &Object, key: &Value, reading: Reading) -> Throws<Value> {
    if let Some(overloads) = object.overloaded_elements() {
        return overloads.read_as(object, Access::Element(key), reading);
    }
    if reading == Reading::Quiet && !isset(object, key)? {
        return Ok(Value::NULL);
    }
    match indexed(object, key).and_then(|(list, position)| list.peek(|list| list.as_array()?.value_at(position))) {
        Some(element) => Ok(element),
        None => methods(object)?.get.call_on(object, [key.clone()]),
    }
}

pub fn isset(object: &Object, key: &Value) -> Throws<bool> {
    if let Some(overloads) = object.overloaded_elements() {
        return overloads.isset(object, Access::Element(key));
    }
    Ok(methods(object)?.exists.call_on(object, [key.clone()])?.is_truthy())
}

/// `$object[$key] = $value`, with no use for the result.
#[inline(never)]
pub fn assign(object: Object, key: &Value, value: Value) -> Throws<()> {
    if let Some(overloads) = object.overloaded_elements() {
        return overloads.write(&object, access(key), &value);
    }
    let stored = match indexed(&object, key) {
        Some((list, _)) => list.edit(|list| match list.as_array_mut() {
            Some(list) => quick::store(list, key, value),
            None => Err(value),
        }),
        None => Err(value),
    };
    let key = || key.clone().defined().unwrap_or_default();
    stored.or_else(|value| methods(&object)?.set.call_stored((&object).into(), [key(), value])).map(drop)
}

pub fn modify(object: &Object, change: Change) -> Throws<Value> {
    if let Some(overloads) = object.overloaded_elements() {
        return overloads.modify(object, access(&change.keys[0]), Change { keys: &change.keys[1..], ..change });
    }
    let methods = methods(object)?;
    let (key, rest) = (change.keys[0].clone().defined().unwrap_or_default(), &change.keys[1..]);
    let write = |value: Value| methods.set.call_on(object, [key.clone(), value.clone()]).map(|_| value);
    match change.action {
        _ if !rest.is_empty() => {}
        Action::Assign => return write(change.operand),
        Action::Unset => return methods.unset.call_on(object, [key]).map(|_| Value::NULL),
        Action::Compound(_) => return change.update(methods.get.call_on(object, [key.clone()])?, write),
        _ => {}
    }
    let element = methods.reference.call_stored(object.into(), [key])?;
    if !matches!(element.tag(), Tag::Ref | Tag::Object) {
        report(
            E_NOTICE,
            format_args!("Indirect modification of overloaded element of {} has no effect", object.class()),
        )?;
    }
    if rest.is_empty() && change.action == Action::BindReference {
        return Err(error("Cannot assign by reference to an array dimension of an object"));
    }
    modify_temporary(element, Change { keys: rest, ..change })
}
