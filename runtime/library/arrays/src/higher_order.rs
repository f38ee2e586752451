//! Mapping, filtering, reducing and searching with a callback.

use sengi_core::{Array, Callable, Key, Throws, Value, builtin, constants};

use crate::{all_arrays, shaped_like};

constants! {
    const ARRAY_FILTER_USE_BOTH: i64 = 1;
    const ARRAY_FILTER_USE_KEY: i64 = 2;
}

#[builtin(intrinsic = Map)]
fn array_map(callback: Option<&Callable>, array: &Array, #[shown("array")] arrays: &[Value]) -> Throws<Array> {
    if !arrays.is_empty() {
        return map_side_by_side(callback, [vec![array], all_arrays(arrays, 3)?].concat());
    }
    let Some(callback) = callback else { return Ok(array.clone()) };
    if array.is_empty() {
        return Ok(array.clone());
    }
    if array.is_packed() {
        let mut mapped = Array::with_capacity(array.len());
        for value in array.stored_values() {
            mapped.push(callback.call([value])?);
        }
        return Ok(mapped);
    }
    let mut mapped = shaped_like(array);
    for (key, value) in array.stored_iter() {
        mapped.add(key, callback.call([value])?);
    }
    Ok(mapped)
}

fn map_side_by_side(callback: Option<&Callable>, arrays: Vec<&Array>) -> Throws<Array> {
    let longest = arrays.iter().map(|array| array.len()).max().unwrap_or(0);
    let mut columns: Vec<_> = arrays.iter().map(|array| array.stored_values()).collect();
    let rows = (0..longest).map(|_| {
        let row = columns.iter_mut().map(|column| column.next().unwrap_or_default());
        match callback {
            Some(callback) => callback.call_list(row.collect()),
            None => Ok(Array::list(row).into()),
        }
    });
    rows.collect()
}

#[builtin(intrinsic = Filter, predicts = LikeArray)]
fn array_filter(array: &Array, #[default(null)] callback: Option<&Callable>, #[default(0)] mode: i64) -> Throws<Array> {
    let mut kept = Array::new();
    for (key, value) in array.stored_iter() {
        let verdict = match (callback, mode) {
            (None, _) => value.dereferenced(),
            (Some(callback), ARRAY_FILTER_USE_KEY) => callback.call([key.clone().into()])?,
            (Some(callback), ARRAY_FILTER_USE_BOTH) => callback.call([value.clone(), key.clone().into()])?,
            (Some(callback), _) => callback.call([value.clone()])?,
        };
        if verdict.to_bool()? {
            kept.add(key, value);
        }
    }
    Ok(kept)
}

#[builtin(intrinsic = Reduce)]
fn array_reduce(array: &Array, callback: &Callable, #[default(null)] initial: &Value) -> Throws<Value> {
    array.stored_values().try_fold(initial.clone(), |carry, value| callback.call([carry, value]))
}

/// The first element of which the callback says `wanted`.
fn find(array: &Array, callback: &Callable, wanted: bool) -> Throws<Option<(Key, Value)>> {
    for (key, value) in array.stored_iter() {
        if callback.call([value.clone(), key.clone().into()])?.to_bool()? == wanted {
            return Ok(Some((key, value.into_dereferenced())));
        }
    }
    Ok(None)
}

#[builtin]
fn array_find(array: &Array, callback: &Callable) -> Throws<Value> {
    Ok(find(array, callback, true)?.map(|(_, value)| value).into())
}

#[builtin]
fn array_find_key(array: &Array, callback: &Callable) -> Throws<Value> {
    Ok(find(array, callback, true)?.map(|(key, _)| key).into())
}

#[builtin]
fn array_any(array: &Array, callback: &Callable) -> Throws<bool> {
    Ok(find(array, callback, true)?.is_some())
}

#[builtin]
fn array_all(array: &Array, callback: &Callable) -> Throws<bool> {
    Ok(find(array, callback, false)?.is_none())
}
