//! State that lives as long as the program.

use std::ops::Deref;

/// Lets a `static` hold a `Cell`, `RefCell`, `OnceCell` or `LazyCell`.
///
/// Do not hold a `RefCell` borrowed while PHP code can run, which includes dropping a value.
#[repr(transparent)]
pub struct Global<T>(T);

// SAFETY: a compiled program has one thread.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    pub const fn new(state: T) -> Self {
        Global(state)
    }
}

impl<T> Deref for Global<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// Keeps a record for the rest of the program.
pub(crate) fn leak<T>(record: T) -> &'static T {
    let record = Box::leak(Box::new(record));
    crate::heap::check::keep(std::ptr::from_ref(record) as usize);
    record
}
