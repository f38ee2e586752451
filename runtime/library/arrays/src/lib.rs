//! The array functions.

mod access;
mod aggregate;
mod construction;
mod cursor;
mod editing;
mod higher_order;
pub mod hybrid_sort;
mod merging;
mod order;
mod range;
mod reshaping;
mod sets;
mod sorted_sets;
mod sorting;
mod walking;

use sengi_core::error::{Thrown, argument_mismatch};
use sengi_core::{Array, Key, Throws, Value};

/// Adds an element as the functions that renumber do: only a string key is kept.
#[inline]
fn push_renumbered(array: &mut Array, key: Key, value: Value) {
    match key {
        Key::Int(_) => array.push(value),
        Key::String(_) => array.insert(key, value),
    }
}

/// An empty array with room for the elements of `source` under their own keys.
fn shaped_like(source: &Array) -> Array {
    if source.is_packed() { Array::new() } else { Array::with_hash_capacity(source.len()) }
}

fn not_an_array(position: usize, value: &Value) -> Thrown {
    argument_mismatch(position, "array", value)
}

/// The arrays among variadic arguments, the first of which has that position.
fn all_arrays(values: &[Value], first_position: usize) -> Throws<Vec<&Array>> {
    let numbered = values.iter().zip(first_position..);
    numbered.map(|(value, position)| value.as_array().ok_or_else(|| not_an_array(position, value))).collect()
}

sengi_core::self_contained!();
