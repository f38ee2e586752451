//! The one way in which a program can tell how PHP stores an array.
//!
//! PHP keeps int keys that ascend without large gaps in a list with holes. Adding a key past the last element of such
//! a list makes the next key follow it, even if a higher one was there before. In a hash the next key never falls.
//!
//! ```text
//! $list = ['a', 'b', 'c'];  unset($list[2], $list[1]);  $list[1] = 'x';  $list[] = 'y';   // 'y' gets 2, not 3
//! ```
//!
//! [Sparse storage](super::sparse) does the same. This is for the hashes that literals and built-ins make of such keys.
//! Until an element is removed the two agree, and the entries tell the whole history. So that is when it is read.

use super::ArrayData;
use super::hash::Entry;
use crate::value::counted::Flags;

pub(super) const KNOWN: Flags = Flags::ASCENDING.union(Flags::SCATTERED);

/// The room in the smallest of PHP's lists.
const LEAST_ROOM: u64 = 8;

/// Whether a list of `count` elements, whose keys have been below `end`, stays one when it gets a higher key.
#[inline(always)]
pub(super) fn has_room(key: u64, count: usize, end: u64) -> bool {
    let room = end.max(LEAST_ROOM).checked_next_power_of_two().unwrap_or(0);
    key < room || (key / 2 < room && room / 2 < count as u64)
}

impl ArrayData {
    /// Call it on a hash before removing an element.
    #[inline(always)]
    pub(super) fn note_removal(&self) {
        if !self.head.has(KNOWN) {
            self.head.mark(if self.ascends() { Flags::ASCENDING } else { Flags::SCATTERED });
        }
    }

    fn ascends(&self) -> bool {
        let mut end = 0;
        for (count, entry) in self.entries().iter().enumerate() {
            if entry.key.is_some() || entry.hash < end || !has_room(entry.hash, count, end) {
                return false;
            }
            end = entry.hash + 1;
        }
        true
    }

    /// Call it on an ascending hash before adding an entry.
    pub(super) fn note_addition(&mut self, entry: &Entry) {
        let is_past_last = self.entries().last().is_none_or(|last| last.hash < entry.hash);
        if entry.key.is_none() && is_past_last && has_room(entry.hash, self.length, self.next_key.max(0) as u64) {
            self.next_key = entry.hash as i64;
        } else {
            self.head.unmark(Flags::ASCENDING);
            self.head.mark(Flags::SCATTERED);
        }
    }
}
