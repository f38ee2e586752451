//! Spells out tests: each sets the flags, and gives the condition that says that it holds.

use sengi_dialects::pattern::{Relation, Source, Test};
use sengi_dialects::target::AArch64;
use sengi_dialects::target::aarch64::Register::*;
use sengi_dialects::target::aarch64::{Arithmetic, Computation, Flag, Instruction, When};
use sengi_dialects::word::{Condition, Width};

use crate::machine::lay_out_frames::Writer;

/// What says that a condition holds, and the same with the operands exchanged. None of those for floats holds for `NaN`.
fn conditions(condition: Condition) -> (When, When) {
    match condition {
        Condition::Equal | Condition::FloatEqual => (When::Eq, When::Eq),
        Condition::NotEqual => (When::Ne, When::Ne),
        Condition::Less => (When::Lt, When::Gt),
        Condition::LessOrEqual => (When::Le, When::Ge),
        Condition::Below => (When::Lo, When::Hi),
        Condition::BelowOrEqual => (When::Ls, When::Hs),
        Condition::FloatLess => (When::Mi, When::Gt),
        Condition::FloatLessOrEqual => (When::Ls, When::Ge),
    }
}

impl Writer<AArch64> {
    /// For a jump, which can test a register for zero by itself.
    pub(super) fn flag(&mut self, test: &Test) -> Flag {
        match (test.relation, &test.right) {
            (Relation::Compare(condition @ (Condition::Equal | Condition::NotEqual)), Source::Integer(0)) => {
                let register = self.left(&test.left);
                if (condition == Condition::Equal) != test.negated {
                    Flag::Zero(register)
                } else {
                    Flag::NotZero(register)
                }
            }
            _ => Flag::When(self.test(test)),
        }
    }

    pub(super) fn test(&mut self, Test { relation, left, right, negated }: &Test) -> When {
        let when = match *relation {
            Relation::Compare(condition) => self.compare(condition, left, right),
            Relation::Overlap => {
                let left = self.left(left);
                self.arithmetic(Arithmetic::Ands, Xzr, left, right);
                When::Ne
            }
            Relation::HasBit => {
                let (left, right) = (self.left(left), self.right(right));
                self.emit(Instruction::Compute { op: Computation::Lsr, to: X16, left, right });
                self.arithmetic(Arithmetic::Ands, Xzr, X16, &Source::Integer(1));
                When::Ne
            }
        };
        if *negated { !when } else { when }
    }

    fn compare(&mut self, condition: Condition, left: &Source, right: &Source) -> When {
        let (when, mirrored) = conditions(condition);
        if condition.width() == Width::Float {
            let (left, right) = (self.left(left), self.right(right));
            self.emit(Instruction::CompareFloats { left, right });
            return when;
        }
        let (left, right, when) = if left.value().is_none() { (right, left, mirrored) } else { (left, right, when) };
        let left = self.left(left);
        self.arithmetic(Arithmetic::Subs, Xzr, left, right);
        when
    }
}
