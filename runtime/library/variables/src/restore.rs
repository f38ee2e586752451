//! Putting properties back into an object, past visibility, magic methods and hooks.

use sengi_core::abi::declaration::Visibility;
use sengi_core::class::Property;
use sengi_core::{Array, Object, Str, Throws, Value, builtin, object};

/// The property that a mangled name means. Its visibility may have changed since the name was written.
pub fn declared_property(object: &Object, mangled: &[u8]) -> Option<&'static Property> {
    let (class, (owner, name)) = (object.class(), object::unmangle(mangled));
    let found = match owner {
        Some(owner) if owner != b"*" && !owner.eq_ignore_ascii_case(class.name()) => {
            let mut properties = class.instance_properties().iter().copied();
            properties.find(|it| it.visibility() == Visibility::Private && it.mangled_name().as_bytes() == mangled)
        }
        _ => class.property(name),
    };
    found.filter(|property| !property.is_static() && !property.is_hidden())
}

pub fn restore(object: &Object, mangled: &Str, value: Value) -> Throws<()> {
    if let Some(property) = declared_property(object, mangled) {
        return object.set_raw(property, value);
    }
    if !object.dynamic_properties().contains(mangled) {
        object.permit_dynamic_property(&object::unmangle(mangled).1.into())?;
    }
    object.insert_dynamic_property(mangled, value);
    Ok(())
}

#[builtin(hidden)]
fn __restore_properties(object: &Object, properties: &Array) -> Throws<()> {
    properties.stored_iter().try_for_each(|(key, value)| restore(object, &key.to_str(), value))
}

/// As an `ArrayObject` writes to an object: any name will do.
#[builtin(hidden)]
fn __store_properties(object: &Object, properties: &Array) -> Throws<()> {
    for (key, value) in properties.stored_iter() {
        let name = key.to_str();
        match declared_property(object, &name).filter(|property| !property.is_virtual()) {
            Some(property) => object.set_raw(property, value)?,
            None => object.insert_dynamic_property(&name, value),
        }
    }
    Ok(())
}

#[builtin(hidden)]
fn __remove_property(object: &Object, mangled: &Str) -> Throws<()> {
    match declared_property(object, mangled) {
        Some(property) if object.raw(property).is_some() => object.unset(&property.name, Some(property.class)),
        _ => {
            let mut properties = object.dynamic_properties();
            properties.remove(mangled);
            object.set_dynamic_properties(properties);
            Ok(())
        }
    }
}
