//! Differences, intersections and duplicates.

use std::cell::Cell;

use sengi_core::array::KeyRef;
use sengi_core::error::{argument_count_error, argument_type_error};
use sengi_core::{Array, Callable, Key, Throws, Value, builtin};

use crate::order::{Direction, Judge, Order, SORT_REGULAR, SORT_STRING, arrange_unstably_by};
use crate::sorted_sets::{Keep, Values, select_by_key, select_by_value};
use crate::{all_arrays, shaped_like};

/// How the keys, or the values, of two elements are found to agree.
#[derive(Clone, Copy, PartialEq)]
enum By {
    Nothing,
    /// They are the same as strings.
    Text,
    Callback,
}

/// One of the arrays to compare with, prepared for lookups.
enum Other<'a> {
    Keys(&'a Array),
    Elements(&'a Array),
    /// The values, as keys.
    Texts(Array),
}

fn text_key(value: &Value) -> Throws<Key> {
    value.plain_key().map_or_else(|| Ok(value.to_str()?.into()), |key| Ok(key.into()))
}

fn has_compounds(array: &Array) -> bool {
    array.values().any(|value| value.as_array().is_some() || value.as_object().is_some())
}

fn callback_argument(value: &Value, number: usize) -> Throws<Callable> {
    Callable::resolve(value)?
        .map_err(|why| argument_type_error(number, format_args!("must be a valid callback, {why}")))
}

impl Other<'_> {
    fn prepare(array: &Array, keys: By, values: By) -> Throws<Other<'_>> {
        Ok(match (keys, values) {
            (By::Nothing, _) => {
                Other::Texts(array.values().map(|value| Ok((text_key(&value)?, true))).collect::<Throws<_>>()?)
            }
            (_, By::Nothing) => Other::Keys(array),
            _ => Other::Elements(array),
        })
    }

    #[inline(always)]
    fn has(&self, key: KeyRef, value: &Value, values: Values) -> Throws<bool> {
        match self {
            Other::Texts(texts) if let Some(text) = value.plain_key() => Ok(texts.contains(text)),
            Other::Texts(texts) => Ok(!texts.is_empty() && texts.contains(text_key(&value.dereferenced())?)),
            Other::Keys(array) => Ok(array.contains(key)),
            Other::Elements(array) => {
                array.get(key).map_or(Ok(false), |found| values.agree(&value.dereferenced(), &found))
            }
        }
    }
}

/// `rest` is the other arrays, then the callback for values and the one for keys, where there are such.
fn select(array: &Array, rest: &[Value], keep: Keep, keys: By, values: By) -> Throws<Array> {
    let callbacks = usize::from(keys == By::Callback) + usize::from(values == By::Callback);
    let Some(array_count) = rest.len().checked_sub(callbacks) else {
        return Err(argument_count_error(rest.len() + 1, callbacks + 1, usize::MAX));
    };
    let callback = |by, index: usize| (by == By::Callback).then(|| callback_argument(&rest[index], index + 2));
    let value_callback = callback(values, array_count).transpose()?;
    let key_callback = callback(keys, rest.len().saturating_sub(1)).transpose()?;
    let others = all_arrays(&rest[..array_count], 2)?;
    let has_complained = &Cell::new(false);
    let [value_order, key_order] = [&value_callback, &key_callback].map(|callback| {
        let judge = Judge { callback: callback.as_ref()?, has_complained };
        Some(move |left: &Value, right: &Value| judge.compare(left, right))
    });
    let value_test = match &value_callback {
        _ if let (Some(order), By::Callback) = (&value_order, keys) => Values::Order(order),
        Some(callback) => Values::Callback(callback),
        None if values == By::Text => Values::Text,
        None => Values::Ignored,
    };
    match (&key_order, &value_order) {
        (Some(order), _) => return select_by_key(array, &others, keep, order, value_test),
        (None, Some(order)) if keys == By::Nothing => return select_by_value(array, &others, keep, order),
        // A program can count the conversions, so these have to be php's, which sorts.
        _ if (keep, keys) == (Keep::Common, By::Nothing)
            && others.iter().chain([&array]).copied().any(has_compounds) =>
        {
            return select_by_value(array, &others, keep, &|left, right| Order::Bytes.compare(left, right));
        }
        _ => {}
    }
    if array.is_empty() {
        return Ok(Array::new());
    }
    // For a difference of texts, one set serves for all the others, and each value is converted once.
    let is_text_difference = keep == Keep::Own && (keys, values) == (By::Nothing, By::Text) && others.len() > 1;
    let union = is_text_difference.then(|| Array::list(others.iter().flat_map(|other| other.values())));
    let others = union.as_ref().map_or(others, |union| vec![union]);
    let others = others.into_iter().map(|other| Other::prepare(other, keys, values)).collect::<Throws<Vec<_>>>()?;
    // A difference mostly keeps most.
    let mut kept = if keep == Keep::Own { shaped_like(array) } else { Array::new() };
    'elements: for (position, (key, value)) in array.positions().zip(array.lent_iter()) {
        for other in &others {
            if other.has(key, &value, value_test)? != (keep == Keep::Common) {
                continue 'elements;
            }
        }
        kept.add(key, array.stored_at(position));
    }
    Ok(kept)
}

macro_rules! selections {
    ($($name:ident(#[$shown:meta] $rest:ident): $keep:ident, keys by $keys:ident, values by $values:ident;)*) => {$(
        #[builtin(reads_caller)]
        fn $name(array: &Array, #[$shown] $rest: &[Value]) -> Throws<Array> {
            select(array, $rest, Keep::$keep, By::$keys, By::$values)
        }
    )*};
}

selections! {
    array_diff(#[shown("array")] arrays): Own, keys by Nothing, values by Text;
    array_diff_key(#[shown("array")] arrays): Own, keys by Text, values by Nothing;
    array_diff_assoc(#[shown("array")] arrays): Own, keys by Text, values by Text;
    array_diff_ukey(#[shown("")] rest): Own, keys by Callback, values by Nothing;
    array_diff_uassoc(#[shown("")] rest): Own, keys by Callback, values by Text;
    array_udiff(#[shown("")] rest): Own, keys by Nothing, values by Callback;
    array_udiff_assoc(#[shown("")] rest): Own, keys by Text, values by Callback;
    array_udiff_uassoc(#[shown("")] rest): Own, keys by Callback, values by Callback;
    array_intersect(#[shown("array")] arrays): Common, keys by Nothing, values by Text;
    array_intersect_key(#[shown("array")] arrays): Common, keys by Text, values by Nothing;
    array_intersect_assoc(#[shown("array")] arrays): Common, keys by Text, values by Text;
    array_intersect_ukey(#[shown("")] rest): Common, keys by Callback, values by Nothing;
    array_intersect_uassoc(#[shown("")] rest): Common, keys by Callback, values by Text;
    array_uintersect(#[shown("")] rest): Common, keys by Nothing, values by Callback;
    array_uintersect_assoc(#[shown("")] rest): Common, keys by Text, values by Callback;
    array_uintersect_uassoc(#[shown("")] rest): Common, keys by Callback, values by Callback;
}

#[builtin(predicts = LikeArray)]
fn array_unique(array: &Array, #[default(SORT_STRING)] flags: i64) -> Throws<Array> {
    if array.len() <= 1 {
        return Ok(array.clone());
    }
    if flags == SORT_STRING {
        let (mut seen, mut unique) = (Array::with_hash_capacity(array.len()), Array::new());
        for (key, value) in array.stored_iter() {
            match value.plain_key() {
                Some(text) => seen.insert(text, true),
                None => seen.insert(text_key(&value.dereferenced())?, true),
            }
            if seen.len() > unique.len() {
                unique.add(key, value);
            }
        }
        return Ok(unique);
    }
    let (order, values) = (Order::from_flags(flags), array.values().collect::<Vec<_>>());
    let case_id = |value: &Value| {
        value.as_object().filter(|object| flags == SORT_REGULAR && object.class().is_enum()).map(|case| case.id())
    };
    let indices = match order.arrange_uniform(&values, Direction::Ascending) {
        Some(indices) => indices,
        None => arrange_unstably_by(values.len(), |left, right| {
            // Cases have no order, so they go last and by identity, which brings equal ones together.
            match (case_id(&values[left]), case_id(&values[right])) {
                (None, None) => order.compare(&values[left], &values[right]),
                (left, right) => Ok(left.cmp(&right)),
            }
        })?,
    };
    let (keys, mut unique) = (array.keys().collect::<Vec<_>>(), array.clone());
    let mut kept = indices[0] as usize;
    for index in indices[1..].iter().map(|&index| index as usize) {
        if order.compare(&values[kept], &values[index])?.is_eq() {
            unique.remove(&keys[kept.max(index)]);
            kept = kept.min(index);
        } else {
            kept = index;
        }
    }
    Ok(unique)
}
