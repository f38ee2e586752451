//! Reference counts, and freeing what has lost its last one.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::ptr::NonNull;

use sengi_abi::layout::IMMORTAL_COUNT;

use super::{opaque, reference, resource, string};
use crate::{Global, Tag, Value, array, heap, object};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub(crate) struct Flags: u16 {
        /// The collector has subtracted the counts that this value holds.
        const VISITED = 1;
        /// A walk over nested values is inside this one.
        const ENTERED = 1 << 1;
        /// An array that has tracked positions; an object that is weakly referenced; a reference that the
        /// collector knows of.
        const WATCHED = 1 << 2;
        /// An object whose destructor has run, or must not.
        const DESTRUCTED = 1 << 3;
        const GENERATOR = 1 << 4;
        /// An `Opaque` that is laid out as a closure.
        const CALLABLE = 1 << 5;
        /// An object whose contents are being released, or have been.
        const EMPTIED = 1 << 6;
        /// A hash that has had an element removed, and that PHP [would store as a list](crate::array::ascent).
        const ASCENDING = 1 << 7;
        /// Such a hash, or a sparse array, which PHP would not.
        const SCATTERED = 1 << 9;
        /// An array that had several holders when the collector's search began.
        const SHARED = 1 << 10;
        const TRANSIENT = sengi_abi::layout::TRANSIENT;
        /// A string that was found to be UTF-8, and has not changed since.
        const TEXT = 1 << 15;
    }
}

/// A [`Header`](sengi_abi::layout::Header) that can change while it is shared.
#[repr(C)]
pub(crate) struct Head {
    pub count: Cell<u32>,
    pub kind: u8,
    pub shape: Cell<u8>,
    pub flags: Cell<Flags>,
}

impl Head {
    #[inline(always)]
    pub const fn new(tag: Tag) -> Head {
        Head { count: Cell::new(1), kind: tag as u8, shape: Cell::new(0), flags: Cell::new(Flags::empty()) }
    }

    #[inline(always)]
    pub const fn shaped(tag: Tag, shape: u8) -> Head {
        Head { shape: Cell::new(shape), ..Head::new(tag) }
    }

    pub const fn immortal(kind: u8) -> Head {
        Head { count: Cell::new(IMMORTAL_COUNT), kind, shape: Cell::new(0), flags: Cell::new(Flags::empty()) }
    }

    #[inline(always)]
    pub fn retain(&self) {
        self.count.set(self.count.get().wrapping_add(1));
    }

    #[inline(always)]
    pub fn is_unique(&self) -> bool {
        self.count.get() == 1
    }

    #[inline(always)]
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.get().intersects(flags)
    }

    #[inline(always)]
    pub fn mark(&self, flags: Flags) {
        self.flags.set(self.flags.get() | flags);
    }

    #[inline(always)]
    pub fn unmark(&self, flags: Flags) {
        self.flags.set(self.flags.get() - flags);
    }

    pub fn guard_recursion<R>(&self, walk: impl FnOnce() -> R) -> Option<R> {
        (!self.has(Flags::ENTERED)).then(|| {
            self.mark(Flags::ENTERED);
            let result = walk();
            self.unmark(Flags::ENTERED);
            result
        })
    }
}

/// One count of a record that starts with a [`Head`].
#[repr(transparent)]
pub(crate) struct Counted<T>(NonNull<T>);

impl<T> Counted<T> {
    /// Moves a record, whose count is one, to a block with `extra` bytes behind it.
    #[inline(always)]
    pub fn allocate(record: T, extra: usize) -> Self {
        let block = heap::allocate(size_of::<T>() + extra).cast::<T>();
        // SAFETY: the block is new and large enough.
        unsafe {
            block.write(record);
            Counted::adopt(block)
        }
    }

    /// # Safety
    /// The caller gives up a count of a live record.
    #[inline(always)]
    pub unsafe fn adopt(record: *const T) -> Self {
        // SAFETY: the caller's promise.
        Counted(unsafe { NonNull::new_unchecked(record.cast_mut()) })
    }

    /// # Safety
    /// The record is alive.
    #[inline(always)]
    pub unsafe fn share(record: *const T) -> Self {
        // SAFETY: the caller's promise, and the count is added here.
        let shared = unsafe { Counted::adopt(record) };
        shared.head().retain();
        shared
    }

    #[inline(always)]
    pub fn head(&self) -> &Head {
        // SAFETY: every counted record starts with one.
        unsafe { self.0.cast().as_ref() }
    }

    #[inline(always)]
    pub fn as_ptr(&self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T> Deref for Counted<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the count keeps it alive.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Clone for Counted<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        self.head().retain();
        Counted(self.0)
    }
}

impl<T> Drop for Counted<T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: this pointer owns a count.
        unsafe { release(self.0.as_ptr().cast()) }
    }
}

/// # Safety
/// The caller gives up a count.
#[inline(always)]
pub(crate) unsafe fn release(head: *mut Head) {
    // SAFETY: the caller's count keeps it alive until here.
    unsafe {
        let count = (*head).count.get().wrapping_sub(1);
        (*head).count.set(count);
        if count == 0 {
            free(head);
        }
    }
}

/// Below this depth of nested frees, values wait for the outermost one instead of using more stack.
const DEEPEST: u32 = 2000;

static DEPTH: Global<Cell<u32>> = Global::new(Cell::new(0));
static POSTPONED: Global<RefCell<Vec<*mut Head>>> = Global::new(RefCell::new(Vec::new()));
static ANY_POSTPONED: Global<Cell<bool>> = Global::new(Cell::new(false));

const STRING: u8 = Tag::String as u8;
const ARRAY: u8 = Tag::Array as u8;
const OBJECT: u8 = Tag::Object as u8;

/// Arrays and plain objects let go of their contents through [`release_held`], which counts the depth. Anything
/// else just drops them, so it is counted here.
///
/// # Safety
/// The count has just reached zero.
#[inline(never)]
pub(crate) unsafe extern "C" fn free(head: *mut Head) {
    // SAFETY: the kind tells the record, and nothing else points at it.
    unsafe {
        match (*head).kind {
            STRING => string::free(head.cast()),
            ARRAY => array::free(head.cast()),
            OBJECT if object::lifetime::is_plain(head.cast()) => object::lifetime::free_plain(head.cast(), 0),
            _ => free_nested(head, 0),
        }
    }
}

/// `uncounted` is how many containers around this one are being freed without having added to the depth.
///
/// # Safety
/// A container that is being freed gives up the value.
#[inline(always)]
pub(crate) unsafe fn release_held(value: &Value, uncounted: u32) {
    let Some(head) = value.head() else { return };
    let count = head.count.get().wrapping_sub(1);
    head.count.set(count);
    if count == 0 {
        let (kind, record) = (head.kind, value.payload() as *mut Head);
        // SAFETY: nothing else points at it.
        unsafe { if kind == STRING { string::free(record.cast()) } else { free_nested(record, uncounted) } }
    }
}

#[inline(never)]
unsafe fn free_nested(head: *mut Head, uncounted: u32) {
    let depth = DEPTH.get();
    if depth >= DEEPEST {
        return postpone(head);
    }
    DEPTH.set(depth + uncounted + 1);
    // SAFETY: as for `free`.
    unsafe {
        match (*head).kind {
            OBJECT if object::lifetime::is_plain(head.cast()) => object::lifetime::free_plain(head.cast(), 0),
            ARRAY => array::free(head.cast()),
            _ => free_otherwise(head),
        }
    }
    DEPTH.set(depth);
    if depth == 0 && ANY_POSTPONED.get() {
        free_postponed();
    }
}

#[inline(never)]
unsafe fn free_otherwise(head: *mut Head) {
    // SAFETY: as for `free`.
    unsafe {
        match Tag::from_repr((*head).kind) {
            Some(Tag::Object) => object::lifetime::free(head.cast()),
            Some(Tag::Ref) => reference::free(head.cast()),
            Some(Tag::Resource) => resource::free(head.cast()),
            Some(Tag::Opaque) => opaque::free(head),
            _ => heap::check::fail("release after free"),
        }
    }
}

#[cold]
#[inline(never)]
fn postpone(head: *mut Head) {
    // SAFETY: the list takes over the record, with a count so that the collector sees it as held.
    unsafe { (*head).retain() };
    POSTPONED.borrow_mut().push(head);
    ANY_POSTPONED.set(true);
}

#[cold]
#[inline(never)]
fn free_postponed() {
    DEPTH.set(1);
    while let Some(head) = { POSTPONED.borrow_mut().pop() } {
        // SAFETY: the list owned a count.
        unsafe { release(head) }
    }
    DEPTH.set(0);
    ANY_POSTPONED.set(false);
}
