//! PHP's one array type, over [packed, sparse and hashed storage](Storage).
//!
//! A *position* is an index into the storage. Unless that is packed, some positions are holes.

mod ascent;
mod copying;
mod glance;
mod hash;
mod iter;
mod key;
mod sparse;
mod storage;
#[cfg(test)]
mod tests;
mod tracked;

use std::{mem, ptr};

use sengi_abi::layout::Storage;

pub use self::iter::{Element, Iter, Positions};
pub use self::key::{AsKey, Key, KeyRef};
pub(crate) use self::storage::{ArrayData, Lent};
use self::storage::{allocate_storage, checked_capacity};
pub use self::tracked::TrackedPosition;
use crate::error::{error, fatal};
use crate::value::counted::{Counted, Flags, Head, release_held};
use crate::value::slot::Slot;
use crate::{Global, Reference, Str, Tag, Throws, Value, heap};

/// The most elements that an array can have.
pub const MAX_LENGTH: usize = 1 << 30;

/// The room that an empty array gets with its first element.
const FIRST_LIST_CAPACITY: usize = 4;
const FIRST_HASH_CAPACITY: usize = 8;

static EMPTY: Global<ArrayData> = Global::new(ArrayData::empty(Head::immortal(Tag::Array as u8)));

/// A PHP array. Changing one that is shared copies it first.
///
/// A key is anything that is [`AsKey`]; a string that spells an integer is that integer.
#[derive(Clone)]
#[repr(transparent)]
pub struct Array(pub(crate) Counted<ArrayData>);

impl Array {
    #[inline]
    pub fn new() -> Array {
        // SAFETY: static data lives for good.
        Array(unsafe { Counted::share(&raw const *EMPTY) })
    }

    #[inline(always)]
    fn with_storage(storage: Storage, capacity: usize) -> Array {
        let (head, data) = (Head::shaped(Tag::Array, storage as u8), allocate_storage(storage, capacity));
        let mut record = ArrayData { data, capacity: capacity as u32, ..ArrayData::empty(head) };
        if storage == Storage::Hash {
            record.clear_index();
        }
        Array(Counted::allocate(record, 0))
    }

    /// An empty list with room for that many elements.
    pub fn with_capacity(capacity: usize) -> Array {
        Array::with_storage(Storage::Values, capacity)
    }

    /// An empty array with room for that many elements under any keys.
    pub fn with_hash_capacity(capacity: usize) -> Array {
        Array::with_storage(Storage::Hash, checked_capacity(Storage::Hash, capacity).next_power_of_two())
    }

    /// A list of `count` times the same value.
    pub fn filled(count: usize, value: &Value) -> Array {
        let mut array = Array::with_storage(Storage::packing(value.tag()), count);
        let data = array.unique();
        for position in 0..count {
            // SAFETY: the storage suits the value and has the room.
            unsafe { data.write(position, value.clone()) };
        }
        data.length = count;
        array
    }

    /// A list that takes the values over, leaving their memory as it is.
    ///
    /// # Safety
    /// The caller owns the values and does not use them again.
    #[inline(always)]
    pub(crate) unsafe fn adopt_list(values: &[Value]) -> Array {
        let Some((first, rest)) = values.split_first() else { return Array::new() };
        let is_uniform = || rest.iter().all(|value| value.tag() == first.tag());
        // SAFETY: the caller's promise, and each storage suits its values. As a constant, it folds away.
        unsafe {
            match first.tag() {
                Tag::Int if is_uniform() => Array::adopt_packed(Storage::Ints, values),
                Tag::Float if is_uniform() => Array::adopt_packed(Storage::Floats, values),
                Tag::Bool if is_uniform() => Array::adopt_packed(Storage::Bools, values),
                _ => Array::adopt_packed(Storage::Values, values),
            }
        }
    }

    #[inline(always)]
    unsafe fn adopt_packed(storage: Storage, values: &[Value]) -> Array {
        let (head, data) = (Head::shaped(Tag::Array, storage as u8), allocate_storage(storage, values.len()));
        let mut record =
            ArrayData { data, capacity: values.len() as u32, length: values.len(), ..ArrayData::empty(head) };
        for (position, value) in values.iter().enumerate() {
            // SAFETY: the storage suits and has room; the caller gives the value up.
            unsafe { record.write(position, value.read_fresh()) };
        }
        Array(Counted::allocate(record, 0))
    }

    /// A list of a few values.
    #[inline]
    pub fn of<const N: usize>(values: [Value; N]) -> Array {
        // SAFETY: the values are forgotten here.
        unsafe { Array::adopt_list(&*mem::ManuallyDrop::new(values)) }
    }

    #[inline(always)]
    fn unique(&mut self) -> &mut ArrayData {
        if !self.0.head.is_unique() {
            self.separate(0);
        }
        // SAFETY: this is the only handle.
        unsafe { &mut *self.0.as_ptr() }
    }

    /// Makes sure that the array is this handle's alone.
    #[inline]
    pub fn make_unique(&mut self) {
        self.unique();
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.length
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.length == 0
    }

    /// The same for handles on the same array.
    #[inline]
    pub fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }

    /// Whether the storage itself says that this is a list.
    #[inline]
    pub fn is_packed(&self) -> bool {
        self.0.is_packed()
    }

    /// Whether it is a hash that has never had an integer key, so that renumbering would change nothing.
    #[inline]
    pub fn has_only_names(&self) -> bool {
        self.0.is_hash() && self.0.next_key == i64::MIN
    }

    /// Whether the keys are `0, 1, 2…` in order.
    #[inline]
    pub fn is_list(&self) -> bool {
        if !self.0.is_hash() {
            return self.0.end() == self.len();
        }
        self.keys().zip(0..).all(|(key, index)| key == Key::Int(index))
    }

    #[inline]
    fn packed<T>(&self, storage: Storage) -> Option<&[T]> {
        // SAFETY: callers name the storage's element type.
        (self.0.storage() == storage).then(|| unsafe { std::slice::from_raw_parts(self.0.data.cast(), self.len()) })
    }

    /// The elements, if they are stored as packed ints.
    #[inline]
    pub fn as_ints(&self) -> Option<&[i64]> {
        self.packed(Storage::Ints)
    }

    #[inline]
    pub fn as_floats(&self) -> Option<&[f64]> {
        self.packed(Storage::Floats)
    }

    /// The elements, if they are stored as packed values. Some may be references.
    #[inline]
    pub fn as_stored_values(&self) -> Option<&[Value]> {
        self.packed(Storage::Values)
    }

    pub fn as_ints_mut(&mut self) -> Option<&mut [i64]> {
        self.as_ints()?;
        let data = self.unique();
        // SAFETY: the storage is packed ints, and unique.
        Some(unsafe { std::slice::from_raw_parts_mut(data.data.cast(), data.length) })
    }

    /// Whether the storage could hold anything counted.
    pub(crate) fn may_hold_counted(&self) -> bool {
        self.0.has_whole_values()
    }

    #[inline(always)]
    pub fn position_of(&self, key: impl AsKey) -> Option<usize> {
        self.0.find(key.as_key())
    }

    #[inline]
    pub fn contains(&self, key: impl AsKey) -> bool {
        self.position_of(key).is_some()
    }

    #[inline]
    pub fn get(&self, key: impl AsKey) -> Option<Value> {
        self.position_of(key).map(|position| self.0.lend(position).dereferenced())
    }

    /// The element, as a reference if it is one that something else shares.
    #[inline]
    pub fn get_stored(&self, key: impl AsKey) -> Option<Value> {
        self.position_of(key).map(|position| self.0.lend(position).copied_element())
    }

    #[inline(always)]
    pub(crate) fn lend(&self, position: usize) -> Lent {
        self.0.lend(position)
    }

    /// The element as it is stored, or `Undef`.
    #[inline(always)]
    pub(crate) fn lookup(&self, key: KeyRef) -> Lent {
        match key {
            _ if self.0.is_hash() => {
                // SAFETY: the copy is never dropped.
                Lent::new(self.0.find_entry(key).map_or(Value::UNDEF, |entry| unsafe { entry.value.read_fresh() }))
            }
            KeyRef::Int(index) => self.0.lend(index as usize),
            _ => Lent::new(Value::UNDEF),
        }
    }

    /// Stores a value, which may be a reference, in place of whatever the element was.
    #[inline]
    pub fn insert(&mut self, key: impl AsKey, value: impl Into<Value>) {
        self.insert_value(key.as_key(), value.into());
    }

    fn insert_value(&mut self, key: KeyRef, value: Value) {
        match self.0.find(key) {
            Some(position) => drop(self.replace_at(position, value)),
            None => self.add(key, value),
        }
    }

    /// Adds an element whose key is known to be missing.
    #[inline(always)]
    pub fn add(&mut self, key: impl AsKey, value: impl Into<Value>) {
        match key.as_key() {
            KeyRef::Int(index) if self.is_packed() && index as usize == self.len() => self.push(value),
            KeyRef::Int(int) => self.add_numbered(int, value.into()),
            KeyRef::String(text) => self.add_entry(value.into(), Some(text.clone()), text.key_hash().into()),
            KeyRef::Bytes(bytes) => {
                let text = Str::new(bytes);
                let hash = text.key_hash().into();
                self.add_entry(value.into(), Some(text), hash);
            }
        }
    }

    #[inline(always)]
    fn add_numbered(&mut self, key: i64, value: Value) {
        if self.0.is_hash() { self.add_entry(value, None, key as u64) } else { self.add_past_gap(key, value) }
    }

    /// The position of the element that was added last.
    #[inline(always)]
    pub(crate) fn last_position(&self) -> usize {
        self.0.end() - 1
    }

    /// Swaps the element at a position that is in use.
    #[inline(always)]
    pub fn replace_at(&mut self, position: usize, value: Value) -> Value {
        self.unique().replace(position, value)
    }

    /// The element at a position that is in use, as it is stored.
    #[inline(always)]
    pub fn stored_mut(&mut self, position: usize) -> &mut Value {
        self.unique().value_mut(position)
    }

    /// Makes the element at a position that is in use a reference.
    #[inline]
    pub fn reference_at(&mut self, position: usize) -> Reference {
        let reference = Slot::from_mut(self.stored_mut(position)).make_reference();
        crate::collector::references::watch(&reference);
        reference
    }

    /// The key that appending would take, unless it is in use.
    #[inline]
    pub fn next_key(&self) -> Option<i64> {
        match self.0.next_key {
            _ if self.is_packed() => Some(self.len() as i64),
            i64::MIN => Some(0),
            i64::MAX if self.contains(i64::MAX) => None,
            key => Some(key),
        }
    }

    /// Appends to an array whose keys the caller chose. Where a program chose them, use [`try_push`](Self::try_push).
    #[inline(always)]
    pub fn push(&mut self, value: impl Into<Value>) {
        let value = value.into();
        if self.0.head.is_unique() && self.0.can_push(&value) {
            self.unique().push_packed(value);
        } else {
            self.push_otherwise(value);
        }
    }

    #[inline(never)]
    fn push_otherwise(&mut self, value: Value) {
        if !self.is_packed() {
            let key = self.next_key().unwrap_or_else(|| fatal(OCCUPIED));
            return self.add_numbered(key, value);
        }
        match self.0.head.is_unique() {
            true => {}
            false if self.is_empty() => {
                self.become_copy(Array::with_storage(Storage::packing(value.tag()), FIRST_LIST_CAPACITY))
            }
            false => self.separate(1),
        }
        self.unique().push_packed(value);
    }

    #[inline]
    pub fn try_push(&mut self, value: impl Into<Value>) -> Throws<()> {
        self.next_key().ok_or_else(|| error(OCCUPIED))?;
        self.push(value);
        Ok(())
    }

    /// Takes an element out, as it was stored.
    pub fn remove(&mut self, key: impl AsKey) -> Option<Value> {
        let position = self.position_of(key)?;
        Some(self.remove_at(position))
    }

    /// The same for a position that is in use.
    #[inline]
    pub(crate) fn remove_at(&mut self, position: usize) -> Value {
        self.unique().remove_at(position)
    }

    /// As `array_pop`: frees the last key for appending, and resets the cursor.
    #[inline]
    pub fn pop(&mut self) -> Option<Value> {
        let position = self.position_before(usize::MAX)?;
        let data = self.unique();
        data.cursor = 0;
        if data.is_packed() {
            let value = Lent::into_inner(data.lend(position));
            data.length -= 1;
            return Some(value.into_dereferenced());
        }
        let last = if data.is_hash() { data.entries()[position].key() } else { Key::Int(position as i64) };
        if let Key::Int(key) = last
            && data.next_key.checked_sub(1) == Some(key)
        {
            data.next_key = key;
        }
        Some(data.remove_at(position).into_dereferenced())
    }

    /// As `array_shift`: renumbers the integer keys, and resets the cursor.
    pub fn shift(&mut self) -> Option<Value> {
        let position = self.positions().next()?;
        let first = self.value_at(position)?;
        if self.has_only_names() && !self.0.head.has(Flags::WATCHED) {
            self.unique().cursor = 0;
            drop(self.unique().remove_hashed(position));
            return Some(first);
        }
        if !self.is_packed() || self.0.head.has(Flags::WATCHED) {
            let mut rest = Array::new();
            for (key, value) in self.stored_iter().skip(1) {
                if let Key::String(key) = key { rest.insert(&key, value) } else { rest.push(value) }
            }
            self.replace_contents(rest, |ordinal| ordinal.saturating_sub(1));
            return Some(first);
        }
        let data = self.unique();
        let (removed, size) = (Lent::into_inner(data.lend(0)), data.storage().element_size());
        (data.length, data.cursor) = (data.length - 1, 0);
        // SAFETY: the elements after the first move down by one.
        unsafe { ptr::copy(data.data.add(size), data.data, data.length * size) };
        drop(removed);
        Some(first)
    }

    /// The position of `current()`, unless the cursor is past the end.
    pub fn cursor(&self) -> Option<usize> {
        self.position_from(self.0.cursor as usize)
    }

    pub fn set_cursor(&mut self, position: Option<usize>) {
        let cursor = position.unwrap_or(self.0.end()) as u32;
        if cursor != self.0.cursor {
            self.unique().cursor = cursor;
        }
    }

    /// Runs `walk` unless a walk is inside this array already, which gives `None`.
    pub fn guard_recursion<R>(&self, walk: impl FnOnce() -> R) -> Option<R> {
        self.0.head.guard_recursion(walk)
    }
}

pub(crate) const OCCUPIED: &str = "Cannot add element to the array as the next element is already occupied";

impl Default for Array {
    fn default() -> Array {
        Array::new()
    }
}

/// # Safety
/// The count has reached zero.
#[inline(always)]
pub(crate) unsafe fn free(array: *mut ArrayData) {
    // SAFETY: the caller's promise.
    unsafe {
        match (*array).storage() {
            Storage::Ints | Storage::Floats if (*array).head.flags.get().is_empty() => free_blocks(array),
            _ => free_with_elements(array),
        }
    }
}

#[inline(never)]
unsafe fn free_with_elements(array: *mut ArrayData) {
    // SAFETY: nothing else points at the array, so its elements and blocks are released once.
    unsafe {
        let record = &*array;
        if record.head.has(Flags::WATCHED) {
            tracked::forget(array as usize);
        }
        if record.is_hash() {
            for entry in record.entries() {
                release_held(&entry.value, 0);
                drop(ptr::read(&entry.key));
            }
        } else {
            for value in record.values() {
                release_held(value, 0);
            }
        }
        free_blocks(array);
    }
}

#[inline(always)]
unsafe fn free_blocks(array: *mut ArrayData) {
    // SAFETY: the blocks have the sizes that the record says, and own nothing any more.
    unsafe {
        let ArrayData { data, capacity, .. } = *array;
        let size = (*array).data_size();
        heap::free(array.cast(), size_of::<ArrayData>());
        if capacity > 0 {
            heap::free(data, size);
        }
    }
}
