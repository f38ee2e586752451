//! Hashed storage: entries in insertion order, and behind them an open-addressed index of their positions.

use std::{mem, ptr, slice};

use sengi_abi::layout::{Storage, bucket_count, bucket_mark, first_bucket, hash_bytes};

use super::{Array, ArrayData, FIRST_HASH_CAPACITY, Key, KeyRef, Lent, tracked};
use crate::process::foresight;
use crate::value::counted::Flags;
use crate::value::string::Text;
use crate::{Str, Value, bytes};

/// A [`HashEntry`](sengi_abi::layout::HashEntry).
#[repr(C)]
pub(super) struct Entry {
    pub value: Value,
    pub key: Option<Str>,
    pub hash: u64,
}

impl Entry {
    #[inline]
    pub fn key(&self) -> Key {
        self.key.clone().map_or(Key::Int(self.hash as i64), Key::String)
    }

    #[inline(always)]
    pub fn key_ref(&self) -> KeyRef<'_> {
        self.key.as_ref().map_or(KeyRef::Int(self.hash as i64), KeyRef::String)
    }
}

/// Enters a position in an index that has room.
#[inline(always)]
fn link(buckets: &mut [u32], hash: u64, position: usize) {
    let mut bucket = first_bucket(hash, buckets.len());
    // SAFETY: the bucket is masked to the index.
    while unsafe { *buckets.get_unchecked(bucket) } != 0 {
        bucket = (bucket + 1) & (buckets.len() - 1);
    }
    let content = bucket_mark(hash, buckets.len()) | (position as u32 + 1);
    // SAFETY: as above.
    unsafe { *buckets.get_unchecked_mut(bucket) = content };
}

impl ArrayData {
    #[inline(always)]
    pub(super) fn entries(&self) -> &[Entry] {
        debug_assert!(self.is_hash());
        // SAFETY: only hashes get here, and `used` entries are initialised.
        unsafe { slice::from_raw_parts(self.data.cast(), self.used) }
    }

    #[inline(always)]
    pub(super) fn entries_mut(&mut self) -> &mut [Entry] {
        // SAFETY: as for `entries`.
        unsafe { slice::from_raw_parts_mut(self.data.cast(), self.entries().len()) }
    }

    #[inline(always)]
    fn index(&self) -> *mut [u32] {
        let capacity = self.capacity as usize;
        ptr::slice_from_raw_parts_mut(
            self.data.wrapping_add(capacity * size_of::<Entry>()).cast(),
            bucket_count(capacity),
        )
    }

    #[inline(always)]
    fn buckets(&mut self) -> &mut [u32] {
        // SAFETY: the index lies behind the entries of a hash.
        unsafe { &mut *self.index() }
    }

    /// Takes over the index of a hash of the same capacity.
    #[inline(always)]
    pub(super) fn copy_index(&mut self, source: &ArrayData) {
        if !self.buckets().is_empty() {
            // SAFETY: the index lies behind the entries of a hash.
            self.buckets().copy_from_slice(unsafe { &*source.index() });
        }
    }

    #[inline(always)]
    pub(super) fn clear_index(&mut self) {
        let index = self.index();
        if !index.is_empty() {
            // SAFETY: the index lies behind the entries of a hash.
            unsafe { index.cast::<u32>().write_bytes(0, index.len()) }
        }
    }

    #[inline(always)]
    pub(super) fn probe(&self, hash: u64, is_key: impl Fn(&Entry) -> bool) -> Option<&Entry> {
        let index = self.index();
        if index.is_empty() {
            for entry in self.entries() {
                if entry.hash == hash && is_key(entry) {
                    return Some(entry);
                }
            }
            return None;
        }
        let (mut bucket, mark) = (first_bucket(hash, index.len()), bucket_mark(hash, index.len()));
        loop {
            // SAFETY: the bucket is masked to the index.
            let content = unsafe { *index.cast::<u32>().add(bucket) };
            if content == 0 {
                return None;
            }
            let number = (content ^ mark) as usize;
            if number < index.len() {
                // SAFETY: without its mark, a bucket holds one more than a position in use.
                let entry = unsafe { self.entries().get_unchecked(number - 1) };
                if entry.hash == hash && is_key(entry) {
                    return Some(entry);
                }
            }
            bucket = (bucket + 1) & (index.len() - 1);
        }
    }

    #[inline(always)]
    fn find_int(&self, int: i64) -> Option<&Entry> {
        self.probe(int as u64, |entry| entry.key.is_none() && !entry.value.is_undef())
    }

    #[inline(never)]
    fn find_string(&self, text: Text, hash: u32) -> Option<&Entry> {
        if foresight::is_surveying() {
            return self.find_and_note(&text);
        }
        self.probe(hash.into(), |entry| entry.key.as_ref().is_some_and(|key| key.is_spelled_like(&text)))
    }

    #[inline(never)]
    fn find_bytes(&self, text: &[u8]) -> Option<&Entry> {
        if foresight::is_surveying() {
            return self.find_and_note(text);
        }
        self.probe(hash_bytes(text).into(), |entry| entry.key.as_ref().is_some_and(|key| bytes::same(key, text)))
    }

    #[cold]
    #[inline(never)]
    fn find_and_note(&self, text: &[u8]) -> Option<&Entry> {
        let hash = hash_bytes(foresight::note(text)).into();
        // SAFETY: the index lies behind the entries of a hash.
        let index = unsafe { &*foresight::note(self).index() };
        if index.is_empty() {
            foresight::note(self.entries());
        } else {
            foresight::note(&index[first_bucket(hash, index.len())]);
        }
        self.probe(hash, |entry| {
            foresight::note(entry).key.as_ref().is_some_and(|key| foresight::note(key.as_bytes()) == text)
        })
    }

    #[inline(always)]
    pub(super) fn find_entry(&self, key: KeyRef) -> Option<&Entry> {
        match key {
            KeyRef::Int(int) => self.find_int(int),
            KeyRef::String(text) => self.find_string(text.lend(), text.key_hash()),
            KeyRef::Bytes(bytes) => self.find_bytes(bytes),
        }
    }

    #[inline(always)]
    pub(super) fn find_hashed(&self, key: KeyRef) -> Option<usize> {
        self.find_entry(key).map(|entry| (ptr::from_ref(entry) as usize - self.data as usize) / size_of::<Entry>())
    }

    /// # Safety
    /// The storage is a hash with room for one more entry.
    #[inline(always)]
    pub(super) unsafe fn push_entry(&mut self, entry: Entry) {
        let (position, hash) = (self.used, entry.hash);
        // SAFETY: the caller's promise.
        unsafe { self.data.cast::<Entry>().add(position).write(entry) };
        self.used += 1;
        if !self.buckets().is_empty() {
            link(self.buckets(), hash, position);
        }
    }

    /// Moves the elements to a new hash without holes.
    #[inline(never)]
    fn rehash(&mut self, capacity: usize) {
        if self.end() != self.length {
            let ordinal =
                |position: usize| (0..position.min(self.used)).filter(|&it| !self.lend(it).is_undef()).count();
            if self.head.has(Flags::WATCHED) {
                tracked::move_positions(ptr::from_ref(self) as usize, &ordinal);
            }
            self.cursor = ordinal(self.cursor as usize) as u32;
        }
        let old = self.swap_storage(Storage::Hash, capacity);
        self.clear_index();
        if old.0.is_hash() && self.used == self.length {
            // SAFETY: the capacity covers every element, and the old block is only freed.
            unsafe { ptr::copy_nonoverlapping(old.0.data.cast::<Entry>(), self.data.cast(), self.used) };
            let buckets = self.buckets();
            if !buckets.is_empty() {
                for (position, entry) in old.0.entries().iter().enumerate() {
                    link(buckets, entry.hash, position);
                }
            }
            return;
        }
        self.used = 0;
        if old.0.is_hash() {
            for entry in old.0.entries().iter().filter(|entry| !entry.value.is_undef()) {
                // SAFETY: the capacity covers every element, and each moves once.
                unsafe { self.push_entry(ptr::read(entry)) };
            }
            return;
        }
        if old.0.is_packed() {
            self.next_key = if self.length == 0 { i64::MIN } else { self.length as i64 };
        }
        for (position, value) in old.0.listed() {
            let value = Lent::into_inner(value);
            // SAFETY: the capacity covers every element.
            unsafe { self.push_entry(Entry { value, key: None, hash: position as u64 }) };
        }
    }

    /// No element lies before this position. A hole at the very start keeps it in place of a hash, so that a queue
    /// or a cache that removes its oldest element does not search through all that it has removed.
    #[inline(always)]
    pub(super) fn start(&self) -> usize {
        if !self.is_hash() {
            return if self.is_packed() { 0 } else { self.sparse_start() };
        }
        self.entries().first().filter(|entry| entry.value.is_undef()).map_or(0, |hole| hole.hash as usize)
    }

    /// Leaves a hole at a position that is in use.
    pub(super) fn remove_hashed(&mut self, position: usize) -> Value {
        self.note_removal();
        self.unlink(position);
        let (was_first, hole) = (position == self.start(), Entry { value: Value::UNDEF, key: None, hash: 0 });
        // SAFETY: the position is in use.
        let removed = unsafe { self.data.cast::<Entry>().add(position).replace(hole) };
        self.length -= 1;
        if was_first && let Some(holes) = self.entries()[position..].iter().position(|entry| !entry.value.is_undef()) {
            self.entries_mut()[0].hash = (position + holes) as u64;
        }
        if position + 1 == self.used {
            let end = self.entries().iter().rposition(|entry| !entry.value.is_undef()).map_or(0, |last| last + 1);
            self.shorten(end);
        }
        removed.value
    }

    /// Takes a position out of the index, and closes the gap so that no probe ends early.
    fn unlink(&mut self, position: usize) {
        let count = self.buckets().len();
        if count == 0 {
            return;
        }
        let next = |bucket: usize| (bucket + 1) & (count - 1);
        let position_in = |content: u32| (content as usize & (count - 1)).checked_sub(1);
        let mut gap = first_bucket(self.entries()[position].hash, count);
        while position_in(self.buckets()[gap]) != Some(position) {
            gap = next(gap);
        }
        let mut bucket = next(gap);
        while let Some(other) = position_in(self.buckets()[bucket]) {
            let home = first_bucket(self.entries()[other].hash, count);
            if bucket.wrapping_sub(home) & (count - 1) >= bucket.wrapping_sub(gap) & (count - 1) {
                self.buckets()[gap] = self.buckets()[bucket];
                gap = bucket;
            }
            bucket = next(bucket);
        }
        self.buckets()[gap] = 0;
    }
}

impl Array {
    /// Adds an element whose key is missing: a string with its hash, or else the int.
    #[inline(never)]
    pub(super) fn add_entry(&mut self, value: Value, key: Option<Str>, hash: u64) {
        if !self.0.head.is_unique() || !self.0.is_hash() || self.0.used == self.0.capacity as usize {
            self.make_room_for_entry();
        }
        let data = self.unique();
        let entry = Entry { value, key, hash };
        if data.head.has(Flags::ASCENDING) {
            data.note_addition(&entry);
        }
        if entry.key.is_none() {
            data.next_key = data.next_key.max((hash as i64).saturating_add(1));
        }
        // SAFETY: room was made above.
        unsafe { data.push_entry(entry) };
        data.length += 1;
    }

    #[inline(never)]
    fn make_room_for_entry(&mut self) {
        if self.is_packed() && self.is_empty() && !self.0.head.is_unique() {
            return self.become_copy(Array::with_storage(Storage::Hash, FIRST_HASH_CAPACITY));
        }
        let data = self.unique();
        if !data.is_hash() || data.used == data.capacity as usize {
            // With an eighth to spare, removing and adding in turn stays linear.
            let reserved =
                if data.length == 0 && data.storage() != Storage::Sparse { data.capacity as usize } else { 0 };
            data.rehash((data.length + data.length / 8 + 1).max(reserved).max(FIRST_HASH_CAPACITY).next_power_of_two());
        }
    }

    /// An array with the keys of this one, which has no holes, and values that it takes over.
    ///
    /// # Safety
    /// The caller owns the values, one for each key, and does not use them again.
    #[inline]
    pub(crate) unsafe fn adopt_shaped(&self, values: &[Value]) -> Array {
        if self.is_packed() {
            // SAFETY: the caller's promise.
            return unsafe { Array::adopt_list(values) };
        }
        // SAFETY: the caller gives each value up.
        self.refilled(|position| unsafe { values[position].read_fresh() })
    }

    /// A hash with the keys of this one, which has had none removed, and the value that `make` gives for each position.
    #[inline]
    pub fn refilled(&self, mut make: impl FnMut(usize) -> Value) -> Array {
        assert!(self.0.is_hash() && self.0.used == self.len());
        let mut array = Array::with_storage(Storage::Hash, self.0.capacity as usize);
        let data = array.unique();
        for (position, entry) in self.0.entries().iter().enumerate() {
            let entry = Entry { value: make(position), key: entry.key.clone(), hash: entry.hash };
            // SAFETY: the capacity is the same.
            unsafe { data.data.cast::<Entry>().add(position).write(entry) };
        }
        data.copy_index(&self.0);
        (data.length, data.used, data.next_key) = (self.len(), self.len(), self.0.next_key);
        array
    }

    /// Takes other contents in such a way that a running `foreach` by reference goes on. `moved` says where the
    /// element that was the nth has gone; `contents` has had nothing removed.
    pub fn replace_contents(&mut self, mut contents: Array, moved: impl Fn(usize) -> usize) {
        if self.0.head.has(Flags::WATCHED) {
            self.make_unique();
            let ordinal = |position| self.positions().take_while(|&other| other < position).count();
            tracked::move_positions(self.address(), &|position| moved(ordinal(position)));
            mem::swap(self.unique(), contents.unique());
            self.0.head.mark(Flags::WATCHED);
        } else {
            *self = contents;
        }
    }
}
