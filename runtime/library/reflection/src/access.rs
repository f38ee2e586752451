//! Reading, writing and calling members, whatever their visibility.

use sengi_core::class::Property;
use sengi_core::error::error;
use sengi_core::{Array, Callable, Class, Object, Str, Throws, Value, builtin};

use crate::facts::class_of;

fn property(class: &Str, name: &Str) -> Throws<&'static Property> {
    Class::named(class)?.property(name).ok_or_else(|| error(format_args!("Undefined property: {class}::${name}")))
}

/// What a declared property holds. A static one has no object.
fn stored(object: Option<&Object>, property: &Property) -> Throws<Option<Value>> {
    object.map_or_else(|| property.static_value(), |object| Ok(object.initialized()?.raw(property)))
}

/// The property, if raw access to it would miss a hook. A virtual one has nothing behind its hooks.
fn behind_hooks(object: &Object, class: &Str, name: &Str, verb: &str) -> Throws<Option<&'static Property>> {
    let declared =
        Class::named(class)?.property(name).filter(|declared| declared.slot.is_none() || declared.has_hooks());
    match declared.or(object.class().property(name).filter(|own| own.has_hooks())) {
        Some(hooked) if hooked.is_virtual() => Err(error(format_args!("Must not {verb} virtual property {hooked}"))),
        hooked => Ok(hooked),
    }
}

#[builtin(hidden)]
fn __read_property(object: Option<&Object>, class: &Str, name: &Str, #[default(false)] raw: bool) -> Throws<Value> {
    let (property, kind) = match object {
        None => (property(class, name)?, "static property"),
        Some(object) => match if raw { behind_hooks(object, class, name, "read from")? } else { None } {
            Some(hooked) => (hooked, "property"),
            None => return object.get(name, Class::loaded(class)),
        },
    };
    let uninitialized = || error(format_args!("Typed {kind} {property} must not be accessed before initialization"));
    stored(object, property)?.ok_or_else(uninitialized)
}

#[builtin(hidden)]
fn __write_property(
    object: Option<&Object>,
    class: &Str,
    name: &Str,
    value: &Value,
    #[default(false)] raw: bool,
) -> Throws<()> {
    let Some(object) = object else { return property(class, name)?.set_static_value(value.clone()) };
    match if raw { behind_hooks(object, class, name, "write to")? } else { None } {
        Some(hooked) => object.initialized()?.set_raw(hooked, value.clone()),
        None => object.set(name, value.clone(), Class::loaded(class)),
    }
}

#[builtin(hidden)]
fn __is_initialized(object: Option<&Object>, class: &Str, name: &Str) -> Throws<bool> {
    match Class::named(class)?.property(name) {
        Some(property) => Ok(property.is_virtual() || stored(object, property)?.is_some()),
        None => object.map_or(Ok(false), |object| Ok(object.listed_dynamic_properties()?.contains(name))),
    }
}

#[builtin(hidden)]
fn __evaluate_members(class: &Str) -> Throws<()> {
    Class::named(class)?.initialize()
}

#[builtin(hidden)]
fn __constant_value(class: &Str, name: &Str) -> Throws<Value> {
    Class::named(class)?.constant(name).map_or(Ok(Value::NULL), |constant| constant.value().cloned())
}

/// A class's method, or a hook named like `$size::get`, on an object or on a class's name.
fn bind(class: &Str, name: &Str, receiver: &Value) -> Throws<Callable> {
    let class = Class::named(class)?;
    let hook = || {
        let property = class.property(name.strip_prefix(b"$")?.split(|&byte| byte == b':').next()?)?;
        if name.ends_with(b"get") { property.get_hook } else { property.set_hook }
    };
    let undefined = || error(format_args!("Call to undefined method {class}::{name}()"));
    let method = class.method(name).or_else(hook).ok_or_else(undefined)?;
    Ok(match receiver.as_object() {
        Some(object) => Callable::of_method(method, object),
        None => Callable::of_static_method(method, class_of(receiver)?.unwrap_or(class)),
    })
}

#[builtin(hidden)]
fn __invoke_method(class: &Str, name: &Str, receiver: &Value, arguments: &Array) -> Throws<Value> {
    bind(class, name, receiver)?.call_with(arguments.clone())
}

#[builtin(hidden, returns = "Closure")]
fn __method_closure(class: &Str, name: &Str, receiver: &Value) -> Throws<Object> {
    Ok(bind(class, name, receiver)?.to_closure())
}

/// `new`, where references among the arguments stay what they are.
#[builtin(hidden)]
fn __construct_with(class: &Str, arguments: &Array) -> Throws<Object> {
    Class::named(class)?.construct(arguments.clone())
}

/// A number for the reference that an element is, if it is one.
#[builtin(hidden)]
fn __reference_identity(array: &Array, key: &Value) -> Option<usize> {
    Some(array.get_stored(key.plain_key()?)?.as_reference()?.address())
}
