//! Expands the writes that go down into an array, such as `$rows[$id]['total'] += $price`.
//!
//! Every array on the way must be unique and have its key, so the write moves nothing and no header changes. Nothing is
//! written before the last test, so any exit leaves the whole write to the runtime.

use sengi_abi::entry::Entry;
use sengi_abi::layout::Storage;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::Heat;
use sengi_dialects::word::Access;
use sengi_dialects::{Block, Value};

use super::Expander;
use super::boxed::Boxed;
use super::writes::Write;

impl Expander<'_> {
    /// Whether [`Self::write_nested`] has a chance, and is worth its size.
    pub(super) fn is_nested(&self, write: &Write) -> bool {
        let Some((last, path)) = write.keys.split_last() else { return false };
        let is_update = (write.step().is_some() || write.float_step().is_some()) && last.kinds != Kinds::UNDEF;
        self.heat() == Heat::Hot
            && path.iter().all(|key| key.kinds != Kinds::UNDEF)
            && (is_update || (write.is_plain_assignment() && !path.is_empty()))
    }

    /// Does the write in `root` and gives its result, or exits. `keys` are the write's, before they were expanded.
    pub(super) fn write_nested(&mut self, root: Boxed, keys: &[Value], write: &Write, exit: Block) -> Boxed {
        let (&last, path) = keys.split_last().expect("a nested write has a key");
        let (mut array, mut holder) = (self.require_own_array(root, exit), None);
        for &key in path {
            let place = self.place_in(array, key, exit);
            let inner = self.load_boxed(place, 0, Kinds::VARIABLE);
            (array, holder) = (self.require_own_array(inner, exit), Some(place));
        }
        match holder {
            Some(holder) if write.is_plain_assignment() => self.assign_last(holder, array, last, write.operand, exit),
            _ => self.update_last(array, last, write, exit),
        }
    }

    /// The address of an element that is there and is stored as a whole value.
    fn place_in(&mut self, array: Boxed, key: Value, exit: Block) -> Value {
        let (guess, key, mut paths) = (self.guess_for(key), self.get(key), self.paths(Kinds::INT));
        let by_runtime = |this: &mut Self| {
            let guess = guess.unwrap_or_else(|| this.bits(0));
            let words = [&this.pair(array)[..], &this.pair(key), &[guess]].concat();
            let place = this.call_entry(Entry::ElementPlace, &words);
            this.exit_unless(place.payload, exit);
            place
        };
        if let Some(guess) = guess {
            paths.always_attempt(self, |this, next| {
                let entry = this.guessed_entry([array, key], guess, next);
                this.boxed(Tag::Int, entry)
            });
            return paths.otherwise(self, by_runtime).payload;
        }
        if key.likely.contains(Kinds::INT) {
            paths.always_attempt(self, |this, next| {
                let index = this.require(key, Kinds::INT, next).payload;
                let address = this.element_address(array, index, Storage::Values, next);
                this.boxed(Tag::Int, address)
            });
        }
        paths.or_else(self, by_runtime).payload
    }

    /// `holder` is the address of the element that holds the array.
    fn assign_last(&mut self, holder: Value, array: Boxed, key: Value, value: Boxed, exit: Block) -> Boxed {
        let (key, mut paths) = (self.get(key), self.paths(Kinds::empty()));
        if Expander::may_assign_packed(&[key]) {
            paths.always_attempt(self, |this, next| {
                this.assign_packed(array, &[key], value, next);
                this.absent(Tag::Null)
            });
        }
        paths.or_else(self, |this| {
            // Any other key may warn, and a handler could move the holder meanwhile.
            this.require(key, Kinds::KEY | Kinds::UNDEF, exit);
            let words = [&this.pair(value)[..], &this.pair(key), &[holder]].concat();
            this.call_entry(Entry::AssignElement, &words)
        })
    }

    fn update_last(&mut self, array: Boxed, key: Value, write: &Write, exit: Block) -> Boxed {
        let (index, mut paths) = (self.get(key), self.paths(write.result & Kinds::NUMBER));
        if index.likely.contains(Kinds::INT) {
            paths.always_attempt(self, |this, next| {
                let index = this.require(index, Kinds::INT, next).payload;
                let (storage, tag, access) = match write.step() {
                    Some(_) => (Storage::Ints, Tag::Int, Access::Word),
                    None => (Storage::Floats, Tag::Float, Access::Float),
                };
                let address = this.element_address(array, index, storage, next);
                let old = this.fetch(access, address, 0);
                let old = this.boxed(tag, old);
                let new = this.stepped(old, write, exit);
                this.store(access, address, 0, new.payload);
                write.outcome(old, new)
            });
        }
        paths.or_else(self, |this| {
            let place = this.place_in(array, key, exit);
            this.update_at(place, write, exit)
        })
    }

    /// Updates a whole value that is a number, and stays one of its kind.
    fn update_at(&mut self, place: Value, write: &Write, exit: Block) -> Boxed {
        let (old, mut paths) = (self.load_boxed(place, 0, Kinds::VARIABLE), self.paths(write.result & Kinds::NUMBER));
        let update = |this: &mut Self, kinds, miss| {
            let old = this.require(old, kinds, miss);
            let new = this.stepped(old, write, exit);
            this.store_over(place, 0, new, kinds);
            write.outcome(old, new)
        };
        if write.step().is_some() && write.float_step().is_some() {
            paths.always_attempt(self, |this, next| update(this, Kinds::INT, next));
        }
        let last = if write.float_step().is_some() { Kinds::FLOAT } else { Kinds::INT };
        paths.or_else(self, |this| update(this, last, exit))
    }

    /// What the write makes of a number whose kind is known, and for which it has a step.
    pub(super) fn stepped(&mut self, old: Boxed, write: &Write, exit: Block) -> Boxed {
        if old.kinds == Kinds::FLOAT {
            let by = self.require(write.operand, Kinds::NUMBER, exit);
            let (op, by) = (write.float_step().expect("the caller has asked"), self.widen(by));
            let new = self.float_arithmetic(op, old.payload, by, None);
            return self.boxed(Tag::Float, new);
        }
        let by = if write.has_operand() { self.require(write.operand, Kinds::INT, exit).payload } else { self.bits(1) };
        let new = self.checked(write.step().expect("the caller has asked"), old.payload, by, exit);
        self.boxed(Tag::Int, new)
    }
}
