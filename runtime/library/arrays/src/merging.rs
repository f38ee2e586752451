//! Merging and replacing.

use sengi_core::error::error;
use sengi_core::{Array, Key, Throws, Value, builtin};

use crate::{all_arrays, push_renumbered};

#[builtin(predicts = Merged)]
fn array_merge(#[php("array")] arrays: &[Value]) -> Array {
    let arrays = || arrays.iter().filter_map(Value::as_array).filter(|array| !array.is_empty());
    let total = arrays().map(Array::len).sum();
    let (mut merged, taken) = match arrays().next() {
        None => return Array::new(),
        Some(only) if only.is_packed() && only.len() == total => return only.clone(),
        Some(first) if first.has_only_names() => (first.rewound_copy(), 1),
        _ if arrays().all(Array::is_packed) => (Array::with_capacity(total), 0),
        _ => (Array::new(), 0),
    };
    for array in arrays().skip(taken) {
        if array.is_packed() {
            merged.push_run(array, 0..array.len());
        } else {
            for (key, value) in array.stored_iter() {
                push_renumbered(&mut merged, key, value);
            }
        }
    }
    merged
}

/// Runs `combine` on a nested array, unless it contains itself.
fn descend(nested: &Array, combine: impl FnOnce() -> Throws<()>) -> Throws<()> {
    nested.guard_recursion(combine).unwrap_or_else(|| Err(error("Recursion detected")))
}

fn merge_into(target: &mut Array, source: &Array) -> Throws<()> {
    for (key, value) in source.stored_iter() {
        match (&key, target.get(&key)) {
            (Key::Int(_), _) => target.try_push(value)?,
            (_, None) => target.insert(key, value),
            (_, Some(present)) => {
                let mut merged = if present.is_null() { Array::list([present]) } else { present.to_array()? };
                let value = value.into_dereferenced();
                if value.as_array().is_some() || value.as_object().is_some() {
                    let nested = value.to_array()?;
                    descend(&nested, || merge_into(&mut merged, &nested))?;
                } else {
                    merged.try_push(value)?;
                }
                target.insert(key, merged);
            }
        }
    }
    Ok(())
}

#[builtin]
fn array_merge_recursive(#[php("array")] arrays: &[Value]) -> Throws<Array> {
    let mut merged = Array::new();
    arrays.iter().filter_map(Value::as_array).try_for_each(|array| merge_into(&mut merged, array))?;
    Ok(merged)
}

#[builtin]
fn array_replace(array: &Array, #[shown("array")] replacements: &[Value]) -> Throws<Array> {
    let mut replaced = array.clone();
    for replacement in all_arrays(replacements, 2)? {
        for (key, value) in replacement.stored_iter() {
            replaced.insert(key, value);
        }
    }
    Ok(replaced)
}

fn replace_in(target: &mut Array, source: &Array) -> Throws<()> {
    for (key, value) in source.stored_iter() {
        match (target.get(&key).and_then(Value::into_array), value.dereferenced().into_array()) {
            (Some(mut present), Some(nested)) => {
                descend(&nested, || replace_in(&mut present, &nested))?;
                target.insert(key, present);
            }
            _ => target.insert(key, value),
        }
    }
    Ok(())
}

#[builtin]
fn array_replace_recursive(array: &Array, #[shown("array")] replacements: &[Value]) -> Throws<Array> {
    let mut replaced = array.clone();
    all_arrays(replacements, 2)?.into_iter().try_for_each(|replacement| replace_in(&mut replaced, replacement))?;
    Ok(replaced)
}
