//! Inline caches. A site that sees many classes falls back on a [`MemberMemo`](crate::memo::MemberMemo).

use std::cell::Cell;
use std::ptr;

use crate::Class;

/// A [`Cache`](sengi_abi::layout::Cache).
#[repr(C)]
pub struct Cache {
    class: Cell<Option<Class>>,
    scope: Cell<Option<Class>>,
    target: Cell<*const ()>,
    pub accepts: Cell<u64>,
    /// The property, where the target is only its place.
    member: Cell<*const ()>,
    unused: usize,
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
        self.scope.set(scope);
        self.target.set(target);
        self.member.set(ptr::from_ref(member).cast());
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
