//! The properties that a prelude class shares with Rust.

use std::cell::OnceCell;

use crate::array::AsKey;
use crate::value::slot::Slot;
use crate::{Array, Class, Global, Object, Value};

/// A stored property of a built-in class, whose slot is looked up once. The object must be an instance of that class,
/// and a value must have the declared type.
pub struct Field {
    class: &'static str,
    name: &'static str,
    index: Global<OnceCell<usize>>,
}

impl Field {
    pub const fn new(class: &'static str, name: &'static str) -> Field {
        Field { class, name, index: Global::new(OnceCell::new()) }
    }

    #[cold]
    fn find(&self) -> usize {
        let property = Class::builtin(self.class).property(self.name);
        *self.index.get_or_init(|| property.and_then(|property| property.slot).expect("the prelude declares the field"))
    }

    #[inline(always)]
    fn slot<'a>(&self, object: &'a Object) -> &'a Slot {
        object.slot(self.index.get().copied().unwrap_or_else(|| self.find()))
    }

    /// Null if it is not initialised.
    #[inline(always)]
    pub fn get(&self, object: &Object) -> Value {
        self.slot(object).get().defined().unwrap_or_default()
    }

    #[inline(always)]
    pub fn set(&self, object: &Object, value: impl Into<Value>) {
        let slot = self.slot(object);
        match slot.reference() {
            Some(reference) => reference.slot().set(value.into()),
            None => slot.set(value.into()),
        }
    }

    /// The array in a hidden field. Drop it before modifying, or it is copied.
    #[inline(always)]
    pub fn array(&self, object: &Object) -> Option<Array> {
        self.slot(object).peek(|value| value.as_array().cloned())
    }

    /// An element of that array.
    #[inline(always)]
    pub fn element(&self, object: &Object, key: impl AsKey) -> Option<Value> {
        let key = key.as_key();
        self.slot(object).peek(|value| value.as_array()?.lookup(key).dereferenced().defined())
    }

    /// Changes that array in place. Meanwhile the field is empty, so `change` hands out what it replaces.
    #[inline(always)]
    pub fn modify<R>(&self, object: &Object, change: impl FnOnce(&mut Array) -> Option<R>) -> Option<R> {
        let slot = self.slot(object);
        let mut value = slot.take();
        let result = value.as_array_mut().and_then(change);
        slot.set(value);
        result
    }
}
