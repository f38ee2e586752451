//! Walking an array by position, for the classes that keep their own place in one.
//!
//! A position may be that of a removed element, and then stands for the next.

use sengi_core::{Array, Key, Value, builtin};

#[builtin(hidden, pure)]
fn __key_at(array: &Array, position: i64) -> Option<Key> {
    array.position_from(position as usize).map(|position| array.key_at(position))
}

#[builtin(hidden, pure)]
fn __value_at(array: &Array, position: i64) -> Value {
    array.position_from(position as usize).and_then(|position| array.value_at(position)).into()
}

#[builtin(hidden, pure)]
fn __position_after(array: &Array, position: i64) -> i64 {
    array.position_from(position as usize).map_or(position, |position| position as i64 + 1)
}
