//! The allocator: a free list for each small size, [`chunks`] when that is empty, and the C library for large blocks.
//!
//! Blocks carry no size; whoever frees one knows it.

pub(crate) mod arena;
pub(crate) mod check;
pub(crate) mod chunks;
#[cfg(test)]
pub(crate) mod tests;

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ops::Range;
use std::ptr;

use sengi_abi::layout::{GRANULE, HeapPrefix, LARGEST_SMALL};

use crate::Global;
use crate::error::fatal;
pub(crate) use crate::processor::prefetch;

const SIZES: usize = LARGEST_SMALL / GRANULE + 1;

/// Starts with a [`HeapPrefix`].
#[repr(C)]
pub(crate) struct Heap {
    used: Cell<usize>,
    /// When `used` gets there, the collector wants to run. It includes `unbilled`.
    watermark: Cell<usize>,
    free: [Cell<*mut u8>; SIZES],
    /// Blocks below this size are recycled. Checking the heap makes it zero, which keeps a test off the fast paths.
    recycled_below: Cell<usize>,
    /// The part of `used` which is in large blocks.
    large: Cell<usize>,
    /// The most that chunks and large blocks have taken together.
    largest_footprint: Cell<usize>,
    peak: Cell<usize>,
    limit: Cell<usize>,
    /// The part of `used` that is not the program's. `limit` and `peak` include it.
    unbilled: Cell<usize>,
}

const _: () = assert!(std::mem::offset_of!(Heap, recycled_below) == size_of::<HeapPrefix>());

pub(crate) static HEAP: Global<Heap> = Global::new(Heap {
    used: Cell::new(0),
    watermark: Cell::new(crate::collector::FIRST_WATERMARK),
    free: [const { Cell::new(ptr::null_mut()) }; _],
    recycled_below: Cell::new(LARGEST_SMALL + 1),
    large: Cell::new(0),
    largest_footprint: Cell::new(0),
    peak: Cell::new(0),
    limit: Cell::new(usize::MAX),
    unbilled: Cell::new(0),
});

static PIECE_START: Global<Cell<usize>> = Global::new(Cell::new(0));

/// The piece of memory that the C library grows. Should that meet another mapping, it takes further ones.
pub(crate) fn system_piece() -> Range<usize> {
    // SAFETY: the call only asks.
    PIECE_START.get()..unsafe { libc::sbrk(0) }.addr()
}

/// Notes where that piece starts, and keeps the C library from handing large blocks back to the kernel, only to fault
/// their pages in again.
pub(crate) fn prepare_system() {
    // SAFETY: the calls only ask, or set thresholds.
    unsafe {
        PIECE_START.set(libc::sbrk(0).addr() - libc::mallinfo2().arena);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
}

/// What the C library takes in reserve whenever its piece grows. It is only address space until it is used.
const ROOM: usize = 32 << 20;

/// Has the C library take all its memory from one growing piece, and give none back.
pub(crate) fn keep_in_one_piece() {
    // SAFETY: the calls only set thresholds.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, -1);
        libc::mallopt(libc::M_TOP_PAD, ROOM as i32);
    }
}

/// Makes that piece large enough that an ordinary request does not have to ask the system.
pub(crate) fn leave_room() {
    // SAFETY: the first call only asks, and the block is given back at once.
    unsafe {
        // The piece grows by `ROOM` beyond what is asked for. A block of that size would leave a header at its far end, and
        // a checkpoint would copy all that lies before that.
        let spare = libc::mallinfo2().keepcost;
        if spare < ROOM / 2 {
            libc::free(std::hint::black_box(libc::malloc(spare + 1)));
        }
    }
}

/// The room that a request really gets.
#[inline(always)]
pub(crate) const fn rounded(size: usize) -> usize {
    (size + GRANULE - 1) & !(GRANULE - 1)
}

/// A block of at least one byte. Running out of memory is a fatal error.
#[inline(always)]
pub(crate) fn allocate(size: usize) -> *mut u8 {
    recycle(size).unwrap_or_else(|| allocate_fresh(size))
}

/// A block, if one can be had without a call.
#[inline(always)]
pub(crate) fn allocate_at_hand(size: usize) -> Option<*mut u8> {
    if size > LARGEST_SMALL {
        return None;
    }
    recycle(size).or_else(|| {
        let block = chunks::cut_from_open_span(rounded(size))?;
        HEAP.used.set(HEAP.used.get() + rounded(size));
        Some(block)
    })
}

#[inline(always)]
fn recycle(size: usize) -> Option<*mut u8> {
    if size > LARGEST_SMALL {
        return None;
    }
    let list = &HEAP.free[rounded(size) / GRANULE];
    let block = ptr::NonNull::new(list.get())?;
    // SAFETY: `free` wrote the link.
    let next = unsafe { block.cast::<*mut u8>().read() };
    list.set(next);
    // After a large structure was freed, the list leads through cold memory.
    prefetch(std::hint::select_unpredictable(next.is_null(), block.as_ptr(), next));
    HEAP.used.set(HEAP.used.get() + rounded(size));
    Some(block.as_ptr())
}

#[inline(never)]
fn allocate_fresh(size: usize) -> *mut u8 {
    if size >= HEAP.recycled_below.get() {
        return resize_large(ptr::null_mut(), 0, size);
    }
    let block = chunks::cut(rounded(size));
    HEAP.used.set(HEAP.used.get() + rounded(size));
    block
}

/// Allocates a large block, or resizes one.
#[inline(never)]
fn resize_large(old: *mut u8, old_size: usize, size: usize) -> *mut u8 {
    let growth = size.saturating_sub(old_size);
    charge(size, growth);
    let footprint = || (chunks::footprint() + HEAP.large.get()).saturating_add(growth);
    if footprint() > HEAP.largest_footprint.get() && !check::is_on() {
        chunks::make_room();
        HEAP.largest_footprint.set(HEAP.largest_footprint.get().max(footprint()));
    }
    let block = from_system(old, size);
    HEAP.used.set((HEAP.used.get() + size).saturating_sub(old_size));
    HEAP.large.set((HEAP.large.get() + size).saturating_sub(old_size));
    block
}

/// Refuses a block of that size unless the limit leaves room for `growth` more bytes.
fn charge(size: usize, growth: usize) {
    let total = HEAP.used.get().saturating_add(growth);
    if total > HEAP.limit.get() {
        refuse(size);
    }
    HEAP.peak.set(HEAP.peak.get().max(total));
}

fn from_system(old: *mut u8, size: usize) -> *mut u8 {
    // SAFETY: `old` is null or came from here.
    let block = if check::is_on() { check::allocate(size) } else { unsafe { libc::realloc(old.cast(), size).cast() } };
    if block.is_null() {
        refuse(size);
    }
    block
}

/// Gives all the memory that it can back to the system, and says how much of that was kept for small blocks.
pub(crate) fn trim() -> usize {
    let before = chunks::footprint();
    if !check::is_on() {
        chunks::sweep(chunks::EmptyChunks::Release);
    }
    // SAFETY: it only touches memory that is free.
    unsafe { libc::malloc_trim(0) };
    before - chunks::footprint()
}

#[cold]
pub(crate) fn refuse(size: usize) -> ! {
    // Reporting and shutting down need memory too.
    let limit = HEAP.limit.replace(usize::MAX);
    if limit != usize::MAX {
        let limit = limit - HEAP.unbilled.get();
        fatal(format_args!("Allowed memory size of {limit} bytes exhausted (tried to allocate {size} bytes)"));
    }
    fatal(format_args!("Out of memory (allocated {} bytes) (tried to allocate {size} bytes)", usage()))
}

/// # Safety
/// The block was allocated with a size that rounds alike, and is not used again.
#[inline(always)]
pub(crate) unsafe fn free(block: *mut u8, size: usize) {
    if size <= LARGEST_SMALL && size < HEAP.recycled_below.get() {
        // SAFETY: the block is ours now, and holds at least a granule.
        unsafe { block.cast::<*mut u8>().write(HEAP.free[rounded(size) / GRANULE].replace(block)) };
        HEAP.used.set(HEAP.used.get() - rounded(size));
    } else {
        // SAFETY: the caller's promise.
        unsafe { free_large(block, size) }
    }
}

#[inline(never)]
unsafe fn free_large(block: *mut u8, size: usize) {
    HEAP.used.set(HEAP.used.get().saturating_sub(size));
    HEAP.large.set(HEAP.large.get().saturating_sub(size));
    // SAFETY: a large block came from `from_system`.
    if check::is_on() { check::free(block) } else { unsafe { libc::free(block.cast()) } }
}

/// # Safety
/// As for [`free`].
pub(crate) unsafe fn resize(block: *mut u8, old_size: usize, size: usize) -> *mut u8 {
    if old_size > LARGEST_SMALL && size > LARGEST_SMALL && !check::is_on() {
        return resize_large(block, old_size, size);
    }
    let moved = allocate(size);
    // SAFETY: both blocks hold the smaller size, and the caller gives up the old one.
    unsafe {
        ptr::copy_nonoverlapping(block, moved, old_size.min(size));
        free(block, old_size);
    }
    moved
}

/// `count * size + extra`, or PHP's fatal error if no memory could hold that.
pub fn checked_size(count: usize, size: usize, extra: usize) -> usize {
    let total = count.checked_mul(size).and_then(|product| product.checked_add(extra));
    match total {
        Some(total) if total < isize::MAX as usize / 2 => total,
        Some(total) => refuse(total),
        None => fatal(format_args!("Possible integer overflow in memory allocation ({count} * {size} + {extra})")),
    }
}

/// How many more bytes `memory_limit` allows.
pub(crate) fn headroom() -> usize {
    HEAP.limit.get().saturating_sub(HEAP.used.get())
}

/// The bytes that the program uses.
#[inline(always)]
pub fn usage() -> usize {
    HEAP.used.get().saturating_sub(HEAP.unbilled.get())
}

/// The [`usage`] at which the collector wants to run even where no PHP code may.
pub(crate) fn watermark() -> usize {
    HEAP.watermark.get().saturating_sub(HEAP.unbilled.get())
}

pub(crate) fn set_watermark(usage: usize) {
    HEAP.watermark.set(usage.saturating_add(HEAP.unbilled.get()));
}

#[inline(always)]
pub(crate) fn has_reached_watermark() -> bool {
    HEAP.used.get() >= HEAP.watermark.get()
}

pub(crate) fn peak_usage() -> usize {
    HEAP.peak.set(HEAP.peak.get().max(HEAP.used.get()));
    HEAP.peak.get().saturating_sub(HEAP.unbilled.get())
}

pub(crate) fn reset_peak_usage() {
    HEAP.peak.set(HEAP.used.get());
}

pub fn set_limit(limit: Option<usize>) {
    HEAP.limit.set(limit.unwrap_or(usize::MAX).saturating_add(HEAP.unbilled.get()));
}

/// Changes how much of the memory in use is not the program's.
fn set_unbilled(bytes: usize) {
    let (mark, earlier) = (watermark(), HEAP.unbilled.replace(bytes));
    set_watermark(mark);
    if HEAP.limit.get() != usize::MAX {
        HEAP.limit.set((HEAP.limit.get() - earlier).saturating_add(bytes));
    }
}

/// Takes all that is in use off the program's books, and says how much that is.
pub(crate) fn settle_books() -> usize {
    set_unbilled(HEAP.used.get());
    reset_peak_usage();
    HEAP.used.get()
}

/// Runs work that `memory_limit` must not interrupt.
pub(crate) fn without_limit<R>(work: impl FnOnce() -> R) -> R {
    let limit = HEAP.limit.replace(usize::MAX);
    let result = work();
    HEAP.limit.set(limit);
    result
}

/// Runs work whose memory is not the program's, so that neither what it keeps nor what it frees counts.
pub fn off_the_books<R>(work: impl FnOnce() -> R) -> R {
    let (billed, peak) = (usage(), peak_usage());
    let result = without_limit(work);
    set_unbilled(HEAP.used.get().saturating_sub(billed));
    HEAP.peak.set(peak + HEAP.unbilled.get());
    result
}

/// Makes Rust's own allocations use this heap, so that they are as fast and count towards `memory_limit`.
pub struct Allocator;

// SAFETY: blocks are aligned to a granule, and stricter requests go to the system. The image has one thread.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        if layout.align() > GRANULE { unsafe { std::alloc::System.alloc(layout) } } else { allocate(layout.size()) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the layout picks the allocator that made the block.
        unsafe {
            if layout.align() > GRANULE {
                std::alloc::System.dealloc(block, layout)
            } else {
                free(block, layout.size())
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `dealloc`.
        unsafe {
            if layout.align() > GRANULE {
                std::alloc::System.realloc(block, layout, size)
            } else {
                resize(block, layout.size(), size)
            }
        }
    }
}
