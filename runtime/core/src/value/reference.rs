//! PHP references, and the property types that constrain them.

use std::cell::RefCell;

use super::counted::{Counted, Flags, Head};
use super::slot::Slot;
use crate::class::Property;
use crate::{Tag, Throws, Value, collector, heap, types};

type Constraints = RefCell<Vec<&'static Property>>;

#[repr(C)]
pub(crate) struct ReferenceData {
    head: Head,
    value: Slot,
    /// The typed properties that hold the reference, once for each holder.
    constraints: std::cell::Cell<*mut Constraints>,
}

/// A variable that several places share.
#[derive(Clone)]
#[repr(transparent)]
pub struct Reference(pub(crate) Counted<ReferenceData>);

impl Reference {
    /// A reference is given back as it is.
    #[inline]
    pub fn new(value: Value) -> Reference {
        if let Some(reference) = value.as_reference() {
            return reference.clone();
        }
        let value = Slot::new(value.defined().unwrap_or_default());
        let constraints = std::ptr::null_mut::<Constraints>().into();
        Reference(Counted::allocate(ReferenceData { head: Head::new(Tag::Ref), value, constraints }, 0))
    }

    /// A reference to null that is about to be put in arrays, perhaps in the one that it comes to hold.
    pub fn for_cycle() -> Reference {
        let reference = Reference::new(Value::NULL);
        collector::references::watch(&reference);
        reference
    }

    #[inline]
    pub fn get(&self) -> Value {
        self.0.value.stored()
    }

    /// Assigns, coercing to the types of the properties that hold the reference.
    #[inline]
    pub fn set(&self, value: impl Into<Value>) -> Throws<()> {
        let value = self.admit(value.into().into_dereferenced())?;
        self.0.value.set(value);
        Ok(())
    }

    /// Takes the value out and leaves null, so that an array can be changed without a copy and [set](Self::set) again.
    pub fn take(&self) -> Value {
        self.0.value.replace(Value::NULL)
    }

    /// The value that assigning would store.
    #[inline]
    pub(crate) fn admit(&self, value: Value) -> Throws<Value> {
        if self.is_constrained() { types::property::admit_to_reference(self, value) } else { Ok(value) }
    }

    /// Whether anything but this handle holds it.
    #[inline]
    pub fn is_shared(&self) -> bool {
        !self.0.head.is_unique()
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    pub(crate) fn slot(&self) -> &Slot {
        &self.0.value
    }

    #[inline(always)]
    pub(crate) fn is_constrained(&self) -> bool {
        !self.0.constraints.get().is_null()
    }

    fn list(&self) -> Option<&Constraints> {
        // SAFETY: the pointer is null or owns a box, which only `unconstrain` and `free` drop.
        unsafe { self.0.constraints.get().as_ref() }
    }

    pub(crate) fn constraints(&self) -> Vec<&'static Property> {
        self.list().map(|list| list.borrow().clone()).unwrap_or_default()
    }

    pub(crate) fn constrain(&self, property: &'static Property) {
        match self.list() {
            _ if property.declared.is_none() => {}
            Some(list) => list.borrow_mut().push(property),
            None => self.0.constraints.set(Box::into_raw(Box::new(RefCell::new(vec![property])))),
        }
    }

    pub(crate) fn unconstrain(&self, property: &Property) {
        let Some(list) = self.list() else { return };
        let position = list.borrow().iter().position(|&other| std::ptr::eq(other, property));
        position.map(|position| list.borrow_mut().remove(position));
        if list.borrow().is_empty() {
            // SAFETY: the box is ours, and no longer borrowed.
            drop(unsafe { Box::from_raw(self.0.constraints.replace(std::ptr::null_mut())) });
        }
    }
}

/// # Safety
/// The count has reached zero.
pub(super) unsafe fn free(data: *mut ReferenceData) {
    // SAFETY: nothing else points at the record, and its parts are moved out once.
    unsafe {
        let ReferenceData { head, value, constraints } = data.read();
        if !constraints.get().is_null() {
            drop(Box::from_raw(constraints.get()));
        }
        if head.has(Flags::WATCHED) {
            collector::references::note_death();
        } else {
            heap::free(data.cast(), size_of::<ReferenceData>());
        }
        drop(value);
    }
}
