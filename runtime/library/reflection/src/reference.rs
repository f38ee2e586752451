//! What `ReflectionReference` needs.

use sengi_core::{Array, Value, builtin};

/// A number for the reference that an element is, if it is one.
#[builtin(hidden)]
fn __reference_identity(array: &Array, key: &Value) -> Option<usize> {
    let position = array.position_of(key.plain_key()?)?;
    let element = array.stored_at(position)?;
    // An array can only hold itself through a reference, which stays one though nothing else shares it.
    if element.as_array().is_some_and(|inner| inner.address() == array.address()) {
        let (_, stored) = array.lent_iter().nth(array.positions().position(|other| other == position)?)?;
        return Some(stored.as_reference()?.address());
    }
    Some(element.as_reference()?.address())
}
