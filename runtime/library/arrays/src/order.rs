//! The orders that arrays can be sorted in.

use std::cell::Cell;
use std::cmp::Ordering;

use sengi_core::error::deprecated;
use sengi_core::value::compare::compare;
use sengi_core::value::numeric;
use sengi_core::{Callable, Str, Throws, Value, constants};
use sengi_strings::natural;

use crate::hybrid_sort::hybrid_sort;

constants! {
    pub const SORT_REGULAR: i64 = 0;
    pub const SORT_NUMERIC: i64 = 1;
    pub const SORT_STRING: i64 = 2;
    pub const SORT_DESC: i64 = 3;
    pub const SORT_ASC: i64 = 4;
    pub const SORT_LOCALE_STRING: i64 = 5;
    pub const SORT_NATURAL: i64 = 6;
    pub const SORT_FLAG_CASE: i64 = 8;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Ascending,
    Descending,
}

impl Direction {
    #[inline]
    pub fn apply(self, ordering: Ordering) -> Ordering {
        if self == Direction::Ascending { ordering } else { ordering.reverse() }
    }
}

type TextOrder = fn(&[u8], &[u8]) -> Ordering;

pub enum Order<'a> {
    Regular,
    Numeric,
    /// As `Numeric`, but that two ints compare exactly.
    NumericKeys,
    Bytes,
    Text(TextOrder),
    Callback {
        callback: &'a Callable,
        has_complained: Cell<bool>,
    },
}

/// A callback that orders values.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub callback: &'a Callable,
    /// A built-in says only once that a bool is no answer.
    pub has_complained: &'a Cell<bool>,
}

impl Judge<'_> {
    #[inline(always)]
    pub fn compare(self, left: &Value, right: &Value) -> Throws<Ordering> {
        let answer = self.callback.call([left.clone(), right.clone()])?;
        if let Some(int) = answer.as_int() {
            return Ok(int.cmp(&0));
        }
        let Some(is_greater) = answer.as_bool() else { return Ok(answer.to_int()?.cmp(&0)) };
        if !self.has_complained.replace(true) {
            deprecated(
                "Returning bool from comparison function is deprecated, \
                 return an integer less than, equal to, or greater than zero",
            )?;
        }
        if is_greater {
            return Ok(Ordering::Greater);
        }
        // False does not tell "equal" from "less", so the question is turned round.
        Ok(0.cmp(&self.callback.call([right.clone(), left.clone()])?.to_int()?))
    }
}

fn compare_ignoring_case(left: &[u8], right: &[u8]) -> Ordering {
    left.iter().map(u8::to_ascii_lowercase).cmp(right.iter().map(u8::to_ascii_lowercase))
}

impl<'a> Order<'a> {
    pub fn from_flags(flags: i64) -> Order<'a> {
        match (flags & !SORT_FLAG_CASE, flags & SORT_FLAG_CASE != 0) {
            (SORT_NUMERIC, _) => Order::Numeric,
            (SORT_STRING, false) | (SORT_LOCALE_STRING, _) => Order::Bytes,
            (SORT_STRING, true) => Order::Text(compare_ignoring_case),
            (SORT_NATURAL, false) => Order::Text(natural::compare),
            (SORT_NATURAL, true) => Order::Text(natural::compare_ignoring_case),
            _ => Order::Regular,
        }
    }

    pub fn of_keys(flags: i64) -> Order<'a> {
        match Order::from_flags(flags) {
            Order::Numeric => Order::NumericKeys,
            order => order,
        }
    }

    pub fn of_callback(callback: &'a Callable) -> Order<'a> {
        Order::Callback { callback, has_complained: Cell::new(false) }
    }

    #[inline(always)]
    pub fn compare(&self, left: &Value, right: &Value) -> Throws<Ordering> {
        Ok(match self {
            Order::Regular => compare(left, right)?,
            Order::NumericKeys if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) => left.cmp(&right),
            Order::Numeric | Order::NumericKeys => {
                left.to_float()?.partial_cmp(&right.to_float()?).unwrap_or(Ordering::Greater)
            }
            Order::Bytes => left.to_str()?.as_bytes().cmp(&right.to_str()?),
            Order::Text(order) => order(&left.to_str()?, &right.to_str()?),
            Order::Callback { callback, has_complained } => Judge { callback, has_complained }.compare(left, right)?,
        })
    }

    /// The indices of the values, stably sorted.
    pub fn arrange(&self, values: &[Value], direction: Direction) -> Throws<Vec<u32>> {
        if let Some(indices) = self.arrange_uniform(values, direction) {
            return Ok(indices);
        }
        arrange_by(values.len(), |left, right| Ok(direction.apply(self.compare(&values[left], &values[right])?)))
    }

    /// Values of one kind have a total order that runs no PHP code.
    pub fn arrange_uniform(&self, values: &[Value], direction: Direction) -> Option<Vec<u32>> {
        let first = values.first()?;
        match self {
            Order::Regular | Order::NumericKeys if first.as_int().is_some() => {
                arrange_keys(values, direction, Value::as_int, i64::cmp)
            }
            Order::Numeric if first.as_int().is_some() => {
                arrange_keys(values, direction, |value| Some(value.as_int()? as f64), f64::total_cmp)
            }
            Order::Regular | Order::Numeric if first.as_float().is_some() => {
                // Adding zero makes the two zeros one.
                let ordered = |value: &Value| value.as_float().filter(|float| !float.is_nan()).map(|float| float + 0.0);
                arrange_keys(values, direction, ordered, f64::total_cmp)
            }
            Order::Regular => {
                let words = |value| Value::as_str(value).filter(|text| numeric::parse(text).is_none()).map(with_lead);
                arrange_keys(values, direction, words, Ord::cmp)
            }
            Order::Bytes => arrange_keys(values, direction, |value| value.as_str().map(with_lead), Ord::cmp),
            _ => None,
        }
    }
}

/// A string behind its first sixteen bytes as a number, which settles most comparisons without a load.
fn with_lead(text: &Str) -> (u64, u64, &[u8]) {
    let word = |start: usize| {
        let rest = text.get(start..).unwrap_or_default();
        let padded = || rest.iter().zip((0..8).rev()).fold(0, |word, (&byte, at)| word | u64::from(byte) << (8 * at));
        rest.first_chunk().map_or_else(padded, |word| u64::from_be_bytes(*word))
    };
    (word(0), word(8), text)
}

fn arrange_keys<'v, K>(
    values: &'v [Value],
    direction: Direction,
    key: impl Fn(&'v Value) -> Option<K>,
    order: impl Fn(&K, &K) -> Ordering,
) -> Option<Vec<u32>> {
    let mut keyed = Vec::with_capacity(values.len());
    for (value, index) in values.iter().zip(0..) {
        keyed.push((key(value)?, index));
    }
    match direction {
        Direction::Ascending => keyed.sort_by(|left, right| order(&left.0, &right.0)),
        Direction::Descending => keyed.sort_by(|left, right| order(&right.0, &left.0)),
    }
    Some(keyed.into_iter().map(|(_, index)| index).collect())
}

/// The indices below `count`, stably sorted.
pub fn arrange_by(count: usize, mut order: impl FnMut(usize, usize) -> Throws<Ordering>) -> Throws<Vec<u32>> {
    arrange_unstably_by(count, |left, right| Ok(order(left, right)?.then(left.cmp(&right))))
}

/// The indices below `count`, sorted. After a failure nothing more is compared.
pub fn arrange_unstably_by(count: usize, mut order: impl FnMut(usize, usize) -> Throws<Ordering>) -> Throws<Vec<u32>> {
    let mut indices: Vec<u32> = (0..count as u32).collect();
    let mut failure = None;
    hybrid_sort(&mut indices, |left, right| {
        if failure.is_none() {
            match order(left as usize, right as usize) {
                Ok(ordering) => return ordering.is_gt(),
                Err(thrown) => failure = Some(thrown),
            }
        }
        // Any total order lets the sort end soon.
        left > right
    });
    failure.map_or(Ok(indices), Err)
}
