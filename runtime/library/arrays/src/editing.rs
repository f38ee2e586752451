//! Adding and removing elements in place.

use std::ops::Range;

use sengi_core::{Array, ArrayReference, Throws, Value, builtin};

use crate::push_renumbered;
use crate::reshaping::clamp_range;

#[builtin(predicts = Appends)]
fn array_push(array: ArrayReference, values: &[Value]) -> Throws<usize> {
    array.modify(|array| values.iter().try_for_each(|value| array.try_push(value)).map(|()| array.len()))
}

#[builtin(predicts = AnElement)]
fn array_pop(array: ArrayReference) -> Value {
    array.modify(Array::pop).into()
}

#[builtin(predicts = AnElement)]
fn array_shift(array: ArrayReference) -> Value {
    array.modify(Array::shift).into()
}

/// Puts `replacement` in the place of some elements, and gives those.
fn splice(array: &mut Array, range: Range<usize>, replacement: impl ExactSizeIterator<Item = Value>) -> Array {
    let (mut kept, mut removed, added) = (Array::new(), Array::new(), replacement.len());
    if array.is_packed() {
        kept.push_run(array, 0..range.start);
        removed.push_run(array, range.clone());
        for value in replacement {
            kept.push(value);
        }
        kept.push_run(array, range.end..array.len());
    } else {
        let mut elements = array.stored_iter();
        for (key, value) in elements.by_ref().take(range.start) {
            push_renumbered(&mut kept, key, value);
        }
        for (key, value) in elements.by_ref().take(range.len()) {
            push_renumbered(&mut removed, key, value);
        }
        for value in replacement {
            kept.push(value);
        }
        for (key, value) in elements {
            push_renumbered(&mut kept, key, value);
        }
    }
    let moved =
        |ordinal: usize| if ordinal < range.start { ordinal } else { ordinal.max(range.end) - range.len() + added };
    array.replace_contents(kept, moved);
    removed
}

#[builtin(predicts = Appends)]
fn array_unshift(array: ArrayReference, values: &[Value]) -> usize {
    array.modify(|array| {
        splice(array, 0..0, values.iter().cloned());
        array.len()
    })
}

#[builtin]
fn array_splice(
    array: ArrayReference,
    offset: i64,
    #[default(null)] length: Option<i64>,
    #[default([])] replacement: &Value,
) -> Throws<Array> {
    let replacement = replacement.to_array()?;
    Ok(array.modify(|array| splice(array, clamp_range(array.len(), offset, length), replacement.stored_values())))
}
