//! Where new small blocks come from: chunks of the C library's memory, and the *spans* in them that are not in use.
//!
//! Freeing a block only puts it on the list of its size. Before the heap grows past its largest size so far, a
//! *sweep* takes every block off those lists and joins neighbours into spans, which serve any size. A block is swept
//! once for each time that it was freed, and memory that is reused in its own size is never swept at all.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::slice;

use super::{GRANULE, HEAP, LARGEST_SMALL, SIZES};
use crate::Global;

const CHUNK: usize = 256 << 10;
const GRANULES: usize = CHUNK / GRANULE;
/// A chunk's first granule points at the next chunk.
const ROOM: usize = CHUNK - GRANULE;

/// A sweep reads a bit for every granule, so it waits until this share of them is on the free lists. That is also
/// the most memory that can lie idle while the heap grows.
const IDLE_SHARE: usize = 16;

/// The start of a span that is waiting to be used.
struct Span {
    next: *mut Span,
    size: usize,
}

struct Chunks {
    first: Cell<*mut u8>,
    count: Cell<usize>,
    /// The span that blocks are being cut from.
    next: Cell<*mut u8>,
    left: Cell<usize>,
    /// By size in granules. The last list has the larger ones too.
    spans: [Cell<*mut Span>; SIZES],
    /// The bytes on those lists.
    spare: Cell<usize>,
    /// The bytes that are free but on no list.
    set_aside: Cell<usize>,
    /// Whether a span may be a whole chunk.
    may_have_empty: Cell<bool>,
}

static CHUNKS: Global<Chunks> = Global::new(Chunks {
    first: Cell::new(ptr::null_mut()),
    count: Cell::new(0),
    next: Cell::new(ptr::null_mut()),
    left: Cell::new(0),
    spans: [const { Cell::new(ptr::null_mut()) }; _],
    spare: Cell::new(0),
    set_aside: Cell::new(0),
    may_have_empty: Cell::new(false),
});

/// The bytes that the chunks take.
pub(super) fn footprint() -> usize {
    CHUNKS.count.get() * CHUNK
}

/// Where the chunks are.
pub(crate) fn ranges() -> impl Iterator<Item = Range<usize>> {
    // SAFETY: every chunk starts with the next.
    let chunks = std::iter::successors(NonNull::new(CHUNKS.first.get()), |chunk| unsafe { chunk.cast().read() });
    chunks.map(|chunk| chunk.addr().get()..chunk.addr().get() + CHUNK)
}

/// Whether enough is on the free lists, or with `counts_spans` in spans too, for a sweep to pay.
fn is_much_idle(counts_spans: bool) -> bool {
    let in_use = HEAP.used.get().saturating_sub(HEAP.large.get());
    let in_spans = if counts_spans { 0 } else { CHUNKS.spare.get() };
    let idle =
        (CHUNKS.count.get() * ROOM).saturating_sub(in_use + in_spans + CHUNKS.left.get() + CHUNKS.set_aside.get());
    idle > (footprint() / IDLE_SHARE).max(2 * CHUNK)
}

/// Forgets all that is free, so that the next blocks come from new chunks. The gaps between what a server keeps lie on
/// many pages, and a request that used them would have each of those to load and to be put back.
pub(crate) fn set_gaps_aside() {
    for list in &HEAP.free {
        list.set(ptr::null_mut());
    }
    for list in &CHUNKS.spans {
        list.set(ptr::null_mut());
    }
    CHUNKS.left.set(0);
    CHUNKS.spare.set(0);
    let in_use = HEAP.used.get().saturating_sub(HEAP.large.get());
    CHUNKS.set_aside.set((CHUNKS.count.get() * ROOM).saturating_sub(in_use));
}

/// A block of a size that is small and rounded.
#[inline(always)]
pub(super) fn cut(size: usize) -> *mut u8 {
    if CHUNKS.left.get() < size {
        open_span(size);
    }
    CHUNKS.left.set(CHUNKS.left.get() - size);
    CHUNKS.next.replace(CHUNKS.next.get().wrapping_add(size))
}

/// The same, if the open span has the room.
#[inline(always)]
pub(super) fn cut_from_open_span(size: usize) -> Option<*mut u8> {
    CHUNKS.left.set(CHUNKS.left.get().checked_sub(size)?);
    Some(CHUNKS.next.replace(CHUNKS.next.get().wrapping_add(size)))
}

#[cold]
fn open_span(size: usize) {
    super::charge(size, size);
    close_span();
    if take_span(size) {
        return;
    }
    if is_much_idle(false) {
        sweep(EmptyChunks::Keep);
        if take_span(size) {
            return;
        }
    }
    let chunk = super::from_system(ptr::null_mut(), CHUNK);
    // SAFETY: the chunk is new.
    unsafe { add_chunk(chunk) };
    CHUNKS.next.set(chunk.wrapping_add(GRANULE));
    CHUNKS.left.set(ROOM);
}

/// # Safety
/// The chunk is the heap's, and is not listed.
unsafe fn add_chunk(chunk: *mut u8) {
    // SAFETY: the first granule is never handed out.
    unsafe { chunk.cast::<*mut u8>().write(CHUNKS.first.replace(chunk)) };
    CHUNKS.count.set(CHUNKS.count.get() + 1);
}

fn close_span() {
    // SAFETY: nothing has been cut from the rest of the span.
    unsafe { add_span(CHUNKS.next.get(), CHUNKS.left.replace(0)) }
}

/// # Safety
/// The memory is in a chunk, is not in use, and is on no list.
unsafe fn add_span(start: *mut u8, size: usize) {
    if size == 0 {
        return;
    }
    let next = CHUNKS.spans[size.min(LARGEST_SMALL) / GRANULE].replace(start.cast());
    // SAFETY: the caller's promise, and a granule holds the record.
    unsafe { start.cast::<Span>().write(Span { next, size }) };
    CHUNKS.spare.set(CHUNKS.spare.get() + size);
}

/// Opens a span of at least that size, if there is one. The largest go first, so that this is seldom needed.
fn take_span(size: usize) -> bool {
    let Some(list) = CHUNKS.spans[size / GRANULE..].iter().rfind(|list| !list.get().is_null()) else { return false };
    // SAFETY: `add_span` wrote the record.
    let span = unsafe { list.get().read() };
    CHUNKS.next.set(list.replace(span.next).cast());
    CHUNKS.left.set(span.size);
    CHUNKS.spare.set(CHUNKS.spare.get() - span.size);
    true
}

/// Gives empty chunks to the C library if there may be many, so that it can make a large block of them.
pub(super) fn make_room() {
    // After a sweep that released them, sweeping the same spans again would find no more.
    if is_much_idle(CHUNKS.may_have_empty.get()) {
        sweep(EmptyChunks::Release);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EmptyChunks {
    Keep,
    Release,
}

/// What a sweep finds out about a chunk.
struct Survey {
    chunk: *mut u8,
    /// A bit for each granule.
    is_free: [u64; GRANULES / 64],
}

impl Survey {
    fn contains(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.chunk.addr()) < CHUNK
    }

    fn mark(&mut self, block: *mut u8, size: usize) {
        let mut granule = (block.addr() - self.chunk.addr()) / GRANULE;
        let end = granule + size / GRANULE;
        while granule < end {
            let count = (64 - granule % 64).min(end - granule);
            self.is_free[granule / 64] |= u64::MAX >> (64 - count) << (granule % 64);
            granule += count;
        }
    }

    /// The first granule from this one on that is free, or that is not; or else the end.
    fn next(&self, mut granule: usize, is_free: bool) -> usize {
        while granule < GRANULES {
            let word = self.is_free[granule / 64];
            let wanted = (if is_free { word } else { !word }) >> (granule % 64);
            if wanted != 0 {
                return granule + wanted.trailing_zeros() as usize;
            }
            granule = (granule / 64 + 1) * 64;
        }
        GRANULES
    }
}

/// Joins all that is free into spans.
pub(super) fn sweep(empty_chunks: EmptyChunks) {
    let count = CHUNKS.count.get();
    if count == 0 {
        return;
    }
    let Ok(layout) = Layout::array::<Survey>(count) else { return };
    // SAFETY: the size is not zero. The heap cannot serve itself here.
    let memory = unsafe { System.alloc_zeroed(layout) };
    if memory.is_null() {
        return;
    }
    // SAFETY: zeroes make a survey, every chunk and free block starts with the next, and a span with its record.
    unsafe {
        let surveys = slice::from_raw_parts_mut(memory.cast::<Survey>(), count);
        for survey in surveys.iter_mut() {
            survey.chunk = CHUNKS.first.replace(CHUNKS.first.get().cast::<*mut u8>().read());
        }
        CHUNKS.count.set(0);
        surveys.sort_unstable_by_key(|survey| survey.chunk);
        empty_lists(surveys);
        // Lists are last in, first out, so this has the lowest addresses used first.
        for survey in surveys.iter().rev() {
            refill_lists(survey, empty_chunks);
        }
        System.dealloc(memory, layout);
    }
    CHUNKS.may_have_empty.set(empty_chunks == EmptyChunks::Keep);
}

/// Moves what every list knows into the surveys.
///
/// # Safety
/// There is a survey for each chunk, in order.
unsafe fn empty_lists(surveys: &mut [Survey]) {
    let mut latest = 0;
    let mut mark = |block: *mut u8, size: usize| {
        if !surveys[latest].contains(block) {
            latest = surveys.partition_point(|survey| survey.chunk <= block) - 1;
        }
        surveys[latest].mark(block, size);
    };
    close_span();
    for (granules, list) in HEAP.free.iter().enumerate() {
        let mut block = list.replace(ptr::null_mut());
        while !block.is_null() {
            mark(block, granules * GRANULE);
            // SAFETY: a free block starts with the next one.
            block = unsafe { block.cast::<*mut u8>().read() };
        }
    }
    for list in &CHUNKS.spans {
        let mut start = list.replace(ptr::null_mut());
        // SAFETY: `add_span` wrote the record.
        while let Some(span) = unsafe { start.as_ref() } {
            mark(start.cast(), span.size);
            start = span.next;
        }
    }
    CHUNKS.spare.set(0);
}

/// # Safety
/// The chunk is not listed, and what the survey calls free is on no list.
unsafe fn refill_lists(survey: &Survey, empty_chunks: EmptyChunks) {
    // SAFETY: the caller's promise. The chunk came from the C library.
    unsafe {
        if empty_chunks == EmptyChunks::Release && survey.next(1, false) == GRANULES {
            return libc::free(survey.chunk.cast());
        }
        add_chunk(survey.chunk);
        let mut start = survey.next(1, true);
        while start < GRANULES {
            let end = survey.next(start, false);
            add_span(survey.chunk.add(start * GRANULE), (end - start) * GRANULE);
            start = survey.next(end, true);
        }
    }
}
