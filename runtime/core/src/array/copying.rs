//! Copying elements in bulk: a whole array when it is written, or a run of one list to the end of another.

use std::ops::Range;
use std::{mem, ptr};

use sengi_abi::layout::Storage;

use super::{Array, ArrayData, allocate_storage, ascent, tracked};
use crate::value::counted::{Counted, Flags, Head};
use crate::{Tag, Value};

/// Gives its count to an element of `source` that was copied as bits.
#[inline(always)]
fn own(element: &mut Value, source: &Array) {
    #[cold]
    #[inline(never)]
    fn own_reference(element: &mut Value, source: &Array) {
        let holds_source =
            element.as_reference().is_some_and(|it| it.slot().peek(Value::payload) == source.address() as u64);
        let owned = if holds_source { element.clone() } else { element.copied_element() };
        mem::forget(mem::replace(element, owned));
    }
    match element.head() {
        None => {}
        Some(_) if element.tag() == Tag::Ref => own_reference(element, source),
        Some(head) => head.retain(),
    }
}

impl Array {
    /// Copies the array, keeping every element at its position. A list gets room for `spare` more.
    #[inline(never)]
    pub(super) fn separate(&mut self, spare: usize) {
        let (old, storage) = (&*self.0, self.0.storage());
        let capacity = if old.is_packed() { old.length + spare } else { old.capacity as usize };
        let (head, data) = (Head::shaped(Tag::Array, storage as u8), allocate_storage(storage, capacity));
        let mut copy = ArrayData { head, data, capacity: capacity as u32, ..*old };
        // SAFETY: the new block has room for all that is in use. The values get their counts below.
        unsafe { ptr::copy_nonoverlapping(old.data, data, old.end() * storage.element_size()) };
        copy.head.mark(old.head.flags.get() & ascent::KNOWN);
        if old.is_hash() {
            copy.copy_index(old);
            for entry in copy.entries_mut() {
                if let Some(key) = entry.key.as_ref() {
                    key.0.head().retain();
                }
                own(&mut entry.value, self);
            }
        } else {
            for value in copy.values_mut() {
                own(value, self);
            }
        }
        self.become_copy(Array(Counted::allocate(copy, 0)));
    }

    #[inline(always)]
    pub(super) fn become_copy(&mut self, copy: Array) {
        if self.0.head.has(Flags::WATCHED) {
            tracked::note_copy(self, &copy);
        }
        *self = copy;
    }

    /// An array of the [stored values](Array::stored_values) under the same keys, with its cursor at the start.
    pub fn rewound_copy(&self) -> Array {
        let mut copy = self.clone();
        copy.unique().cursor = 0;
        copy
    }

    /// Appends the [stored values](Array::stored_values) at some positions of a packed array.
    pub fn push_run(&mut self, source: &Array, run: Range<usize>) {
        assert!(source.is_packed() && run.end <= source.len());
        let storage = source.0.storage();
        // Elements go one by one until they have given this array the source's storage, since a narrower may do.
        for position in run.clone() {
            let is_same_storage = match self.len() {
                0 => self.is_packed() && storage == Storage::packing(source.lend(position).tag()),
                _ => storage == self.0.storage(),
            };
            if is_same_storage {
                return self.copy_run(source, position..run.end);
            }
            self.push(source.lend(position).copied_element());
        }
    }

    /// The same for an array that is empty or has the source's storage.
    fn copy_run(&mut self, source: &Array, run: Range<usize>) {
        let storage = source.0.storage();
        match self.0.head.is_unique() {
            true => {}
            false if self.is_empty() => self.become_copy(Array::with_storage(storage, run.len())),
            false => self.separate(run.len()),
        }
        let (data, size) = (self.unique(), storage.element_size());
        let (start, needed, capacity) = (data.length, data.length + run.len(), data.capacity as usize);
        if needed > capacity || data.storage() != storage {
            data.repack(storage, if needed > capacity { needed.max(2 * start) } else { capacity });
        }
        // SAFETY: both are in that storage, there is room, and the values get their counts below.
        unsafe {
            ptr::copy_nonoverlapping(source.0.data.add(run.start * size), data.data.add(start * size), run.len() * size)
        };
        data.length = needed;
        for value in data.values_mut().get_mut(start..).unwrap_or_default() {
            own(value, source);
        }
    }
}
