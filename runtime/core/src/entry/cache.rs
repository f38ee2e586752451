//! Inline caches. A site that sees many classes falls back on a [`MemberMemo`](crate::memo::MemberMemo).

use std::cell::Cell;
use std::{ptr, slice};

use sengi_abi::tag::Kinds;

use crate::class::Property;
use crate::process::lessons;
use crate::value::slot::Slot;
use crate::{Class, Object, Value, program};

/// A [`Cache`](sengi_abi::layout::Cache).
#[repr(C)]
pub struct Cache {
    class: Cell<Option<Class>>,
    scope: Cell<Option<Class>>,
    target: Cell<*const ()>,
    pub accepts: Cell<u64>,
    /// The property, where the target is only its place.
    member: Cell<*const ()>,
    /// The class that was last found not to declare the property. Compiled code must miss on it.
    undeclaring: Cell<Option<Class>>,
}

impl Cache {
    /// Notes where in a hash a key was found.
    #[inline(always)]
    pub fn guess(&self, offset: usize) {
        self.target.set(ptr::without_provenance(offset));
    }

    #[inline(always)]
    pub fn hits(&self, class: Class, scope: Option<Class>) -> bool {
        self.class.get() == Some(class) && self.scope.get() == scope
    }

    #[inline(always)]
    pub fn fill<T>(&self, class: Option<Class>, scope: Option<Class>, target: *const (), member: &'static T) {
        self.class.set(class);
        self.undeclaring.set(None);
        self.scope.set(scope);
        self.target.set(target);
        self.member.set(ptr::from_ref(member).cast());
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.class.get().is_none() && self.member.get().is_null()
    }

    /// Has a server start later requests with what is in it now. That must follow from its class and its scope alone.
    #[cold]
    pub fn note_lesson(&self) {
        let is_compiled = ptr::from_ref(self).addr() < program::text().as_ptr().addr();
        let is_lasting =
            self.class.get().is_some_and(Class::is_lasting) && self.scope.get().is_none_or(Class::is_lasting);
        if is_compiled && is_lasting {
            // SAFETY: a cache is plain words.
            let contents = unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), size_of::<Cache>()) };
            lessons::note(learn, &[&ptr::from_ref(self).addr().to_ne_bytes(), contents].concat());
        }
    }

    #[inline(always)]
    pub fn is_undeclared(&self, class: Class, scope: Option<Class>) -> bool {
        self.undeclaring.get() == Some(class) && self.scope.get() == scope
    }

    #[inline(always)]
    pub fn note_undeclared(&self, class: Class, scope: Option<Class>) {
        if self.scope.replace(scope) != scope {
            self.class.set(None);
        }
        self.undeclaring.set(Some(class));
    }

    /// The property that a cache of one knows, if the name means that in this class too.
    ///
    /// It does in every class that has the same record in the same slot, since none of those has declared the name anew.
    #[inline(always)]
    pub fn property_of(&self, class: Class, scope: Option<Class>) -> Option<&'static Property> {
        let known = self.class.get()?;
        if self.scope.get() != scope {
            return None;
        }
        // SAFETY: the caller's site caches properties.
        let property = unsafe { self.member::<Property>() }?;
        if known != class {
            class.slot_properties().get(property.slot?).filter(|&&own| ptr::eq(own, property))?;
            self.class.set(Some(class));
        }
        Some(property)
    }

    /// The slot of that property.
    #[inline(always)]
    pub fn slot_in<'a>(&self, object: &'a Object, scope: Option<Class>) -> Option<&'a Slot> {
        self.property_of(object.class(), scope)?;
        // SAFETY: the target is the offset of its slot.
        Some(unsafe { &*object.0.as_ptr().byte_add(self.target.get().addr()).cast() })
    }

    /// The same, if the scope may change it.
    #[inline(always)]
    pub fn writable_slot<'a>(&self, object: &'a Object, scope: Option<Class>) -> Option<&'a Slot> {
        if self.accepts.get() == 0 { None } else { self.slot_in(object, scope) }
    }

    /// Whether that property takes the value as it is.
    #[inline(always)]
    pub fn admits(&self, value: &Value) -> bool {
        self.accepts.get() & u64::from(Kinds::of(value.tag()).bits()) != 0
    }

    #[inline(always)]
    pub fn target(&self) -> *const () {
        self.target.get()
    }

    /// # Safety
    /// A site always fills its cache with the same type, and that is `T`.
    #[inline(always)]
    pub unsafe fn member<T>(&self) -> Option<&'static T> {
        // SAFETY: the caller's promise.
        unsafe { self.member.get().cast::<T>().as_ref() }
    }
}

fn learn(argument: &[u8]) {
    let (address, contents) = argument.split_first_chunk().expect("it starts with an address");
    // SAFETY: the cache is the program's own, and all that its contents point to is older than the request that noted them.
    unsafe { ptr::copy_nonoverlapping(contents.as_ptr(), usize::from_ne_bytes(*address) as *mut u8, contents.len()) }
}
