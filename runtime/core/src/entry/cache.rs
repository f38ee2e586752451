//! Inline caches, and a shared second level for sites that see many classes.

use std::cell::Cell;
use std::ptr;

use crate::{Class, Global};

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

/// What sites have resolved to lately, by site, class and scope.
pub struct Shared<T>(Global<[Cell<Option<Line<T>>>; LINES]>);

type Line<T> = (*const Cache, Class, Option<Class>, T);

const LINES: usize = 1024;

impl<T: Copy> Shared<T> {
    pub const fn new() -> Self {
        Shared(Global::new([const { Cell::new(None) }; LINES]))
    }

    #[inline(always)]
    pub fn get_or<E>(
        &self,
        site: &Cache,
        class: Class,
        scope: Option<Class>,
        find: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let hash = (ptr::from_ref(site) as u64) << 20 ^ ptr::from_ref(class.data()) as u64;
        let line = &self.0[sengi_abi::layout::first_bucket(hash, LINES)];
        match line.get() {
            Some(line) if ptr::eq(line.0, site) && line.1 == class && line.2 == scope => Ok(line.3),
            _ => find().inspect(|&found| line.set(Some((site, class, scope, found)))),
        }
    }
}
