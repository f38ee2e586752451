//! The fast form of each operation, for operands of the kinds that are predicted.
//!
//! A rule may exit any number of times, but only before its first effect, since an exit does the operation again.

use std::mem::offset_of;

use sengi_abi::behaviour::Intrinsic;
use sengi_abi::entry::Entry;
use sengi_abi::import::{Cell, ClassFact};
use sengi_abi::layout::ObjectLayout;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::operator::{Action, BinaryOp, Comparison};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::Results;
use sengi_dialects::php::rules::{self, Outlook};
use sengi_dialects::php::{Class, Presence, Primitive, Slot, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::types::{Keys, Shape};
use sengi_dialects::{Inst, Ssa, Value};
use smallvec::smallvec;

use super::Copier;

impl Copier<'_> {
    /// Emits an instruction or its fast form, and gives the results.
    pub(super) fn speculate(&mut self, mut inst: Inst<Ssa>) -> Results {
        let types: Vec<_> = inst.results.iter().map(|&result| self.cursor.func.values[result]).collect();
        let wanted = types.last().map_or(Shape::NEVER, |ty| ty.likely());
        if let Some(results) = self.fast_form(&inst, wanted) {
            self.cursor.func.discard(inst);
            return results;
        }
        if let Some(stepped) = self.read_then_assign(&mut inst.op, wanted) {
            let mut results = self.cursor.emit_all(inst.op, types[..types.len() - 1].iter().copied(), inst.exit);
            results.push(stepped);
            return results;
        }
        // Proven operands still choose better code for the generic form.
        if !matches!(inst.op, Op::Is(_) | Op::Narrow(_) | Op::EndLifetime(_) | Op::InstanceOf(_)) {
            inst.map_operands(|value| self.guard_likely(value));
        }
        self.cursor.emit_all(inst.op, types, inst.exit)
    }

    fn typing(&self, value: Value) -> Typing {
        self.cursor.func.values[value]
    }

    fn likely(&self, value: Value) -> Option<Tag> {
        self.typing(value).likely().kinds.single()
    }

    /// The narrowest shape that one test can check, if the prediction has one kind.
    fn testable(&self, likely: Shape) -> Option<Shape> {
        let tag = likely.kinds.single().filter(|tag| !matches!(tag, Tag::Undef | Tag::Null))?;
        Some(likely.class().filter(|&class| self.layouts.is_likely_leaf(class)).map_or(tag.into(), Shape::exactly))
    }

    pub(super) fn guard_likely(&mut self, value: Value) -> Value {
        self.testable(self.typing(value).likely()).map_or(value, |shape| self.guard(value, shape))
    }

    /// Rules out a reference that only a rare path makes, such as a call of a late method that takes one.
    pub(super) fn guard_plain(&mut self, value: Value) -> Value {
        let ty = self.typing(value);
        if ty.likely().may_be(Kinds::REF) { value } else { self.guard(value, Shape::of(ty.proven.kinds - Kinds::REF)) }
    }

    fn guard(&mut self, value: Value, shape: Shape) -> Value {
        let Typing { proven, expected } = self.typing(value);
        if self.layouts.is_within(proven, shape) {
            return value;
        }
        let exit = self.bail_out();
        self.cursor.emit_exiting(Guard { value, shape }, Typing { proven: proven.meet(shape), expected }, exit)
    }

    fn pure(&mut self, op: impl Into<Op>, tag: Tag) -> Value {
        self.cursor.emit(op, Typing::exactly(tag.into()))
    }

    fn int(&mut self, int: i64) -> Value {
        self.pure(Const { value: Literal::Int(int) }, Tag::Int)
    }

    fn checked(&mut self, op: Primitive, operands: &[Value]) -> Value {
        let exit = self.bail_out();
        self.cursor.emit_exiting(Apply { op, operands: operands.to_vec() }, Typing::exactly(op.result().into()), exit)
    }

    fn require(&mut self, op: Comparison, left: Value, right: Value) {
        let holds = self.pure(Compare { op, left, right }, Tag::Bool);
        self.checked(Primitive::Require, &[holds]);
    }

    fn watch(&mut self, cell: Cell, subject: Option<Value>) {
        let holds = self.pure(Watch { cell, subject }, Tag::Bool);
        self.checked(Primitive::Require, &[holds]);
    }

    fn fast_form(&mut self, inst: &Inst<Ssa>, wanted: Shape) -> Option<Results> {
        let op = &inst.op;
        let value = match *op {
            Op::Binary(Binary { op, left, right }) => self.arithmetic(op, left, right)?,
            Op::Cast(Cast { to: Tag::Int, value }) if self.likely(value) == Some(Tag::Float) => {
                let float = self.guard_likely(value);
                self.checked(Primitive::Truncate, &[float])
            }
            Op::Read(Read { variable, ref name })
                if name.is_some() || !self.typing(variable).likely().may_be(Kinds::UNDEF) =>
            {
                let variable = self.guard(variable, Shape::of(!Kinds::UNDEF));
                let proven = Shape::of(rules::value_of(self.typing(variable).proven.kinds));
                self.cursor.emit(Read { variable, name: None }, Typing { proven, expected: wanted })
            }
            Op::Runtime(Runtime { entry: Entry::ReadElement | Entry::ReadListElement, ref operands }) => {
                let is_list = matches!(op, Op::Runtime(Runtime { entry: Entry::ReadListElement, .. }));
                match (self.likely(operands[0])?, self.likely(operands[1])?) {
                    (Tag::String, Tag::Int) if !is_list => {
                        let operands = [self.guard_likely(operands[0]), self.guard_likely(operands[1])];
                        let byte = self.checked(Primitive::Byte, &operands);
                        self.pure(Apply { op: Primitive::Character, operands: vec![byte] }, Tag::String)
                    }
                    (Tag::Array, Tag::Int | Tag::String) => self.probe(operands[0], operands[1], wanted),
                    _ => return None,
                }
            }
            Op::GetProperty(GetProperty { object, ref name, ref scope, quietly: false, .. }) => {
                let (object, slot) = self.locate(object, name, scope)?;
                self.load(object, slot, wanted)
            }
            // What a quiet read expects to be missing is the element, not the array that is declared to hold it.
            Op::GetProperty(GetProperty { object, ref name, ref scope, .. })
                if wanted.only(!Kinds::NULL).kinds == Kinds::ARRAY =>
            {
                let (object, slot) =
                    self.locate(object, name, scope).filter(|(_, slot)| slot.holds.kinds == Kinds::ARRAY)?;
                self.load(object, slot, wanted.only(Kinds::ARRAY))
            }
            // The way to an object changes nothing, if all of it is there.
            Op::ModifyProperty(ModifyProperty { object, ref name, ref scope, ref keys, action, .. })
                if action.descends() =>
            {
                let (object, slot) = self.locate(object, name, scope)?;
                if !keys.is_empty() && !slot.overwrites.may_be(Kinds::ARRAY) {
                    return None;
                }
                let root = self.raw_slot(object, slot, Shape::NEVER);
                self.object_under(root, keys, wanted)?
            }
            Op::Modify(Modify { variable, ref keys, action, .. })
                if action.descends() && self.likely(variable) == Some(Tag::Array) =>
            {
                let array = self.guard_likely(variable);
                return Some(smallvec![array, self.object_under(array, keys, wanted)?]);
            }
            Op::ModifyProperty(ModifyProperty { object, ref name, ref scope, ref keys, action, operand, .. })
                if keys.is_empty() =>
            {
                let (result, old) = self.write_property(object, name, scope, action, operand, wanted)?;
                self.end_overwritten(old, inst);
                return Some(Results::from_elem(result, inst.results.len()));
            }
            Op::ModifyAt(ModifyAt { slot, ref keys, action, operand }) if keys.is_empty() => {
                let result = self.write_variable(slot, action, operand, wanted)?;
                return Some(Results::from_elem(result, inst.results.len()));
            }
            Op::Watch(Watch { ref cell, subject }) => {
                self.watch(cell.clone(), subject);
                self.pure(Const { value: Literal::Bool(true) }, Tag::Bool)
            }
            Op::FindClass(FindClass { ref class, presence: Presence::Required }) => {
                let exit = self.bail_out();
                self.cursor.emit_exiting(
                    FindClass { class: class.clone(), presence: Presence::Guarded },
                    Typing::WORD,
                    exit,
                )
            }
            Op::CallBuiltin(CallBuiltin { ref builtin, ref arguments, .. }) => {
                self.intrinsic(builtin.behaviour.intrinsic?, arguments)?
            }
            _ => return None,
        };
        Some(smallvec![value])
    }

    fn arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::*;
        let tags = [self.likely(left)?, self.likely(right)?];
        let are_ints = tags == [Tag::Int; 2];
        if !tags.iter().all(|tag| matches!(tag, Tag::Int | Tag::Float))
            || matches!(op, Pow | Concat)
            || (op == Div && are_ints)
        {
            return None;
        }
        let [left, right] = [left, right].map(|value| self.guard_likely(value));
        Some(match op {
            BitAnd | BitOr | BitXor if are_ints => self.pure(Binary { op, left, right }, Tag::Int),
            _ if are_ints => self.checked(Primitive::Checked(op), &[left, right]),
            Add | Sub | Mul => self.pure(Binary { op, left, right }, Tag::Float),
            Div => {
                let operands = [left, right].map(|value| self.pure(Cast { to: Tag::Float, value }, Tag::Float));
                self.checked(Primitive::Divide, &operands)
            }
            _ => return None,
        })
    }

    fn probe(&mut self, array: Value, key: Value, wanted: Shape) -> Value {
        let (array, key) = (self.guard(array, Tag::Array.into()), self.guard_likely(key));
        let shape = Shape::of(self.testable(wanted).map_or(Kinds::MIXED, |shape| shape.kinds));
        let exit = self.bail_out();
        let is_listed = self.typing(array).likely().keys == Keys::List && self.likely(key) == Some(Tag::Int);
        let packed = is_listed && shape.kinds.single().is_some() && self.is_kernel[self.checkpoint.block];
        self.cursor.emit_exiting(Probe { array, key, shape, packed }, Typing { proven: shape, expected: wanted }, exit)
    }

    /// The element that the keys lead to, through arrays.
    fn probe_path(&mut self, root: Value, keys: &[Value], wanted: Shape) -> Value {
        let mut current = root;
        for (depth, &key) in keys.iter().enumerate() {
            current = self.probe(current, key, if depth + 1 == keys.len() { wanted } else { Shape::of(Kinds::ARRAY) });
        }
        current
    }

    /// The object that the keys lead to, through arrays.
    fn object_under(&mut self, root: Value, keys: &[Value], wanted: Shape) -> Option<Value> {
        let kinds = if keys.is_empty() { Kinds::OBJECT } else { Kinds::ARRAY };
        if !self.typing(root).proven.may_be(kinds)
            || keys.iter().any(|&key| !matches!(self.likely(key), Some(Tag::Int | Tag::String)))
        {
            return None;
        }
        let current = self.probe_path(root, keys, wanted.only(Kinds::OBJECT));
        Some(self.guard(current, Tag::Object.into()))
    }

    /// Guards an object's class as far as is needed to know where a property is.
    fn locate(&mut self, object: Value, name: &Bytes, scope: &Class) -> Option<(Value, Slot)> {
        // The guard on such a slot's content would fail every time.
        if self.hints.referenced_properties.contains(name) {
            return None;
        }
        let (layouts, ty) = (self.layouts, self.typing(object));
        let known = layouts.slot(ty.proven, name, scope);
        // One test of a class serves all its properties and methods, so it is better than a watch.
        if known.is_none_or(|slot| slot.watch.is_some())
            && let Some(class) = ty.likely().class().or_else(|| layouts.likely_owner(name))
            && layouts.is_likely_leaf(class)
            && let Some(slot) = layouts.slot(Shape::exactly(class), name, scope)
        {
            let object = self.guard(object, Shape::exactly(class));
            return Some(self.watched(object, slot));
        }
        let slot = known?;
        let object = self.guard(object, Tag::Object.into());
        Some(self.watched(object, slot))
    }

    fn watched(&mut self, object: Value, slot: Slot) -> (Value, Slot) {
        if let Some(class) = slot.watch {
            self.watch(self.layouts.cell(class, ClassFact::PlainProperties), Some(object));
        }
        (object, slot)
    }

    fn raw_slot(&mut self, base: Value, slot: Slot, expected: Shape) -> Value {
        let proven = slot.holds.join(Shape::of(Kinds::UNDEF | Kinds::REF));
        self.cursor.emit(Load { base, offset: slot.offset }, Typing { proven, expected })
    }

    fn load(&mut self, object: Value, slot: Slot, wanted: Shape) -> Value {
        let content = self.raw_slot(object, slot, wanted);
        let likely = Typing { proven: slot.holds, expected: wanted }.likely();
        self.guard(content, Shape::of(self.testable(likely).map_or(Kinds::MIXED, |shape| shape.kinds)))
    }

    /// The value that `op=`, `++` or `--` stores, and the one that it gives.
    fn step(&mut self, old: Value, action: Action, operand: Value) -> Option<(Value, Value)> {
        let (op, operand) = match action {
            Action::Compound(op) => (op, operand),
            Action::PreIncrement | Action::PostIncrement => (BinaryOp::Add, self.int(1)),
            _ => (BinaryOp::Sub, self.int(1)),
        };
        let new = self.arithmetic(op, old, operand)?;
        Some((new, if matches!(action, Action::PostIncrement | Action::PostDecrement) { old } else { new }))
    }

    fn is_numeric_step(&self, action: Action, operand: Value, wanted: Shape) -> bool {
        let is_number = |kinds: Kinds| matches!(kinds.single(), Some(Tag::Int | Tag::Float));
        let result = match action {
            Action::Compound(op) => {
                rules::binary(op, wanted.kinds, self.typing(operand).likely().kinds, Outlook::Usual)
            }
            _ => wanted.kinds,
        };
        action.reads() && is_number(wanted.kinds) && is_number(result)
    }

    /// Gives the expression's value, and what was overwritten.
    fn write_property(
        &mut self,
        object: Value,
        name: &Bytes,
        scope: &Class,
        action: Action,
        operand: Value,
        wanted: Shape,
    ) -> Option<(Value, Value)> {
        if action != Action::Assign && !self.is_numeric_step(action, operand, wanted) {
            return None;
        }
        let (base, slot) = self.locate(object, name, scope)?;
        let (value, result) = match action {
            Action::Assign => (self.guard_likely(operand), operand),
            _ => {
                let old = self.load(base, slot, wanted);
                self.step(old, action, operand)?
            }
        };
        let shape = self.typing(value).proven;
        let mut old = Kinds::empty();
        if self.layouts.is_within(shape, slot.overwrites) {
            old |= slot.holds.kinds;
        }
        if action == Action::Assign && self.layouts.is_within(shape, slot.initializes) {
            old |= Kinds::UNDEF;
        }
        if old.is_empty() {
            return None;
        }
        if old.contains(Kinds::UNDEF) {
            // An empty slot of an object with extra state may be a lazy one's, or be left to `__set`.
            let extra = self.pure(LoadWord { base, offset: offset_of!(ObjectLayout, extra) as u32 }, Tag::Int);
            let none = self.int(0);
            self.require(Comparison::Identical, extra, none);
        }
        let content = self.raw_slot(base, slot, Shape::NEVER);
        let old = Shape::of(if action == Action::Assign { old } else { old & wanted.kinds });
        self.guard(content, old);
        let old = self.cursor.emit(Exchange { base, offset: slot.offset, value, old }, Typing::exactly(old));
        Some((result, old))
    }

    fn end_overwritten(&mut self, value: Value, write: &Inst<Ssa>) {
        if self.typing(value).proven.may_be(Kinds::MORTAL) {
            self.cursor.emit_all(EndLifetime { value }, [], write.exit);
        }
    }

    /// Writes a number or a bool into a variable that is in a table and holds no reference.
    fn write_variable(&mut self, base: Value, action: Action, operand: Value, wanted: Shape) -> Option<Value> {
        const UNCOUNTED: Kinds = Kinds::VARIABLE.difference(Kinds::COUNTED);
        let is_flat = |shape: Shape| matches!(shape.kinds.single(), Some(Tag::Bool | Tag::Int | Tag::Float));
        let applies = match action {
            Action::Assign => is_flat(self.typing(operand).likely()),
            _ => self.is_numeric_step(action, operand, wanted),
        };
        if !applies {
            return None;
        }
        let content = Typing { proven: Shape::of(Kinds::VARIABLE), expected: wanted };
        let content = self.cursor.emit(Load { base, offset: 0 }, content);
        let old = Shape::of(if action == Action::Assign { UNCOUNTED } else { wanted.kinds });
        let current = self.guard(content, old);
        let (value, result) = match action {
            Action::Assign => (self.guard_likely(operand), operand),
            _ => self.step(current, action, operand)?,
        };
        self.cursor.emit(Exchange { base, offset: 0, value, old }, Typing::exactly(old));
        Some(result)
    }

    /// Whether looking a key up twice costs less than leaving the write to the runtime.
    fn is_cheap_key(&self, key: Value) -> bool {
        let constants = &self.cursor.func[self.cursor.func.entry].insts;
        self.likely(key) == Some(Tag::Int)
            || (self.likely(key) == Some(Tag::String) && constants.iter().any(|it| it.results[..] == [key]))
    }

    /// Turns `$a[i] op= x` on numbers into a guarded read and a plain assignment. Gives the expression's value.
    fn read_then_assign(&mut self, op: &mut Op, wanted: Shape) -> Option<Value> {
        let (keys, action, operand) = match op {
            Op::Modify(Modify { keys, action, operand, .. })
            | Op::ModifyProperty(ModifyProperty { keys, action, operand, .. }) => (keys.clone(), *action, *operand),
            _ => return None,
        };
        let is_through_reference = matches!(op, Op::Modify(it) if self.typing(it.variable).proven.kinds == Kinds::REF);
        if (keys.is_empty() && !is_through_reference)
            || !self.is_numeric_step(action, operand, wanted)
            || keys.iter().any(|&key| !self.is_cheap_key(key))
        {
            return None;
        }
        let array = Shape::of(Kinds::ARRAY);
        let root = match op {
            Op::ModifyProperty(ModifyProperty { object, name, scope, .. }) => {
                let (guarded, slot) = self.locate(*object, name, scope)?;
                *object = guarded;
                self.load(guarded, slot, array)
            }
            Op::Modify(Modify { variable, .. }) if !self.typing(*variable).likely().may_be(Kinds::OBJECT) => {
                self.cursor.emit(Read { variable: *variable, name: None }, Typing::exactly(Shape::of(Kinds::MIXED)))
            }
            _ => return None,
        };
        let keys: Vec<_> = keys.into_iter().map(|key| self.guard_likely(key)).collect();
        let current = self.probe_path(root, &keys, wanted);
        let current = self.guard(current, Shape::of(wanted.kinds));
        let (stored, result) = self.step(current, action, operand)?;
        if let Op::Modify(Modify { keys: old_keys, action, operand, .. })
        | Op::ModifyProperty(ModifyProperty { keys: old_keys, action, operand, .. }) = op
        {
            (*old_keys, *action, *operand) = (keys, Action::Assign, stored);
        }
        Some(result)
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        let tags = arguments.iter().map(|&argument| self.likely(argument)).collect::<Option<Vec<_>>>()?;
        let guarded = |this: &mut Self, index: usize| this.guard_likely(arguments[index]);
        Some(match (intrinsic, &tags[..]) {
            (Intrinsic::IntDiv, [Tag::Int, Tag::Int]) => {
                let operands = [guarded(self, 0), guarded(self, 1)];
                self.checked(Primitive::Quotient, &operands)
            }
            (Intrinsic::Abs, [Tag::Int]) => {
                let (int, zero) = (guarded(self, 0), self.int(0));
                let negated = self.checked(Primitive::Checked(BinaryOp::Sub), &[zero, int]);
                let is_negative = self.pure(Compare { op: Comparison::Less, left: int, right: zero }, Tag::Bool);
                self.pure(Apply { op: Primitive::Choose, operands: vec![is_negative, negated, int] }, Tag::Int)
            }
            (Intrinsic::Chr, [Tag::Int]) => {
                let (left, right) = (guarded(self, 0), self.int(0xFF));
                let byte = self.pure(Binary { op: BinaryOp::BitAnd, left, right }, Tag::Int);
                self.require(Comparison::Identical, byte, left);
                self.pure(Apply { op: Primitive::Character, operands: vec![byte] }, Tag::String)
            }
            (Intrinsic::Ord, [Tag::String]) => {
                let (text, zero, one) = (guarded(self, 0), self.int(0), self.int(1));
                let length = self.pure(Apply { op: Primitive::Length, operands: vec![text] }, Tag::Int);
                self.require(Comparison::Identical, length, one);
                self.checked(Primitive::Byte, &[text, zero])
            }
            (Intrinsic::StringLength, [Tag::String]) | (Intrinsic::Count, [Tag::Array]) => {
                let operands = vec![guarded(self, 0)];
                self.pure(Apply { op: Primitive::Length, operands }, Tag::Int)
            }
            (Intrinsic::Sqrt, [Tag::Float]) => {
                let operands = vec![guarded(self, 0)];
                self.pure(Apply { op: Primitive::SquareRoot, operands }, Tag::Float)
            }
            _ => return None,
        })
    }
}
