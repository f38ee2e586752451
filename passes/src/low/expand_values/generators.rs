//! Expands the passing of elements between a generator and the `foreach` that runs it.

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::layout::{GeneratorFrame, GeneratorStatus, IterationPrefix};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::Value;
use sengi_dialects::low::Select;
use sengi_dialects::word::{Access, Condition, Operator};

use super::Expander;
use super::boxed::Boxed;
use super::paths::Paths;

const KEY: usize = offset_of!(GeneratorFrame, key);
const VALUE: usize = offset_of!(GeneratorFrame, value);
const RECEIVED: usize = offset_of!(GeneratorFrame, received);
const NEXT_KEY: usize = offset_of!(GeneratorFrame, next_key);

impl Expander<'_> {
    /// Tries to read the key or the value of a generator that waits at a `yield` of its own.
    pub(super) fn attempt_generated(&mut self, paths: &mut Paths, step: Entry, iteration: Boxed) {
        let is_likely = self.world.hints.has_generators && iteration.likely.contains(Kinds::OPAQUE);
        let is_by_reference = self.result_kinds(0) == Kinds::REF;
        if step == Entry::AdvanceIteration || !is_likely || is_by_reference {
            return;
        }
        paths.attempt(self, |this, next| {
            let iteration = this.require(iteration, Kinds::OPAQUE, next).payload;
            let frame = this.fetch(Access::Word, iteration, offset_of!(IterationPrefix, generator));
            this.exit_unless(frame, next);
            let suspended = GeneratorStatus::Suspended as i64;
            this.require_field(Access::Byte, frame, offset_of!(GeneratorFrame, status), suspended, next);
            this.require_field(Access::Byte, frame, offset_of!(GeneratorFrame, is_delegating), 0, next);
            this.copy_out(frame, if step == Entry::IterationKey { KEY } else { VALUE }, next)
        });
    }

    /// Tries to replace the element, where the last key needs no releasing.
    pub(super) fn attempt_yield(&mut self, paths: &mut Paths, [key, value]: [Boxed; 2], frame: Value) {
        let is_named = key.kinds != Kinds::UNDEF;
        if is_named && !key.likely.contains(Kinds::INT) {
            return;
        }
        paths.attempt(self, |this, next| {
            this.require_field(Access::Byte, frame, offset_of!(GeneratorFrame, is_closing), 0, next);
            let [old_key, old_value] = [KEY, VALUE].map(|part| this.load_boxed(frame, part, Kinds::VARIABLE));
            this.require(old_key, !Kinds::COUNTED, next);
            let unnamed = this.fetch(Access::Word, frame, NEXT_KEY);
            let key = if is_named { this.require(key, Kinds::INT, next) } else { this.boxed(Tag::Int, unnamed) };
            let following = this.compute_with(Operator::Add, key.payload, 1);
            let condition = this.holds(Condition::Less, unnamed, following);
            let greater = this.emit_word(Select { condition, yes: following, no: unnamed });
            this.store(Access::Word, frame, NEXT_KEY, greater);
            this.store_boxed(frame, VALUE, value);
            this.store_boxed(frame, KEY, key);
            this.release(old_value);
            this.absent(Tag::Null)
        });
    }

    /// Tries for a `yield` that was sent nothing.
    pub(super) fn attempt_received(&mut self, paths: &mut Paths, frame: Value) {
        let received = self.load_boxed(frame, RECEIVED, Kinds::MIXED);
        paths.case(self, received, Kinds::NULL, |_, null| null);
    }
}
