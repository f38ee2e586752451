//! The methods and properties of a class or an object.

use sengi_core::abi::declaration::Visibility;
use sengi_core::error::{argument_mismatch, argument_type_error};
use sengi_core::{Array, Class, Object, Str, Tag, Throws, Value, builtin, stack};

use crate::{class_of, required_class};

fn subject(value: &Value) -> Throws<Option<Class>> {
    match value.tag() {
        Tag::Object | Tag::String => class_of(value),
        _ => Err(argument_mismatch(1, "object|string", value)),
    }
}

#[builtin(extension = "Core")]
fn method_exists(#[shown("")] object_or_class: &Value, method: &[u8]) -> Throws<bool> {
    let Some(class) = subject(object_or_class)? else { return Ok(false) };
    let Some(found) = class.method(method).filter(|found| !found.definition().is_hidden()) else {
        return Ok(*class.name() == *"Closure" && method.eq_ignore_ascii_case(b"__invoke"));
    };
    Ok(object_or_class.tag() == Tag::Object
        || found.visibility() != Visibility::Private
        || found.scope() == Some(class))
}

/// An `ArrayObject` can show its elements as properties.
fn has_element_as_property(value: &Value, name: &Str) -> Throws<bool> {
    match value.as_object() {
        Some(object) if object.are_elements_properties() => {
            object.call_method("offsetExists", [name.into()])?.to_bool()
        }
        _ => Ok(false),
    }
}

#[builtin(frameless, extension = "Core", reads_caller)]
fn property_exists(#[shown("")] object_or_class: &Value, property: &Str) -> Throws<bool> {
    let Some(class) = subject(object_or_class)? else { return Ok(false) };
    let declared = class.property(property).filter(|found| !found.is_hidden());
    let is_callers = |owner: Class| object_or_class.as_object().is_some() && stack::caller_scope() == Some(owner);
    Ok(declared.is_some_and(|found| {
        found.visibility() != Visibility::Private || found.class == class || is_callers(found.class)
    }) || object_or_class
        .as_object()
        .map(Object::listed_dynamic_properties)
        .transpose()?
        .is_some_and(|dynamic| dynamic.contains(property))
        || has_element_as_property(object_or_class, property)?)
}

#[builtin(extension = "Core", reads_caller)]
fn get_class_methods(#[shown("object|string")] object_or_class: &Value) -> Throws<Array> {
    let (class, scope) = (required_class(object_or_class)?, stack::caller_scope());
    Ok(Array::list(class.methods().filter(|method| method.is_visible_from(scope)).map(|method| method.name())))
}

#[builtin(extension = "Core", reads_caller)]
fn get_class_vars(class: &Str) -> Throws<Array> {
    let unknown = || argument_type_error(1, format_args!("must be a valid class name, {class} given"));
    let (class, scope) = (Class::find(class)?.ok_or_else(unknown)?, stack::caller_scope());
    class.initialize()?;
    let mut visible: Vec<_> = class.properties().filter(|it| it.is_visible_from(scope) && !it.is_virtual()).collect();
    visible.sort_by_key(|property| property.is_static());
    visible.into_iter().map(|property| Ok((&property.name, property.default_value()?))).collect()
}

#[builtin(extension = "Core", reads_caller)]
fn get_object_vars(object: &Object) -> Throws<Array> {
    object.visible_properties(stack::caller_scope())
}

#[builtin(extension = "Core")]
fn get_mangled_object_vars(object: &Object) -> Array {
    object.mangled_properties()
}
