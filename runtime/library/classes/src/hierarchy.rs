//! An object's class and a class's ancestors.

use sengi_core::error::{E_DEPRECATED, argument_mismatch, error, report, warning};
use sengi_core::{Array, Class, Object, OrFalse, Str, Throws, Value, View, builtin, stack};

use crate::{class_of, required_class};

#[builtin(operation, self_contained, extension = "Core", reads_caller)]
fn get_class(#[optional] object: Option<&Object>) -> Throws<Str> {
    if let Some(object) = object {
        return Ok(object.class().name().clone());
    }
    let outside = || error("get_class() without arguments must be called from within a class");
    let scope = stack::caller_scope().ok_or_else(outside)?;
    report(E_DEPRECATED, "Calling get_class() without arguments is deprecated").map(|()| scope.name().clone())
}

#[builtin(extension = "Core", reads_caller)]
fn get_parent_class(
    #[optional]
    #[shown("object|string")]
    object_or_class: Option<&Value>,
) -> Throws<OrFalse<Str>> {
    let class = match object_or_class {
        Some(value) => Some(required_class(value)?),
        None => report(E_DEPRECATED, "Calling get_parent_class() without arguments is deprecated")
            .map(|()| stack::caller_scope())?,
    };
    Ok(class.and_then(Class::parent).map(|parent| parent.name().clone()).into())
}

/// The value's class and the named one, if the first is or descends from the second.
fn descent(value: &Value, ancestor: &[u8], allow_string: bool) -> Throws<Option<(Class, Class)>> {
    let class = if allow_string { class_of(value)? } else { value.as_object().map(Object::class) };
    Ok(class.zip(Class::loaded(ancestor)).filter(|&(class, ancestor)| class.is_subclass_of(ancestor)))
}

#[builtin(extension = "Core")]
fn is_a(object_or_class: &Value, class: &[u8], #[default(false)] allow_string: bool) -> Throws<bool> {
    Ok(descent(object_or_class, class, allow_string)?.is_some())
}

#[builtin(extension = "Core")]
fn is_subclass_of(object_or_class: &Value, class: &[u8], #[default(true)] allow_string: bool) -> Throws<bool> {
    Ok(descent(object_or_class, class, allow_string)?.is_some_and(|(class, ancestor)| class != ancestor))
}

fn relatives(value: &Value, autoload: bool, find: fn(Class) -> Vec<Class>) -> Throws<OrFalse<Array>> {
    let class = match value.view() {
        View::Object(object) => Some(object.class()),
        View::String(name) if autoload => Class::find(name)?,
        View::String(name) => Class::loaded(name),
        _ => return Err(argument_mismatch(1, "object|string", value)),
    };
    if class.is_none() {
        let attempt = if autoload { " and could not be loaded" } else { "" };
        warning(format_args!("Class {} does not exist{attempt}", value.to_str()?))?;
    }
    let names = |class| find(class).into_iter().filter(|it| !it.is_hidden()).map(|it| (it.name(), it.name())).collect();
    Ok(class.map(names).into())
}

#[builtin(extension = "SPL")]
fn class_implements(#[shown("")] object_or_class: &Value, #[default(true)] autoload: bool) -> Throws<OrFalse<Array>> {
    relatives(object_or_class, autoload, |class| class.interfaces().to_vec())
}

#[builtin(extension = "SPL")]
fn class_parents(#[shown("")] object_or_class: &Value, #[default(true)] autoload: bool) -> Throws<OrFalse<Array>> {
    relatives(object_or_class, autoload, |class| std::iter::successors(class.parent(), |it| it.parent()).collect())
}

#[builtin(extension = "SPL")]
fn class_uses(#[shown("")] object_or_class: &Value, #[default(true)] autoload: bool) -> Throws<OrFalse<Array>> {
    relatives(object_or_class, autoload, |class| class.used_traits().to_vec())
}
