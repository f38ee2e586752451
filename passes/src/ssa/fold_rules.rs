//! What `const_fold` knows about `ssa`: arithmetic on constants, and the cheaper forms that proven types allow.

use sengi_abi::behaviour::Intrinsic;
use sengi_abi::entry::Entry;
use sengi_abi::literal::{Bytes, Literal, LiteralKey};
use sengi_abi::operator::{Action, BinaryOp, Comparison};
use sengi_abi::scalar::arithmetic;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::php::{Allocation, Class, Presence, Primitive, Slot, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;
use sengi_dialects::{Effect, Has, Inst, Operation, Ssa, Value};

use super::refine_types::{decide, decide_op, narrowing};
use crate::analysis::hierarchy::Layouts;
use crate::generic::const_fold::Fold;
use crate::generic::editor::Editor;
use crate::mir::const_fold::{cast, compare};

pub struct Rules<'a>(pub &'a dyn Layouts);

impl Fold<Ssa> for Rules<'_> {
    fn truth(&self, editor: &Editor<Ssa>, condition: Value) -> Option<bool> {
        decide(condition, &|value| editor.definition(value), &editor.func.values, self.0)
    }

    fn fold(&self, editor: &mut Editor<Ssa>, mut inst: Inst<Ssa>) {
        let mut folder = Folder { editor, layouts: self.0 };
        if folder.is_needless(&inst.op) {
            return editor.replace(inst, &[]);
        }
        match folder.simpler(&inst.op, inst.results.len()) {
            Some(value) => {
                // A prediction is better than none.
                let (expected, ty) = (editor.func.values[inst.results[0]].expected, &mut editor.func.values[value]);
                if ty.expected.kinds.is_empty() {
                    ty.expected = expected;
                }
                editor.replace(inst, &[value]);
            }
            None => {
                folder.sharpen(&mut inst);
                editor.append(inst);
            }
        }
    }
}

/// Whether a pure operation is safe wherever its operands are defined. A `Narrow` holds only where it stands.
pub fn may_run_anywhere(op: &Op) -> bool {
    matches!(
        op,
        Op::Binary(_) | Op::Compare(_) | Op::Cast(_) | Op::Not(_) | Op::Apply(Apply { op: Primitive::Length, .. })
    )
}

struct Folder<'e, 'w> {
    editor: &'e mut Editor<Ssa>,
    layouts: &'w dyn Layouts,
}

impl Folder<'_, '_> {
    fn shape(&self, value: Value) -> Shape {
        self.editor.func.values[value].proven
    }

    fn tag(&self, value: Value) -> Option<Tag> {
        self.shape(value).kinds.single()
    }

    fn literal(&self, value: Value) -> Option<&Literal> {
        if let Op::Const(Const { value }) = self.editor.definition(value)? { Some(value) } else { None }
    }

    fn int(&self, value: Value) -> Option<i64> {
        if let Literal::Int(int) = self.literal(value)? { Some(*int) } else { None }
    }

    fn emit(&mut self, op: impl Into<Op>, tag: Tag) -> Value {
        self.editor.emit(op, Typing::exactly(tag.into()))
    }

    fn constant(&mut self, value: Literal) -> Value {
        let tag = value.tag();
        self.emit(Const { value }, tag)
    }

    fn apply(&mut self, op: Primitive, operands: &[Value]) -> Value {
        self.emit(Apply { op, operands: operands.to_vec() }, op.result())
    }

    fn float(&mut self, value: Value) -> Value {
        if self.tag(value) == Some(Tag::Float) { value } else { self.emit(Cast { to: Tag::Float, value }, Tag::Float) }
    }

    fn is_needless(&self, op: &Op) -> bool {
        match *op {
            Op::EndLifetime(EndLifetime { value }) => {
                !self.shape(value).may_be(Kinds::MORTAL) || self.literal(value).is_some()
            }
            Op::Runtime(Runtime { entry: Entry::AbandonConstruction, ref operands }) => {
                !self.shape(operands[0]).may_be(Kinds::OBJECT)
            }
            _ => false,
        }
    }

    /// The operand of a narrowing or a read that its type makes needless.
    fn unchanged_operand(&self, op: &Op) -> Option<Value> {
        let read = || op.get().map(|&Read { variable, .. }| (variable, Shape::of(Kinds::MIXED)));
        let (value, shape) = narrowing(op).or_else(read)?;
        self.layouts.is_within(self.shape(value), shape).then_some(value)
    }

    /// A value to use instead of the operation's one result.
    fn simpler(&mut self, op: &Op, results: usize) -> Option<Value> {
        if !matches!(op, Op::Const(_))
            && let Some(holds) = decide_op(op, &self.editor.func.values, self.layouts)
        {
            return Some(self.constant(Literal::Bool(holds)));
        }
        match *op {
            Op::Narrow(_) | Op::Guard(_) | Op::Read(_) => self.unchanged_operand(op),
            Op::New(New { what: Allocation::Reference, ref operands, .. }) => {
                Some(operands[0]).filter(|&value| self.tag(value) == Some(Tag::Ref))
            }
            Op::Not(Not { value }) => match *self.editor.definition(value)? {
                Op::Not(Not { value }) => Some(value),
                Op::Const(Const { value: Literal::Bool(holds) }) => Some(self.constant(Literal::Bool(!holds))),
                _ => None,
            },
            Op::Cast(Cast { to, value }) if self.tag(value) == Some(to) => Some(value),
            Op::Cast(Cast { to, value }) => cast(to, self.literal(value)?).map(|literal| self.constant(literal)),
            Op::Binary(Binary { op, left, right }) => self.binary(op, left, right),
            Op::Apply(Apply { op: Primitive::Checked(op), ref operands }) => {
                self.binary(op, operands[0], operands[1]).filter(|&result| self.tag(result) == Some(Tag::Int))
            }
            Op::Apply(Apply { op: Primitive::Length, ref operands }) => {
                let length = match self.editor.definition(operands[0])? {
                    Op::Const(Const { value: Literal::String(text) }) => text.len(),
                    Op::Const(Const { value: Literal::Array(elements) }) => elements.len(),
                    Op::New(New { what: Allocation::List | Allocation::Shaped(_), operands, .. }) => operands.len(),
                    Op::Apply(Apply { op: Primitive::Character, .. }) => 1,
                    _ => return None,
                };
                Some(self.constant(Literal::Int(length as i64)))
            }
            Op::Apply(Apply { op: Primitive::Byte, ref operands }) if self.int(operands[1]) == Some(0) => {
                self.byte(operands[0])
            }
            Op::Apply(Apply { op: Primitive::OnlyByte, ref operands }) => self.byte(operands[0]),
            Op::Apply(Apply { op: Primitive::This, ref operands }) => {
                Some(operands[0]).filter(|&it| self.tag(it) == Some(Tag::Object))
            }
            Op::Apply(Apply { op: Primitive::Require, ref operands }) => {
                (self.literal(operands[0]) == Some(&Literal::Bool(true))).then(|| self.constant(Literal::Null))
            }
            Op::Compare(Compare { op, left, right }) => self.compare(op, left, right),
            Op::Probe(Probe { array, key, shape, .. }) => {
                self.element(array, key).filter(|&it| self.layouts.is_within(self.shape(it), shape))
            }
            Op::Modify(Modify { variable, ref keys, action: Action::Assign, operand }) if results == 1 => {
                self.with_element(variable, keys, operand)
            }
            Op::CallBuiltin(CallBuiltin { ref builtin, ref arguments, .. }) => {
                self.intrinsic(builtin.behaviour.intrinsic?, arguments)
            }
            Op::Runtime(Runtime { entry, ref operands }) => self.runtime(entry, operands),
            _ => None,
        }
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let number = |value| self.literal(value)?.as_number();
        if let Some(result) = number(left).zip(number(right)).and_then(|(left, right)| arithmetic(op, left, right)) {
            return Some(self.constant(result.into()));
        }
        let divisor = number(right)?.to_float();
        match (op, self.tag(left)?, self.int(right)) {
            (BinaryOp::Mod, Tag::Int, Some(1..)) | (BinaryOp::Shl | BinaryOp::Shr, Tag::Int, Some(0..64)) => {
                Some(self.apply(Primitive::Exact(op), &[left, right]))
            }
            (BinaryOp::Div, Tag::Float, _) | (BinaryOp::Div, Tag::Int, None) if divisor != 0.0 => {
                let operands = [self.float(left), self.float(right)];
                Some(self.apply(Primitive::Divide, &operands))
            }
            _ => None,
        }
    }

    /// The byte that a string is known to consist of.
    fn byte(&mut self, text: Value) -> Option<Value> {
        match self.editor.definition(text)? {
            Op::Apply(Apply { op: Primitive::Character, operands }) => Some(operands[0]),
            Op::Const(Const { value: Literal::String(text) }) if let [byte] = text[..] => {
                Some(self.constant(Literal::Int(byte.into())))
            }
            _ => None,
        }
    }

    fn compare(&mut self, op: Comparison, left: Value, right: Value) -> Option<Value> {
        if let Some(result) =
            self.literal(left).zip(self.literal(right)).and_then(|(left, right)| compare(op, left, right))
        {
            return Some(self.constant(result));
        }
        if op != Comparison::Identical {
            return None;
        }
        for (value, other) in [(left, right), (right, left)] {
            if self.tag(other) == Some(Tag::Null) {
                return Some(self.emit(Is { value, shape: Tag::Null.into() }, Tag::Bool));
            }
        }
        let (left, right) = (self.byte(left)?, self.byte(right)?);
        Some(self.emit(Compare { op, left, right }, Tag::Bool))
    }

    /// The position of a key in an array whose keys are known.
    fn position(&self, array: Value, key: Value) -> Option<usize> {
        let key = self.literal(key)?.as_key()?;
        match (self.editor.definition(array)?, &key) {
            (Op::New(New { what: Allocation::List, operands, .. }), &LiteralKey::Int(index)) => {
                usize::try_from(index).ok().filter(|&index| index < operands.len())
            }
            (Op::New(New { what: Allocation::Shaped(Literal::Array(elements)), .. }), _)
            | (Op::Const(Const { value: Literal::Array(elements) }), _) => {
                elements.iter().take(64).position(|element| element.0 == key)
            }
            _ => None,
        }
    }

    /// The element of an array that was just built, if it is no reference.
    fn element(&mut self, array: Value, key: Value) -> Option<Value> {
        let position = self.position(array, key)?;
        let element = match self.editor.definition(array)? {
            Op::New(New { operands, .. }) => operands[position],
            Op::Const(Const { value: Literal::Array(elements) }) => self.constant(elements[position].1.clone()),
            _ => return None,
        };
        self.shape(element).is(Kinds::MIXED).then_some(element)
    }

    /// A small array of scalars that was just built, built again with one of them replaced.
    fn with_element(&mut self, array: Value, keys: &[Value], value: Value) -> Option<Value> {
        const MOST_ELEMENTS: usize = 8;
        let (&[key], Op::New(New { site, what, operands })) = (keys, self.editor.definition(array)?) else {
            return None;
        };
        let position = self.position(array, key)?;
        if operands.len() > MOST_ELEMENTS || !operands.iter().all(|&it| self.shape(it).is(Kinds::SCALAR)) {
            return None;
        }
        let (what, mut operands, line) = (what.clone(), operands.clone(), self.editor.func.sites.get(site.id()).line);
        operands[position] = value;
        let (site, ty) = (self.editor.func.sites.mint(what.kind(), line), Typing::exactly(what.shape()));
        Some(self.editor.emit(New { site, what, operands }, ty))
    }

    /// An element as it is stored, or `Undef`.
    fn find(&mut self, array: Value, key: Value) -> Value {
        let find = Runtime { entry: Entry::ArrayFind, operands: vec![array, key] };
        self.editor.emit(find, Typing::exactly(Shape::of(Kinds::VARIABLE)))
    }

    fn runtime(&mut self, entry: Entry, operands: &[Value]) -> Option<Value> {
        match (entry, operands) {
            (Entry::BeginIteration, &[subject]) if self.tag(subject) == Some(Tag::Array) => Some(subject),
            (Entry::BitNot, &[left]) if self.tag(left) == Some(Tag::Int) => {
                let right = self.constant(Literal::Int(-1));
                Some(self.emit(Binary { op: BinaryOp::BitXor, left, right }, Tag::Int))
            }
            (Entry::ReadElement | Entry::ReadListElement, &[array, key]) => self.element(array, key),
            (Entry::ReadElementQuietly | Entry::IssetElement, &[array, key])
                if self.tag(array) == Some(Tag::Array) && self.shape(key).is(Kinds::KEY) =>
            {
                let variable = self.find(array, key);
                let value = self.editor.emit(
                    Read { variable, name: None },
                    Typing { proven: Shape::of(Kinds::MIXED), expected: Shape::NEVER },
                );
                Some(if entry == Entry::IssetElement {
                    self.emit(Is { value, shape: Shape::of(!Kinds::NULL) }, Tag::Bool)
                } else {
                    value
                })
            }
            _ => None,
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        let first = *arguments.first()?;
        Some(match (intrinsic, self.tag(first)?, arguments.len()) {
            (Intrinsic::StringLength, Tag::String, 1) | (Intrinsic::Count, Tag::Array, 1) => {
                self.apply(Primitive::Length, arguments)
            }
            (Intrinsic::IntDiv, Tag::Int, 2) if self.int(arguments[1]).is_some_and(|divisor| divisor > 0) => {
                self.apply(Primitive::Quotient, arguments)
            }
            (Intrinsic::KeyExists, Tag::Int | Tag::String, 2) if self.tag(arguments[1]) == Some(Tag::Array) => {
                let value = self.find(arguments[1], first);
                self.emit(Is { value, shape: Shape::of(!Kinds::UNDEF) }, Tag::Bool)
            }
            (Intrinsic::Ord, Tag::String, 1) => self.byte(first)?,
            (Intrinsic::Abs, Tag::Float, 1) => self.apply(Primitive::Magnitude, arguments),
            (Intrinsic::Sqrt, Tag::Int | Tag::Float, 1) => {
                let float = self.float(first);
                self.apply(Primitive::SquareRoot, &[float])
            }
            (Intrinsic::Min | Intrinsic::Max, _, 2..) if arguments.iter().all(|&it| self.tag(it) == Some(Tag::Int)) => {
                arguments[1..].iter().fold(first, |best, &next| {
                    let (left, right) = if intrinsic == Intrinsic::Min { (next, best) } else { (best, next) };
                    let is_better = self.emit(Compare { op: Comparison::Less, left, right }, Tag::Bool);
                    self.apply(Primitive::Choose, &[is_better, next, best])
                })
            }
            _ => return None,
        })
    }

    /// Names the scope too, if it is that of a closure which has been inlined.
    fn slot(&self, object: Value, name: &Bytes, scope: &mut Class) -> Option<Slot> {
        if let Class::Dynamic(pointer) = *scope {
            match self.editor.definition(pointer) {
                Some(Op::FindClass(FindClass { class, presence: Presence::Certain })) => *scope = class.clone(),
                Some(Op::Const(_)) => *scope = Class::None,
                _ => {}
            }
        }
        self.layouts.slot(self.shape(object), name, scope)
    }

    /// Improves an instruction that stays.
    fn sharpen(&mut self, inst: &mut Inst<Ssa>) {
        let is_open = |slot: &Option<Box<Slot>>| slot.as_ref().is_none_or(|slot| slot.watch.is_some());
        match &mut inst.op {
            // A sharper type of the object may make the watch needless.
            Op::GetProperty(GetProperty { object, name, scope, quietly, slot }) if is_open(slot) => {
                *slot = self.slot(*object, name, scope).map(Box::new);
                if let Some(slot) = slot
                    && !*quietly
                    && self.tag(*object) == Some(Tag::Object)
                {
                    self.editor.func.values[inst.results[0]].proven = slot.gives;
                }
            }
            Op::ModifyProperty(ModifyProperty { object, name, scope, slot, .. }) if is_open(slot) => {
                *slot = self.slot(*object, name, scope).map(Box::new)
            }
            // The runtime writes an int's digits straight into the result.
            Op::New(New { what: Allocation::String, operands, .. }) => {
                operands.retain(|&part| !matches!(self.literal(part), Some(Literal::String(text)) if text.is_empty()));
                for operand in operands {
                    if let Some(&Op::Cast(Cast { value, .. })) = self.editor.definition(*operand)
                        && self.tag(value) == Some(Tag::Int)
                    {
                        *operand = value;
                    }
                }
            }
            // Writing through a fresh reference leaves it what it is, and under one name it can be promoted.
            Op::Modify(Modify { variable, action, .. }) if *action != Action::BindReference => {
                if let Some(Op::New(New { what: Allocation::Reference, .. })) = self.editor.definition(*variable) {
                    self.editor.substitute(inst.results[0], *variable);
                }
            }
            _ => {}
        }
        if !inst.op.form().is_guard() && inst.effect(&self.editor.func.values) < Effect::Runs {
            inst.exit = None;
        }
    }
}
