//! An array's record, and what its kinds of storage have in common.

use std::{mem, ptr};

use sengi_abi::layout::{Storage, UNPACKED_MASK};

use super::hash::Entry;
use super::{FIRST_LIST_CAPACITY, KeyRef, MAX_LENGTH, tracked};
use crate::error::fatal;
use crate::value::counted::{Flags, Head};
use crate::{Tag, Value, heap};

#[repr(C)]
pub(crate) struct ArrayData {
    pub(super) head: Head,
    pub(super) length: usize,
    pub(super) data: *mut u8,
    pub(super) capacity: u32,
    pub(super) cursor: u32,
    pub(super) used: usize,
    pub(super) next_key: i64,
}

/// A value that its array still owns.
pub(crate) type Lent = mem::ManuallyDrop<Value>;

impl ArrayData {
    pub(super) const fn empty(head: Head) -> ArrayData {
        let data = ptr::dangling_mut::<u64>().cast();
        ArrayData { head, length: 0, data, capacity: 0, cursor: 0, used: 0, next_key: i64::MIN }
    }

    #[inline(always)]
    pub(super) fn storage(&self) -> Storage {
        // SAFETY: an array's shape is always a storage.
        unsafe { mem::transmute::<u8, Storage>(self.head.shape.get()) }
    }

    #[inline(always)]
    pub(super) fn is_hash(&self) -> bool {
        self.storage() == Storage::Hash
    }

    #[inline(always)]
    pub(super) fn is_packed(&self) -> bool {
        self.storage() as u8 & UNPACKED_MASK != 1
    }

    #[inline(always)]
    pub(super) fn end(&self) -> usize {
        if self.is_packed() { self.length } else { self.used }
    }

    #[inline(always)]
    pub(super) fn data_size(&self) -> usize {
        storage_size(self.storage(), self.capacity as usize)
    }

    /// The element at a position; `Undef` for a hole or past the end.
    #[inline(always)]
    pub(super) fn lend(&self, position: usize) -> Lent {
        if position >= self.end() {
            return Lent::new(Value::UNDEF);
        }
        // SAFETY: the position is before the end.
        unsafe { lend_from(self.data, self.storage(), position) }
    }

    /// The elements of [`Storage::Values`], those and the holes of [`Storage::Sparse`], and none of any other.
    #[inline(always)]
    pub(super) fn values(&self) -> &[Value] {
        let length = match self.storage() {
            Storage::Values => self.length,
            Storage::Sparse => self.used,
            _ => 0,
        };
        // SAFETY: those storages have a value at each position in use.
        unsafe { std::slice::from_raw_parts(self.data.cast(), length) }
    }

    #[inline(always)]
    pub(super) fn values_mut(&mut self) -> &mut [Value] {
        // SAFETY: as for `values`.
        unsafe { std::slice::from_raw_parts_mut(self.data.cast(), self.values().len()) }
    }

    #[inline(always)]
    pub(super) fn suits(&self, value: &Value) -> bool {
        self.storage() == Storage::Values || self.storage() == Storage::packing(value.tag())
    }

    /// # Safety
    /// The storage is packed and suits the value, and the position is within its capacity and owns nothing.
    #[inline(always)]
    pub(super) unsafe fn write(&mut self, position: usize, value: Value) {
        // SAFETY: the caller's promise.
        unsafe { write_to(self.data, self.storage(), position, value) }
    }

    /// Gives the array new, uninitialised storage, and the old storage back as an array that owns no elements.
    #[inline]
    pub(super) fn swap_storage(&mut self, storage: Storage, capacity: usize) -> OldStorage {
        let old = ArrayData { head: Head::new(Tag::Array), ..*self };
        old.head.shape.set(self.head.shape.get());
        self.data = allocate_storage(storage, capacity);
        self.capacity = capacity as u32;
        self.head.shape.set(storage as u8);
        OldStorage(old)
    }

    /// Moves packed elements to another packed storage, which must suit them.
    #[inline(never)]
    pub(super) fn repack(&mut self, storage: Storage, capacity: usize) {
        if storage == self.storage() && self.capacity > 0 {
            let size = storage_size(storage, checked_capacity(storage, capacity));
            // SAFETY: the block has the size that the capacity says.
            self.data = unsafe { heap::resize(self.data, self.data_size(), size) };
            self.capacity = capacity as u32;
            return;
        }
        let old = self.swap_storage(storage, capacity);
        for position in 0..self.length {
            // SAFETY: each element moves once, to storage with room for it.
            unsafe { self.write(position, Lent::into_inner(old.0.lend(position))) }
        }
    }

    /// Makes packed storage suit a value and have room for one more.
    #[inline(never)]
    pub(super) fn prepare_push(&mut self, value: &Value) {
        let storage = match self.length {
            0 => Storage::packing(value.tag()),
            _ if self.suits(value) => self.storage(),
            _ => Storage::Values,
        };
        let capacity = self.capacity as usize;
        let capacity = if self.length < capacity { capacity } else { (capacity * 2).max(FIRST_LIST_CAPACITY) };
        if storage != self.storage() || capacity != self.capacity as usize {
            self.repack(storage, capacity);
        }
    }

    /// Whether the storage is packed, has room, and is the one to keep for this value.
    #[inline(always)]
    pub(super) fn can_push(&self, value: &Value) -> bool {
        self.length < self.capacity as usize
            && (self.storage() == Storage::packing(value.tag())
                || (self.storage() == Storage::Values && self.length > 0))
    }

    #[inline(always)]
    pub(super) fn push_packed(&mut self, value: Value) {
        if !self.can_push(&value) {
            self.prepare_push(&value);
        }
        // SAFETY: there is room, in storage that suits.
        unsafe { self.write(self.length, value) };
        self.length += 1;
    }

    #[inline(always)]
    pub(super) fn has_whole_values(&self) -> bool {
        matches!(self.storage(), Storage::Values | Storage::Hash | Storage::Sparse)
    }

    /// The element at a position in use, as a full value.
    #[inline(always)]
    pub(super) fn value_mut(&mut self, position: usize) -> &mut Value {
        assert!(position < self.end());
        if !self.has_whole_values() {
            self.repack(Storage::Values, self.capacity as usize);
        }
        let stride = if self.is_hash() { size_of::<Entry>() } else { size_of::<Value>() };
        // SAFETY: the position is in use, and an entry starts with its value.
        unsafe { &mut *self.data.add(position * stride).cast() }
    }

    #[inline(always)]
    pub(super) fn replace(&mut self, position: usize, value: Value) -> Value {
        if self.storage() != Storage::Values && self.suits(&value) && position < self.length {
            let old = Lent::into_inner(self.lend(position));
            // SAFETY: a scalar overwrites a scalar.
            unsafe { self.write(position, value) };
            return old;
        }
        mem::replace(self.value_mut(position), value)
    }

    /// Leaves a hole at a position that is in use.
    pub(super) fn remove_at(&mut self, position: usize) -> Value {
        if self.is_hash() { self.remove_hashed(position) } else { self.remove_listed(position) }
    }

    /// Gives up the holes at the end, from this position on.
    pub(super) fn shorten(&mut self, end: usize) {
        self.used = end;
        self.cursor = self.cursor.min(end as u32);
        if self.head.has(Flags::WATCHED) {
            tracked::move_positions(ptr::from_ref(self) as usize, &|position| position.min(end));
        }
    }

    #[inline(always)]
    pub(super) fn find(&self, key: KeyRef) -> Option<usize> {
        match key {
            _ if self.is_hash() => self.find_hashed(key),
            KeyRef::Int(index) if !self.is_packed() => self.find_sparse(index as usize),
            KeyRef::Int(index) => ((index as usize) < self.length).then_some(index as usize),
            _ => None,
        }
    }
}

/// # Safety
/// The position is before the end of that storage.
#[inline(always)]
pub(super) unsafe fn lend_from(data: *mut u8, storage: Storage, position: usize) -> Lent {
    // SAFETY: the storage tells the element's type, and the copy is never dropped. A few tests beat a jump table.
    Lent::new(unsafe {
        if storage as u8 <= Storage::Hash as u8 {
            let stride = size_of::<Value>() << storage as u8;
            (*data.add(position * stride).cast::<Value>()).read_fresh()
        } else if storage == Storage::Sparse {
            (*data.cast::<Value>().add(position)).read_fresh()
        } else if storage == Storage::Bools {
            (*data.add(position) != 0).into()
        } else {
            Value::from_parts(mem::transmute::<Storage, Tag>(storage), data.cast::<u64>().add(position).read())
        }
    })
}

/// # Safety
/// As for [`ArrayData::write`].
#[inline(always)]
pub(super) unsafe fn write_to(data: *mut u8, storage: Storage, position: usize, value: Value) {
    let value = Lent::new(value);
    // SAFETY: the caller's promise.
    unsafe {
        match storage {
            Storage::Values => data.cast::<Lent>().add(position).write(value),
            Storage::Bools => data.add(position).write(value.payload() as u8),
            _ => data.cast::<u64>().add(position).write(value.payload()),
        }
    }
}

const _: () = assert!(size_of::<Entry>() == size_of::<Value>() << Storage::Hash as u8 && Storage::Values as u8 == 0);

pub(super) struct OldStorage(pub(super) ArrayData);

impl Drop for OldStorage {
    #[inline]
    fn drop(&mut self) {
        if self.0.capacity > 0 {
            // SAFETY: the block has the size that the capacity says, and its elements have moved.
            unsafe { heap::free(self.0.data, self.0.data_size()) }
        }
    }
}

#[inline(always)]
pub(super) fn storage_size(storage: Storage, capacity: usize) -> usize {
    let index = if storage == Storage::Hash { sengi_abi::layout::bucket_count(capacity) * size_of::<u32>() } else { 0 };
    capacity * storage.element_size() + index
}

#[inline(always)]
pub(super) fn allocate_storage(storage: Storage, capacity: usize) -> *mut u8 {
    match checked_capacity(storage, capacity) {
        0 => ptr::dangling_mut::<u64>().cast(),
        _ => heap::allocate(storage_size(storage, capacity)),
    }
}

#[inline(always)]
pub(super) fn checked_capacity(storage: Storage, capacity: usize) -> usize {
    #[cold]
    #[inline(never)]
    fn refuse(capacity: usize, size: usize) -> ! {
        fatal(format_args!("Possible integer overflow in memory allocation ({capacity} * {size} + {size})"))
    }
    if capacity > MAX_LENGTH { refuse(capacity, storage.element_size()) } else { capacity }
}
