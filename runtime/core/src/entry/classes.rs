//! Entries for classes and their objects.

use sengi_abi::declaration::ClassId;

use super::Cache;
use crate::call::Receiver;
use crate::class::link;
use crate::error::{error, type_error};
use crate::{Class, Object, Str, Throws, Value, View};

pub fn declare_class(class_id: usize) -> Throws<Class> {
    link::declare(ClassId(class_id as u32))
}

pub fn class_named(name: &Str) -> Throws<Class> {
    Class::named(name)
}

const NO_CLASS: &str = "Class name must be a valid object or a string";

pub fn class_of(value: &Value) -> Throws<Class> {
    match value.view() {
        View::Object(object) => Ok(object.class()),
        View::String(name) => relative_name(name).unwrap_or_else(|| Class::named(name)),
        _ => Err(error(NO_CLASS)),
    }
}

pub fn loaded_class_of(value: &Value) -> Throws<Option<Class>> {
    match value.view() {
        View::Object(object) => Ok(Some(object.class())),
        View::String(name) => relative_name(name).transpose().map(|class| class.or_else(|| Class::loaded(name))),
        _ => Err(error(NO_CLASS)),
    }
}

const RELATIVE: [&str; 3] = ["self", "parent", "static"];

/// `self`, `parent` or `static` in a string.
pub(crate) fn relative_name(name: &[u8]) -> Option<Throws<Class>> {
    let which = RELATIVE.iter().position(|keyword| name.eq_ignore_ascii_case(keyword.as_bytes()))?;
    let caller = crate::stack::caller();
    Some(relative_class(
        which,
        caller.and_then(|frame| frame.scope()),
        caller.and_then(|frame| frame.called_class()).into(),
    ))
}

pub fn relative_class(which: usize, scope: Option<Class>, receiver: Receiver) -> Throws<Class> {
    match (RELATIVE[which], scope) {
        (keyword, None) => Err(error(format_args!("Cannot access \"{keyword}\" when no class scope is active"))),
        ("self", Some(scope)) => Ok(scope),
        ("parent", Some(scope)) => {
            scope.parent().ok_or_else(|| error("Cannot access \"parent\" when current class scope has no parent"))
        }
        (_, Some(scope)) => Ok(receiver.class().unwrap_or(scope)),
    }
}

pub(super) const NO_PARENT: &str = "Cannot use \"parent\" when current class scope has no parent";

pub fn relative_class_name(which: usize, scope: Option<Class>, receiver: Receiver) -> Throws<Value> {
    match (RELATIVE[which], scope) {
        (keyword, None) => Err(error(format_args!("Cannot use \"{keyword}\" in the global scope"))),
        ("parent", Some(scope)) if scope.parent().is_none() => Err(error(NO_PARENT)),
        _ => relative_class(which, scope, receiver).map(class_name),
    }
}

pub fn class_name(class: Class) -> Value {
    class.name().into()
}

pub fn object_class_name(value: &Value) -> Throws<Value> {
    let object = value
        .as_object()
        .ok_or_else(|| type_error(format_args!("Cannot use \"::class\" on {}", value.value_name())))?;
    Ok(class_name(object.class()))
}

#[inline(always)]
pub fn is_subclass(class: Class, ancestor: Option<Class>) -> bool {
    ancestor.is_some_and(|ancestor| class.is_subclass_of(ancestor))
}

pub fn class_constant(name: &Value, class: Class, scope: Option<Class>, cache: Option<&Cache>) -> Throws<Value> {
    let hit = cache.filter(|cache| cache.hits(class, scope));
    // SAFETY: this entry caches values.
    if let Some(value) = hit.and_then(|cache| unsafe { cache.member::<Value>() }) {
        return Ok(value.clone());
    }
    let unfit = || type_error(format_args!("Cannot use value of type {} as class constant name", name.type_name()));
    let name = name.as_str().ok_or_else(unfit)?;
    if name.eq_ignore_ascii_case(b"class") {
        return Ok(class_name(class));
    }
    let constant = class.accessible_constant(name, scope)?;
    let value = constant.value()?;
    if let Some(cache) = cache
        && !constant.is_deprecated()
    {
        let is_news = class.starts_initialized() && cache.is_empty();
        cache.fill(Some(class), scope, std::ptr::from_ref(value).cast(), value);
        if is_news {
            cache.note_lesson();
        }
    }
    Ok(value.clone())
}

#[inline(always)]
pub fn instantiate(class: Class) -> Throws<Object> {
    class.instantiate()
}

pub fn abandon_construction(object: &Value) {
    if let Some(object) = object.as_object() {
        object.abandon();
    }
}

pub fn clone_object(object: &Value, changes: &Value, scope: Option<Class>) -> Throws<Object> {
    let mismatch = |parameter: &str, expected: &str, given: &Value| {
        type_error(format_args!(
            "clone(): Argument {parameter} must be of type {expected}, {} given",
            given.value_name()
        ))
    };
    let original = object.as_object().ok_or_else(|| mismatch("#1 ($object)", "object", object))?;
    match changes.as_array() {
        Some(changes) => original.duplicate(scope, changes),
        None if changes.is_undef() => original.duplicate(scope, &crate::Array::new()),
        None => Err(mismatch("#2 ($withProperties)", "array", changes)),
    }
}
