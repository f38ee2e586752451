//! Single bytes of strings.

use sengi_abi::operator::Action;

use super::{Change, Place};
use crate::error::{error, warn};
use crate::object::read::Reading;
use crate::value::convert::{illegal_offset, report_lost_precision};
use crate::value::numeric;
use crate::value::slot::Slot;
use crate::{Number, Str, Throws, Value, View, heap};

fn offset(key: &Value) -> Throws<i64> {
    match key.view() {
        View::Int(int) => Ok(int),
        View::String(text) => match numeric::prefix(text).map(|prefix| (prefix.number, prefix.is_whole)) {
            Some((Number::Int(int), true)) => Ok(int),
            Some((Number::Int(int), false)) => warn(format_args!("Illegal string offset \"{text}\"")).map(|()| int),
            _ => Err(illegal_offset(key, "string")),
        },
        View::Null | View::Bool(_) | View::Float(_) => {
            warn("String offset cast occurred")?;
            key.as_float().map_or_else(|| key.to_int(), |float| Ok(numeric::wrapped_int(float)))
        }
        _ => Err(illegal_offset(key, "string")),
    }
}

/// The offset as the left side of `??` takes it, if it does.
fn quiet_offset(key: &Value) -> Throws<Option<i64>> {
    match key.view() {
        View::String(text) if numeric::prefix(text).is_none_or(|it| !matches!(it.number, Number::Int(_))) => Ok(None),
        View::Float(float) => Ok(Some(numeric::wrapped_int(float))),
        View::Null | View::Bool(_) => key.to_int().map(Some),
        _ => offset(key).map(Some),
    }
}

pub fn isset(text: &Str, key: &Value) -> Throws<bool> {
    Ok(tested_offset(key)?.and_then(|offset| byte_at(text, offset)).is_some())
}

/// The offset as `isset` takes it, if it does.
fn tested_offset(key: &Value) -> Throws<Option<i64>> {
    Ok(match key.view() {
        View::Float(float) if numeric::wrapped_int(float) as f64 != float => {
            let int = key.to_int()?;
            report_lost_precision(float).map(|()| Some(int))?
        }
        View::Null | View::Bool(_) | View::Int(_) | View::Float(_) => Some(key.to_int()?),
        View::String(key) => numeric::parse(key).and_then(|number| Value::from(number).as_int()),
        _ => None,
    })
}

#[inline]
fn index(length: usize, offset: i64) -> Option<usize> {
    usize::try_from(if offset < 0 { offset + length as i64 } else { offset }).ok()
}

#[inline]
fn byte_at(text: &Str, offset: i64) -> Option<u8> {
    text.get(index(text.len(), offset)?).copied()
}

pub fn read(text: &Str, key: &Value, reading: Reading) -> Throws<Value> {
    if reading == Reading::Quiet {
        return Ok(quiet_offset(key)?.and_then(|offset| byte_at(text, offset)).map(Str::from_byte).into());
    }
    let offset = offset(key)?;
    match byte_at(text, offset) {
        Some(byte) => Ok(Str::from_byte(byte).into()),
        None => warn(format_args!("Uninitialized string offset {offset}")).map(|()| Str::default().into()),
    }
}

/// `container` is the string that the first `depth` keys lead to from the root.
pub fn modify(root: Place, container: Value, change: Change, depth: usize) -> Throws<Value> {
    let (key, is_last) = (&change.keys[depth], depth + 1 == change.keys.len());
    if is_last && change.action == Action::Unset {
        return Err(error("Cannot unset string offsets"));
    }
    if key.is_undef() {
        return Err(error("[] operator not supported for strings"));
    }
    let offset = offset(key)?;
    let refusal = match change.action {
        _ if !is_last => "Cannot use string offset as an array",
        Action::Assign => return assign(root, container, &change.keys[..depth], offset, &change.operand),
        Action::Compound(_) => "Cannot use assign-op operators with string offsets",
        action if action.descends() => "Cannot use string offset as an object",
        action if action.reads() => "Cannot increment/decrement string offsets",
        _ => "Cannot create references to/from string offsets",
    };
    Err(error(refusal))
}

fn assign(root: Place, container: Value, path: &[Value], offset: i64, value: &Value) -> Throws<Value> {
    let Some(index) = index(container.into_str().map_or(0, |text| text.len()), offset) else {
        return warn(format_args!("Illegal string offset {offset}")).map(|()| Value::NULL);
    };
    let byte = match *value.to_str()? {
        [] => return Err(error("Cannot assign an empty string to a string offset")),
        [byte] => byte,
        [byte, ..] => warn("Only the first byte will be assigned to the string offset").map(|()| byte)?,
    };
    let mut place = root;
    for key in path {
        let Ok((array, Some(position))) = place.enter(key, &Change::of(Action::Unset), true) else {
            return Ok(Value::NULL);
        };
        place = Place::variable(Slot::from_mut(array.stored_mut(position)));
    }
    place.target().edit(|value| {
        let text = value.as_str_mut()?;
        if index >= text.len() {
            text.append(&vec![b' '; heap::checked_size(index - text.len(), 1, 1)]);
        }
        text.make_mut()[index] = byte;
        Some(())
    });
    Ok(Str::from_byte(byte).into())
}
