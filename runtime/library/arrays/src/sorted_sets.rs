//! Differences and intersections under a callback's order.
//!
//! Every array is sorted by the callback, and they are then walked side by side. A callback that is no order, such as
//! one that only tells equal from unequal, makes the result depend on the very questions, so they are php's.

use std::cmp::Ordering;

use sengi_core::{Array, Callable, Key, Throws, Value};

use crate::order::arrange_unstably_by;

#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    /// The elements that all the other arrays have.
    Common,
    /// The elements that none of them has.
    Own,
}

/// How the values of two elements with the same key are compared.
#[derive(Clone, Copy)]
pub enum Values<'a> {
    Ignored,
    Text,
    /// By a callback for which only zero is agreement, and a bool is a number.
    Callback(&'a Callable),
    Order(Compare<'a>),
}

impl Values<'_> {
    pub fn agree(self, left: &Value, right: &Value) -> Throws<bool> {
        match self {
            Values::Ignored => Ok(true),
            Values::Text => Ok(left.to_str()? == right.to_str()?),
            Values::Callback(callback) => Ok(callback.call([left.clone(), right.clone()])?.to_int()? == 0),
            Values::Order(order) => Ok(order(left, right)?.is_eq()),
        }
    }
}

#[derive(Clone)]
struct Element {
    key: Key,
    value: Value,
    /// What the callback is asked about: the key or the value.
    rank: Value,
}

pub type Compare<'a> = &'a dyn Fn(&Value, &Value) -> Throws<Ordering>;

type Rank = fn(&Key, &Value) -> Value;

fn sorted(array: &Array, rank: Rank, order: Compare) -> Throws<Vec<Element>> {
    let elements: Vec<_> = array.iter().map(|(key, value)| Element { rank: rank(&key, &value), key, value }).collect();
    let indices =
        arrange_unstably_by(elements.len(), |left, right| order(&elements[left].rank, &elements[right].rank))?;
    Ok(indices.into_iter().map(|index| elements[index as usize].clone()).collect())
}

fn all_sorted(arrays: &[&Array], rank: Rank, order: Compare) -> Throws<Vec<Vec<Element>>> {
    arrays.iter().map(|array| sorted(array, rank, order)).collect()
}

/// Drops from `rest` what comes before `element`, and tells how that compares with the first that is left.
fn seek(rest: &mut &[Element], element: &Element, order: Compare) -> Throws<Ordering> {
    while let [first, others @ ..] = rest {
        let ordering = order(&element.rank, &first.rank)?;
        if ordering.is_le() {
            return Ok(ordering);
        }
        *rest = others;
    }
    Ok(Ordering::Greater)
}

/// Splits off the first element, with those that are each equal to the one before.
fn take_run<'a>(rest: &mut &'a [Element], order: Compare) -> Throws<&'a [Element]> {
    let mut length = 1;
    while length < rest.len() && order(&rest[length - 1].rank, &rest[length].rank)?.is_eq() {
        length += 1;
    }
    let (run, others) = rest.split_at(length);
    *rest = others;
    Ok(run)
}

/// The elements of `array` that are among `found`, or those that are not.
fn filtered(array: &Array, found: &[&Element], keep: Keep) -> Array {
    let found: Array = found.iter().map(|element| (element.key.clone(), true)).collect();
    let mut kept = Array::new();
    for (key, stored) in array.stored_iter() {
        if found.contains(&key) == (keep == Keep::Common) {
            kept.add(key, stored);
        }
    }
    kept
}

pub fn select_by_value(array: &Array, others: &[&Array], keep: Keep, order: Compare) -> Throws<Array> {
    let rank: Rank = |_, value| value.clone();
    let (own, others) = (sorted(array, rank, order)?, all_sorted(others, rank, order)?);
    let mut others: Vec<_> = others.iter().map(Vec::as_slice).collect();
    let found = match keep {
        Keep::Own => values_in_any(&own, &mut others, order)?,
        Keep::Common => values_in_all(&own, &mut others, order)?,
    };
    Ok(filtered(array, &found, keep))
}

fn values_in_any<'a>(mut own: &'a [Element], others: &mut [&[Element]], order: Compare) -> Throws<Vec<&'a Element>> {
    let mut found = Vec::new();
    while let Some(element) = own.first() {
        let mut is_found = false;
        for other in others.iter_mut() {
            is_found = seek(other, element, order)?.is_eq();
            if is_found {
                other.split_off_first();
                break;
            }
        }
        let run = take_run(&mut own, order)?;
        if is_found {
            found.extend(run);
        }
    }
    Ok(found)
}

fn values_in_all<'a>(mut own: &'a [Element], others: &mut [&[Element]], order: Compare) -> Throws<Vec<&'a Element>> {
    let mut found = Vec::new();
    'elements: while let Some(element) = own.first() {
        for other in others.iter_mut() {
            match seek(other, element, order)? {
                Ordering::Greater => break 'elements,
                Ordering::Equal => _ = other.split_off_first(),
                Ordering::Less => {
                    own = &own[1..];
                    seek_past_lesser(&mut own, &other[0], order)?;
                    continue 'elements;
                }
            }
        }
        found.extend(take_run(&mut own, order)?);
    }
    Ok(found)
}

/// Drops from `rest` what is less than `bound`.
fn seek_past_lesser(rest: &mut &[Element], bound: &Element, order: Compare) -> Throws<()> {
    while let [first, others @ ..] = rest
        && order(&first.rank, &bound.rank)?.is_lt()
    {
        *rest = others;
    }
    Ok(())
}

pub fn select_by_key(array: &Array, others: &[&Array], keep: Keep, order: Compare, values: Values) -> Throws<Array> {
    let rank: Rank = |key, _| key.clone().into();
    let (own, others) = (sorted(array, rank, order)?, all_sorted(others, rank, order)?);
    let mut others: Vec<_> = others.iter().map(Vec::as_slice).collect();
    let found = match keep {
        Keep::Own => keys_in_any(&own, &others, order, values)?,
        Keep::Common => keys_in_all(&own, &mut others, order, values)?,
    };
    Ok(filtered(array, &found, keep))
}

/// Each search starts from the beginning, and takes no hint from the order.
fn keys_in_any<'a>(
    own: &'a [Element],
    others: &[&[Element]],
    order: Compare,
    values: Values,
) -> Throws<Vec<&'a Element>> {
    let occurs_in = |element: &Element, other: &[Element]| {
        for candidate in other {
            if order(&element.rank, &candidate.rank)?.is_eq() {
                return values.agree(&element.value, &candidate.value);
            }
        }
        Ok(false)
    };
    let mut found = Vec::new();
    for element in own {
        for other in others {
            if occurs_in(element, other)? {
                found.push(element);
                break;
            }
        }
    }
    Ok(found)
}

fn keys_in_all<'a>(
    own: &'a [Element],
    others: &mut [&[Element]],
    key_order: Compare,
    values: Values,
) -> Throws<Vec<&'a Element>> {
    let mut found = Vec::new();
    'elements: for element in own {
        let mut order = key_order;
        for other in others.iter_mut() {
            match seek(other, element, order)? {
                Ordering::Greater => break 'elements,
                Ordering::Equal if values.agree(&element.value, &other[0].value)? => _ = other.split_off_first(),
                _ => continue 'elements,
            }
            // Once the callback for values has agreed, php asks it about the element's key in the further arrays.
            if let Values::Order(value_order) = values {
                order = value_order;
            }
        }
        found.push(element);
    }
    Ok(found)
}
