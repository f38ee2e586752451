//! A variable: memory that holds a value and that PHP code can overwrite at any call.

use std::cell::UnsafeCell;
use std::mem;

use crate::{Reference, Tag, Value};

/// Like a `Cell`, it never lends its value for longer than a step that runs no PHP code.
#[repr(transparent)]
pub(crate) struct Slot(UnsafeCell<Value>);

impl Slot {
    #[inline(always)]
    pub const fn new(value: Value) -> Slot {
        Slot(UnsafeCell::new(value))
    }

    #[inline(always)]
    pub fn from_mut(value: &mut Value) -> &Slot {
        // SAFETY: the layouts agree, and the borrow is exclusive.
        unsafe { &*(value as *mut Value).cast() }
    }

    #[inline(always)]
    pub fn as_ptr(&self) -> *mut Value {
        self.0.get()
    }

    /// Looks at the value. `look` must not run PHP code or write the slot.
    #[inline(always)]
    pub fn peek<R>(&self, look: impl FnOnce(&Value) -> R) -> R {
        // SAFETY: nothing writes the slot meanwhile.
        look(unsafe { &*self.0.get() })
    }

    /// Changes the value in place. `change` must not run PHP code or reach the slot another way.
    #[inline(always)]
    pub fn edit<R>(&self, change: impl FnOnce(&mut Value) -> R) -> R {
        // SAFETY: nothing else looks at the slot meanwhile.
        change(unsafe { &mut *self.0.get() })
    }

    #[inline(always)]
    pub fn tag(&self) -> Tag {
        self.peek(Value::tag)
    }

    #[inline(always)]
    pub fn is_undef(&self) -> bool {
        self.peek(Value::is_undef)
    }

    /// The value as it is stored.
    #[inline(always)]
    pub fn stored(&self) -> Value {
        self.peek(Value::clone)
    }

    /// The value, through a reference if there is one.
    #[inline(always)]
    pub fn get(&self) -> Value {
        self.peek(Value::dereferenced)
    }

    #[inline(always)]
    pub fn reference(&self) -> Option<Reference> {
        self.peek(|value| value.as_reference().cloned())
    }

    #[inline(always)]
    pub fn replace(&self, value: Value) -> Value {
        self.edit(|old| mem::replace(old, value))
    }

    /// Stores first and releases afterwards, as a destructor may look.
    #[inline(always)]
    pub fn set(&self, value: Value) {
        drop(self.replace(value));
    }

    #[inline(always)]
    pub fn take(&self) -> Value {
        self.replace(Value::UNDEF)
    }

    /// Makes the variable a reference if it is not one.
    pub fn make_reference(&self) -> Reference {
        self.reference().unwrap_or_else(|| {
            let reference = Reference::new(self.take());
            self.set(reference.clone().into());
            reference
        })
    }
}
