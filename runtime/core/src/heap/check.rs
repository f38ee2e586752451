//! `--check-heap`: finds double frees, uses after free and leaks.
//!
//! Blocks come from one reserved range and are never reused. A freed block is filled with a pattern whose count is
//! one and whose kind is no tag, so releasing it again is caught at once, a pointer read from it faults, and a
//! write shows at the end. A block that no global can reach at the end, by a conservative scan, has leaked.

use std::cell::Cell;
use std::{ptr, slice};

use sengi_abi::layout::Header;

use super::{GRANULE, HEAP, rounded};
use crate::{Global, Tag};

const RANGE: usize = 64 << 30;
const POISON: u64 = 0xDEAD_DEAD_0000_0001;

/// Stands before each block.
#[repr(C)]
struct Label {
    size: usize,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u64)]
enum State {
    Live = 0x11FE_11FE_11FE_11FE,
    Freed = 0xF4EE_F4EE_F4EE_F4EE,
    Reached = 0x4EAC_4EAC_4EAC_4EAC,
}

static START: Global<Cell<usize>> = Global::new(Cell::new(0));
static LENGTH: Global<Cell<usize>> = Global::new(Cell::new(0));

#[inline]
pub(crate) fn is_on() -> bool {
    START.get() != 0
}

/// Blocks from before this call are neither checked nor reused.
pub(crate) fn turn_on() {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new mapping aliases nothing.
    let start = unsafe { libc::mmap(ptr::null_mut(), RANGE, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if start == libc::MAP_FAILED {
        fail("cannot reserve address space");
    }
    START.set(start as usize);
    HEAP.recycled_below.set(0);
    HEAP.free.iter().for_each(|list| list.set(ptr::null_mut()));
}

pub(super) fn allocate(size: usize) -> *mut u8 {
    if size > RANGE - LENGTH.get() - 2 * GRANULE {
        return ptr::null_mut();
    }
    let label = (START.get() + LENGTH.replace(LENGTH.get() + GRANULE + rounded(size))) as *mut Label;
    // SAFETY: the label and the block lie in the unused part of the range.
    unsafe {
        label.write(Label { size: rounded(size), state: State::Live });
        label.add(1).cast()
    }
}

fn label_at(block: usize) -> &'static mut Label {
    // SAFETY: callers pass the address of a block in the range, and use the label briefly.
    unsafe { &mut *(block as *mut Label).sub(1) }
}

fn words_at(block: usize) -> &'static mut [u64] {
    // SAFETY: the label has the block's size, and the range stays mapped.
    unsafe { slice::from_raw_parts_mut(block as *mut u64, label_at(block).size / 8) }
}

fn contains(address: usize) -> bool {
    address.wrapping_sub(START.get()) < LENGTH.get()
}

pub(super) fn free(block: *mut u8) {
    if contains(block as usize) {
        if std::mem::replace(&mut label_at(block as usize).state, State::Freed) == State::Freed {
            fail("double free");
        }
        words_at(block as usize).fill(POISON);
    }
}

pub(crate) fn fail(problem: &str) -> ! {
    crate::output::flush();
    eprintln!("heap check: {problem}");
    for frame in crate::stack::frames().take(8) {
        eprintln!("  in {} on line {}", frame.name(), frame.line);
    }
    std::process::exit(70)
}

/// Runs when the program has released all that it should. `roots` are the writable parts of the executable.
pub(crate) fn verify(roots: &[&[usize]], ignored: usize) {
    let (mut address, end) = (START.get() + GRANULE, START.get() + LENGTH.get());
    let mut blocks = Vec::new();
    while address < end {
        match label_at(address).state {
            State::Freed if words_at(address).iter().any(|&word| word != POISON) => fail("write after free"),
            State::Freed => {}
            _ => blocks.push(address),
        }
        address += label_at(address).size + GRANULE;
    }
    let mut waiting: Vec<usize> = roots.concat();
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
