//! What `const_fold` knows about `low`: arithmetic on constants, identities, and division by multiplication.

use sengi_dialects::low::*;
use sengi_dialects::word::{Condition, Conversion, Operator, Width};
use sengi_dialects::{Inst, Low, Value};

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
            Op::Holds(Holds { condition, left, right }) => {
                let holds = known(editor, left)
                    .zip(known(editor, right))
                    .and_then(|(left, right)| relate(condition, left, right));
                holds.map(|holds| word(editor, holds.into()))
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

fn known(editor: &Editor<Low>, value: Value) -> Option<i64> {
    if let Op::Bits(Bits { bits, .. }) = editor.definition(value)? { Some(*bits) } else { None }
}

fn word(editor: &mut Editor<Low>, bits: i64) -> Value {
    editor.emit(Bits { width: Width::Word, bits }, Width::Word)
}

fn emit(editor: &mut Editor<Low>, op: Operator, left: Value, right: Value) -> Value {
    editor.emit(Compute { op, left, right }, Width::Word)
}

fn emit_with(editor: &mut Editor<Low>, op: Operator, left: Value, right: i64) -> Value {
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

fn compute(editor: &mut Editor<Low>, op: Operator, left: Value, right: Value, is_checked: bool) -> Option<Value> {
    use Operator::*;
    let constant = known(editor, right)?;
    if let Some(result) = known(editor, left).and_then(|left| evaluate(op, left, constant)) {
        return Some(word(editor, result));
    }
    match (op, constant) {
        (Add | Sub | Or | Xor | Shl | Sar | Shr, 0) | (Mul | Div, 1) | (And, -1) => Some(left),
        (Mul | And, 0) | (Rem, 1) => Some(word(editor, 0)),
        (Mul, 2..) if !is_checked && constant.count_ones() == 1 => {
            Some(emit_with(editor, Shl, left, constant.ilog2().into()))
        }
        (Div, 2..) => Some(quotient(editor, left, constant)),
        (Rem, 2..) => {
            let quotient = quotient(editor, left, constant);
            let product = emit(editor, Mul, quotient, right);
            Some(emit(editor, Sub, left, product))
        }
        _ => None,
    }
}

/// The low 64 bits of a reciprocal of the divisor, and the shift that goes with it, after Granlund and Montgomery.
fn reciprocal(divisor: i64) -> (i64, u32) {
    let shift = (divisor - 1).ilog2();
    (((1_u128 << (64 + shift)) / divisor as u128 + 1) as i64, shift)
}

fn quotient(editor: &mut Editor<Low>, dividend: Value, divisor: i64) -> Value {
    let (factor, shift) = reciprocal(divisor);
    let high = emit_with(editor, Operator::MulHigh, dividend, factor);
    let scaled = emit(editor, Operator::Add, high, dividend);
    let rounded_down = emit_with(editor, Operator::Sar, scaled, shift.into());
    let sign = emit_with(editor, Operator::Sar, dividend, 63);
    emit(editor, Operator::Sub, rounded_down, sign)
}

#[cfg(test)]
mod tests {
    use super::reciprocal;

    #[test]
    fn reciprocals_divide_exactly_at_the_edges() {
        for divisor in [2, 3, 7, 10, 1 << 31, (1 << 31) - 1, 1_000_000_007, (1 << 62) + 1, i64::MAX] {
            let (factor, shift) = reciprocal(divisor);
            for dividend in [0, 1, -1, divisor, divisor - 1, -divisor, 1 - divisor, i64::MAX, i64::MIN, i64::MIN + 1] {
                let high = ((i128::from(dividend) * i128::from(factor)) >> 64) as i64;
                assert_eq!((high.wrapping_add(dividend) >> shift) - (dividend >> 63), dividend / divisor);
            }
        }
    }
}
