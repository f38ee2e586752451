//! A table by name that remembers the order in which it was filled.

use crate::Array;
use crate::array::AsKey;
use crate::process::foresight;

/// The names are the keys of an array, so that a string's cached hash finds them.
#[derive(Clone)]
pub struct NameTable<T> {
    positions: Option<Array>,
    items: Vec<T>,
}

impl<T> NameTable<T> {
    pub const fn new() -> Self {
        NameTable { positions: None, items: Vec::new() }
    }

    #[inline]
    fn position(&self, name: impl AsKey) -> Option<usize> {
        self.positions.as_ref()?.position_of(name)
    }

    #[inline]
    pub fn get(&self, name: impl AsKey) -> Option<&T> {
        self.items.get(self.position(name)?).map(foresight::note)
    }

    /// Looks a name up in a table whose names are lowercase.
    pub fn get_folded(&self, name: &[u8]) -> Option<&T> {
        if crate::bytes::position(name, |lanes| lanes.between(b'A', b'Z')).is_none() {
            return self.get(name);
        }
        let mut buffer = [0; 96];
        let Some(lower) = buffer.get_mut(..name.len()) else { return self.get(&name.to_ascii_lowercase()[..]) };
        lower.copy_from_slice(name);
        lower.make_ascii_lowercase();
        self.get(&*lower)
    }

    /// Adds an item at the end, or replaces the one of that name where it stands.
    pub fn insert(&mut self, name: impl AsKey, item: T) {
        match self.position(&name) {
            Some(position) => self.items[position] = item,
            None => self.add(name, item),
        }
    }

    /// Adds an item whose name is known to be missing.
    pub fn add(&mut self, name: impl AsKey, item: T) {
        self.positions.get_or_insert_default().add(name, crate::Value::NULL);
        self.items.push(item);
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (crate::Str, &T)> {
        let name = |position| self.positions.as_ref().map(|names| names.key_at(position).to_str()).unwrap_or_default();
        self.items.iter().enumerate().map(move |(position, item)| (name(position), item))
    }
}

impl<T> Default for NameTable<T> {
    fn default() -> Self {
        NameTable::new()
    }
}
