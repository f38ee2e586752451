//! Division by a constant above one, as shifts and a multiplication by its reciprocal.

use sengi_dialects::low::*;
use sengi_dialects::word::{Access, Operator};
use sengi_dialects::{Low, Value};

use super::fold_rules::{emit, emit_with, known};
use crate::generic::editor::Editor;

pub fn quotient(editor: &mut Editor<Low>, dividend: Value, divisor: i64) -> Value {
    if divisor.count_ones() == 1 {
        let biased = towards_zero(editor, dividend, divisor);
        return emit_with(editor, Operator::Sar, biased, divisor.ilog2().into());
    }
    let (factor, shift) = reciprocal(divisor);
    let high = emit_with(editor, Operator::MulHigh, dividend, factor);
    // A factor with its top bit set was taken to be 2^64 less than it is.
    let scaled = if factor < 0 { emit(editor, Operator::Add, high, dividend) } else { high };
    let rounded_down = if shift > 0 { emit_with(editor, Operator::Sar, scaled, shift.into()) } else { scaled };
    if is_natural(editor, dividend) {
        return rounded_down;
    }
    let sign = emit_with(editor, Operator::Sar, dividend, 63);
    emit(editor, Operator::Sub, rounded_down, sign)
}

pub fn remainder(editor: &mut Editor<Low>, dividend: Value, divisor: i64) -> Value {
    let multiple = match divisor.count_ones() {
        1 if is_natural(editor, dividend) => return emit_with(editor, Operator::And, dividend, divisor - 1),
        1 => {
            let biased = towards_zero(editor, dividend, divisor);
            emit_with(editor, Operator::And, biased, -divisor)
        }
        _ => {
            let quotient = quotient(editor, dividend, divisor);
            emit_with(editor, Operator::Mul, quotient, divisor)
        }
    };
    emit(editor, Operator::Sub, dividend, multiple)
}

/// Adds one less than a power of two to a negative dividend, so that dropping its low bits rounds it up.
fn towards_zero(editor: &mut Editor<Low>, dividend: Value, divisor: i64) -> Value {
    if is_natural(editor, dividend) {
        return dividend;
    }
    let sign = if divisor == 2 { dividend } else { emit_with(editor, Operator::Sar, dividend, 63) };
    let bias = emit_with(editor, Operator::Shr, sign, (64 - divisor.ilog2()).into());
    emit(editor, Operator::Add, bias, dividend)
}

/// Whether a value's definition shows that it is not negative.
fn is_natural(editor: &Editor<Low>, value: Value) -> bool {
    match editor.definition(value) {
        Some(&Op::Compute(Compute { op: Operator::And, right, .. })) => {
            known(editor, right).is_some_and(|mask| mask >= 0)
        }
        Some(&Op::Compute(Compute { op: Operator::Shr, right, .. })) => {
            known(editor, right).is_some_and(|by| by & 63 > 0)
        }
        Some(Op::Fetch(Fetch { access, .. })) => matches!(access, Access::Byte | Access::Quarter | Access::Half),
        _ => false,
    }
}

/// The low 64 bits of a reciprocal, rounded up, and the least shift for which its error cannot reach the quotient's
/// last place, after Granlund and Montgomery. The last shift that is tried always serves.
fn reciprocal(divisor: i64) -> (i64, u32) {
    let error = |shift: u32| divisor as u128 - (1 << (64 + shift)) % divisor as u128;
    let shift = (0..divisor.ilog2()).find(|&shift| error(shift) <= 2 << shift).unwrap_or(divisor.ilog2());
    (((1_u128 << (64 + shift)) / divisor as u128 + 1) as i64, shift)
}
