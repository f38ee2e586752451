//! The lookups and writes that take no call.
//!
//! A function that calls nothing has no registers to save, which is much of what a general lookup costs. Each of these
//! gives `None`, with nothing changed, for whatever is unusual: a string that has not been hashed or may spell an int, two
//! keys with one hash, an array that must be copied or grow.

use std::ptr;

use sengi_abi::layout::Storage;

use super::ascent::has_room;
use super::hash::Entry;
use super::{Array, ArrayData, Lent};
use crate::value::counted::Flags;
use crate::{Tag, Value};

/// The [`Entry::hash`] of a key.
#[inline(always)]
fn hash_of(key: &Value) -> Option<u64> {
    match key.as_str() {
        Some(text) => text.hash_as_name().map(u64::from),
        None => key.as_int().map(|int| int as u64),
    }
}

impl Entry {
    /// The two have the same hash.
    #[inline(always)]
    fn has_key(&self, key: &Value) -> bool {
        match (&self.key, key.as_str()) {
            (Some(own), Some(text)) => own.is_spelled_like(text),
            (None, None) => !self.value.is_undef(),
            _ => false,
        }
    }

    #[inline(always)]
    fn lend(&self) -> Lent {
        // SAFETY: the copy is never dropped.
        Lent::new(unsafe { self.value.read_fresh() })
    }
}

impl ArrayData {
    /// The entry of a key in a hash. The inner `None` says that there is none.
    #[inline(always)]
    fn glance_at_hash(&self, key: &Value, hash: u64) -> Option<Option<&Entry>> {
        match self.probe(hash, |_| true) {
            Some(entry) => entry.has_key(key).then_some(Some(entry)),
            None => Some(None),
        }
    }

    /// Takes over the value if it gives `Some`.
    #[inline(always)]
    fn store_hashed(&mut self, key: &Value, value: &Value) -> Option<()> {
        let hash = hash_of(key)?;
        if let Some(entry) = self.glance_at_hash(key, hash)? {
            let offset = ptr::from_ref(entry).addr() - self.data.addr();
            // SAFETY: an entry starts with its value.
            return unsafe { overwrite(self.data.add(offset).cast(), value) };
        }
        if self.used == self.capacity as usize || self.head.has(Flags::ASCENDING) {
            return None;
        }
        if let Some(int) = key.as_int() {
            self.next_key = self.next_key.max(int.saturating_add(1));
        }
        // SAFETY: there is room, and the caller gives the value up.
        unsafe { self.push_entry(Entry { value: value.read_fresh(), key: key.as_str().cloned(), hash }) };
        self.length += 1;
        Some(())
    }

    /// The same for sparse storage, in which it overwrites an element or adds the next one.
    #[inline(always)]
    fn store_sparse(&mut self, key: &Value, value: &Value) -> Option<()> {
        let position = if key.is_undef() { self.next_key } else { key.as_int()? } as usize;
        let place = self.data.cast::<Value>().wrapping_add(position);
        if self.find_sparse(position).is_some() {
            // SAFETY: the position is in use.
            return unsafe { overwrite(place, value) };
        }
        let is_next = position == self.used && position as i64 == self.next_key && position < self.capacity as usize;
        let keeps_holes = 0 < self.length && self.length < self.used;
        if !is_next
            || !keeps_holes
            || self.head.has(Flags::SCATTERED)
            || !has_room(position as u64, self.length, position as u64)
        {
            return None;
        }
        // SAFETY: there is room, and the caller gives the value up.
        unsafe { place.write(value.read_fresh()) };
        (self.length, self.used, self.next_key) = (self.length + 1, self.used + 1, self.next_key + 1);
        Some(())
    }
}

/// Replaces an element that is no reference, and that something else holds too if it is counted.
///
/// # Safety
/// The place holds a value, and the caller gives up the new one if this gives `Some`.
#[inline(always)]
unsafe fn overwrite(place: *mut Value, value: &Value) -> Option<()> {
    // SAFETY: the caller's promise.
    unsafe {
        if let Some(old) = (*place).head() {
            if old.is_unique() || (*place).tag() == Tag::Ref {
                return None;
            }
            old.count.set(old.count.get().wrapping_sub(1));
        }
        place.write(value.read_fresh());
    }
    Some(())
}

impl Array {
    /// The element as it is stored, or `Undef`.
    #[inline(always)]
    pub(crate) fn glance(&self, key: &Value) -> Option<Lent> {
        let hash = hash_of(key)?;
        if self.0.is_hash() {
            return Some(self.0.glance_at_hash(key, hash)?.map_or(Lent::new(Value::UNDEF), Entry::lend));
        }
        Some(if key.tag() == Tag::Int { self.0.lend(hash as usize) } else { Lent::new(Value::UNDEF) })
    }

    /// The same for a hash in which the key may well be at some offset among the entries. It gives the offset to try next time.
    #[inline(always)]
    pub(crate) fn glance_near(&self, key: &Value, guess: usize) -> Option<(Lent, usize)> {
        let hash = key.as_str()?.hash_as_name()?.into();
        if !self.0.is_hash() {
            return Some((Lent::new(Value::UNDEF), guess));
        }
        let guessed = self.0.entries().get(guess / size_of::<Entry>()).filter(|entry| entry.hash == hash);
        match guessed.or_else(|| self.0.probe(hash, |_| true)) {
            Some(entry) => entry.has_key(key).then(|| (entry.lend(), ptr::from_ref(entry).addr() - self.0.data.addr())),
            None => Some((Lent::new(Value::UNDEF), guess)),
        }
    }

    /// An element that is there, in an array that is this handle's alone and stores whole values.
    #[inline(always)]
    pub(crate) fn glance_mut(&mut self, key: &Value) -> Option<&mut Value> {
        let offset = match self.0.storage() {
            _ if !self.0.head.is_unique() => return None,
            Storage::Hash => ptr::from_ref(self.0.glance_at_hash(key, hash_of(key)?)??).addr() - self.0.data.addr(),
            _ => self.0.find_sparse(key.as_int()? as usize)? * size_of::<Value>(),
        };
        // SAFETY: the position is in use, an entry starts with its value, and nothing else has the array.
        Some(unsafe { &mut *self.0.data.add(offset).cast() })
    }

    /// Assigns an element. An `Undef` key appends.
    ///
    /// # Safety
    /// The caller gives up the value if this gives `Some`.
    #[inline(always)]
    pub(crate) unsafe fn store_at_a_glance(&mut self, key: &Value, value: &Value) -> Option<()> {
        if !self.0.head.is_unique() {
            return None;
        }
        // SAFETY: this is the only handle.
        let data = unsafe { &mut *self.0.as_ptr() };
        match data.storage() {
            Storage::Hash => data.store_hashed(key, value),
            Storage::Sparse => data.store_sparse(key, value),
            _ if key.is_undef() || key.as_int() == Some(data.length as i64) => data.can_push(value).then(|| {
                // SAFETY: there is room, in storage that suits, and the caller gives the value up.
                unsafe { data.write(data.length, value.read_fresh()) };
                data.length += 1;
            }),
            // SAFETY: the position is in use.
            Storage::Values => unsafe { overwrite(data.values_mut().get_mut(key.as_int()? as usize)?, value) },
            storage => {
                let position = usize::try_from(key.as_int()?).ok().filter(|&position| position < data.length)?;
                // SAFETY: the position is in use, in storage that suits and whose elements need no releasing.
                (storage == Storage::packing(value.tag())).then(|| unsafe { data.write(position, value.read_fresh()) })
            }
        }
    }
}
