//! Spells out tests: each sets the flags, and gives the one that says that it holds.

use iced_x86::{Code, Register as X};
use sengi_dialects::pattern::{Relation, Source, Test};
use sengi_dialects::target::x86_64::Flag;
use sengi_dialects::word::{Access, Condition};

use super::operands::{Operand, low_byte, small_integer};
use crate::machine::lay_out_frames::Writer;
use sengi_dialects::target::X86_64;

/// The member for a flag of a family of sixteen opcodes, which are `stride` apart.
pub fn conditional(first: Code, stride: usize, flag: Flag) -> Code {
    Code::try_from(first as usize + stride * flag as usize).expect("the family has sixteen members")
}

impl Writer<X86_64> {
    pub(super) fn test(&mut self, Test { relation, left, right, negated }: &Test) -> Flag {
        let flag = match *relation {
            Relation::Compare(condition) => self.compare(condition, left, right),
            Relation::Overlap => self.overlap(left, right),
            Relation::HasBit => self.has_bit(left, right),
        };
        if *negated { !flag } else { flag }
    }

    fn overlap(&mut self, left: &Source, right: &Source) -> Flag {
        if let Some(mask) = small_integer(right) {
            let left = self.register_or_memory(left, X::RAX);
            self.emit(Code::Test_rm64_imm32, &[left, Operand::Immediate(mask.into())]);
        } else {
            let operands = [self.in_register(left, X::RAX).into(), self.in_register(right, self.spare()).into()];
            self.emit(Code::Test_rm64_r64, &operands);
        }
        Flag::NotEqual
    }

    /// On memory, the bit's number would not be taken modulo 64.
    fn has_bit(&mut self, left: &Source, right: &Source) -> Flag {
        let operands = [self.in_register(left, X::RAX).into(), self.in_register(right, self.spare()).into()];
        self.emit(Code::Bt_rm64_r64, &operands);
        Flag::Below
    }

    fn compare(&mut self, condition: Condition, left: &Source, right: &Source) -> Flag {
        let (flag, mirrored) = match condition {
            Condition::Equal => (Flag::Equal, Flag::Equal),
            Condition::NotEqual => (Flag::NotEqual, Flag::NotEqual),
            Condition::Less => (Flag::Less, Flag::Greater),
            Condition::LessOrEqual => (Flag::LessOrEqual, Flag::GreaterOrEqual),
            Condition::Below => (Flag::Below, Flag::Above),
            Condition::BelowOrEqual => (Flag::BelowOrEqual, Flag::AboveOrEqual),
            _ => return self.compare_floats(condition, left, right),
        };
        let swaps =
            small_integer(right).is_none() && (small_integer(left).is_some() || self.own_register(right).is_some());
        let (left, right, flag) = if swaps { (right, left, mirrored) } else { (left, right, flag) };
        self.compare_words(left, right, matches!(condition, Condition::Less | Condition::LessOrEqual));
        flag
    }

    fn compare_words(&mut self, left: &Source, right: &Source, is_signed: bool) {
        match (left, small_integer(right)) {
            (Source::Memory(access @ (Access::Byte | Access::Half), address), Some(immediate @ 0..128))
                if !is_signed =>
            {
                let (memory, code) = (
                    self.place(address),
                    if *access == Access::Byte { Code::Cmp_rm8_imm8 } else { Code::Cmp_rm32_imm8 },
                );
                self.emit(code, &[Operand::Memory(memory), Operand::Immediate(immediate.into())]);
            }
            (_, Some(0)) if let Some(register) = self.own_register(left) => {
                self.emit(Code::Test_rm64_r64, &[register.into(), register.into()]);
            }
            (_, Some(immediate)) => {
                let left = self.register_or_memory(left, X::RAX);
                self.with_immediate([Code::Cmp_rm64_imm8, Code::Cmp_rm64_imm32], left, immediate);
            }
            (_, None) => {
                let operands = [self.in_register(left, X::RAX).into(), self.register_or_memory(right, self.spare())];
                self.emit(Code::Cmp_r64_rm64, &operands);
            }
        }
    }

    /// With the operands mirrored, "above" is false for `NaN`. Equality has to look at the parity flag too.
    fn compare_floats(&mut self, condition: Condition, left: &Source, right: &Source) -> Flag {
        let operands = [self.in_register(right, X::XMM14).into(), self.register_or_memory(left, X::XMM15)];
        self.emit(Code::Ucomisd_xmm_xmmm64, &operands);
        match condition {
            Condition::FloatLess => Flag::Above,
            Condition::FloatLessOrEqual => Flag::AboveOrEqual,
            _ => {
                self.emit(Code::Setnp_rm8, &[X::AL.into()]);
                self.emit(Code::Sete_rm8, &[low_byte(self.spare()).into()]);
                self.emit(Code::Test_rm8_r8, &[X::AL.into(), low_byte(self.spare()).into()]);
                Flag::NotEqual
            }
        }
    }
}
