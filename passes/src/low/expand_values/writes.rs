//! Expands writes through variables, and has what all writes share.

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::layout::{RawValue, ReferenceLayout};
use sengi_abi::operator::{Action, BinaryOp};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::resumable::{Modify, ModifyAt};
use sengi_dialects::word::{Access, Operator};
use sengi_dialects::{Block, Value};

use super::Expander;
use super::boxed::Boxed;
use super::paths::Paths;

pub(super) struct Write {
    pub keys: Vec<Boxed>,
    pub action: Action,
    pub operand: Boxed,
    /// The kinds of its result, or none if there is no use for that.
    pub result: Kinds,
}

impl Write {
    /// The integer operation of an `op=`, `++` or `--` that is worth doing inline.
    pub fn step(&self) -> Option<Operator> {
        match self.action {
            Action::PreIncrement | Action::PostIncrement => Some(Operator::Add),
            Action::PreDecrement | Action::PostDecrement => Some(Operator::Sub),
            Action::Compound(BinaryOp::Add) if self.operand.likely.contains(Kinds::INT) => Some(Operator::Add),
            Action::Compound(BinaryOp::Sub) if self.operand.likely.contains(Kinds::INT) => Some(Operator::Sub),
            _ => None,
        }
    }

    /// The same for a float.
    pub fn float_step(&self) -> Option<Operator> {
        match self.action {
            _ if !self.operand.likely.intersects(Kinds::NUMBER) => None,
            Action::Compound(BinaryOp::Add) => Some(Operator::FloatAdd),
            Action::Compound(BinaryOp::Sub) => Some(Operator::FloatSub),
            Action::Compound(BinaryOp::Mul) => Some(Operator::FloatMul),
            _ => None,
        }
    }

    /// The result of a step.
    pub fn outcome(&self, old: Boxed, new: Boxed) -> Boxed {
        if matches!(self.action, Action::PostIncrement | Action::PostDecrement) { old } else { new }
    }

    pub fn has_operand(&self) -> bool {
        matches!(self.action, Action::Compound(_))
    }

    pub fn is_plain_assignment(&self) -> bool {
        self.action == Action::Assign && self.result.is_empty()
    }

    /// Whether it is a `.=` that is likely to need no conversion.
    pub fn appends_text(&self) -> bool {
        let is_plain = self.keys.is_empty() && self.result.is_empty();
        is_plain && self.action == Action::Compound(BinaryOp::Concat) && self.operand.likely.contains(Kinds::STRING)
    }

    /// From the second time on, it finds one there already.
    pub fn takes_reference(&self) -> bool {
        self.action == Action::MakeReference && self.keys.is_empty() && !self.result.is_empty()
    }

    /// Whether it puts a number at an index, as sorting and filling a table do.
    fn may_be_sparse(&self) -> bool {
        let is_indexed = matches!(self.keys[..], [key] if key.likely == Kinds::INT);
        is_indexed && self.is_plain_assignment() && Kinds::NUMBER.contains(self.operand.likely)
    }

    pub fn has_fast_path(&self) -> bool {
        match self.keys[..] {
            [] => self.action == Action::Assign || self.step().is_some() || self.appends_text(),
            _ => self.is_plain_assignment() && Expander::may_assign_packed(&self.keys),
        }
    }
}

impl Expander<'_> {
    pub(super) fn write(&self, keys: &[Value], action: Action, operand: Value, result: usize) -> Write {
        Write { keys: self.all(keys), action, operand: self.get(operand), result: self.result_kinds(result) }
    }

    /// The fast path of a write to the value in memory, which may be replaced if it has one of these kinds.
    pub(super) fn write_in_place(
        &mut self,
        base: Value,
        offset: usize,
        write: &Write,
        replaceable: Kinds,
        exit: Block,
    ) -> Boxed {
        let old = self.load_boxed(base, offset, Kinds::VARIABLE);
        if !write.keys.is_empty() {
            let array = self.require_own_array(old, exit);
            self.assign_packed(array, &write.keys, write.operand, exit);
        } else if write.appends_text() {
            let [text, suffix] = [old, write.operand].map(|it| self.require(it, Kinds::STRING, exit));
            let longer = self.append_text(text, suffix);
            self.store_over(base, offset, longer, Kinds::STRING);
        } else if write.step().is_some() {
            let old = self.require(old, Kinds::INT, exit);
            let new = self.stepped(old, write, exit);
            self.store_over(base, offset, new, Kinds::INT);
            return write.outcome(old, new);
        } else {
            let old = self.require(old, replaceable, exit);
            self.store_over(base, offset, write.operand, old.kinds);
            // The old value's destructor may overwrite the new one.
            let result = if write.result.is_empty() { self.absent(Tag::Null) } else { self.retain(write.operand) };
            self.release(old);
            return result;
        }
        self.absent(Tag::Null)
    }

    pub(super) fn write_nested_at(
        &mut self,
        base: Value,
        offset: usize,
        keys: &[Value],
        write: &Write,
        exit: Block,
    ) -> Boxed {
        let root = self.load_boxed(base, offset, Kinds::VARIABLE);
        self.write_nested(root, keys, write, exit)
    }

    /// What a variable holds, through a reference if it has become one, as after `sort($list)`.
    fn content_of(&mut self, variable: Boxed) -> Boxed {
        let mut paths = self.paths(Kinds::VARIABLE);
        paths.unless_impossible(self, variable, Kinds::REF, |this, reference| {
            this.load_boxed(reference.payload, offset_of!(ReferenceLayout, value), Kinds::MIXED)
        });
        paths.or_else(self, |_| variable)
    }

    /// What is in memory, with a count of its own, if it has one of these kinds.
    pub(super) fn share(&mut self, base: Value, offset: usize, kinds: Kinds, exit: Block) -> Boxed {
        let content = self.load_boxed(base, offset, Kinds::VARIABLE);
        let wanted = self.require(content, kinds, exit);
        self.retain(wanted)
    }

    /// Consumes two strings, and gives the first with the second behind it.
    fn append_text(&mut self, text: Boxed, suffix: Boxed) -> Boxed {
        let words = [&self.pair(text)[..], &[suffix.payload]].concat();
        let longer = self.call_entry(Entry::Append, &words);
        self.release(suffix);
        self.convert(longer, Kinds::STRING)
    }

    /// Lets the check after this write skip the flag, unless the write goes through the runtime.
    fn expect_nothing_pending(&mut self) {
        if self.inlines() {
            let (known, nothing) = (self.declare_variable(), self.bits(0));
            self.write_variable(known, nothing);
            self.pending_after_write = Some(known);
        }
    }

    /// Tries a write to the array in a variable, as one with holes.
    fn attempt_sparse(&mut self, paths: &mut Paths, write: &Write, content: impl FnOnce(&mut Self) -> Boxed) {
        if write.may_be_sparse() {
            paths.step_aside(self);
            paths.attempt(self, |this, next| {
                let content = content(this);
                let array = this.require_own_array(content, next);
                this.assign_sparse(array, write.keys[0], write.operand, next);
                array
            });
        }
    }

    /// The words that every general write starts with: the operand, the keys and their number.
    pub(super) fn write_words(&mut self, write: &Write) -> Vec<Value> {
        let keys = [self.spill(&write.keys), self.bits(write.keys.len() as i64)];
        [&self.pair(write.operand)[..], &keys].concat()
    }

    /// Releases a result that nothing wants.
    pub(super) fn keep_wanted(&mut self, result: Boxed, write: &Write) -> Boxed {
        if write.result.is_empty() && write.action != Action::Unset {
            self.release(result);
        }
        result
    }

    pub(super) fn write_by_runtime(&mut self, root: Value, write: &Write) -> Boxed {
        if write.keys.is_empty() && write.is_plain_assignment() {
            let words = [&self.pair(write.operand)[..], &[root]].concat();
            return self.call_entry(Entry::AssignVariable, &words);
        }
        if let ([key], true) = (&write.keys[..], write.is_plain_assignment()) {
            let words = [&self.pair(write.operand)[..], &self.pair(*key), &[root]].concat();
            return self.call_entry(Entry::AssignElement, &words);
        }
        let words = [self.write_words(write), vec![root, self.bits(write.action.code() as i64)]].concat();
        let result = self.call_entry(Entry::Modify, &words);
        self.keep_wanted(result, write)
    }

    pub(super) fn modify(&mut self, op: Modify) {
        let (variable, write) = (self.get(op.variable), self.write(&op.keys, op.action, op.operand, 1));
        if op.appends_quietly(|value| self.types[value].proven.kinds) {
            let appended = self.append_text(variable, write.operand);
            return self.define(appended);
        }
        let by_runtime = |this: &mut Self| {
            let offset = write.keys.len() * size_of::<RawValue>();
            let scratch = this.scratch(write.keys.len() + 1);
            this.store_boxed(scratch, offset, variable);
            let root = this.compute_with(Operator::Add, scratch, offset as i64);
            let result = this.write_by_runtime(root, &write);
            if let Some(known) = this.pending_after_write {
                let pending = this.fetch_pending();
                this.write_variable(known, pending);
            }
            let kinds = this.result_kinds(0);
            let content = this.load_boxed(scratch, offset, kinds);
            (this.renew_view(content), result)
        };
        let through_reference = |this: &mut Self, next| {
            let reference = this.require(variable, Kinds::REF, next).payload;
            if write.keys.is_empty() {
                this.require_field(Access::Word, reference, offset_of!(ReferenceLayout, constraints), 0, next);
            }
            this.write_in_place(reference, offset_of!(ReferenceLayout, value), &write, Kinds::MIXED, next)
        };

        if self.is_nested(&write) && variable.likely.intersects(Kinds::ARRAY | Kinds::REF) {
            // Paths meet with one value, so the other result goes through variables.
            let (result, mut paths) = ([(); 2].map(|()| self.declare_variable()), self.paths(self.result_kinds(0)));
            let give = |this: &mut Self, given| {
                for (variable, word) in result.into_iter().zip(this.pair(given)) {
                    this.write_variable(variable, word);
                }
            };
            paths.attempt(self, |this, next| {
                let root = this.content_of(variable);
                let given = this.write_nested(root, &op.keys, &write, next);
                give(this, given);
                this.hand_view_on(variable);
                variable
            });
            let content = paths.otherwise(self, |this| {
                let (content, given) = by_runtime(this);
                give(this, given);
                content
            });
            let words = result.map(|variable| self.read_variable(variable));
            let result = self.assemble(Kinds::VARIABLE, &words);
            self.define(content);
            return self.define_nth(1, result);
        }
        // Only one of the two results can differ between the paths: a reference stays itself.
        if variable.kinds == Kinds::REF && write.action != Action::BindReference && write.has_fast_path() {
            // Only what replaces the whole content can release something, and so run a destructor.
            if !write.keys.is_empty() || write.step().is_some() {
                self.expect_nothing_pending();
            }
            let mut paths = self.paths(write.result);
            paths.attempt(self, through_reference);
            self.attempt_sparse(&mut paths, &write, |this| this.content_of(variable));
            let result = paths.otherwise(self, |this| by_runtime(this).1);
            self.define(variable);
            self.define_nth(1, result);
        } else if write.result.is_empty() && write.has_fast_path() && !write.keys.is_empty() {
            let is_appending = write.keys[0].kinds == Kinds::UNDEF;
            self.expect_nothing_pending();
            let mut paths = self.paths(self.result_kinds(0));
            if variable.likely.contains(Kinds::ARRAY) {
                paths.attempt(self, |this, next| {
                    let content = this.content_of(variable);
                    let array = this.require(content, Kinds::ARRAY, next);
                    if !op.changes_array(|value| this.types[value].proven.kinds) {
                        this.require_unique(array.payload, next);
                    }
                    this.assign_packed(array, &write.keys, write.operand, next);
                    if variable.kinds.contains(Kinds::REF) {
                        return variable;
                    }
                    if is_appending {
                        return this.renew_view(array);
                    }
                    this.hand_view_on(array);
                    array
                });
                self.attempt_sparse(&mut paths, &write, |this| {
                    this.hand_view_on(variable);
                    variable
                });
            }
            let content = paths.otherwise(self, |this| by_runtime(this).0);
            self.define(content);
        } else {
            let (content, result) = by_runtime(self);
            self.define(content);
            self.define_nth(1, result);
        }
    }

    pub(super) fn modify_at(&mut self, op: ModifyAt) {
        let (slot, write) = (self.get(op.slot).payload, self.write(&op.keys, op.action, op.operand, 0));
        let mut paths = self.paths(write.result);
        if self.is_nested(&write) {
            paths.attempt(self, |this, next| {
                let (base, offset) = this.value_behind(slot, 0);
                this.write_nested_at(base, offset, &op.keys, &write, next)
            });
        } else if write.has_fast_path() {
            paths.attempt(self, |this, next| {
                let (base, offset) = if write.keys.is_empty() { (slot, 0) } else { this.value_behind(slot, 0) };
                this.write_in_place(base, offset, &write, !Kinds::REF, next)
            });
            self.attempt_sparse(&mut paths, &write, |this| this.load_boxed(slot, 0, Kinds::VARIABLE));
        } else if write.takes_reference() {
            paths.attempt(self, |this, next| this.share(slot, 0, Kinds::REF, next));
        }
        let result = paths.otherwise(self, |this| this.write_by_runtime(slot, &write));
        self.define(result);
    }
}
