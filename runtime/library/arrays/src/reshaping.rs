//! Parts and rearrangements of an array.

use std::ops::Range;

use sengi_core::error::argument_error;
use sengi_core::{Array, ArrayReference, Throws, True, Value, builtin};

use crate::push_renumbered;

/// The elements that an offset and a length select. Negative ones count from the end.
pub fn clamp_range(count: usize, offset: i64, length: Option<i64>) -> Range<usize> {
    let from_end = |distance: i64| count.saturating_sub(distance.unsigned_abs() as usize);
    let start = if offset < 0 { from_end(offset) } else { count.min(offset as usize) };
    match length {
        None => start..count,
        Some(length @ ..0) => start..from_end(length).max(start),
        Some(length) => start..count.min(start + length as usize),
    }
}

/// The elements at some positions.
fn gather(array: &Array, positions: impl Iterator<Item = usize>, preserve_keys: bool) -> Array {
    let stored = |position| array.stored_at(position).unwrap_or_default();
    if preserve_keys {
        return positions.map(|position| (array.key_at(position), stored(position))).collect();
    }
    if array.is_packed() {
        return positions.map(stored).collect();
    }
    let mut gathered = Array::new();
    for position in positions {
        push_renumbered(&mut gathered, array.key_at(position), stored(position));
    }
    gathered
}

#[builtin(pure, predicts = LikeArray)]
fn array_slice(
    array: &Array,
    offset: i64,
    #[default(null)] length: Option<i64>,
    #[default(false)] preserve_keys: bool,
) -> Array {
    let range = clamp_range(array.len(), offset, length);
    match array.is_packed() {
        true if !preserve_keys || range.start == 0 => {
            let mut part = Array::new();
            part.push_run(array, range);
            part
        }
        true => gather(array, range, preserve_keys),
        false => gather(array, array.positions().skip(range.start).take(range.len()), preserve_keys),
    }
}

#[builtin(pure, predicts = LikeArray)]
fn array_reverse(array: &Array, #[default(false)] preserve_keys: bool) -> Array {
    if array.is_packed() && !preserve_keys {
        return Array::list(array.stored_values().rev());
    }
    gather(array, array.positions().rev(), preserve_keys)
}

#[builtin]
fn array_chunk(array: &Array, length: i64, #[default(false)] preserve_keys: bool) -> Throws<Array> {
    if length < 1 {
        return Err(argument_error(2, "must be greater than 0"));
    }
    let mut elements = array.stored_iter();
    let chunks = (0..array.len().div_ceil(length as usize)).map(|_| {
        let chunk = elements.by_ref().take(length as usize);
        if preserve_keys { chunk.collect() } else { Array::list(chunk.map(|(_, value)| value)) }
    });
    Ok(Array::list(chunks))
}

#[builtin]
fn shuffle(array: ArrayReference) -> True {
    array.modify(|array| {
        let mut values: Vec<Value> = array.stored_values().collect();
        sengi_random::shuffle(&mut values);
        *array = Array::list(values);
    });
    True
}

#[builtin(returns = "array|string|int")]
fn array_rand(array: &Array, #[default(1)] num: i64) -> Throws<Value> {
    let count = array.len() as i64;
    if count == 0 {
        return Err(argument_error(1, "must not be empty"));
    }
    if !(1..=count).contains(&num) {
        return Err(argument_error(2, "must be between 1 and the number of elements in argument #1 ($array)"));
    }
    let draw = |count: usize| sengi_random::range(0, count as i64 - 1) as usize;
    if num == 1 {
        // Drawing a position until one is in use takes constant time, unless most are holes.
        let end = array.positions().next_back().map_or(0, |last| last + 1);
        let position = match array.len() * 2 < end {
            true => array.positions().nth(draw(array.len())),
            false => std::iter::repeat_with(|| draw(end)).find(|&at| array.position_from(at) == Some(at)),
        };
        return Ok(position.map(|position| array.key_at(position)).into());
    }
    // For more than half of the keys, it is quicker to draw those to leave out.
    let draws_chosen = num <= count / 2;
    let mut drawn = vec![false; array.len()];
    let mut missing = if draws_chosen { num } else { count - num };
    while missing > 0 {
        missing -= i64::from(!std::mem::replace(&mut drawn[draw(array.len())], true));
    }
    Ok(Array::list(array.keys().zip(drawn).filter_map(|(key, drawn)| (drawn == draws_chosen).then_some(key))).into())
}
