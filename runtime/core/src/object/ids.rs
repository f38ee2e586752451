//! The table that gives objects their ids, and through which all of them can be found.

use std::cell::{Cell, UnsafeCell};

use sengi_abi::layout::Address;

use super::{Object, ObjectData};
use crate::collector::Extent;
use crate::value::counted::{Counted, Flags, Head};
use crate::{Global, heap};

/// Starts with the [`ObjectIds`](sengi_abi::layout::ObjectIds) on which compiled code takes and returns ids. The entry of
/// an object has [`OLD`] added once that has survived a run of the collector.
#[repr(C)]
pub(crate) struct Table {
    next: Cell<usize>,
    start: Cell<*mut usize>,
    entries: UnsafeCell<Vec<usize>>,
}

const OLD: usize = 2;
/// The entry of the last free id, and of zero, which is no id.
const LAST: usize = 1;

pub(crate) static TABLE: Global<Table> = Global::new(Table {
    next: Cell::new(0),
    start: Cell::new(std::ptr::null_mut()),
    entries: UnsafeCell::new(Vec::new()),
});

#[inline(always)]
fn with_entries<R>(access: impl FnOnce(&mut [usize]) -> R) -> R {
    // SAFETY: no access runs other code.
    access(unsafe { &mut *TABLE.entries.get() })
}

pub(crate) fn open() {
    // Nothing ever takes the first, so ids start at one.
    extend();
    extend();
}

/// Adds a free id, when there is none.
#[inline(never)]
pub(crate) fn extend() {
    // SAFETY: no access is under way. Running out of memory ends the program, whose last objects then still need ids.
    let entries = unsafe { &mut *TABLE.entries.get() };
    if entries.len() == entries.capacity() {
        heap::without_limit(|| entries.reserve(1));
    }
    TABLE.next.set(entries.len());
    entries.push(LAST);
    TABLE.start.set(entries.as_mut_ptr());
}

/// Sets an entry, and gives what it was.
#[inline(always)]
fn replace_entry(id: usize, entry: usize) -> usize {
    // SAFETY: ids only come from this table.
    unsafe { TABLE.start.get().add(id).replace(entry) }
}

#[inline(always)]
pub(super) fn take(object: Address) -> u32 {
    let id = TABLE.next.get();
    match replace_entry(id, object) >> 1 {
        0 => extend(),
        following => TABLE.next.set(following),
    }
    id as u32
}

/// Enters an object under an id that compiled code has taken.
#[inline(always)]
pub(super) fn list(id: usize, object: Address) {
    replace_entry(id, object);
}

/// Keeps an id taken, but by no object.
pub(super) fn unlist(id: usize) {
    replace_entry(id, LAST);
}

#[inline(always)]
pub(crate) fn give_back(id: usize) {
    replace_entry(id, TABLE.next.replace(id) << 1 | 1);
}

/// An id that no object has. PHP walks a `Traversable` through a hidden object, so those made meanwhile skip one.
pub(crate) struct HiddenId(u32);

impl HiddenId {
    pub fn take() -> HiddenId {
        HiddenId(take(LAST))
    }
}

impl Drop for HiddenId {
    fn drop(&mut self) {
        give_back(self.0 as usize);
    }
}

/// The object that an entry of the table stands for, if any.
#[inline(always)]
fn listed<'a>(entry: usize) -> Option<&'a ObjectData> {
    if entry & 1 != 0 {
        return None;
    }
    // SAFETY: an even entry is a live object.
    let data = unsafe { &*((entry & !OLD) as *const ObjectData) };
    (!data.head.has(Flags::EMPTIED)).then_some(data)
}

/// The bytes that the table takes.
pub fn table_size() -> usize {
    with_entries(|entries| size_of_val(entries))
}

pub fn age_all() {
    with_entries(|entries| {
        for entry in entries.iter_mut().filter(|entry| **entry & 1 == 0) {
            *entry |= OLD;
        }
    });
}

/// Visits the objects that a run of the collector starts from. `visit` must not make or free any.
#[inline(always)]
pub fn for_each(extent: Extent, mut visit: impl FnMut(&Head)) {
    /// How far ahead in the table memory is asked for.
    const LOOKAHEAD: usize = 8;
    let skipped = if extent == Extent::Full { 1 } else { 1 | OLD };
    with_entries(|entries| {
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| **entry & skipped == 0) {
            if let Some(&ahead) = entries.get(index + LOOKAHEAD)
                && ahead & skipped == 0
            {
                heap::prefetch(ahead as *const u8);
            }
            if let Some(data) = listed(*entry) {
                visit(&data.head);
            }
        }
    });
}

pub fn table_address() -> Address {
    with_entries(|entries| entries.as_ptr() as Address)
}

/// Every live object, by id, including those that are made meanwhile.
pub fn all() -> impl Iterator<Item = Object> {
    let entries = (0..).map_while(|index| with_entries(|entries| entries.get(index).copied()));
    // SAFETY: it is alive.
    entries.filter_map(listed).map(|data| Object(unsafe { Counted::share(data) }))
}
