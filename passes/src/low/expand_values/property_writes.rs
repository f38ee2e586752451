//! Expands writes to the properties of objects and classes.

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::layout::{Cache, ObjectLayout};
use sengi_abi::literal::Literal;
use sengi_abi::operator::Action;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::php::Slot;
use sengi_dialects::resumable::ModifyProperty;
use sengi_dialects::types::Classes;
use sengi_dialects::word::{Access, Operator};
use sengi_dialects::{Block, Value};

use super::Expander;
use super::boxed::Boxed;
use super::objects::Place;
use super::paths::Paths;
use super::writes::Write;
use crate::analysis::hierarchy::Ancestry;

impl Expander<'_> {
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

    pub(super) fn modify_property(&mut self, op: ModifyProperty) {
        let (object, write) = (self.get(op.object), self.write(&op.keys, op.action, op.operand, 0));
        let (cache, mut paths) = (self.new_cache(), self.paths(write.result));
        let place = self.place_of(op.slot.as_deref(), &op.name, &op.scope);
        let may_change_array = place.is_none_or(|place| place.slot.overwrites.may_be(Kinds::ARRAY));
        match place {
            _ if write.action.descends() && write.keys.is_empty() => paths.attempt(self, |this, next| {
                let (base, offset) = this.slot_of(object, place, &op.scope, cache, next);
                this.share(base, offset, Kinds::OBJECT, next)
            }),
            Some(place) if write.takes_reference() && !place.slot.overwrites.kinds.is_empty() => {
                paths.attempt(self, |this, next| {
                    let object = this.object_with_slot(object, place, next);
                    this.share(object, place.slot.offset as usize, Kinds::REF, next)
                })
            }
            _ if may_change_array && self.is_nested(&write) => paths.attempt(self, |this, next| {
                let slot = this.slot_of_array(&op, place, cache, next);
                let (base, offset) = this.value_in_slot(&op.name, slot, 0);
                this.write_nested_at(base, offset, &op.keys, &write, next)
            }),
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
            None if (write.keys.is_empty() && write.action == Action::Assign) || write.appends_text() => {
                paths.attempt(self, |this, next| {
                    let slot = this.cached_slot(object, &op.scope, cache, next);
                    this.require_accepted(cache, write.operand.tag, next);
                    this.write_in_place(slot, 0, &write, Kinds::MIXED, next)
                })
            }
            None => {}
        }
        if may_change_array && write.is_plain_assignment() && write.keys.len() == 1 {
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
            [] if write.appends_text() => changes(Kinds::STRING),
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
