//! Expands iteration over hashes, and reading them at a constant string.
//!
//! Such a read guesses that the key is in the entry where it was last time, as it is in every array that one literal built.

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::layout::{ArrayLayout, Cache, HashEntry, Header, Storage};
use sengi_abi::literal::{Literal, LiteralKey};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::types::Keys;
use sengi_dialects::word::{Access, Condition, Operator};
use sengi_dialects::{Block, Value};

use super::Expander;
use super::boxed::Boxed;
use super::paths::Paths;

const USED: usize = offset_of!(ArrayLayout, used);
const ENTRY_SHIFT: i64 = size_of::<HashEntry>().ilog2() as i64;

impl Expander<'_> {
    fn require_hash(&mut self, container: Boxed, exit: Block) -> Value {
        let array = self.require(container, Kinds::ARRAY, exit).payload;
        self.require_field(Access::Byte, array, offset_of!(Header, shape), Storage::Hash as i64, exit);
        array
    }

    fn entry_at(&mut self, array: Value, offset: Value) -> Value {
        let entries = self.fetch(Access::Word, array, offset_of!(ArrayLayout, data));
        self.compute(Operator::Add, entries, offset)
    }

    fn nth_entry(&mut self, array: Value, position: Value) -> Value {
        let offset = self.compute_with(Operator::Shl, position, ENTRY_SHIFT);
        self.entry_at(array, offset)
    }

    /// The site's guess, if the key is a constant string and the code is worth one.
    pub(super) fn guess_for(&mut self, key: Value) -> Option<Value> {
        let key = self.literals.get(&key)?.as_ref().filter(|key| matches!(key, Literal::String(_)))?.as_key()?;
        (self.inlines() && matches!(key, LiteralKey::String(_))).then(|| self.new_cache())
    }

    /// Exits unless the guess is right, and gives the address of the entry, which starts with the element.
    pub(super) fn guessed_entry(&mut self, [container, key]: [Boxed; 2], guess: Value, exit: Block) -> Value {
        let array = self.require_hash(container, exit);
        let (offset, used) =
            (self.fetch(Access::Word, guess, offset_of!(Cache, target)), self.fetch(Access::Word, array, USED));
        let end = self.compute_with(Operator::Shl, used, ENTRY_SHIFT);
        self.require_below(offset, end, exit);
        let entry = self.entry_at(array, offset);
        let found = self.fetch(Access::Word, entry, offset_of!(HashEntry, key));
        self.require_equal(found, key.payload, exit);
        entry
    }

    /// The element there, if it has one of these kinds.
    pub(super) fn guessed_element(&mut self, operands: [Boxed; 2], guess: Value, kinds: Kinds, exit: Block) -> Boxed {
        let entry = self.guessed_entry(operands, guess, exit);
        let element = self.load_boxed(entry, offset_of!(HashEntry, value), Kinds::VARIABLE);
        self.require(element, kinds - Kinds::UNDEF, exit)
    }

    /// Looks the key up in an array, and notes a better guess.
    pub(super) fn find_named(&mut self, [array, key]: [Boxed; 2], guess: Value) -> Boxed {
        let words = [&self.pair(array)[..], &self.pair(key), &[guess]].concat();
        self.call_entry(Entry::ArrayFindNamed, &words)
    }

    pub(super) fn attempt_named_read(&mut self, paths: &mut Paths, operands: [Boxed; 2], guess: Value) {
        paths.attempt(self, |this, next| {
            let element = this.guessed_element(operands, guess, Kinds::MIXED, next);
            this.retain(element)
        });
        paths.attempt_seldom(self, |this, next| {
            this.require(operands[0], Kinds::ARRAY, next);
            let found = this.find_named(operands, guess);
            let element = this.require(found, Kinds::MIXED, next);
            this.retain(element)
        });
    }

    /// Tries a step of `foreach` on a hash, unless that is predicted to be over a list or an object.
    pub(super) fn attempt_hash_step(&mut self, paths: &mut Paths, step: Entry, iteration: Value, position: Boxed) {
        if !self.get(iteration).likely.contains(Kinds::ARRAY) || self.types[iteration].likely().keys <= Keys::List {
            return;
        }
        let (iteration, position) = (self.get(iteration), position.payload);
        paths.attempt(self, |this, next| {
            let array = this.require_hash(iteration, next);
            match step {
                Entry::AdvanceIteration => this.next_position(array, position, next),
                Entry::IterationKey => this.key_at(array, position),
                _ => {
                    let entry = this.nth_entry(array, position);
                    let element = this.load_boxed(entry, offset_of!(HashEntry, value), Kinds::VARIABLE);
                    let value = this.require(element, Kinds::MIXED, next);
                    this.retain(value)
                }
            }
        });
    }

    /// Exits at a hole.
    fn next_position(&mut self, array: Value, position: Value, exit: Block) -> Boxed {
        let (following, used) = (self.compute_with(Operator::Add, position, 1), self.fetch(Access::Word, array, USED));
        let mut paths = self.paths(Kinds::INT);
        paths.always_attempt(self, |this, at_end| {
            this.require_below(following, used, at_end);
            let entry = this.nth_entry(array, following);
            let element = this.load_boxed(entry, offset_of!(HashEntry, value), Kinds::VARIABLE);
            this.require(element, !Kinds::UNDEF, exit);
            this.boxed(Tag::Int, following)
        });
        paths.or_else(self, |this| this.literal(&Literal::Int(-1)))
    }

    fn key_at(&mut self, array: Value, position: Value) -> Boxed {
        let entry = self.nth_entry(array, position);
        let text = self.fetch(Access::Word, entry, offset_of!(HashEntry, key));
        let mut paths = self.paths(Kinds::KEY);
        paths.always_attempt(self, |this, is_int| {
            let is_null = this.holds_for(Condition::Equal, text, 0);
            this.exit_if(is_null, is_int);
            let key = this.boxed(Tag::String, text);
            this.retain(key)
        });
        paths.or_else(self, |this| {
            let int = this.fetch(Access::Word, entry, offset_of!(HashEntry, hash));
            this.boxed(Tag::Int, int)
        })
    }
}
