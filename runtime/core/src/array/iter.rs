//! Walking over arrays, and collecting into them.

use std::marker::PhantomData;
use std::ops::Deref;

use sengi_abi::layout::Storage;

use super::hash::Entry;
use super::storage::{lend_from, write_to};
use super::{Array, ArrayData, AsKey, Key, KeyRef, Lent};
use crate::Value;

/// An element as it is stored, which may be a reference. Its array still owns it.
pub struct Element<'a>(Lent, PhantomData<&'a Array>);

impl Deref for Element<'_> {
    type Target = Value;

    #[inline(always)]
    fn deref(&self) -> &Value {
        &self.0
    }
}

/// Where an array's elements lie. A walk copies this out of the array, so that it stays in registers.
#[derive(Clone, Copy)]
struct Elements<'a> {
    data: *mut u8,
    storage: Storage,
    array: PhantomData<&'a Array>,
}

/// Each method wants a position before the end of the storage.
impl<'a> Elements<'a> {
    #[inline(always)]
    unsafe fn entry(self, position: usize) -> Option<&'a Entry> {
        // SAFETY: the caller's promise, and the array is borrowed.
        (self.storage == Storage::Hash).then(|| unsafe { &*self.data.cast::<Entry>().add(position) })
    }

    #[inline(always)]
    unsafe fn is_hole(self, position: usize) -> bool {
        // SAFETY: the caller's promise.
        unsafe {
            match self.storage {
                Storage::Hash => (*self.data.cast::<Entry>().add(position)).value.is_undef(),
                Storage::Sparse => (*self.data.cast::<Value>().add(position)).is_undef(),
                _ => false,
            }
        }
    }

    #[inline(always)]
    unsafe fn get(self, position: usize) -> (KeyRef<'a>, Element<'a>) {
        // SAFETY: the caller's promise.
        unsafe {
            let key = self.entry(position).map_or(KeyRef::Int(position as i64), Entry::key_ref);
            (key, Element(lend_from(self.data, self.storage, position), PhantomData))
        }
    }
}

/// The positions in use, in order.
#[derive(Clone)]
pub struct Positions<'a> {
    elements: Elements<'a>,
    /// Between the two ends there are `left` elements.
    front: usize,
    back: usize,
    left: usize,
}

impl Iterator for Positions<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.left = self.left.checked_sub(1)?;
        // SAFETY: an element is left, so the search ends before the back.
        while unsafe { self.elements.is_hole(self.front) } {
            self.front += 1;
        }
        self.front += 1;
        Some(self.front - 1)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<usize> {
        if self.back - self.front == self.left {
            let skipped = skipped.min(self.left);
            (self.front, self.left) = (self.front + skipped, self.left - skipped);
        } else {
            (0..skipped).try_for_each(|_| self.next().map(drop))?;
        }
        self.next()
    }
}

impl DoubleEndedIterator for Positions<'_> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<usize> {
        self.left = self.left.checked_sub(1)?;
        self.back -= 1;
        // SAFETY: an element is left, so the search ends at the front at the latest.
        while unsafe { self.elements.is_hole(self.back) } {
            self.back -= 1;
        }
        Some(self.back)
    }
}

impl ExactSizeIterator for Positions<'_> {}

/// What the iterators over an array can all do.
pub trait Iter<T>: DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone {}

impl<I: DoubleEndedIterator + ExactSizeIterator + Clone> Iter<I::Item> for I {}

impl Array {
    #[inline]
    pub fn positions(&self) -> Positions<'_> {
        let elements = Elements { data: self.0.data, storage: self.0.storage(), array: PhantomData };
        Positions { elements, front: self.0.start(), back: self.0.end(), left: self.len() }
    }

    /// The first position in use that is not before this one.
    #[inline(always)]
    pub fn position_from(&self, position: usize) -> Option<usize> {
        if self.is_packed() {
            return (position < self.len()).then_some(position);
        }
        let position = if position == 0 { self.0.start() } else { position };
        (position..self.0.used).find(|&position| !self.lend(position).is_undef())
    }

    /// The last position in use before this one.
    #[inline]
    pub fn position_before(&self, position: usize) -> Option<usize> {
        let end = position.min(self.0.end());
        if self.is_packed() {
            return end.checked_sub(1);
        }
        (0..end).rfind(|&position| !self.lend(position).is_undef())
    }

    /// The key at a position in use.
    #[inline(always)]
    pub fn key_at(&self, position: usize) -> Key {
        if self.0.is_hash() { self.0.entries()[position].key() } else { Key::Int(position as i64) }
    }

    #[inline(always)]
    pub fn value_at(&self, position: usize) -> Option<Value> {
        self.lend(position).dereferenced().defined()
    }

    /// The element, as a reference if it is one that something else shares.
    #[inline(always)]
    pub fn stored_at(&self, position: usize) -> Option<Value> {
        self.lend(position).copied_element().defined()
    }

    #[inline(always)]
    fn walk<'a, T>(&'a self, make: impl Fn(KeyRef<'a>, Element<'a>) -> T + Clone) -> impl Iter<T> {
        let positions = self.positions();
        let elements = positions.elements;
        positions.map(
            #[inline(always)]
            move |position| {
                // SAFETY: the position is in use.
                let (key, element) = unsafe { elements.get(position) };
                make(key, element)
            },
        )
    }

    #[inline]
    pub fn keys(&self) -> impl Iter<Key> {
        self.walk(|key, _| key.into())
    }

    #[inline]
    pub fn values(&self) -> impl Iter<Value> {
        self.walk(|_, element| element.dereferenced())
    }

    #[inline]
    pub fn iter(&self) -> impl Iter<(Key, Value)> {
        self.walk(|key, element| (key.into(), element.dereferenced()))
    }

    /// The values as built-ins copy them to another array: a reference stays one if something else shares it.
    #[inline]
    pub fn stored_values(&self) -> impl Iter<Value> {
        self.walk(|_, element| element.copied_element())
    }

    #[inline]
    pub fn stored_iter(&self) -> impl Iter<(Key, Value)> {
        self.walk(|key, element| (key.into(), element.copied_element()))
    }

    /// The keys and elements, without touching their counts.
    #[inline]
    pub fn lent_iter(&self) -> impl Iter<(KeyRef<'_>, Element<'_>)> {
        self.walk(|key, element| (key, element))
    }

    /// Every element that could be counted, and the holes between them.
    #[inline(always)]
    pub(crate) fn possibly_counted(&self) -> impl Iterator<Item = &Value> {
        let (count, stride) = match self.0.is_hash() {
            true => (self.0.used, size_of::<Entry>()),
            false => (self.0.values().len(), size_of::<Value>()),
        };
        let data = self.0.data;
        // SAFETY: so many values or entries are in use, and an entry starts with its value.
        (0..count).map(move |position| unsafe { &*data.add(position * stride).cast() })
    }

    /// A list of the values.
    pub fn list<T: Into<Value>>(values: impl IntoIterator<Item = T>) -> Array {
        let mut values = values.into_iter().map(Into::<Value>::into);
        let Some(first) = values.next() else { return Array::new() };
        let mut array = Array::with_storage(Storage::packing(first.tag()), values.size_hint().0.saturating_add(1));
        let list = array.unique();
        list.push_packed(first);
        // The loop works on copies of the fields, which can stay in registers.
        let fields = |list: &ArrayData| (list.data, list.storage(), list.capacity as usize);
        let ((mut data, mut storage, mut capacity), mut length) = (fields(list), 1);
        // Unlike a `for`, this lets an iterator choose its own loop once.
        values.for_each(|value| {
            if length == capacity || (storage != Storage::Values && storage != Storage::packing(value.tag())) {
                list.length = length;
                list.prepare_push(&value);
                (data, storage, capacity) = fields(list);
            }
            // SAFETY: there is room, in storage that suits.
            unsafe { write_to(data, storage, length, value) };
            length += 1;
        });
        list.length = length;
        array
    }
}

impl FromIterator<Value> for Array {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Array {
        Array::list(values)
    }
}

impl<K: AsKey, V: Into<Value>> FromIterator<(K, V)> for Array {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(elements: I) -> Array {
        /// The most room to set aside for elements that may never come.
        const HOPED: usize = 256;
        let (elements, mut array) = (elements.into_iter(), Array::new());
        let (least, most) = elements.size_hint();
        let expected = least.max(most.unwrap_or(0).min(HOPED));
        for (key, value) in elements {
            if array.is_empty() && !matches!(key.as_key(), KeyRef::Int(0)) {
                array = Array::with_hash_capacity(expected.max(4));
            }
            array.insert(key, value);
        }
        array
    }
}
