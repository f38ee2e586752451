//! Reads and writes local variables, wherever they are stored.

use std::ops::Range;

use sengi_abi::declaration::Passing;
use sengi_abi::entry::Entry;
use sengi_abi::literal::Bytes;
use sengi_abi::operator::{Action, BinaryOp};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Body, Kind, Local, Node, Storage};
use sengi_dialects::php::Typing;
use sengi_dialects::php::rules::{self, Outlook};
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;

use super::mirrors::{Mirroring, Original};
use super::places::{Reading, Write};
use super::{Builder, proven};
use crate::generic::variables::Variable;
use crate::mir::proofs::may_take_references;

/// With more variables, each use looks its slot up, so that the addresses are not all live everywhere.
const MOST_SLOTS_AT_HAND: usize = 48;

#[derive(Clone, Copy)]
enum Home {
    Variable(Variable),
    /// The address of its slot in the scope, if that is kept at hand.
    Slot(Option<Value>),
    /// Its position among those in the frame.
    Frame(u32),
}

pub struct LocalState {
    name: Option<Bytes>,
    home: Home,
    /// What it can hold.
    kinds: Kinds,
    expected: Shape,
    /// Whether it goes back into the table at the end.
    is_lent: bool,
}

impl Builder<'_> {
    pub(super) fn declare_locals(&mut self, body: &Body<'_>) {
        self.framed = self.kept_values();
        let referenced = self.referenced_locals(body);
        for (local, is_referenced) in body.locals.iter().zip(referenced) {
            let is_plain = !is_referenced && local.storage != Storage::Named;
            let kinds = if is_plain { Kinds::VARIABLE - Kinds::REF } else { Kinds::VARIABLE };
            let home = match (&local.name, self.context.table) {
                (Some(name), Some(table)) if local.storage == Storage::Named => {
                    let name = self.text(name.clone());
                    let slot = self.runtime(Entry::ScopeSlot, &[table, name]);
                    Home::Slot((body.locals.len() <= MOST_SLOTS_AT_HAND).then_some(slot))
                }
                _ if local.storage == Storage::Framed => {
                    self.framed += 1;
                    Home::Frame(self.framed - 1)
                }
                _ => Home::Variable(self.variables.declare(proven(kinds))),
            };
            let (name, is_lent) = (local.name.clone(), local.storage == Storage::Lent);
            self.locals.push(LocalState { name, home, kinds, expected: local.ty.shape(), is_lent });
            if is_lent {
                // That gives it its place in the order in which globals die.
                self.look_up(Local(self.locals.len() - 1));
            }
        }
        if self.framed > 0 {
            let operands = [self.framed_slot(0), self.int(self.framed)];
            self.runtime(Entry::ClearVariables, &operands);
        }
    }

    /// The locals that may ever be references. Leaving out the others only saves work for later passes.
    fn referenced_locals(&self, body: &Body<'_>) -> Vec<bool> {
        let is_capture =
            |name: &Option<Bytes>| name.as_ref().is_some_and(|name| self.declaration.captures.contains(name));
        let mut referenced: Vec<_> = body.locals.iter().map(|local| is_capture(&local.name)).collect();
        for (position, parameter) in self.declaration.signature.parameters.iter().enumerate() {
            referenced[position] = parameter.passing != Passing::Value;
        }
        let by_reference = self.declaration.signature.returns_reference;
        body.for_nodes(|node| {
            let mut mark = |node: &Node<'_>| {
                if let Kind::Local(local) | Kind::Take(local) = node.kind {
                    referenced[local.0] = true;
                }
            };
            match &node.kind {
                Kind::Reference(place) | Kind::Store { place, action: Action::BindReference, .. } => mark(place),
                Kind::Return(Some(place)) | Kind::Yield { value: Some(place), .. } if by_reference => mark(place),
                Kind::Call { callee, arguments, .. } if may_take_references(callee, self.id, self.world) => {
                    for argument in arguments {
                        mark(argument.value);
                    }
                }
                Kind::Static { local, .. } => referenced[local.0] = true,
                Kind::Foreach { subject, value, .. } if matches!(subject.kind, Kind::Reference(_)) => {
                    referenced[value.0] = true
                }
                _ => {}
            }
        });
        referenced
    }

    /// The address of a variable's slot in the scope.
    fn look_up(&mut self, local: Local) -> Value {
        let name = self.locals[local.0].name.clone().unwrap_or_default();
        let operands = [self.context.table.unwrap_or(self.undefined), self.text(name)];
        self.runtime(Entry::ScopeSlot, &operands)
    }

    pub(super) fn framed_slot(&mut self, index: u32) -> Value {
        let count = self.framed;
        self.emit(FramedSlot { index, count }, Typing::WORD)
    }

    /// The address of a variable that is in memory.
    pub(super) fn slot_of(&mut self, local: Local) -> Value {
        match self.locals[local.0].home {
            Home::Frame(index) => self.framed_slot(index),
            Home::Slot(Some(at_hand)) => at_hand,
            Home::Slot(None) | Home::Variable(_) => self.look_up(local),
        }
    }

    /// The variables that the source names, parameters first.
    pub(super) fn originals(&self) -> impl Iterator<Item = (Bytes, Original)> {
        self.locals.iter().enumerate().filter_map(|(index, local)| match local.home {
            Home::Variable(variable) => Some((local.name.clone()?, Original::Private(variable))),
            Home::Slot(_) | Home::Frame(_) => Some((local.name.clone()?, Original::Named(Local(index)))),
        })
    }

    pub(super) fn named_locals(&self) -> Vec<(Local, Bytes)> {
        self.locals.iter().enumerate().filter_map(|(index, local)| Some((Local(index), local.name.clone()?))).collect()
    }

    pub(super) fn is_temporary(&self, local: Local) -> bool {
        self.locals[local.0].name.is_none()
    }

    /// What the variable itself holds: perhaps `Undef` or a reference.
    pub(super) fn raw_local(&mut self, local: Local) -> Value {
        match self.locals[local.0].home {
            Home::Variable(variable) => self.get(variable),
            Home::Slot(_) | Home::Frame(_) => {
                let base = self.slot_of(local);
                let kinds = self.locals[local.0].kinds;
                self.emit(Load { base, offset: 0 }, proven(kinds))
            }
        }
    }

    /// Replaces what the variable itself holds, which nobody would miss.
    pub(super) fn initialize_local(&mut self, local: Local, value: Value) {
        match self.locals[local.0].home {
            Home::Variable(variable) => self.set(variable, value),
            Home::Slot(_) | Home::Frame(_) => {
                let (base, old) = (self.slot_of(local), Shape::of(Kinds::VARIABLE));
                self.emit(Exchange { base, offset: 0, value, old }, Typing::exactly(old));
            }
        }
    }

    pub(super) fn read_local(&mut self, local: Local, reading: Reading) -> Value {
        let expected = self.locals[local.0].expected;
        if reading == Reading::Loud
            && let Some(operands) = self.slot_for_runtime(local)
        {
            let value = self.runtime(Entry::ReadSlot, &operands);
            return self.expect(value, expected);
        }
        let variable = self.raw_local(local);
        let name = if reading == Reading::Loud { self.locals[local.0].name.clone() } else { None };
        self.look_through(variable, name, expected)
    }

    /// The slot and the name of a variable in memory, where looking at it is left to the runtime.
    fn slot_for_runtime(&mut self, local: Local) -> Option<[Value; 2]> {
        if !self.is_frugal() || matches!(self.locals[local.0].home, Home::Variable(_)) {
            return None;
        }
        let name = self.locals[local.0].name.clone()?;
        Some([self.slot_of(local), self.text(name)])
    }

    fn warn_if_undefined(&mut self, local: Local) {
        match self.slot_for_runtime(local) {
            Some(operands) => self.runtime(Entry::ExpectDefined, &operands),
            None => self.read_local(local, Reading::Loud),
        };
    }

    pub(super) fn look_through(&mut self, variable: Value, name: Option<Bytes>, expected: Shape) -> Value {
        if Kinds::MIXED.contains(self.kinds(variable)) {
            return variable;
        }
        let proven = Shape::of(rules::value_of(self.kinds(variable)));
        let ty = Typing { proven, expected };
        match name {
            Some(name) if self.is_frugal() => {
                let operands = vec![variable, self.text(name)];
                self.op(Runtime { entry: Entry::ReadVariable, operands }, ty)
            }
            name => self.op(Read { variable, name }, ty),
        }
    }

    /// Gives what a temporary holds, and empties it.
    pub(super) fn take_local(&mut self, local: Local) -> Value {
        let value = self.raw_local(local);
        self.initialize_local(local, self.undefined);
        value
    }

    /// The kinds whose release anything could tell. A debugger looks at strings too.
    fn observed_kinds(&self) -> Kinds {
        if self.mirroring == Mirroring::On { Kinds::COUNTED } else { Kinds::MORTAL }
    }

    /// Says that PHP releases a value here.
    pub(super) fn end_lifetime(&mut self, value: Value) {
        if self.kinds(value).intersects(self.observed_kinds()) {
            let exit = Some(self.handler);
            self.emit_all(EndLifetime { value }, [], exit);
        }
    }

    /// Ends the lifetimes of all the function's variables in order, whatever their destructors throw.
    pub(super) fn end_locals(&mut self) {
        self.save_arguments(self.null_pointer);
        // The framed ones go together, as far as no other comes between them.
        let mut waiting = 0..self.kept_values();
        for index in 0..self.locals.len() {
            match self.locals[index] {
                LocalState { home: Home::Frame(position), .. } => waiting.end = position + 1,
                LocalState { name: Some(_), home: Home::Variable(variable), is_lent, .. } => {
                    self.release_framed(&mut waiting);
                    let value = self.get(variable);
                    if is_lent {
                        let base = self.look_up(Local(index));
                        self.push(Exchange { base, offset: 0, value, old: Shape::NEVER });
                    } else {
                        self.push(EndLifetime { value });
                    }
                }
                _ => {}
            }
        }
        self.release_framed(&mut waiting);
        let surplus = self.context.arguments.map(|(surplus, _)| self.get(surplus));
        let lent_to = self.context.lending_scope.map(|scope| self.get(scope));
        for value in self.context.table.into_iter().chain(lent_to).chain(surplus) {
            self.push(EndLifetime { value });
        }
    }

    /// Releases the framed variables at some positions, and leaves none of those waiting.
    fn release_framed(&mut self, waiting: &mut Range<u32>) {
        let Range { start, end } = std::mem::replace(waiting, waiting.end..waiting.end);
        if start < end {
            let operands = vec![self.framed_slot(start), self.int(end - start)];
            self.push(Runtime { entry: Entry::ReleaseVariables, operands });
        }
    }

    /// Leaves a later [`Self::end_locals`] no variable to keep alive.
    pub(super) fn forget_locals(&mut self) {
        if let Some(scope) = self.context.lending_scope {
            self.set(scope, self.undefined);
        }
        for index in 0..self.locals.len() {
            if let Home::Variable(variable) = self.locals[index].home {
                self.set(variable, self.undefined);
            }
        }
    }

    pub(super) fn write_local(&mut self, local: Local, keys: Vec<Value>, write: Write) -> Value {
        let LocalState { home, kinds, .. } = self.locals[local.0];
        let rebinds = keys.is_empty() && matches!(write.action, Action::BindReference | Action::Unset);
        let warns = write.action.expects_value() || (write.action == Action::Unset && !keys.is_empty());
        let variable = match home {
            Home::Variable(variable) => variable,
            Home::Slot(_) | Home::Frame(_) => {
                if warns {
                    self.warn_if_undefined(local);
                }
                let slot = self.slot_of(local);
                return self.modify_at(slot, keys, write);
            }
        };

        let old = self.get(variable);
        match write.action {
            _ if rebinds => {
                self.set(variable, write.operand);
                self.end_lifetime(old);
                self.look_through(write.operand, None, Shape::NEVER)
            }
            Action::MakeReference if keys.is_empty() => {
                let reference = self.new_reference(old);
                self.set(variable, reference);
                reference
            }
            _ if !keys.is_empty() => {
                if warns {
                    self.read_local(local, Reading::Loud);
                }
                self.modify_variable(variable, old, keys, write)
            }
            _ if !kinds.contains(Kinds::REF) => self.write_plain(local, variable, old, write),
            _ => {
                let is_reference = self.is(old, Kinds::REF);
                let through = |this: &mut Self| {
                    let reference = this.narrow(old, Tag::Ref.into());
                    this.modify_variable(variable, reference, Vec::new(), write)
                };
                self.choose(is_reference, through, Heat::Hot, |this| {
                    let plain = this.narrow(old, Shape::of(!Kinds::REF));
                    this.write_plain(local, variable, plain, write)
                })
            }
        }
    }

    /// Writes a private variable that is known not to be a reference.
    fn write_plain(&mut self, local: Local, variable: Variable, old: Value, write: Write) -> Value {
        let Write { action, operand, .. } = write;
        if action == Action::Assign {
            self.set(variable, operand);
            self.end_lifetime(old);
            return operand;
        }
        let current = self.look_through(old, self.locals[local.0].name.clone(), self.locals[local.0].expected);
        match action {
            Action::Compound(BinaryOp::Concat) => {
                let (text, operand) = (self.cast(Tag::String, current), self.cast(Tag::String, operand));
                let append = Modify { variable: text, keys: Vec::new(), action, operand };
                let appended = self.emit(append, proven(Kinds::STRING));
                self.set(variable, appended);
                appended
            }
            Action::Compound(op) => {
                let result = self.binary(op, current, operand);
                self.set(variable, result);
                result
            }
            _ => {
                let is_number = self.is(current, Kinds::NUMBER);
                let step = |this: &mut Self| {
                    let (before, one) = (this.narrow(current, Shape::of(Kinds::NUMBER)), this.int(1));
                    let increments = matches!(action, Action::PreIncrement | Action::PostIncrement);
                    let after = this.binary(if increments { BinaryOp::Add } else { BinaryOp::Sub }, before, one);
                    this.set(variable, after);
                    if matches!(action, Action::PreIncrement | Action::PreDecrement) { after } else { before }
                };
                self.choose(is_number, step, Heat::Cold, |this| {
                    this.modify_variable(variable, current, Vec::new(), write)
                })
            }
        }
    }

    fn modify_variable(&mut self, variable: Variable, old: Value, keys: Vec<Value>, write: Write) -> Value {
        self.modify_value(old, keys, write, |this, new| this.set(variable, new))
    }

    /// `update` gets the variable's new content before anything unwinds. The result is null if the write throws.
    pub(super) fn modify_value(
        &mut self,
        variable: Value,
        keys: Vec<Value>,
        write: Write,
        update: impl FnOnce(&mut Self, Value),
    ) -> Value {
        let Write { action, operand, .. } = write;
        let kinds = rules::modified(self.kinds(variable), keys.len(), action, self.kinds(operand), Outlook::Certain);
        let unchecked = write.result_type().map(|ty| Typing { proven: ty.proven.join(Tag::Null.into()), ..ty });
        let results = self.emit_all(
            Modify { variable, keys, action, operand },
            [proven(kinds)].into_iter().chain(unchecked),
            None,
        );
        update(self, results[0]);
        self.check_pending();
        write.result_type().map_or(self.undefined, |ty| self.narrow(results[1], ty.proven))
    }

    pub(super) fn modify_at(&mut self, slot: Value, keys: Vec<Value>, write: Write) -> Value {
        let Write { action, operand, .. } = write;
        self.op_all(ModifyAt { slot, keys, action, operand }, write.result_type())
            .first()
            .copied()
            .unwrap_or(self.undefined)
    }
}
