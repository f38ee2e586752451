//! Differences, intersections and duplicates.

use std::cmp::Ordering;

use sengi_core::error::{argument_count_error, argument_type_error};
use sengi_core::{Array, Callable, Key, Throws, Value, builtin};

use crate::all_arrays;
use crate::order::{Direction, Order, SORT_STRING};

/// How the keys, or the values, of two elements are found to agree.
#[derive(Clone, Copy, PartialEq)]
enum By {
    Nothing,
    /// They are the same as strings.
    Text,
    Callback,
}

#[derive(Clone, Copy, PartialEq)]
enum Keep {
    /// The elements that all the other arrays have.
    Common,
    /// The elements that none of them has.
    Own,
}

/// Up to this many values are compared one by one. More are sorted first.
const SCAN_LIMIT: usize = 16;

/// One of the arrays to compare with, prepared for lookups.
enum Other<'a> {
    Elements(&'a Array),
    /// The values, as keys.
    Texts(Array),
    Sorted(Vec<Value>),
}

struct Comparison {
    keys: By,
    values: By,
    key_callback: Option<Callable>,
    value_callback: Option<Callable>,
}

fn text_key(value: &Value) -> Throws<Key> {
    value.plain_key().map_or_else(|| Ok(value.to_str()?.into()), |key| Ok(key.into()))
}

fn ask(callback: &Callable, left: Value, right: Value) -> Throws<Ordering> {
    Ok(callback.call([left, right])?.to_int()?.cmp(&0))
}

fn callback_argument(value: &Value, number: usize) -> Throws<Callable> {
    Callable::resolve(value)?
        .map_err(|why| argument_type_error(number, format_args!("must be a valid callback, {why}")))
}

impl Comparison {
    fn prepare<'a>(&self, array: &'a Array) -> Throws<Other<'a>> {
        Ok(match (self.keys, &self.value_callback) {
            (By::Nothing, None) => {
                Other::Texts(array.values().map(|value| Ok((text_key(&value)?, true))).collect::<Throws<_>>()?)
            }
            (By::Nothing, Some(callback)) if array.len() > SCAN_LIMIT => {
                let values: Vec<_> = array.values().collect();
                let indices = Order::of_callback(callback).arrange(&values, Direction::Ascending)?;
                Other::Sorted(indices.into_iter().map(|index| values[index as usize].clone()).collect())
            }
            _ => Other::Elements(array),
        })
    }

    fn compare_values(&self, left: &Value, right: &Value) -> Throws<Ordering> {
        match &self.value_callback {
            Some(callback) => ask(callback, left.clone(), right.clone()),
            None if self.values == By::Nothing => Ok(Ordering::Equal),
            None => Ok(left.to_str()?.as_bytes().cmp(&right.to_str()?)),
        }
    }

    #[inline(always)]
    fn occurs_in(&self, other: &Other, key: &Key, value: &Value) -> Throws<bool> {
        match other {
            Other::Texts(texts) if let Some(text) = value.plain_key() => Ok(texts.contains(text)),
            Other::Elements(array) if (self.keys, self.values) == (By::Text, By::Nothing) => Ok(array.contains(key)),
            _ => self.occurs_otherwise(other, key, value),
        }
    }

    #[inline(never)]
    fn occurs_otherwise(&self, other: &Other, key: &Key, value: &Value) -> Throws<bool> {
        match other {
            Other::Texts(texts) => Ok(!texts.is_empty() && texts.contains(text_key(value)?)),
            Other::Sorted(values) => {
                let mut candidates = &values[..];
                while let (before, [middle, after @ ..]) = candidates.split_at(candidates.len() / 2) {
                    candidates = match self.compare_values(value, middle)? {
                        Ordering::Less => before,
                        Ordering::Equal => return Ok(true),
                        Ordering::Greater => after,
                    };
                }
                Ok(false)
            }
            Other::Elements(array) if self.keys == By::Text => {
                array.get(key).map_or(Ok(false), |found| Ok(self.compare_values(value, &found)?.is_eq()))
            }
            Other::Elements(array) => {
                for (other_key, other_value) in array.iter() {
                    let ask_keys = |callback| ask(callback, key.clone().into(), other_key.into());
                    let keys_agree = self.key_callback.as_ref().map_or(Ok(Ordering::Equal), ask_keys)?.is_eq();
                    if keys_agree && self.compare_values(value, &other_value)?.is_eq() {
                        return Ok(true);
                    }
                }
                Ok(false)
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
    let comparison = Comparison {
        keys,
        values,
        value_callback: callback(values, array_count).transpose()?,
        key_callback: callback(keys, rest.len().saturating_sub(1)).transpose()?,
    };
    let others = all_arrays(&rest[..array_count], 2)?;
    if array.is_empty() {
        return Ok(Array::new());
    }
    // For a difference of texts, one set serves for all the others, and each value is converted once.
    let is_text_difference = keep == Keep::Own && (keys, values) == (By::Nothing, By::Text) && others.len() > 1;
    let union = is_text_difference.then(|| Array::list(others.iter().flat_map(|other| other.values())));
    let others = union.as_ref().map_or(others, |union| vec![union]);
    let others = others.into_iter().map(|other| comparison.prepare(other)).collect::<Throws<Vec<_>>>()?;
    let mut kept = Array::new();
    'elements: for (key, stored) in array.stored_iter() {
        let value = stored.dereferenced();
        for other in &others {
            if comparison.occurs_in(other, &key, &value)? != (keep == Keep::Common) {
                continue 'elements;
            }
        }
        kept.add(key, stored);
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

#[builtin]
fn array_unique(array: &Array, #[default(SORT_STRING)] flags: i64) -> Throws<Array> {
    if array.len() <= 1 {
        return Ok(array.clone());
    }
    if flags == SORT_STRING {
        let (mut seen, mut unique) = (Array::with_hash_capacity(array.len()), Array::new());
        for (key, value) in array.stored_iter() {
            seen.insert(text_key(&value.dereferenced())?, true);
            if seen.len() > unique.len() {
                unique.add(key, value);
            }
        }
        return Ok(unique);
    }
    let (order, values) = (Order::from_flags(flags), array.values().collect::<Vec<_>>());
    let indices = order.arrange(&values, Direction::Ascending)?;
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
