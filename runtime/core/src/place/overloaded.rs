//! Elements of objects: by a container's [shortcuts](crate::object::container), or else through `ArrayAccess`.

use sengi_abi::operator::Action;

use super::{Change, modify_temporary};
use crate::class::ArrayAccess;
use crate::error::{E_NOTICE, error, report};
use crate::object::Access;
use crate::object::container::Shortcuts;
use crate::object::read::Reading;
use crate::{Object, Reference, Tag, Throws, Value, collector};

#[inline]
fn methods(object: &Object) -> Throws<&'static ArrayAccess> {
    let class = object.class().data();
    class
        .magic
        .array_access
        .as_ref()
        .ok_or_else(|| error(format_args!("Cannot use object of type {} as array", object.class())))
}

#[inline(always)]
fn shortcuts(object: &Object) -> &'static Shortcuts {
    &object.class().data().magic.shortcuts
}

fn access(key: &Value) -> Access<'_> {
    if key.is_undef() { Access::NextElement } else { Access::Element(key) }
}

#[inline]
pub fn read(object: &Object, key: &Value, reading: Reading) -> Throws<Value> {
    let shortcuts = shortcuts(object);
    if let Some(container) = shortcuts.get
        && (reading == Reading::Loud || shortcuts.has.is_some())
        && let Some(element) = container.get(object, key)
    {
        return Ok(element);
    }
    read_by_method(object, key, reading)
}

#[inline(never)]
fn read_by_method(object: &Object, key: &Value, reading: Reading) -> Throws<Value> {
    if let Some(overloads) = object.overloaded_elements() {
        return overloads.read_as(object, Access::Element(key), reading);
    }
    if reading == Reading::Quiet && !isset(object, key)? {
        return Ok(Value::NULL);
    }
    methods(object)?.get.call_on(object, [key.clone()])
}

#[inline]
pub fn isset(object: &Object, key: &Value) -> Throws<bool> {
    match shortcuts(object).has.and_then(|container| container.has(object, key)) {
        Some(answer) => Ok(answer),
        None => isset_by_method(object, key),
    }
}

#[inline(never)]
fn isset_by_method(object: &Object, key: &Value) -> Throws<bool> {
    if let Some(overloads) = object.overloaded_elements() {
        return overloads.isset(object, Access::Element(key));
    }
    Ok(methods(object)?.exists.call_on(object, [key.clone()])?.is_truthy())
}

/// `$object[$key] = $value`, with no use for the result.
#[inline(always)]
pub fn assign(object: Object, key: &Value, value: Value) -> Throws<()> {
    write(&object, key, value)
}

#[inline(always)]
fn write(object: &Object, key: &Value, value: Value) -> Throws<()> {
    let is_stored = shortcuts(object).set.is_some_and(|container| match key.is_undef() {
        true => container.append(object, &value).is_some(),
        false => container.set(object, key, &value).is_some(),
    });
    if is_stored { Ok(()) } else { write_by_method(object, key, value) }
}

#[inline(never)]
fn write_by_method(object: &Object, key: &Value, value: Value) -> Throws<()> {
    if let Some(overloads) = object.overloaded_elements() {
        return overloads.write(object, access(key), &value);
    }
    let methods = methods(object)?;
    match key.is_undef() {
        true => methods.append.call_stored(object.into(), [Value::NULL, value]).map(drop),
        false => methods.set.call_stored(object.into(), [key.clone(), value]).map(drop),
    }
}

fn unset(object: &Object, key: &Value) -> Throws<()> {
    match shortcuts(object).remove.and_then(|container| container.remove(object, key)) {
        Some(_removed) => Ok(()),
        None => methods(object)?.unset.call_on(object, [key.clone()]).map(drop),
    }
}

/// An element that is about to be modified. It is a reference or an object, unless the change is in vain.
fn descend(object: &Object, key: &Value) -> Throws<Value> {
    let methods = methods(object)?;
    if key.is_undef() {
        return methods.next_reference.call_stored(object.into(), [Value::NULL]);
    }
    match shortcuts(object).get.and_then(|container| container.reference(object, key)) {
        Some(reference) => Ok(reference.into()),
        None => methods.reference.call_stored(object.into(), [key.clone()]),
    }
}

/// `$object[$key] = &$variable`, if the container can do that. It gives what is to be released.
fn bind(object: &Object, key: &Value, reference: &Reference) -> Option<Value> {
    let container = shortcuts(object).get.filter(|container| container.holds_references())?;
    let replaced = container.set(object, key, &reference.into())?;
    collector::references::watch(reference);
    Some(replaced)
}

pub fn modify(object: &Object, change: Change) -> Throws<Value> {
    let (key, rest) = (&change.keys[0], &change.keys[1..]);
    if shortcuts(object).container.is_none()
        && let Some(overloads) = object.overloaded_elements()
    {
        return overloads.modify(object, access(key), Change { keys: rest, ..change });
    }
    let store = |value: Value| write(object, key, value.clone()).map(|()| value);
    match change.action {
        _ if !rest.is_empty() => {}
        Action::Assign => return store(change.operand),
        Action::Unset => return unset(object, key).map(|()| Value::NULL),
        Action::Compound(_) => {
            let old = read(object, &key.clone().defined().unwrap_or_default(), Reading::Loud)?;
            return change.update(old, store);
        }
        Action::BindReference => {
            let reference = Reference::new(change.operand.clone());
            if bind(object, key, &reference).is_some() {
                return Ok(reference.get());
            }
        }
        _ => {}
    }
    let element = descend(object, key)?;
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
