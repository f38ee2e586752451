//! Spells out arithmetic and conversions.

use sengi_dialects::pattern::Source;
use sengi_dialects::physical::{Alu, Unary};
use sengi_dialects::target::AArch64;
use sengi_dialects::target::aarch64::Register::{self, *};
use sengi_dialects::target::aarch64::{self as arm, Arithmetic, Computation, Flag, Instruction, Shift, When};
use sengi_dialects::word::{Conversion, Operator};

use crate::machine::lay_out_frames::Writer;

/// The same with an immediate, if the operation can hold the number or its negation.
fn with_immediate(op: Arithmetic, number: i64) -> Option<(Arithmetic, u64)> {
    use Arithmetic::*;
    let opposite = match op {
        Add => Sub,
        Adds => Subs,
        Sub => Add,
        Subs => Adds,
        And | Orr | Eor | Ands => return arm::mask_fields(number as u64).map(|_| (op, number as u64)),
    };
    arm::is_summand(number.unsigned_abs()).then_some((if number < 0 { opposite } else { op }, number.unsigned_abs()))
}

impl Writer<AArch64> {
    pub(super) fn arithmetic(&mut self, op: Arithmetic, to: Register, left: Register, right: &Source) {
        // With an immediate, the zero register's number would mean the stack pointer.
        if let Source::Integer(number) = *right
            && left != Xzr
            && let Some((op, right)) = with_immediate(op, number)
        {
            return self.emit(Instruction::Immediate { op, to, left, right });
        }
        let right = self.right(right);
        self.combine(op, to, left, right);
    }

    fn compute(&mut self, op: Computation, to: Register, left: Register, right: &Source) {
        let right = self.right(right);
        self.emit(Instruction::Compute { op, to, left, right });
    }

    fn shift(&mut self, (shift, by_register): (Shift, Computation), to: Register, from: Register, count: &Source) {
        match *count {
            Source::Integer(count) => self.emit(Instruction::ShiftBy { shift, to, from, by: count as u8 & 63 }),
            _ => self.compute(by_register, to, from, count),
        }
    }

    pub(super) fn alu(&mut self, Alu { op, left, right }: Alu) {
        let (left, is_checked) = (self.left(&left), self.exit.is_some());
        self.define(|this, to| match op {
            Operator::Add => {
                this.arithmetic(if is_checked { Arithmetic::Adds } else { Arithmetic::Add }, to, left, &right)
            }
            Operator::Sub => {
                this.arithmetic(if is_checked { Arithmetic::Subs } else { Arithmetic::Sub }, to, left, &right)
            }
            Operator::And => this.arithmetic(Arithmetic::And, to, left, &right),
            Operator::Or => this.arithmetic(Arithmetic::Orr, to, left, &right),
            Operator::Xor => this.arithmetic(Arithmetic::Eor, to, left, &right),
            Operator::Mul if is_checked => this.checked_product(to, left, &right),
            Operator::Mul => this.compute(Computation::Mul, to, left, &right),
            Operator::MulHigh => this.compute(Computation::Smulh, to, left, &right),
            Operator::Div => this.compute(Computation::Sdiv, to, left, &right),
            Operator::Rem => this.remainder(to, left, &right),
            Operator::Shl => this.shift((Shift::Lsl, Computation::Lsl), to, left, &right),
            Operator::Sar => this.shift((Shift::Asr, Computation::Asr), to, left, &right),
            Operator::Shr => this.shift((Shift::Lsr, Computation::Lsr), to, left, &right),
            Operator::FloatAdd => this.compute(Computation::Fadd, to, left, &right),
            Operator::FloatSub => this.compute(Computation::Fsub, to, left, &right),
            Operator::FloatMul => this.compute(Computation::Fmul, to, left, &right),
            Operator::FloatDiv => this.compute(Computation::Fdiv, to, left, &right),
        });
        self.exit_if(Flag::When(if op == Operator::Mul { When::Ne } else { When::Vs }));
    }

    /// A product fits if its upper half is the sign of its lower half.
    fn checked_product(&mut self, to: Register, left: Register, right: &Source) {
        let right = self.right(right);
        self.emit(Instruction::Compute { op: Computation::Smulh, to: X15, left, right });
        self.emit(Instruction::Compute { op: Computation::Mul, to, left, right });
        self.emit(Instruction::Shifted {
            op: Arithmetic::Subs,
            to: Xzr,
            left: X15,
            right: to,
            shift: Shift::Asr,
            by: 63,
        });
    }

    fn remainder(&mut self, to: Register, dividend: Register, divisor: &Source) {
        let right = self.right(divisor);
        self.emit(Instruction::Compute { op: Computation::Sdiv, to: X15, left: dividend, right });
        self.emit(Instruction::MultiplySubtract { to, left: X15, right, from: dividend });
    }

    pub(super) fn unary(&mut self, Unary { op, source }: Unary) {
        let from = self.left(&source);
        self.define(|this, to| match op {
            Conversion::FloatFromBits | Conversion::FloatToBits | Conversion::Copy => {
                this.emit(Instruction::Move { to, from })
            }
            Conversion::IntToFloat => this.emit(Instruction::Convert { op: arm::Conversion::Scvtf, to, from }),
            Conversion::SquareRoot => this.emit(Instruction::Convert { op: arm::Conversion::Fsqrt, to, from }),
            Conversion::FloatToInt => this.truncate(to, from),
        });
    }

    /// The processor saturates, and gives zero for `NaN`. `low` wants the least integer for whatever is out of range.
    fn truncate(&mut self, to: Register, from: Register) {
        self.constant(D31, (-(i64::MIN as f64)).to_bits() as i64);
        self.emit(Instruction::CompareFloats { left: from, right: D31 });
        self.emit(Instruction::Convert { op: arm::Conversion::Fcvtzs, to, from });
        self.constant(X15, i64::MIN);
        self.emit(Instruction::Select { to, yes: to, no: X15, when: When::Mi });
    }
}
