//! What both classes share: an object that gets its value once, and is serialized as its text.

use sengi_core::error::{error, throw_new};
use sengi_core::{Array, Class, Native, Object, Str, Throws, Value};

struct State<T>(T);

impl<T: Clone + 'static> Native for State<T> {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        Some(Box::new(State(self.0.clone())))
    }
}

pub fn value_of<T: Clone + 'static>(object: &Object) -> Throws<&T> {
    let state = object.native::<State<T>>().map(|state| &state.0);
    state.ok_or_else(|| error(format_args!("{} object is not correctly initialized", object.class())))
}

pub fn initialize<T: Clone + 'static>(object: &Object, value: T) -> Throws<()> {
    if object.native::<State<T>>().is_some() {
        return Err(error(format_args!("Cannot modify readonly object of class {}", object.class())));
    }
    object.native_or(|| State(value));
    Ok(())
}

pub fn wrap<T: Clone + 'static>(class: Class, value: T) -> Object {
    let object = class.instantiate_builtin();
    object.native_or(|| State(value));
    object
}

/// The text, and the object's properties, of which it has none.
pub fn serialized(text: &str) -> Array {
    Array::list([Array::from_iter([("uri", text)]), Array::new()])
}

fn text_in(data: &Array) -> Option<Str> {
    let (fields, properties) = (data.get(0)?.into_array()?, data.get(1)?.into_array()?);
    if data.len() == 2 && fields.len() == 1 && properties.is_empty() {
        fields.get("uri").and_then(Value::into_str)
    } else {
        None
    }
}

pub fn unserialize<T: Clone + 'static>(
    object: &Object,
    data: &Array,
    parse: impl FnOnce(&[u8]) -> Option<T>,
) -> Throws<()> {
    let value = text_in(data).and_then(|text| parse(&text));
    if value.is_some_and(|value| initialize(object, value).is_ok()) {
        return Ok(());
    }
    Err(throw_new("Exception", format_args!("Invalid serialization data for {} object", object.class())))
}

/// What `var_dump` shows, from the scheme to the fragment.
pub fn labelled(components: [Value; 8]) -> Array {
    ["scheme", "username", "password", "host", "port", "path", "query", "fragment"]
        .into_iter()
        .zip(components)
        .collect()
}
