//! The allocator of the `sengi` command: mimalloc, since the passes make and drop many small vectors on every thread.

#![expect(unsafe_code, reason = "a binding to C")]

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

use libmimalloc_sys::{mi_option_set, mi_option_t};
use mimalloc::MiMalloc;

/// Its place in mimalloc.h, for which the bindings have no name.
const PURGE_DELAY: mi_option_t = 15;
const NEVER: std::ffi::c_long = -1;

/// Ends the process with a plain message when memory runs out.
pub struct Allocator;

/// Has freed memory stay with the process. Giving it back splits huge pages, which makes a build a fifth slower.
pub fn keep_freed_memory() {
    // SAFETY: the call only sets a number.
    unsafe { mi_option_set(PURGE_DELAY, NEVER) }
}

#[inline(always)]
fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        // Neither step allocates.
        std::io::stderr().write_all(b"error: there is not enough memory to compile this program\n").ok();
        std::process::exit(1);
    }
    block
}

// SAFETY: each call goes to mimalloc with the caller's promises.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { MiMalloc.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { MiMalloc.realloc(block, layout, size) })
    }
}
