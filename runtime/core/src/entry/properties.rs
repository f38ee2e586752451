//! Entries for the properties of objects and classes.

use sengi_abi::layout::slot_offset;
use sengi_abi::operator::Action;
use sengi_abi::tag::Kinds;

use super::Cache;
use crate::class::Property;
use crate::error::{error, throw_new, warn};
use crate::object::lookup::{self, Found};
use crate::object::read::{Reading, uninitialized};
use crate::object::write::modify_non_object;
use crate::place::{Change, Place, quick};
use crate::process::lessons;
use crate::{Class, Key, Object, Str, Tag, Throws, Value};

#[inline(always)]
fn find(class: Class, name: &Str, scope: Option<Class>, cache: Option<&Cache>) -> Found {
    match cache.and_then(|cache| cache.property_of(class, scope)) {
        Some(property) => Found::Declared(property),
        None if cache.is_some_and(|cache| cache.is_undeclared(class, scope)) => Found::Dynamic,
        None => find_and_cache(class, name, scope, cache),
    }
}

#[inline(never)]
fn find_and_cache(class: Class, name: &Str, scope: Option<Class>, cache: Option<&Cache>) -> Found {
    let found = lookup::find(class, name, scope);
    if let (Some(cache), Found::Dynamic) = (cache, found) {
        cache.note_undeclared(class, scope);
    }
    if let (Some(cache), Found::Declared(property)) = (cache, found)
        && let Some(slot) = property.slot
        && !property.has_hooks()
    {
        let is_writable = property.is_freely_writable_from(scope);
        let accepted = property.declared.as_ref().map_or(Kinds::MIXED, |declared| declared.accepted);
        let is_news = lessons::are_wanted() && cache.is_empty();
        cache.fill(Some(class), scope, slot_offset(slot) as *const (), property);
        cache.accepts.set(if is_writable { accepted.bits().into() } else { 0 });
        if is_news {
            cache.note_lesson();
        }
    }
    found
}

/// The value of a property that is set, and that no hook stands before.
#[inline(always)]
fn plainly_stored(object: &Object, found: Found, name: &Str) -> Option<Value> {
    match found {
        Found::Declared(property) if !property.has_hooks() => object.raw(property),
        Found::Dynamic => object.dynamic_property(name),
        _ => None,
    }
}

#[inline(always)]
pub fn read_property(object: &Value, name: &Str, scope: Option<Class>, cache: Option<&Cache>) -> Throws<Value> {
    match object.as_object() {
        Some(object) => {
            let found = find(object.class(), name, scope, cache);
            plainly_stored(object, found, name).map_or_else(|| object.read(found, name, Reading::Loud), Ok)
        }
        None => {
            warn(format_args!("Attempt to read property \"{name}\" on {}", object.value_name())).map(|()| Value::NULL)
        }
    }
}

pub fn read_property_quietly(object: &Value, name: &Str, scope: Option<Class>, cache: Option<&Cache>) -> Throws<Value> {
    let Some(object) = object.as_object() else { return Ok(Value::NULL) };
    let found = find(object.class(), name, scope, cache);
    plainly_stored(object, found, name).map_or_else(|| object.read(found, name, Reading::Quiet), Ok)
}

#[inline(always)]
pub fn isset_property(object: &Value, name: &Str, scope: Option<Class>, cache: Option<&Cache>) -> Throws<bool> {
    object.as_object().map_or(Ok(false), |object| object.has(find(object.class(), name, scope, cache), name))
}

#[inline(always)]
pub fn modify_property(
    operand: Value,
    keys: &[Value],
    object: &Value,
    name: &Str,
    scope: Option<Class>,
    cache: Option<&Cache>,
    action: Action,
) -> Throws<Value> {
    let slot = object.as_object().zip(cache).and_then(|(object, cache)| cache.writable_slot(object, scope));
    if let (Some(slot), Some(cache), [], Action::Assign) = (slot, cache, keys, action)
        && cache.admits(&operand)
        && !matches!(slot.tag(), Tag::Undef | Tag::Ref)
    {
        slot.set(operand.clone());
        return Ok(operand);
    }
    match slot.and_then(|slot| quick::modify(slot, keys, action, &operand)) {
        Some(result) => Ok(result),
        None => modify_otherwise(operand, keys, object, name, scope, cache, action),
    }
}

#[inline(never)]
fn modify_otherwise(
    operand: Value,
    keys: &[Value],
    object: &Value,
    name: &Str,
    scope: Option<Class>,
    cache: Option<&Cache>,
    action: Action,
) -> Throws<Value> {
    let Some(object) = object.as_object() else {
        return modify_non_object(object, name, &Change { action, operand, keys });
    };
    match find(object.class(), name, scope, cache) {
        Found::Declared(property @ &Property { slot: Some(slot), get_hook: None, set_hook: None, .. })
            if property.is_freely_writable_from(scope) && !object.slot(slot).is_undef() && action != Action::Unset =>
        {
            Place::property(object.slot(slot), property).modify(Change { action, operand, keys })
        }
        found => object.modify(found, name, scope, Change { action, operand, keys }),
    }
}

#[inline(always)]
pub fn assign_property(
    value: Value,
    object: &Value,
    name: &Str,
    scope: Option<Class>,
    cache: Option<&Cache>,
) -> Throws<()> {
    if let Some(object) = object.as_object()
        && let Found::Declared(property) = find(object.class(), name, scope, cache)
        && let Some(slot) = object.plain_slot(property, scope)
        && property.admits(&value)
    {
        slot.set(value);
        return Ok(());
    }
    assign_otherwise(value, object, name, scope, cache)
}

#[inline(never)]
fn assign_otherwise(
    value: Value,
    object: &Value,
    name: &Str,
    scope: Option<Class>,
    cache: Option<&Cache>,
) -> Throws<()> {
    let is_dynamic = |object: &&Object| cache.is_some_and(|cache| cache.is_undeclared(object.class(), scope));
    let stored = match object.as_object().filter(is_dynamic) {
        Some(object) => object.store_dynamic(name, value),
        None => Err(value),
    };
    stored.or_else(|value| modify_otherwise(value, &[], object, name, scope, cache, Action::Assign)).map(drop)
}

/// The object and the property that a hook is running for.
fn hooked<'a>(object: &'a Value, name: &Str, scope: Option<Class>) -> Throws<(&'a Object, &'static Property)> {
    match object.as_object().map(|object| (object, lookup::find(object.class(), name, scope))) {
        Some((object, Found::Declared(property))) => Ok((object, property)),
        _ => Err(error(format_args!("Undefined property {}::${name}", object.type_name()))),
    }
}

pub fn read_backing(object: &Value, name: &Str, scope: Option<Class>, quietly: bool) -> Throws<Value> {
    let (object, property) = hooked(object, name, scope)?;
    object.read_backing(property, if quietly { Reading::Quiet } else { Reading::Loud })
}

pub fn modify_backing(
    operand: Value,
    keys: &[Value],
    object: &Value,
    name: &Str,
    scope: Option<Class>,
    action: Action,
) -> Throws<Value> {
    let (object, property) = hooked(object, name, scope)?;
    object.modify_declared(property, scope, Change { action, operand, keys })
}

pub fn call_parent_hook(
    arguments: Value,
    object: &Value,
    name: &Str,
    sets: bool,
    scope: Option<Class>,
) -> Throws<Value> {
    let ((object, own), arguments) = (hooked(object, name, scope)?, arguments.into_array().unwrap_or_default());
    let parent = scope.and_then(Class::parent).ok_or_else(|| error(super::classes::NO_PARENT))?;
    let property = parent.property(name).ok_or_else(|| error(format_args!("Undefined property {parent}::${name}")))?;
    if !property.is_visible_from(scope) {
        return Err(lookup::invisible(property, parent));
    }
    if let Some(hook) = if sets { property.set_hook } else { property.get_hook } {
        return hook.call_array(object.into(), arguments).map(Value::into_dereferenced);
    }
    // A property without that hook has one that only reads or writes it.
    if let Some(unknown) = arguments.keys().find(|key| matches!(key, Key::String(name) if !sets || *name != *"value")) {
        return Err(error(format_args!("Unknown named parameter ${}", unknown.to_str())));
    }
    let (hook, expected) = if sets { ("set", "1 argument") } else { ("get", "0 arguments") };
    if arguments.len() != usize::from(sets) {
        let problem = format_args!("{property}::{hook}() expects exactly {expected}, {} given", arguments.len());
        return Err(throw_new("ArgumentCountError", problem));
    }
    match arguments.values().next() {
        Some(value) => object.modify_declared(own, scope, Change::assign(value)),
        None => object.read_backing(own, Reading::Loud),
    }
}

#[inline(always)]
fn find_static(class: Class, name: &Str, scope: Option<Class>, cache: Option<&Cache>) -> Throws<&'static Property> {
    // SAFETY: these entries cache properties.
    if let Some(property) = cache.filter(|cache| cache.hits(class, scope)).and_then(|cache| unsafe { cache.member() }) {
        return Ok(property);
    }
    find_static_and_cache(class, name, scope, cache)
}

#[inline(never)]
fn find_static_and_cache(
    class: Class,
    name: &Str,
    scope: Option<Class>,
    cache: Option<&Cache>,
) -> Throws<&'static Property> {
    let property = class.static_property(name, scope)?;
    if let Some(cache) = cache
        && class.kind() != sengi_abi::declaration::ClassKind::Trait
    {
        let is_news = class.starts_initialized() && cache.is_empty();
        cache.fill(Some(class), scope, property.static_slot().as_ptr().cast(), property);
        let accepted = property.declared.as_ref().map_or(Kinds::MIXED, |declared| declared.accepted);
        cache.accepts.set(if property.is_writable_from(scope) { accepted.bits().into() } else { 0 });
        if is_news {
            cache.note_lesson();
        }
    }
    Ok(property)
}

pub fn read_static_property(class: Class, name: &Str, scope: Option<Class>, cache: Option<&Cache>) -> Throws<Value> {
    let property = find_static(class, name, scope, cache)?;
    property.static_slot().get().defined().ok_or_else(|| uninitialized(property))
}

pub fn read_static_property_quietly(
    class: Class,
    name: &Str,
    scope: Option<Class>,
    cache: Option<&Cache>,
) -> Throws<Value> {
    let exists =
        || class.property(name).is_some_and(|property| property.is_static() && property.is_visible_from(scope));
    if !cache.is_some_and(|cache| cache.hits(class, scope)) && !exists() {
        return Ok(Value::NULL);
    }
    Ok(find_static(class, name, scope, cache)?.static_slot().get().defined().unwrap_or_default())
}

#[inline(always)]
pub fn modify_static_property(
    operand: Value,
    keys: &[Value],
    class: Class,
    name: &Str,
    scope: Option<Class>,
    cache: Option<&Cache>,
    action: Action,
) -> Throws<Value> {
    if action == Action::Unset && keys.is_empty() {
        return Err(error(format_args!("Attempt to unset static property {class}::${name}")));
    }
    find_static(class, name, scope, cache)?.modify_static(scope, Change { action, operand, keys })
}
