//! Expands writes through variables and properties.

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::layout::{Cache, ObjectLayout, RawValue, ReferenceLayout};
use sengi_abi::literal::Literal;
use sengi_abi::operator::{Action, BinaryOp};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::php::Slot;
use sengi_dialects::resumable::{Modify, ModifyAt, ModifyProperty};
use sengi_dialects::types::Classes;
use sengi_dialects::word::{Access, Operator};
use sengi_dialects::{Block, Value};

use super::Expander;
use super::boxed::Boxed;
use super::objects::Place;
use super::paths::Paths;
use crate::analysis::hierarchy::Ancestry;

pub(super) struct Write {
    pub keys: Vec<Boxed>,
    action: Action,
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

    fn takes_reference(&self) -> bool {
        self.action == Action::MakeReference && self.keys.is_empty() && !self.result.is_empty()
    }

    /// Whether it puts a number at an index, as sorting and filling a table do.
    fn may_be_sparse(&self) -> bool {
        let is_indexed = matches!(self.keys[..], [key] if key.likely == Kinds::INT);
        is_indexed && self.is_plain_assignment() && Kinds::NUMBER.contains(self.operand.likely)
    }

    fn has_fast_path(&self) -> bool {
        match self.keys[..] {
            [] => self.action == Action::Assign || self.step().is_some(),
            _ => self.is_plain_assignment() && Expander::may_assign_packed(&self.keys),
        }
    }
}

impl Expander<'_> {
    fn write(&self, keys: &[Value], action: Action, operand: Value, result: usize) -> Write {
        Write { keys: self.all(keys), action, operand: self.get(operand), result: self.result_kinds(result) }
    }

    /// The fast path of a write to the value in memory, which may be replaced if it has one of these kinds.
    fn write_in_place(&mut self, base: Value, offset: usize, write: &Write, replaceable: Kinds, exit: Block) -> Boxed {
        let old = self.load_boxed(base, offset, Kinds::VARIABLE);
        if !write.keys.is_empty() {
            let array = self.require(old, Kinds::ARRAY, exit);
            self.require_unique(array.payload, exit);
            self.assign_packed(array, &write.keys, write.operand, exit);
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

    fn write_nested_at(&mut self, base: Value, offset: usize, keys: &[Value], write: &Write, exit: Block) -> Boxed {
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

    /// The reference in memory, which is there from the second time on that one is taken.
    fn share_reference(&mut self, base: Value, offset: usize, exit: Block) -> Boxed {
        let content = self.load_boxed(base, offset, Kinds::VARIABLE);
        let reference = self.require(content, Kinds::REF, exit);
        self.retain(reference)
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
                let array = this.require(content, Kinds::ARRAY, next);
                this.require_unique(array.payload, next);
                this.assign_sparse(array, write.keys[0], write.operand, next);
                array
            });
        }
    }

    /// Tries to assign to a static property, or to count in one, by the address that its cache knows.
    pub(super) fn attempt_static_write(&mut self, paths: &mut Paths, operands: &[Value], cache: Value) {
        let &[operand, class, _, scope, action] = operands else { return };
        let Some(&Some(Literal::Int(code))) = self.literals.get(&action) else { return };
        let Some(action) = Action::from_code(code as u64) else { return };
        let write = self.write(&[], action, operand, 0);
        if write.step().is_none() && action != Action::Assign {
            return;
        }
        paths.attempt(self, |this, next| {
            let (class, scope) = (this.word(class), this.varying_scope(scope));
            let address = this.cache_target(cache, class, scope, next);
            if write.step().is_some() {
                let int = this.bits(Tag::Int as i64);
                this.require_accepted(cache, int, next);
                return this.write_in_place(address, 0, &write, Kinds::MIXED, next);
            }
            this.require_accepted(cache, write.operand.tag, next);
            let old = this.load_boxed(address, 0, Kinds::VARIABLE);
            this.require(old, Kinds::SCALAR - Kinds::COUNTED, next);
            this.store_boxed(address, 0, write.operand);
            this.retain(write.operand)
        });
    }

    /// The words that every general write starts with: the operand, the keys and their number.
    fn write_words(&mut self, write: &Write) -> Vec<Value> {
        let keys = [self.spill(&write.keys), self.bits(write.keys.len() as i64)];
        [&self.pair(write.operand)[..], &keys].concat()
    }

    /// Releases a result that nothing wants.
    fn keep_wanted(&mut self, result: Boxed, write: &Write) -> Boxed {
        if write.result.is_empty() && write.action != Action::Unset {
            self.release(result);
        }
        result
    }

    fn write_by_runtime(&mut self, root: Value, write: &Write) -> Boxed {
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
            let words = [&self.pair(variable)[..], &[write.operand.payload]].concat();
            let appended = self.call_entry(Entry::Append, &words);
            self.release(write.operand);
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
            self.attempt_sparse(&mut paths, &write, |this| {
                this.load_boxed(variable.payload, offset_of!(ReferenceLayout, value), Kinds::MIXED)
            });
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
            paths.attempt(self, |this, next| this.share_reference(slot, 0, next));
        }
        let result = paths.otherwise(self, |this| this.write_by_runtime(slot, &write));
        self.define(result);
    }

    pub(super) fn modify_property(&mut self, op: ModifyProperty) {
        let (object, write) = (self.get(op.object), self.write(&op.keys, op.action, op.operand, 0));
        let (cache, mut paths) = (self.new_cache(), self.paths(write.result));
        let place = self.place_of(op.slot.as_deref(), &op.name, &op.scope);
        match place {
            _ if write.action.descends() && write.keys.is_empty() => paths.attempt(self, |this, next| {
                let (base, offset) = this.slot_of(object, place, &op.scope, cache, next);
                let content = this.load_boxed(base, offset, Kinds::VARIABLE);
                let inner = this.require(content, Kinds::OBJECT, next);
                this.retain(inner)
            }),
            Some(place) if write.takes_reference() && !place.slot.overwrites.kinds.is_empty() => {
                paths.attempt(self, |this, next| {
                    let object = this.object_with_slot(object, place, next);
                    this.share_reference(object, place.slot.offset as usize, next)
                })
            }
            _ if self.is_nested(&write) => {
                if place.is_none_or(|place| place.slot.overwrites.may_be(Kinds::ARRAY)) {
                    paths.attempt(self, |this, next| {
                        let slot = this.slot_of_array(&op, place, cache, next);
                        let (base, offset) = this.value_in_slot(&op.name, slot, 0);
                        this.write_nested_at(base, offset, &op.keys, &write, next)
                    });
                }
            }
            _ if !write.has_fast_path() => {}
            Some(place @ Place { slot, .. }) => {
                if let Some((accepted, replaceable)) = self.permitted(slot, &write, op.operand) {
                    paths.attempt(self, |this, next| {
                        let object = this.object_with_slot(object, place, next);
                        if replaceable.contains(Kinds::UNDEF) {
                            // An empty slot of an object with extra state may be a lazy one's, or be left to `__set`.
                            this.require_field(Access::Word, object, offset_of!(ObjectLayout, extra), 0, next);
                        }
                        let write = Write {
                            operand: this.require(write.operand, accepted, next),
                            keys: write.keys.clone(),
                            ..write
                        };
                        // A reference may have a type of its own, which only a change inside the array leaves true.
                        let (base, offset) = match write.keys[..] {
                            [] => (object, slot.offset as usize),
                            _ => this.value_in_slot(&op.name, object, slot.offset as usize),
                        };
                        this.write_in_place(base, offset, &write, replaceable, next)
                    });
                }
            }
            None if write.keys.is_empty() && write.action == Action::Assign => paths.attempt(self, |this, next| {
                let slot = this.cached_slot(object, &op.scope, cache, next);
                this.require_accepted(cache, write.operand.tag, next);
                this.write_in_place(slot, 0, &write, Kinds::MIXED, next)
            }),
            None => {}
        }
        if write.is_plain_assignment()
            && write.keys.len() == 1
            && place.is_none_or(|place| place.slot.overwrites.may_be(Kinds::ARRAY))
        {
            paths.attempt(self, |this, next| this.assign_in_slot(&op, place, cache, &write, next));
        }
        let result = paths.otherwise(self, |this| {
            let name = this.literal(&Literal::String(op.name.clone())).payload;
            let rest = [&this.pair(object)[..], &[name, this.class_pointer(&op.scope), cache]].concat();
            if write.keys.is_empty() && write.is_plain_assignment() {
                let words = [&this.pair(write.operand)[..], &rest].concat();
                return this.call_entry(Entry::AssignProperty, &words);
            }
            let words = [this.write_words(&write), rest, vec![this.bits(write.action.code() as i64)]].concat();
            let result = this.call_entry(Entry::ModifyProperty, &words);
            this.keep_wanted(result, &write)
        });
        self.define(result);
    }

    /// The address of a plain slot in which this scope may change an array.
    fn slot_of_array(&mut self, op: &ModifyProperty, place: Option<Place>, cache: Value, exit: Block) -> Value {
        let object = self.get(op.object);
        match place {
            Some(place) => {
                let object = self.object_with_slot(object, place, exit);
                self.compute_with(Operator::Add, object, place.slot.offset.into())
            }
            None => {
                let (slot, array) = (self.cached_slot(object, &op.scope, cache, exit), self.bits(Tag::Array as i64));
                self.require_accepted(cache, array, exit);
                slot
            }
        }
    }

    /// Has the runtime assign into the array in a plain slot, which spares it finding the property.
    fn assign_in_slot(
        &mut self,
        op: &ModifyProperty,
        place: Option<Place>,
        cache: Value,
        write: &Write,
        exit: Block,
    ) -> Boxed {
        let slot = self.slot_of_array(op, place, cache, exit);
        let (base, offset) = self.value_in_slot(&op.name, slot, 0);
        let content = self.load_boxed(base, offset, Kinds::VARIABLE);
        self.require(content, Kinds::ARRAY, exit);
        // Any other key may warn, and a handler could change the property meanwhile.
        self.require(write.keys[0], Kinds::KEY | Kinds::UNDEF, exit);
        self.write_by_runtime(slot, write)
    }

    fn require_accepted(&mut self, cache: Value, tag: Value, exit: Block) {
        let accepts = self.fetch(Access::Word, cache, offset_of!(Cache, accepts));
        let shifted = self.compute(Operator::Shr, accepts, tag);
        let is_accepted = self.compute_with(Operator::And, shifted, 1);
        self.exit_unless(is_accepted, exit);
    }

    /// The operands with which a write to a known slot needs no check, and the old values that it may replace.
    fn permitted(&self, slot: Slot, write: &Write, operand: Value) -> Option<(Kinds, Kinds)> {
        let changes = |kinds| slot.overwrites.may_be(kinds).then_some((Kinds::VARIABLE, Kinds::empty()));
        match write.keys[..] {
            [] if write.step().is_some() => changes(Kinds::INT),
            [] => {
                let shape = slot.overwrites.join(slot.initializes);
                let objects = self.types[operand].proven.only(Kinds::OBJECT);
                let fits = shape.classes == Classes::Any || self.world.classes.is_within(objects, shape);
                let accepted = if fits { shape.kinds } else { shape.kinds - Kinds::OBJECT };
                let over = |allowed: bool, old| if allowed { old } else { Kinds::empty() };
                let replaceable = over(!slot.overwrites.kinds.is_empty(), slot.holds.kinds)
                    | over(!slot.initializes.kinds.is_empty(), Kinds::UNDEF);
                write.operand.kinds.intersects(accepted).then_some((accepted, replaceable))
            }
            _ => changes(Kinds::ARRAY),
        }
    }
}
