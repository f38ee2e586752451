//! Values and variables that are bound to a statement.

use sengi_core::error::argument_error;
use sengi_core::{Array, IntOrString, Key, Str, Throws, Tracer, Value, View};
use sengi_files::Stream;

use crate::{Failure, Outcome};

pub const PARAM_NULL: i64 = 0;
pub const PARAM_INT: i64 = 1;
pub const PARAM_STR: i64 = 2;
pub const PARAM_LOB: i64 = 3;
pub const PARAM_STMT: i64 = 4;
pub const PARAM_BOOL: i64 = 5;
pub const PARAM_STR_CHAR: i64 = 1 << 29;
pub const PARAM_STR_NATL: i64 = 1 << 30;
const TYPE_MASK: i64 = 0xffff;

#[derive(Clone)]
pub struct Parameter {
    /// A position from zero, or a name. That of a placeholder has its colon.
    pub key: Key,
    /// A reference, if a variable is bound.
    pub(crate) stored: Value,
    /// A `PARAM_` constant with its flags.
    pub flagged_kind: i64,
}

impl Parameter {
    pub fn kind(&self) -> i64 {
        self.flagged_kind & TYPE_MASK
    }

    pub fn value(&self) -> Value {
        self.stored.dereferenced()
    }

    /// The value as a string, or what is left in a stream that is bound as a large object.
    pub fn bytes(&self) -> Outcome<Str> {
        let value = self.value();
        match value.view() {
            View::Resource(resource) if self.kind() == PARAM_LOB => {
                let stream = resource.state::<Stream>();
                Ok(stream
                    .ok_or_else(|| Failure::misuse("HY105", "Expected a stream resource"))?
                    .read_all(usize::MAX)?)
            }
            _ => Ok(value.to_str()?),
        }
    }

    /// Changes a bound variable, as PHP does where it converts a value in place.
    pub fn write_back(&self, value: impl Into<Value>) -> Throws<()> {
        self.stored.as_reference().map_or(Ok(()), |variable| variable.set(value))
    }

    /// The conversions that binding makes.
    pub(crate) fn converted(mut self, max_length: i64) -> Throws<Parameter> {
        let value = self.value();
        let converted: Value = match (self.kind(), value.view()) {
            (_, View::Null) | (PARAM_STR, View::String(_)) => return Ok(self),
            (PARAM_STR, _) if max_length <= 0 => value.to_str()?.into(),
            (PARAM_INT, View::Bool(flag)) => i64::from(flag).into(),
            (PARAM_BOOL, View::Int(int)) => (int != 0).into(),
            _ => return Ok(self),
        };
        match self.stored.as_reference() {
            Some(variable) => variable.set(converted)?,
            None => self.stored = converted,
        }
        Ok(self)
    }
}

/// What the first argument of a `bind` method stands for.
pub(crate) fn key_of(target: IntOrString) -> Throws<Key> {
    match target {
        IntOrString::Int(..1) => Err(argument_error(1, "must be greater than or equal to 1")),
        IntOrString::Int(number) => Ok(Key::Int(number - 1)),
        IntOrString::String(name) if name.is_empty() => Err(argument_error(1, "must not be empty")),
        IntOrString::String(name) => Ok(Key::String(name.clone())),
    }
}

pub(crate) fn with_colon(key: Key) -> Key {
    match key {
        Key::String(name) if !name.starts_with(b":") => Key::String(Str::concat(&[b":", &name])),
        key => key,
    }
}

/// Parameters in the order in which their keys were first bound.
#[derive(Clone, Default)]
pub(crate) struct Bindings {
    pub list: Vec<Parameter>,
    /// The index of each key.
    places: Array,
}

impl Bindings {
    /// Gives what it replaces.
    pub fn insert(&mut self, parameter: Parameter) -> Option<Parameter> {
        if let Some(place) = self.places.get(&parameter.key).and_then(|place| place.as_int()) {
            return Some(std::mem::replace(&mut self.list[place as usize], parameter));
        }
        self.places.insert(&parameter.key, self.list.len());
        self.list.push(parameter);
        None
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        for parameter in &self.list {
            tracer.value(&parameter.stored);
        }
    }
}
