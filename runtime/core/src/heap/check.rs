//! `--check-heap`: finds double frees, uses after free and leaks.
//!
//! Blocks come from one reserved range, and a freed one waits in quarantine before it is reused. It is filled with
//! a pattern whose count is one and whose kind is no tag, so releasing it again is caught at once, a pointer read
//! from it faults, and a write shows when it leaves. A block that no global can reach at the end, by a conservative
//! scan, has leaked.

#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::{ptr, slice};

use sengi_abi::layout::Header;

use super::{GRANULE, HEAP};
use crate::{Global, Tag};

const LARGEST_RANGE: usize = 64 << 30;
const QUARANTINE: usize = 1 << 20;
const POISON: u64 = 0xDEAD_DEAD_0000_0001;

/// Stands before each block.
#[repr(C, align(16))]
struct Label {
    /// A power of two.
    size: usize,
    state: State,
    /// The next block in the quarantine or in a free list, or zero.
    next: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Live,
    Freed,
    /// Freed, but neither poisoned nor kept waiting.
    Idle,
    Reached,
}

struct Range {
    start: Cell<usize>,
    length: Cell<usize>,
    capacity: Cell<usize>,
    oldest_freed: Cell<usize>,
    latest_freed: Cell<usize>,
    quarantined: Cell<usize>,
    is_trusting: Cell<bool>,
    /// By the logarithm of the size.
    reusable: [Cell<usize>; 64],
}

// SAFETY: zeroes make valid numbers.
static RANGE: Global<Range> = Global::new(unsafe { std::mem::zeroed() });

#[inline]
pub(crate) fn is_on() -> bool {
    RANGE.start.get() != 0
}

/// Says that a block is meant to stay, with all that it holds.
pub(crate) fn keep(block: usize) {
    static KEPT: Global<RefCell<Vec<usize>>> = Global::new(RefCell::new(Vec::new()));
    if is_on() {
        KEPT.borrow_mut().push(block);
        // Only the scan for leaks reads the list.
        std::hint::black_box(&KEPT);
    }
}

/// Runs safe Rust that touches no value. What it frees is reused at once, since watching that would only cost time.
pub(crate) fn trusting<R>(work: impl FnOnce() -> R) -> R {
    let earlier = RANGE.is_trusting.replace(true);
    let result = work();
    RANGE.is_trusting.set(earlier);
    result
}

/// Blocks from before this call are neither checked nor reused.
pub(crate) fn turn_on() {
    let reserve = |size| {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new mapping aliases nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        (start != libc::MAP_FAILED).then_some((start as usize, size))
    };
    let Some((start, capacity)) = (0..12).find_map(|halvings| reserve(LARGEST_RANGE >> halvings)) else {
        fail("cannot reserve address space")
    };
    RANGE.start.set(start);
    RANGE.capacity.set(capacity);
    HEAP.recycled_below.set(0);
    super::chunks::set_gaps_aside();
}

pub(super) fn allocate(size: usize) -> *mut u8 {
    let Some(size) = size.max(GRANULE).checked_next_power_of_two() else { return ptr::null_mut() };
    let list = &RANGE.reusable[size.ilog2() as usize];
    let mut block = list.get();
    if block != 0 {
        list.set(label_at(block).next);
    } else if size.saturating_add(size_of::<Label>()) <= RANGE.capacity.get() - RANGE.length.get() {
        block = RANGE.start.get() + RANGE.length.get() + size_of::<Label>();
        RANGE.length.set(block + size - RANGE.start.get());
    } else {
        return ptr::null_mut();
    }
    *label_at(block) = Label { size, state: State::Live, next: 0 };
    block as *mut u8
}

fn label_at(block: usize) -> &'static mut Label {
    // SAFETY: callers pass the address of a block in the range, and use the label briefly. Zeroes make one.
    unsafe { &mut *(block as *mut Label).sub(1) }
}

fn words_at(block: usize) -> &'static mut [u64] {
    // SAFETY: the label has the block's size, and the range stays mapped.
    unsafe { slice::from_raw_parts_mut(block as *mut u64, label_at(block).size / 8) }
}

fn contains(address: usize) -> bool {
    address.wrapping_sub(RANGE.start.get()) < RANGE.length.get()
}

fn check_poison(block: usize) {
    if words_at(block).iter().any(|&word| word != POISON) {
        fail("write after free");
    }
}

pub(super) fn free(block: *mut u8) {
    let block = block as usize;
    if !contains(block) {
        return;
    }
    if matches!(std::mem::replace(&mut label_at(block).state, State::Freed), State::Freed | State::Idle) {
        fail("double free");
    }
    if RANGE.is_trusting.get() {
        let label = label_at(block);
        (label.state, label.next) = (State::Idle, RANGE.reusable[label.size.ilog2() as usize].replace(block));
        return;
    }
    words_at(block).fill(POISON);
    match RANGE.latest_freed.replace(block) {
        0 => RANGE.oldest_freed.set(block),
        previous => label_at(previous).next = block,
    }
    RANGE.quarantined.set(RANGE.quarantined.get() + label_at(block).size + size_of::<Label>());
    while RANGE.quarantined.get() > QUARANTINE && RANGE.oldest_freed.get() != block {
        let oldest = RANGE.oldest_freed.get();
        let label = label_at(oldest);
        RANGE.oldest_freed.set(label.next);
        RANGE.quarantined.set(RANGE.quarantined.get() - label.size - size_of::<Label>());
        label.next = RANGE.reusable[label.size.ilog2() as usize].replace(oldest);
        check_poison(oldest);
    }
}

pub(crate) fn fail(problem: &str) -> ! {
    eprintln!("heap check: {problem}");
    for frame in crate::stack::frames().take(8) {
        eprintln!("  in {} on line {}", frame.name(), frame.line);
    }
    std::process::exit(70)
}

/// Runs when the program has released all that it should. `roots` are the rest of the writable memory.
pub(crate) fn verify(roots: &[&[usize]], ignored: usize) {
    let (mut address, end) = (RANGE.start.get() + size_of::<Label>(), RANGE.start.get() + RANGE.length.get());
    // What this function allocates must not be among the blocks that it looks at.
    for list in RANGE.reusable.iter() {
        list.set(0);
    }
    let mut blocks = Vec::with_capacity(RANGE.length.get() / size_of::<Label>());
    while address < end {
        match label_at(address).state {
            State::Freed => check_poison(address),
            State::Idle => {}
            _ => blocks.push(address),
        }
        address += label_at(address).size + size_of::<Label>();
    }
    let mut waiting: Vec<usize> = roots.iter().copied().flatten().copied().filter(|&word| contains(word)).collect();
    while let Some(word) = waiting.pop() {
        let block = blocks[..blocks.partition_point(|&block| block <= word)].last();
        if let Some(&block) = block
            && word < block + label_at(block).size
            && std::mem::replace(&mut label_at(block).state, State::Reached) == State::Live
            && block != ignored
        {
            waiting.extend(words_at(block).iter().map(|&word| word as usize).filter(|&word| contains(word)));
        }
    }
    blocks.retain(|&block| label_at(block).state == State::Live);
    if let Some(tag) = blocks.iter().find_map(|&block| value_at(block)) {
        let count = blocks.iter().filter_map(|&block| value_at(block)).count();
        fail(&format!("leak of {count} value(s), the first of type {tag}"));
    }
}

/// Tells values from the runtime's own records, some of which are meant to be forgotten.
fn value_at(block: usize) -> Option<Tag> {
    // SAFETY: a block holds at least a granule, and any bits make a header.
    let header = unsafe { *(block as *const Header) };
    let is_plausible = (1..1 << 20).contains(&header.count) && header.shape <= Tag::Float as u8;
    Tag::from_repr(header.kind).filter(|&tag| tag >= Tag::FIRST_COUNTED && is_plausible)
}
