//! Sparse storage: a list that starts past zero or has lost elements keeps each at the position that is its key.
//!
//! It lasts while int keys are added in ascending order and fill enough of the positions, and at least for as long as PHP
//! would [keep such a list](super::ascent).

use sengi_abi::layout::Storage;

use super::ascent::has_room;
use super::{Array, ArrayData, FIRST_HASH_CAPACITY, Lent};
use crate::value::counted::Flags;
use crate::{Tag, Value};

/// With more positions for each element, a hash is smaller.
const MOST_SPREAD: usize = 3;

impl ArrayData {
    #[inline(always)]
    pub(super) fn find_sparse(&self, index: usize) -> Option<usize> {
        self.values().get(index).filter(|value| !value.is_undef()).map(|_| index)
    }

    /// See [`ArrayData::start`].
    #[inline(always)]
    pub(super) fn sparse_start(&self) -> usize {
        self.values().first().filter(|first| first.is_undef()).map_or(0, |hole| hole.payload() as usize)
    }

    /// Gives packed or sparse storage room for the positions below `end`, and makes it sparse.
    fn spread(&mut self, end: usize) {
        let capacity = match self.capacity as usize {
            enough if enough >= end => enough,
            _ => end.max(FIRST_HASH_CAPACITY).next_power_of_two(),
        };
        if !self.is_packed() {
            if capacity != self.capacity as usize {
                self.repack(Storage::Sparse, capacity);
            }
            return;
        }
        if self.storage() != Storage::Values || capacity != self.capacity as usize {
            self.repack(Storage::Values, capacity);
        }
        self.head.shape.set(Storage::Sparse as u8);
        (self.used, self.next_key) = (self.length, self.length as i64);
    }

    /// Leaves a hole at a position that is in use, in storage that is packed or sparse.
    pub(super) fn remove_listed(&mut self, position: usize) -> Value {
        self.spread(self.end());
        let was_first = position == self.sparse_start();
        let removed = std::mem::replace(&mut self.values_mut()[position], Value::UNDEF);
        self.length -= 1;
        if was_first && let Some(holes) = self.values()[position..].iter().position(|value| !value.is_undef()) {
            // SAFETY: nothing looks at the payload of `Undef`.
            self.values_mut()[0] = unsafe { Value::from_parts(Tag::Undef, (position + holes) as u64) };
        }
        if position + 1 == self.used {
            self.shorten(self.values().iter().rposition(|value| !value.is_undef()).map_or(0, |last| last + 1));
        }
        removed
    }

    /// The elements of packed or sparse storage with their positions.
    pub(super) fn listed(&self) -> impl Iterator<Item = (usize, Lent)> {
        (0..self.end()).map(|position| (position, self.lend(position))).filter(|(_, value)| !value.is_undef())
    }
}

impl Array {
    /// Adds a missing key to storage that is packed or sparse, which becomes sparse or a hash.
    #[inline(never)]
    pub(super) fn add_past_gap(&mut self, key: i64, value: Value) {
        let (end, highest) = (self.0.end(), self.next_key().unwrap_or(i64::MAX).max(0));
        let is_list_to_php = !self.0.head.has(Flags::SCATTERED) && has_room(key as u64, self.len(), highest as u64);
        let is_dense = key as usize / MOST_SPREAD < self.len();
        if key < end as i64 || !(is_list_to_php || is_dense) {
            return self.add_entry(value, None, key as u64);
        }
        let (data, position) = (self.unique(), key as usize);
        data.spread(position + 1);
        let elements = data.data.cast::<Value>();
        // SAFETY: there is room, and the positions from the end on own nothing.
        unsafe {
            for hole in end..position {
                elements.add(hole).write(Value::UNDEF);
            }
            elements.add(position).write(value);
            if end == 0 && position > 0 {
                elements.write(Value::from_parts(Tag::Undef, position as u64));
            }
        }
        data.length += 1;
        data.used = position + 1;
        if !is_list_to_php {
            data.head.mark(Flags::SCATTERED);
            data.next_key = data.next_key.max(key + 1);
            return;
        }
        data.next_key = key + 1;
        if data.length == data.used {
            data.head.shape.set(Storage::Values as u8);
        }
    }
}
