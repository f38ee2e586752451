//! What `const_fold` knows about `low`: arithmetic on constants, identities, and cheaper forms.

use sengi_dialects::low::*;
use sengi_dialects::word::{Condition, Conversion, Operator, Width};
use sengi_dialects::{Inst, Low, Value};

use super::division::{quotient, remainder};
use crate::generic::const_fold::Fold;
use crate::generic::editor::Editor;

pub struct Rules;

impl Fold<Low> for Rules {
    fn truth(&self, editor: &Editor<Low>, condition: Value) -> Option<bool> {
        known(editor, condition).map(|bits| bits != 0)
    }

    fn fold(&self, editor: &mut Editor<Low>, inst: Inst<Low>) {
        let simpler = match inst.op {
            Op::ExitIf(ExitIf { condition }) if known(editor, condition) == Some(0) => {
                return editor.replace(inst, &[]);
            }
            Op::Compute(Compute { op, left, right }) if op.width() == Width::Word => {
                compute(editor, op, left, right, inst.exit.is_some())
            }
            // A test against zero is shorter than any other.
            Op::Holds(Holds { condition: Condition::BelowOrEqual, left, right })
                if known(editor, right) == Some(0) && known(editor, left).is_none() =>
            {
                Some(editor.emit(Holds { condition: Condition::Equal, left, right }, Width::Word))
            }
            Op::Holds(Holds { condition, left, right }) => {
                let holds = known(editor, left)
                    .zip(known(editor, right))
                    .and_then(|(left, right)| relate(condition, left, right));
                let decided = holds.map(|holds| word(editor, holds.into()));
                decided.or_else(|| (condition == Condition::FloatEqual).then(|| compare_bits(editor, left, right))?)
            }
            Op::Select(Select { condition, yes, no }) => {
                self.truth(editor, condition).map(|holds| if holds { yes } else { no })
            }
            Op::Convert(Convert { op, value }) => match (op, editor.definition(value)) {
                (Conversion::FloatFromBits, Some(&Op::Convert(Convert { op: Conversion::FloatToBits, value })))
                | (Conversion::FloatToBits, Some(&Op::Convert(Convert { op: Conversion::FloatFromBits, value }))) => {
                    Some(value)
                }
                (Conversion::Copy, _) => Some(value),
                _ => None,
            },
            _ => None,
        };
        match simpler {
            Some(value) => editor.replace(inst, &[value]),
            None => editor.append(inst),
        }
    }
}

pub(super) fn known(editor: &Editor<Low>, value: Value) -> Option<i64> {
    if let Op::Bits(Bits { bits, .. }) = editor.definition(value)? { Some(*bits) } else { None }
}

fn word(editor: &mut Editor<Low>, bits: i64) -> Value {
    editor.emit(Bits { width: Width::Word, bits }, Width::Word)
}

pub(super) fn emit(editor: &mut Editor<Low>, op: Operator, left: Value, right: Value) -> Value {
    editor.emit(Compute { op, left, right }, Width::Word)
}

/// Constants and addresses. The passes on `ssa` have moved all else that is worth a register through a loop.
pub fn is_worth_hoisting(op: &Op) -> bool {
    matches!(op, Op::Bits(_) | Op::Compute(Compute { op: Operator::Add, .. }))
}

pub(super) fn emit_with(editor: &mut Editor<Low>, op: Operator, left: Value, right: i64) -> Value {
    let right = word(editor, right);
    emit(editor, op, left, right)
}

fn relate(condition: Condition, left: i64, right: i64) -> Option<bool> {
    Some(match condition {
        Condition::Equal => left == right,
        Condition::NotEqual => left != right,
        Condition::Less => left < right,
        Condition::LessOrEqual => left <= right,
        Condition::Below => (left as u64) < right as u64,
        Condition::BelowOrEqual => left as u64 <= right as u64,
        Condition::FloatEqual => f64::from_bits(left as u64) == f64::from_bits(right as u64),
        _ => return None,
    })
}

/// `None` where the operation overflows.
fn evaluate(op: Operator, left: i64, right: i64) -> Option<i64> {
    match op {
        Operator::Add => left.checked_add(right),
        Operator::Sub => left.checked_sub(right),
        Operator::Mul => left.checked_mul(right),
        Operator::And => Some(left & right),
        Operator::Or => Some(left | right),
        Operator::Xor => Some(left ^ right),
        Operator::Shl => Some(left.wrapping_shl(right as u32)),
        Operator::Sar => Some(left.wrapping_shr(right as u32)),
        Operator::Shr => Some((left as u64).wrapping_shr(right as u32) as i64),
        _ => None,
    }
}

/// The constant that a value has been masked with.
fn mask_of(editor: &Editor<Low>, value: Value) -> Option<i64> {
    let &Op::Compute(Compute { op: Operator::And, right, .. }) = editor.definition(value)? else { return None };
    known(editor, right)
}

fn compute(editor: &mut Editor<Low>, op: Operator, left: Value, right: Value, is_checked: bool) -> Option<Value> {
    use Operator::*;
    let (left, right) = if op.commutes() && known(editor, right).is_none() { (right, left) } else { (left, right) };
    let constant = known(editor, right)?;
    if let Some(result) = known(editor, left).and_then(|left| evaluate(op, left, constant)) {
        return Some(word(editor, result));
    }
    match (op, constant) {
        (Add | Sub | Or | Xor | Shl | Sar | Shr, 0) | (Mul | Div, 1) | (And, -1) => Some(left),
        (And, _) if mask_of(editor, left).is_some_and(|earlier| earlier & constant == earlier) => Some(left),
        (Mul | And, 0) | (Rem, 1) => Some(word(editor, 0)),
        (Mul, 2..) if !is_checked && constant.count_ones() == 1 => {
            Some(emit_with(editor, Shl, left, constant.ilog2().into()))
        }
        (Div, 2..) => Some(quotient(editor, left, constant)),
        (Rem, 2..) => Some(remainder(editor, left, constant)),
        _ => None,
    }
}

/// A float equals a constant only if it has its bits, but for the sign of a zero. Comparing those is quicker.
fn compare_bits(editor: &mut Editor<Low>, left: Value, right: Value) -> Option<Value> {
    let (float, bits) = known(editor, right).map(|it| (left, it)).or_else(|| Some((right, known(editor, left)?)))?;
    if f64::from_bits(bits as u64).is_nan() {
        return Some(word(editor, 0));
    }
    let own = editor.emit(Convert { op: Conversion::FloatToBits, value: float }, Width::Word);
    let (left, right) = if bits << 1 == 0 { (emit(editor, Operator::Add, own, own), 0) } else { (own, bits) };
    let right = word(editor, right);
    Some(editor.emit(Holds { condition: Condition::Equal, left, right }, Width::Word))
}
