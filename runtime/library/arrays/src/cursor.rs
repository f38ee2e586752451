//! The position that every array and object carries: `current` and the functions that move it.

use sengi_core::class::Property;
use sengi_core::error::deprecated;
use sengi_core::{Array, ArrayReference, Key, Object, Reference, Throws, Value, View, builtin};

use crate::not_an_array;

fn current_or_false(array: &Array) -> Value {
    array.cursor().and_then(|position| array.value_at(position)).unwrap_or(Value::FALSE)
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Move {
    Reset,
    End,
    Next,
    Prev,
}

/// An object's properties as its cursor counts them: the declared ones, and then the positions of the dynamic ones.
struct Properties {
    object: Object,
    declared: &'static [&'static Property],
    dynamic: Array,
}

impl Properties {
    const PAST_THE_END: usize = usize::MAX;

    fn of(value: &Value, function: impl std::fmt::Display) -> Throws<Properties> {
        let object = value.as_object().ok_or_else(|| not_an_array(1, value))?;
        deprecated(format_args!("Calling {function}() on an object is deprecated"))?;
        let object = object.initialized()?;
        Ok(Properties { declared: object.class().instance_properties(), dynamic: object.dynamic_properties(), object })
    }

    fn is_set(&self, position: usize) -> bool {
        !self.declared[position].is_hidden() && self.object.raw(self.declared[position]).is_some()
    }

    fn position_from(&self, start: usize) -> Option<usize> {
        let count = self.declared.len();
        let declared = (start..count).find(|&position| self.is_set(position));
        declared.or_else(|| Some(count + self.dynamic.position_from(start.saturating_sub(count))?))
    }

    fn declared_before(&self, end: usize) -> Option<usize> {
        (0..end.min(self.declared.len())).rfind(|&position| self.is_set(position))
    }

    fn cursor(&self) -> Option<usize> {
        let position = Some(self.object.cursor().get()).filter(|&position| position != Self::PAST_THE_END)?;
        let found = self.position_from(position);
        // What is not initialised is passed over for good.
        self.object.cursor().set(found.unwrap_or(position.max(self.declared.len())));
        found
    }

    fn target(&self, step: Move) -> Option<usize> {
        let count = self.declared.len();
        let (end, dynamic) = match step {
            Move::Reset => return Some(0),
            Move::Next => return self.position_from(self.cursor()? + 1),
            Move::End => (count, self.dynamic.positions().next_back()),
            Move::Prev => {
                let cursor = self.cursor()?;
                (cursor, self.dynamic.position_before(cursor.saturating_sub(count)))
            }
        };
        dynamic.map(|position| count + position).or_else(|| self.declared_before(end))
    }

    fn element(&self) -> Option<(Key, Value)> {
        let position = self.cursor()?;
        match position.checked_sub(self.declared.len()) {
            None => Some((self.declared[position].mangled_name().into(), self.object.raw(self.declared[position])?)),
            Some(position) => {
                Some((Key::String(self.dynamic.key_at(position).to_str()), self.dynamic.value_at(position)?))
            }
        }
    }

    fn current_or_false(&self) -> Value {
        self.element().map_or(Value::FALSE, |(_, value)| value)
    }
}

#[cold]
fn move_object_cursor(value: &Value, step: Move) -> Throws<Value> {
    let properties = Properties::of(value, step)?;
    properties.object.cursor().set(properties.target(step).unwrap_or(Properties::PAST_THE_END));
    Ok(properties.current_or_false())
}

#[inline(always)]
fn move_cursor(variable: &Reference, step: Move) -> Throws<Value> {
    let value = variable.get();
    if value.as_array().is_none() {
        return move_object_cursor(&value, step);
    }
    drop(value);
    Ok(ArrayReference(variable).modify(|array| {
        let target = match step {
            Move::Reset => Some(0),
            Move::End => array.positions().next_back(),
            Move::Next => array.cursor().and_then(|cursor| array.position_from(cursor + 1)),
            Move::Prev => array.cursor().and_then(|cursor| array.position_before(cursor)),
        };
        array.set_cursor(target);
        current_or_false(array)
    }))
}

#[builtin(alias = "pos", predicts = AnElement)]
fn current(#[shown("object|array")] array: &Value) -> Throws<Value> {
    match array.view() {
        View::Array(array) => Ok(current_or_false(array)),
        _ => Ok(Properties::of(array, "current")?.current_or_false()),
    }
}

#[builtin]
fn key(#[shown("object|array")] array: &Value) -> Throws<Option<Key>> {
    match array.view() {
        View::Array(array) => Ok(array.cursor().map(|position| array.key_at(position))),
        _ => Ok(Properties::of(array, "key")?.element().map(|(key, _)| key)),
    }
}

#[builtin(predicts = AnElement)]
fn reset(#[shown("object|array")] array: &Reference) -> Throws<Value> {
    move_cursor(array, Move::Reset)
}

#[builtin(predicts = AnElement)]
fn end(#[shown("object|array")] array: &Reference) -> Throws<Value> {
    move_cursor(array, Move::End)
}

#[builtin]
fn next(#[shown("object|array")] array: &Reference) -> Throws<Value> {
    move_cursor(array, Move::Next)
}

#[builtin]
fn prev(#[shown("object|array")] array: &Reference) -> Throws<Value> {
    move_cursor(array, Move::Prev)
}
