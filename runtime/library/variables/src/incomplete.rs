//! The stand-in for an object whose class `unserialize` does not have.

use sengi_core::error::{E_WARNING, report};
use sengi_core::{Array, Class, Key, Object, Str, Throws, Value, builtin, prelude, stack};

prelude!("incomplete_class.php");

const CLASS: &str = "__PHP_Incomplete_Class";

pub fn new(original_class: &[u8]) -> Object {
    let object = Class::builtin(CLASS).instantiate_builtin();
    if !original_class.eq_ignore_ascii_case(CLASS.as_bytes()) {
        object.set_field("__class", original_class);
    }
    object
}

pub fn is_one(object: &Object) -> bool {
    *object.class().name() == *CLASS
}

pub fn set_properties(object: &Object, properties: Array) {
    let by_name = properties.stored_iter().map(|(key, value)| (Key::String(key.to_str()), value));
    object.set_field("__properties", by_name.collect::<Array>());
}

/// The original class's name and properties.
pub fn contents(object: &Object) -> Option<(Str, Array)> {
    let name = is_one(object).then(|| object.field("__class"))?.into_str().unwrap_or_else(|| CLASS.into());
    Some((name, object.field("__properties").into_array()?))
}

/// Warns in the name of the program's own function.
#[builtin(hidden)]
fn __warn_as_caller(message: &Str) -> Throws<Value> {
    let caller = stack::user_caller().filter(|frame| frame.role() != sengi_core::abi::declaration::Role::Script);
    let name = caller.map_or_else(|| "main".into(), |frame| frame.name());
    report(E_WARNING, format_args!("{name}(): {message}")).map(|()| Value::NULL)
}
