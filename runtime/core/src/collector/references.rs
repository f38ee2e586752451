//! The references that have been put in arrays. A cycle without objects goes through one of them.
//!
//! Taking one off the list would need a search, so a reference that dies leaves its block there, with a count of
//! zero, until the list is next pruned.

use std::cell::{Cell, RefCell};

use super::Extent;
use crate::value::counted::{Flags, Head};
use crate::value::reference::ReferenceData;
use crate::{Global, Reference, heap};

/// Oldest first. The addresses are negated, so that a heap check does not take them for pointers.
static WATCHED: Global<RefCell<Vec<usize>>> = Global::new(RefCell::new(Vec::new()));
/// How many of them are older than the last run.
static OLD: Global<Cell<usize>> = Global::new(Cell::new(0));
/// How many of them are dead.
static DEAD: Global<Cell<usize>> = Global::new(Cell::new(0));

/// Pruning waits until half of the list is dead, and at least so many.
const LEAST_PRUNED: usize = 64;

fn head_at<'a>(entry: usize) -> &'a Head {
    // SAFETY: a block is only freed as it leaves the list.
    unsafe { &*(!entry as *const Head) }
}

fn is_dead(entry: usize) -> bool {
    head_at(entry).count.get() == 0
}

/// Notes a reference that is put in an array. Whatever it holds now, it may come to hold that array.
#[inline]
pub(crate) fn watch(reference: &Reference) {
    if !reference.0.head().has(Flags::WATCHED) {
        reference.0.head().mark(Flags::WATCHED);
        WATCHED.borrow_mut().push(!reference.address());
    }
}

/// Says that a watched reference has died and has left its block to the list.
pub(crate) fn note_death() {
    DEAD.set(DEAD.get() + 1);
    if DEAD.get() >= LEAST_PRUNED {
        prune();
    }
}

/// Frees the blocks of the dead, if they are enough to pay for the search.
pub(super) fn prune() {
    if DEAD.get() > 0 && (2 * DEAD.get() >= WATCHED.borrow().len() || heap::check::is_on()) {
        free_dead();
    }
}

fn free_dead() {
    let mut watched = WATCHED.borrow_mut();
    OLD.set(watched[..OLD.get()].iter().filter(|&&entry| !is_dead(entry)).count());
    for entry in watched.extract_if(.., |entry| is_dead(*entry)) {
        // SAFETY: the reference left its block to the list.
        unsafe { heap::free(!entry as *mut u8, size_of::<ReferenceData>()) };
    }
    DEAD.set(0);
}

pub(super) fn age_all() {
    OLD.set(WATCHED.borrow().len());
}

/// Visits the live ones that a run starts from.
pub(super) fn for_each(extent: Extent, mut visit: impl FnMut(&Head)) {
    let first = if extent == Extent::Full { 0 } else { OLD.get() };
    for &entry in &WATCHED.borrow()[first..] {
        if !is_dead(entry) {
            visit(head_at(entry));
        }
    }
}
