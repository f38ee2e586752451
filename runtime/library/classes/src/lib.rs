//! Asking about classes, objects, functions and extensions, and calling by name.

mod calling;
mod declared;
mod extensions;
mod hierarchy;
mod members;

use sengi_core::error::argument_type_error;
use sengi_core::{Class, Throws, Value, View};

/// The class that an object has or a string names.
fn class_of(value: &Value) -> Throws<Option<Class>> {
    match value.view() {
        View::Object(object) => Ok(Some(object.class())),
        View::String(name) => Class::find(name),
        _ => Ok(None),
    }
}

/// The same for a first argument that must have one.
fn required_class(value: &Value) -> Throws<Class> {
    let problem = || format!("must be an object or a valid class name, {} given", value.value_name());
    class_of(value)?.ok_or_else(|| argument_type_error(1, problem()))
}
