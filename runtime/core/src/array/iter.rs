//! Walking over arrays, and collecting into them.

use std::marker::PhantomData;
use std::ops::Deref;

use super::{Array, AsKey, Key, KeyRef, Lent};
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

/// The positions in use, in order.
#[derive(Clone)]
pub struct Positions<'a> {
    array: &'a Array,
    front: usize,
    back: usize,
    left: usize,
}

impl Iterator for Positions<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.left = self.left.checked_sub(1)?;
        let position = self.array.position_from(self.front)?;
        self.front = position + 1;
        Some(position)
    }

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
    #[inline]
    fn next_back(&mut self) -> Option<usize> {
        self.left = self.left.checked_sub(1)?;
        self.back = self.array.position_before(self.back)?;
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
        Positions { array: self, front: 0, back: self.0.end(), left: self.len() }
    }

    /// The first position in use that is not before this one.
    #[inline(always)]
    pub fn position_from(&self, position: usize) -> Option<usize> {
        if self.is_packed() {
            return (position < self.len()).then_some(position);
        }
        let skipped = self.0.entries().get(position..)?.iter().position(|entry| !entry.value.is_undef())?;
        Some(position + skipped)
    }

    /// The last position in use before this one.
    #[inline]
    pub fn position_before(&self, position: usize) -> Option<usize> {
        let end = position.min(self.0.end());
        if self.is_packed() {
            return end.checked_sub(1);
        }
        self.0.entries()[..end].iter().rposition(|entry| !entry.value.is_undef())
    }

    /// The key at a position in use.
    #[inline(always)]
    pub fn key_at(&self, position: usize) -> Key {
        if self.is_packed() { Key::Int(position as i64) } else { self.0.entries()[position].key() }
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

    #[inline]
    pub fn keys(&self) -> impl Iter<Key> {
        self.positions().map(|position| self.key_at(position))
    }

    #[inline]
    pub fn values(&self) -> impl Iter<Value> {
        self.positions().map(|position| self.lend(position).dereferenced())
    }

    #[inline]
    pub fn iter(&self) -> impl Iter<(Key, Value)> {
        self.positions().map(|position| (self.key_at(position), self.lend(position).dereferenced()))
    }

    /// The values as built-ins copy them to another array: a reference stays one if something else shares it.
    #[inline]
    pub fn stored_values(&self) -> impl Iter<Value> {
        self.positions().map(|position| self.lend(position).copied_element())
    }

    #[inline]
    pub fn stored_iter(&self) -> impl Iter<(Key, Value)> {
        self.positions().map(|position| (self.key_at(position), self.lend(position).copied_element()))
    }

    /// The keys and elements, without touching their counts.
    #[inline]
    pub fn lent_iter(&self) -> impl Iter<(KeyRef<'_>, Element<'_>)> {
        self.positions().map(|position| (self.lent_key(position), Element(self.lend(position), PhantomData)))
    }

    #[inline(always)]
    fn lent_key(&self, position: usize) -> KeyRef<'_> {
        if self.is_packed() { KeyRef::Int(position as i64) } else { self.0.entries()[position].key_ref() }
    }

    /// Visits every element that could be counted, and the holes between them.
    #[inline(always)]
    pub(crate) fn for_each_stored(&self, visit: impl FnMut(&Value)) {
        if self.is_packed() {
            self.0.values().iter().for_each(visit);
        } else {
            self.0.entries().iter().map(|entry| &entry.value).for_each(visit);
        }
    }

    /// A list of the values.
    pub fn list<T: Into<Value>>(values: impl IntoIterator<Item = T>) -> Array {
        let mut values = values.into_iter().map(Into::into);
        let Some(first): Option<Value> = values.next() else { return Array::new() };
        let storage = sengi_abi::layout::Storage::packing(first.tag());
        let mut array = Array::with_storage(storage, values.size_hint().0.saturating_add(1));
        let data = array.unique();
        data.push_packed(first);
        for value in values {
            data.push_packed(value);
        }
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
        let mut array = Array::new();
        elements.into_iter().for_each(|(key, value)| array.insert(key, value));
        array
    }
}
