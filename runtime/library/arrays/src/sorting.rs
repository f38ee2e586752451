//! The sorting functions.

use std::cmp::Ordering;
use std::mem;

use sengi_core::error::{argument_error, argument_type_error, value_error};
use sengi_core::{Array, ArrayReference, Callable, Key, Throws, True, Value, View, builtin};

use crate::order::Direction::{self, Ascending, Descending};
use crate::order::{
    Order, SORT_ASC, SORT_DESC, SORT_FLAG_CASE, SORT_LOCALE_STRING, SORT_NATURAL, SORT_NUMERIC, SORT_REGULAR,
    SORT_STRING, arrange_by,
};
use crate::push_renumbered;

fn permuted(array: &Array, indices: Vec<u32>) -> impl Iterator<Item = (Key, Value)> {
    let positions: Vec<usize> = if array.is_packed() { Vec::new() } else { array.positions().collect() };
    indices.into_iter().map(move |index| {
        let position = positions.get(index as usize).copied().unwrap_or(index as usize);
        (array.key_at(position), array.stored_at(position).unwrap_or_default())
    })
}

fn sort_values(variable: ArrayReference, order: Order, direction: Direction) -> Throws<True> {
    let sort_ints = |array: &mut Array| {
        let ints = array.as_ints_mut()?;
        ints.sort_unstable();
        if direction == Descending {
            ints.reverse();
        }
        array.set_cursor(Some(0));
        Some(())
    };
    if matches!(order, Order::Regular) && variable.modify(sort_ints).is_some() {
        return Ok(True);
    }
    let array = variable.get();
    let indices = order.arrange(&array.values().collect::<Vec<_>>(), direction)?;
    variable.set(Array::list(permuted(&array, indices).map(|(_, value)| value)));
    Ok(True)
}

/// Sorts by what `criteria` makes of the array, keeping each value with its key.
fn sort_elements(
    variable: ArrayReference,
    criteria: fn(&Array) -> Vec<Value>,
    order: Order,
    direction: Direction,
) -> Throws<True> {
    let array = variable.get();
    let indices = order.arrange(&criteria(&array), direction)?;
    if indices.is_sorted() {
        drop(array);
        variable.modify(|array| array.set_cursor(Some(0)));
        return Ok(True);
    }
    let mut sorted = Array::with_hash_capacity(array.len());
    for (key, value) in permuted(&array, indices) {
        sorted.add(key, value);
    }
    variable.set(sorted);
    Ok(True)
}

fn by_value(array: &Array) -> Vec<Value> {
    array.values().collect()
}

fn by_key(array: &Array) -> Vec<Value> {
    array.keys().map(Value::from).collect()
}

#[builtin]
fn sort(array: ArrayReference, #[default(SORT_REGULAR)] flags: i64) -> Throws<True> {
    sort_values(array, Order::from_flags(flags), Ascending)
}

#[builtin]
fn rsort(array: ArrayReference, #[default(SORT_REGULAR)] flags: i64) -> Throws<True> {
    sort_values(array, Order::from_flags(flags), Descending)
}

#[builtin]
fn usort(array: ArrayReference, callback: &Callable) -> Throws<True> {
    sort_values(array, Order::of_callback(callback), Ascending)
}

#[builtin]
fn asort(array: ArrayReference, #[default(SORT_REGULAR)] flags: i64) -> Throws<True> {
    sort_elements(array, by_value, Order::from_flags(flags), Ascending)
}

#[builtin]
fn arsort(array: ArrayReference, #[default(SORT_REGULAR)] flags: i64) -> Throws<True> {
    sort_elements(array, by_value, Order::from_flags(flags), Descending)
}

#[builtin]
fn uasort(array: ArrayReference, callback: &Callable) -> Throws<True> {
    sort_elements(array, by_value, Order::of_callback(callback), Ascending)
}

#[builtin]
fn ksort(array: ArrayReference, #[default(SORT_REGULAR)] flags: i64) -> Throws<True> {
    sort_elements(array, by_key, Order::of_keys(flags), Ascending)
}

#[builtin]
fn krsort(array: ArrayReference, #[default(SORT_REGULAR)] flags: i64) -> Throws<True> {
    sort_elements(array, by_key, Order::of_keys(flags), Descending)
}

#[builtin]
fn uksort(array: ArrayReference, callback: &Callable) -> Throws<True> {
    sort_elements(array, by_key, Order::of_callback(callback), Ascending)
}

#[builtin]
fn natsort(array: ArrayReference) -> Throws<True> {
    asort(array, SORT_NATURAL)
}

#[builtin]
fn natcasesort(array: ArrayReference) -> Throws<True> {
    asort(array, SORT_NATURAL | SORT_FLAG_CASE)
}

/// An argument of `array_multisort`, with the flags that follow it.
struct Column<'a> {
    argument: &'a Value,
    array: Array,
    order: Option<Order<'a>>,
    direction: Option<Direction>,
}

fn read_columns<'a>(arguments: impl Iterator<Item = &'a Value>) -> Throws<Vec<Column<'a>>> {
    let mut columns: Vec<Column> = Vec::new();
    for (argument, position) in arguments.zip(1..) {
        let is_repeated = match (argument.dereferenced().view(), columns.last_mut()) {
            (View::Array(array), _) => {
                columns.push(Column { argument, array: array.clone(), order: None, direction: None });
                false
            }
            (View::Int(flags), column) => match flags & !SORT_FLAG_CASE {
                SORT_ASC => column.is_none_or(|column| column.direction.replace(Ascending).is_some()),
                SORT_DESC => column.is_none_or(|column| column.direction.replace(Descending).is_some()),
                SORT_REGULAR | SORT_NUMERIC | SORT_STRING | SORT_NATURAL | SORT_LOCALE_STRING => {
                    column.is_none_or(|column| column.order.replace(Order::from_flags(flags)).is_some())
                }
                _ => return Err(argument_error(position, "must be a valid sort flag")),
            },
            _ => return Err(argument_type_error(position, "must be an array or a sort flag")),
        };
        if is_repeated {
            return Err(argument_type_error(
                position,
                "must be an array or a sort flag that has not already been specified",
            ));
        }
    }
    Ok(columns)
}

#[builtin]
fn array_multisort(
    #[prefer_reference]
    #[shown("")]
    array: &Value,
    #[prefer_reference]
    #[shown("")]
    rest: &[Value],
) -> Throws<True> {
    let mut columns = read_columns([array].into_iter().chain(rest))?;
    let count = columns[0].array.len();
    if columns.iter().any(|column| column.array.len() != count) {
        return Err(value_error("Array sizes are inconsistent"));
    }
    let values: Vec<_> = columns.iter().map(|column| by_value(&column.array)).collect();
    let indices = arrange_by(count, |left, right| {
        for (column, values) in columns.iter().zip(&values) {
            let ordering = column.order.as_ref().unwrap_or(&Order::Regular).compare(&values[left], &values[right])?;
            if ordering.is_ne() {
                return Ok(column.direction.unwrap_or(Ascending).apply(ordering));
            }
        }
        Ok(Ordering::Equal)
    })?;
    for column in &mut columns {
        let (array, mut sorted) = (mem::take(&mut column.array), Array::new());
        for (key, value) in permuted(&array, indices.clone()) {
            push_renumbered(&mut sorted, key, value);
        }
        column.argument.as_reference().map_or(Ok(()), |variable| variable.set(sorted))?;
    }
    Ok(True)
}
