//! The arenas: a region for each fiber, from which compiled code takes what it has proven to be short-lived.

use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;

use crate::Global;

const MAIN_WORDS: usize = 8 << 10;
const FIBER_WORDS: usize = 512;

/// An [`Arena`](sengi_abi::layout::Arena).
#[repr(C)]
#[derive(Default)]
pub(crate) struct Bounds {
    top: Cell<usize>,
    limit: Cell<usize>,
}

impl Bounds {
    fn cover(&self, start: *const u64, words: usize) {
        self.top.set(start as usize);
        self.limit.set(start.wrapping_add(words) as usize);
    }

    fn swap(&self, other: &Bounds) {
        self.top.swap(&other.top);
        self.limit.swap(&other.limit);
    }
}

pub(crate) static CURRENT: Global<Bounds> = Global::new(Bounds { top: Cell::new(0), limit: Cell::new(0) });
static MAIN: Global<UnsafeCell<[u64; MAIN_WORDS]>> = Global::new(UnsafeCell::new([0; _]));

pub fn open() {
    CURRENT.cover(MAIN.get().cast(), MAIN_WORDS);
}

/// A block that lasts until compiled code leaves its scope, if there is room.
#[inline(always)]
pub fn allocate(size: usize) -> Option<*mut u8> {
    let size = size.next_multiple_of(size_of::<u64>());
    (size <= CURRENT.limit.get() - CURRENT.top.get()).then(|| CURRENT.top.replace(CURRENT.top.get() + size) as *mut u8)
}

/// Scopes nest within one fiber only, so each has an arena.
pub struct FiberArena {
    bounds: Bounds,
    _memory: Box<[MaybeUninit<UnsafeCell<u64>>]>,
}

impl Default for FiberArena {
    fn default() -> FiberArena {
        let (bounds, memory) = (Bounds::default(), Box::new_uninit_slice(FIBER_WORDS));
        bounds.cover(memory.as_ptr().cast(), FIBER_WORDS);
        FiberArena { bounds, _memory: memory }
    }
}

impl FiberArena {
    /// Makes this the arena for as long as `work` runs.
    pub fn during<R>(&self, work: impl FnOnce() -> R) -> R {
        CURRENT.swap(&self.bounds);
        let result = work();
        CURRENT.swap(&self.bounds);
        result
    }
}
