//! Expands reads and writes of packed arrays, and iteration over them.

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::layout::{ArrayLayout, Header, Storage, UNPACKED_MASK};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::low::Select;
use sengi_dialects::word::{Access, Condition, Operator};
use sengi_dialects::{Block, Value};

use super::Expander;
use super::boxed::Boxed;
use super::paths::Paths;

pub(super) const STORAGE: usize = offset_of!(Header, shape);
pub(super) const LENGTH: usize = offset_of!(ArrayLayout, length);
pub(super) const DATA: usize = offset_of!(ArrayLayout, data);

/// The storage that an array of such elements is likely to have.
pub(super) fn likely_storage(elements: Kinds) -> Storage {
    elements.single().map_or(Storage::Values, Storage::packing)
}

pub(super) fn element_access(storage: Storage) -> (Tag, Access) {
    match storage {
        Storage::Bools => (Tag::Bool, Access::Byte),
        Storage::Floats => (Tag::Float, Access::Float),
        _ => (Tag::Int, Access::Word),
    }
}

impl Expander<'_> {
    fn address_in(&mut self, data: Value, index: Value, storage: Storage) -> Value {
        let offset = self.compute_with(Operator::Shl, index, storage.element_size().ilog2().into());
        self.compute(Operator::Add, data, offset)
    }

    /// Exits unless the array has this storage and this index.
    pub(super) fn element_address(&mut self, array: Boxed, index: Value, storage: Storage, exit: Block) -> Value {
        let [limit, data] = match array.view.filter(|view| view.storage == storage) {
            Some(view) => self.words_of(view),
            None => {
                self.require_field(Access::Byte, array.payload, STORAGE, storage as i64, exit);
                let end = if storage == Storage::Sparse { offset_of!(ArrayLayout, used) } else { LENGTH };
                [end, DATA].map(|offset| self.fetch(Access::Word, array.payload, offset))
            }
        };
        self.require_below(index, limit, exit);
        self.address_in(data, index, storage)
    }

    fn packed_element(&mut self, array: Boxed, index: Value, storage: Storage, exit: Block) -> Boxed {
        let address = self.element_address(array, index, storage, exit);
        if storage == Storage::Values {
            return self.load_boxed(address, 0, Kinds::MIXED | Kinds::REF);
        }
        if storage == Storage::Sparse {
            let content = self.load_boxed(address, 0, Kinds::VARIABLE);
            return self.require(content, Kinds::MIXED | Kinds::REF, exit);
        }
        let (tag, access) = element_access(storage);
        let word = self.fetch(access, address, 0);
        self.boxed(tag, word)
    }

    /// Exits unless the array has an element of these kinds at the index, in the storage that suits them or in a sparse one.
    pub(super) fn packed_probe(&mut self, array: Boxed, index: Boxed, kinds: Kinds, exit: Block) -> Boxed {
        let probe = |this: &mut Self, storage, miss| {
            let element = this.packed_element(array, index.payload, storage, miss);
            this.require(element, kinds, exit)
        };
        // A constant index is mostly that of a tuple.
        if self.known_bits(index.payload).is_some() {
            return probe(self, likely_storage(kinds), exit);
        }
        let mut paths = self.paths(kinds);
        paths.always_attempt(self, |this, next| probe(this, likely_storage(kinds), next));
        paths.otherwise(self, |this| probe(this, Storage::Sparse, exit))
    }

    /// Tries the packed storages that suit the `likely` elements. `accept` finishes each attempt.
    fn attempt_packed(
        &mut self,
        paths: &mut Paths,
        [container, key]: [Boxed; 2],
        likely: Kinds,
        accept: impl Fn(&mut Self, Boxed, Block) -> Boxed,
    ) {
        let storages: &[Storage] = match likely_storage(likely - Kinds::NULL - Kinds::UNDEF) {
            Storage::Values if likely.contains(Kinds::INT) => &[Storage::Values, Storage::Ints],
            storage => &[storage],
        };
        if !container.likely.contains(Kinds::ARRAY) || !key.likely.contains(Kinds::INT) {
            return;
        }
        // Nothing predicts holes, so where the rest is certain enough, they are tried for too.
        let is_indexing =
            (container.likely, key.likely) == (Kinds::ARRAY, Kinds::INT) && self.known_bits(key.payload).is_none();
        for &storage in storages.iter().chain(is_indexing.then_some(&Storage::Sparse)) {
            if storage == Storage::Sparse {
                paths.step_aside(self);
            }
            paths.attempt(self, |this, next| {
                let (array, index) = (this.require(container, Kinds::ARRAY, next), this.require(key, Kinds::INT, next));
                let element = this.packed_element(array, index.payload, storage, next);
                accept(this, element, next)
            });
        }
    }

    fn likely_result(&self) -> Kinds {
        self.types[self.results[0]].likely().kinds
    }

    /// Looks a key up without complaint. `accept` turns what is found, or `Undef`, into a value of these kinds.
    pub(super) fn find_element(
        &mut self,
        array: Value,
        key: Value,
        kinds: Kinds,
        accept: impl Fn(&mut Self, Boxed) -> Boxed,
    ) -> Boxed {
        let (mut paths, guess, [array, key]) =
            (self.paths(kinds), self.guess_for(key), [array, key].map(|it| self.get(it)));
        if let Some(guess) = guess {
            paths.attempt(self, |this, next| this.guessed_element([array, key], guess, kinds, next));
            return paths.otherwise(self, |this| {
                let found = this.find_named([array, key], guess);
                accept(this, found)
            });
        }
        self.attempt_packed(&mut paths, [array, key], self.likely_result(), |this, element, _| accept(this, element));
        paths.otherwise(self, |this| {
            let words = [this.pair(array), this.pair(key)].concat();
            let found = this.call_entry(Entry::ArrayFind, &words);
            accept(this, found)
        })
    }

    pub(super) fn attempt_read(&mut self, paths: &mut Paths, container: Boxed, key: Boxed) {
        self.attempt_packed(paths, [container, key], self.likely_result(), |this, element, next| {
            let value = this.require(element, Kinds::MIXED, next);
            this.retain(value)
        });
    }

    pub(super) fn attempt_character(&mut self, paths: &mut Paths, container: Boxed, key: Boxed) {
        if container.likely == Kinds::STRING && key.likely.contains(Kinds::INT) {
            paths.attempt(self, |this, next| {
                let (text, index) = (this.require(container, Kinds::STRING, next), this.require(key, Kinds::INT, next));
                let byte = this.checked_byte(text.payload, index.payload, next);
                let character = this.character(byte);
                let character = this.boxed(Tag::String, character);
                this.retain(character)
            });
        }
    }

    fn require_packed(&mut self, iteration: Boxed, exit: Block) -> Value {
        let array = self.require(iteration, Kinds::ARRAY, exit).payload;
        let storage = self.fetch(Access::Byte, array, STORAGE);
        let family = self.compute_with(Operator::And, storage, UNPACKED_MASK.into());
        let is_unpacked = self.holds_for(Condition::Equal, family, 1);
        self.exit_if(is_unpacked, exit);
        array
    }

    pub(super) fn attempt_advance(&mut self, paths: &mut Paths, iteration: Boxed, position: Boxed) {
        paths.attempt(self, |this, next| {
            let array = this.require_packed(iteration, next);
            let (following, length) =
                (this.compute_with(Operator::Add, position.payload, 1), this.fetch(Access::Word, array, LENGTH));
            let (condition, end) = (this.holds(Condition::Below, following, length), this.bits(-1));
            let position = this.emit_word(Select { condition, yes: following, no: end });
            this.boxed(Tag::Int, position)
        });
    }

    pub(super) fn attempt_key(&mut self, paths: &mut Paths, iteration: Boxed, position: Boxed) {
        paths.attempt(self, |this, next| {
            this.require_packed(iteration, next);
            position
        });
    }

    /// Whether [`Self::assign_packed`] has a chance.
    pub(super) fn may_assign_packed(keys: &[Boxed]) -> bool {
        let Some((last, path)) = keys.split_last() else { return false };
        let is_index = |key: &Boxed| key.likely.contains(Kinds::INT);
        path.iter().all(is_index) && (is_index(last) || last.kinds == Kinds::UNDEF)
    }

    pub(super) fn require_own_array(&mut self, value: Boxed, exit: Block) -> Boxed {
        let array = self.require(value, Kinds::ARRAY, exit);
        self.require_unique(array.payload, exit);
        array
    }

    pub(super) fn require_unique(&mut self, array: Value, exit: Block) {
        self.require_field(Access::Half, array, offset_of!(Header, count), 1, exit);
    }

    /// Assigns at the end of a path of packed arrays, over nothing that needs releasing. The first is unique, and it
    /// exits unless the others are.
    pub(super) fn assign_packed(&mut self, mut array: Boxed, keys: &[Boxed], value: Boxed, exit: Block) {
        for (depth, &key) in keys.iter().enumerate() {
            if depth + 1 == keys.len() {
                return self.assign_element(array, key, value, exit);
            }
            let index = self.require(key, Kinds::INT, exit).payload;
            let inner = self.packed_element(array, index, Storage::Values, exit);
            array = self.require_own_array(inner, exit);
        }
    }

    /// Overwrites an element of a unique, sparse array that needs no releasing.
    pub(super) fn assign_sparse(&mut self, array: Boxed, index: Boxed, value: Boxed, exit: Block) {
        let index = self.require(index, Kinds::INT, exit).payload;
        let address = self.element_address(array, index, Storage::Sparse, exit);
        let old = self.load_boxed(address, 0, Kinds::VARIABLE);
        self.require(old, Kinds::SCALAR - Kinds::COUNTED, exit);
        self.store_boxed(address, 0, value);
    }

    fn assign_element(&mut self, array: Boxed, key: Boxed, value: Boxed, exit: Block) {
        let storage = likely_storage(value.likely);
        let (tag, access) = element_access(storage);
        let value = if storage == Storage::Values { value } else { self.require(value, Kinds::of(tag), exit) };
        let address = if key.kinds == Kinds::UNDEF {
            let array = array.payload;
            self.require_field(Access::Byte, array, STORAGE, storage as i64, exit);
            let length = self.fetch(Access::Word, array, LENGTH);
            let capacity = self.fetch(Access::Half, array, offset_of!(ArrayLayout, capacity));
            self.require_below(length, capacity, exit);
            let longer = self.compute_with(Operator::Add, length, 1);
            self.store(Access::Word, array, LENGTH, longer);
            let data = self.fetch(Access::Word, array, DATA);
            self.address_in(data, length, storage)
        } else {
            let index = self.require(key, Kinds::INT, exit).payload;
            let address = self.element_address(array, index, storage, exit);
            if storage == Storage::Values {
                let old = self.load_boxed(address, 0, Kinds::VARIABLE);
                self.require(old, !Kinds::COUNTED, exit);
            }
            address
        };
        match storage {
            Storage::Values => self.store_boxed(address, 0, value),
            _ => self.store(access, address, 0, value.payload),
        }
    }
}
