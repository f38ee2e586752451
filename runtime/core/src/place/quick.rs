//! The writes that neither warn nor convert, through arrays that are there already.
//!
//! Where one of these functions declines, it has changed nothing that a program could see.

use std::mem;

use sengi_abi::operator::{Action, BinaryOp};
use sengi_abi::scalar::arithmetic;

use super::{Place, gives_old, operator_of};
use crate::value::operator;
use crate::value::slot::Slot;
use crate::{Array, Number, Str, Tag, Value, View};

/// The result of the action, unless the general walk has to do it.
#[inline(never)]
pub fn modify(root: &Slot, keys: &[Value], action: Action, operand: &Value) -> Option<Value> {
    match action {
        Action::BindReference => return None,
        Action::MakeReference if keys.is_empty() => return root.reference().map(Value::from),
        _ => {}
    }
    // SAFETY: nothing below runs PHP code while it uses the value.
    let mut container = unsafe { &mut *Place::variable(root).target().as_ptr() };
    let Some((last, path)) = keys.split_last() else {
        return if action.reads() { update_in_place(container, action, operand) } else { None };
    };
    for key in path {
        container = inner_container(container.as_array_mut()?, key)?;
    }
    if action == Action::Assign && container.tag() == Tag::String {
        return store_byte(container, last, operand).map(|()| operand.clone());
    }
    let array = container.as_array_mut()?;
    match action {
        Action::MakeReference => array.glance_mut(last).filter(|element| element.tag() == Tag::Ref).cloned(),
        _ if action.descends() => array.get(last.plain_key()?).filter(|element| element.tag() == Tag::Object),
        Action::Unset => {
            let _removed = array.position_of(last.plain_key()?).map(|position| array.remove_at(position));
            Some(Value::NULL)
        }
        Action::Assign => {
            let _old = match array.glance_mut(last) {
                Some(element) if element.tag() != Tag::Ref => mem::replace(element, operand.clone()),
                _ => store(array, last, operand.clone()).ok()?,
            };
            Some(operand.clone())
        }
        _ => update_element(array, last, action, operand),
    }
}

/// `op=`, `++` or `--` on an element that is there.
#[inline(always)]
fn update_element(array: &mut Array, key: &Value, action: Action, operand: &Value) -> Option<Value> {
    if let Some(element) = array.glance_mut(key) {
        return update_in_place(element, action, operand);
    }
    let position = array.position_of(key.plain_key()?)?;
    if array.may_hold_counted() {
        return update_in_place(array.stored_mut(position), action, operand);
    }
    let new = updated_number(&array.lend(position), action, operand)?;
    let old = array.replace_at(position, new.clone());
    Some(if gives_old(action) { old } else { new })
}

#[inline(always)]
fn inner_container<'a>(array: &'a mut Array, key: &Value) -> Option<&'a mut Value> {
    if let Some(element) = array.glance_mut(key) {
        // SAFETY: it lives as long as the array is borrowed, which the borrow checker cannot tell of one of two returns.
        return Some(unsafe { &mut *std::ptr::from_mut(element) });
    }
    let position =
        array.position_of(key.plain_key()?).filter(|&it| matches!(array.lend(it).tag(), Tag::Array | Tag::String))?;
    Some(array.stored_mut(position))
}

/// Replaces a byte that a string has with a string of one byte.
#[inline(always)]
pub fn store_byte(container: &mut Value, key: &Value, operand: &Value) -> Option<()> {
    let (text, index) = (container.as_str_mut()?, usize::try_from(key.as_int()?).ok()?);
    let &[byte] = operand.as_str()?.as_bytes() else { return None };
    (index < text.len()).then(|| text.make_mut()[index] = byte)
}

/// Assigns an element and gives what is to be released, or else gives the value back.
#[inline(always)]
pub fn store(array: &mut Array, key: &Value, value: Value) -> Result<Value, Value> {
    match key.plain_key() {
        Some(key) => match array.position_of(key) {
            Some(position) if array.lend(position).tag() == Tag::Ref => return Err(value),
            Some(position) => return Ok(array.replace_at(position, value)),
            None => array.add(key, value),
        },
        None if key.is_undef() && array.next_key().is_some() => array.push(value),
        None => return Err(value),
    }
    Ok(Value::NULL)
}

/// The result of `op=`, `++` or `--` on a number, unless that warns or throws.
#[inline(always)]
pub(super) fn updated_number(old: &Value, action: Action, operand: &Value) -> Option<Value> {
    let operand = if let Action::Compound(_) = action { operand.as_number()? } else { Number::Int(1) };
    match (operator_of(action), old.as_number()?, operand) {
        (BinaryOp::Add, Number::Int(old), Number::Int(step)) if let Some(sum) = old.checked_add(step) => {
            Some(sum.into())
        }
        (op, old, operand) => arithmetic(op, old, operand).map(Value::from),
    }
}

/// The updates that run no PHP code and keep the value's type.
#[inline(always)]
pub(super) fn update_in_place(value: &mut Value, action: Action, operand: &Value) -> Option<Value> {
    if let Some(new) = updated_number(value, action, operand).filter(|new| new.tag() == value.tag()) {
        let old = mem::replace(value, new.clone());
        return Some(if gives_old(action) { old } else { new });
    }
    extend(value, action, operand)
}

/// `.=` on a string, and `+=` on an array.
fn extend(value: &mut Value, action: Action, operand: &Value) -> Option<Value> {
    match (action, operand.view()) {
        (Action::Compound(BinaryOp::Concat), View::String(suffix)) => value.as_str_mut()?.append(suffix),
        (Action::Compound(BinaryOp::Concat), View::Int(int)) => value.as_str_mut()?.append(&Str::from_int(int)),
        (Action::Compound(BinaryOp::Add), View::Array(other)) => operator::add_missing(value.as_array_mut()?, other),
        _ => return None,
    }
    Some(value.clone())
}
