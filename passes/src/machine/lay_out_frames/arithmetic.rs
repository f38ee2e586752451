//! Spells out arithmetic, conversions and comparisons.

use iced_x86::{Code, Register as X};
use sengi_dialects::Value;
use sengi_dialects::physical::{Alu, Unary};
use sengi_dialects::walk::Walk;
use sengi_dialects::word::{Access, Condition, Conversion, Operator, Width};
use sengi_dialects::x86::{Flag, Source, Test};

use super::Writer;
use super::operands::{Operand, Place, low_byte};

/// The member for a flag of a family of sixteen opcodes, which are `stride` apart.
pub fn conditional(first: Code, stride: usize, flag: Flag) -> Code {
    Code::try_from(first as usize + stride * flag as usize).expect("the family has sixteen members")
}

fn small_integer(source: &Source) -> Option<i32> {
    if let Source::Integer(int) = source { i32::try_from(*int).ok() } else { None }
}

impl Writer {
    pub(super) fn alu(&mut self, Alu { op, left, right }: Alu) {
        use Code::*;
        use Operator::*;
        match op {
            Add => self.two_address(op, Add_r64_rm64, Some([Add_rm64_imm8, Add_rm64_imm32]), left, right),
            Sub => self.two_address(op, Sub_r64_rm64, Some([Sub_rm64_imm8, Sub_rm64_imm32]), left, right),
            And => self.two_address(op, And_r64_rm64, Some([And_rm64_imm8, And_rm64_imm32]), left, right),
            Or => self.two_address(op, Or_r64_rm64, Some([Or_rm64_imm8, Or_rm64_imm32]), left, right),
            Xor => self.two_address(op, Xor_r64_rm64, Some([Xor_rm64_imm8, Xor_rm64_imm32]), left, right),
            Mul if let Some(factor) = small_integer(&right) => self.define(X::RAX, |this, work| {
                let left = this.register_or_memory(&left, X::RAX);
                this.emit(Imul_r64_rm64_imm32, &[work.into(), left, Operand::Immediate(factor.into())]);
            }),
            Mul => self.two_address(op, Imul_r64_rm64, None, left, right),
            FloatAdd => self.two_address(op, Addsd_xmm_xmmm64, None, left, right),
            FloatSub => self.two_address(op, Subsd_xmm_xmmm64, None, left, right),
            FloatMul => self.two_address(op, Mulsd_xmm_xmmm64, None, left, right),
            FloatDiv => self.two_address(op, Divsd_xmm_xmmm64, None, left, right),
            Shl => self.shift([Shl_rm64_imm8, Shl_rm64_CL], left, right),
            Sar => self.shift([Sar_rm64_imm8, Sar_rm64_CL], left, right),
            Shr => self.shift([Shr_rm64_imm8, Shr_rm64_CL], left, right),
            MulHigh | Div | Rem => self.widening(op, left, right),
        }
        self.exit.into_iter().for_each(|exit| self.jump_if(Flag::Overflow, exit));
    }

    fn own_register(&self, source: &Source) -> Option<X> {
        if let Operand::Register(register) = self.home(source.value()?) { Some(register) } else { None }
    }

    fn two_address(
        &mut self,
        op: Operator,
        code: Code,
        immediates: Option<[Code; 2]>,
        mut left: Source,
        mut right: Source,
    ) {
        let is_in_result =
            |this: &Self, source: &Source| this.own_register(source).is_some_and(|it| this.result() == it.into());
        if op.commutes() && is_in_result(self, &right) {
            std::mem::swap(&mut left, &mut right);
        }
        if op == Operator::Add
            && self.exit.is_none()
            && !is_in_result(self, &left)
            && let Some(base) = self.own_register(&left)
        {
            let sum = self.own_register(&right).map(|index| Place::sum(base, index));
            if let Some(sum) = sum.or(small_integer(&right).map(|offset| Place::at(base, offset))) {
                return self
                    .define(X::RAX, |this, work| this.emit(Code::Lea_r64_m, &[work.into(), Operand::Memory(sum)]));
            }
        }
        if let Some((codes, immediate)) = immediates.zip(small_integer(&right)) {
            return self.define(X::RAX, |this, work| {
                this.load(work, &left);
                this.with_immediate(codes, work.into(), immediate);
            });
        }

        let (scratch, second) = if op.width() == Width::Word { (X::RAX, self.spare) } else { (X::XMM14, X::XMM15) };
        let work = match self.result() {
            Operand::Register(register) if left == right || !self.reads(&right, register) => register,
            _ => scratch,
        };
        self.load(work, &left);
        let operand = if left == right { work.into() } else { self.register_or_memory(&right, second) };
        self.emit(code, &[work.into(), operand]);
        self.copy(self.result(), work.into());
    }

    fn reads(&self, source: &Source, register: X) -> bool {
        let mut reads = false;
        source.walk(&mut |&value: &Value| reads |= self.home(value) == register.into());
        reads
    }

    /// A variable count must be in `rcx`, whose owner waits in the spare register.
    fn shift(&mut self, [by_constant, by_register]: [Code; 2], left: Source, right: Source) {
        if let Some(count) = small_integer(&right) {
            return self.define(X::RAX, |this, work| {
                this.load(work, &left);
                this.emit(by_constant, &[work.into(), Operand::Immediate((count & 63).into())]);
            });
        }
        self.load(X::RAX, &left);
        self.load(self.spare, &right);
        let swap = [self.spare.into(), X::RCX.into()];
        self.emit(Code::Xchg_rm64_r64, &swap);
        self.emit(by_register, &[X::RAX.into(), X::CL.into()]);
        self.copy(X::RCX.into(), self.spare.into());
        self.copy(self.result(), X::RAX.into());
    }

    /// These work in `rax` and `rdx`, whose owner waits in the spare register, or in `xmm15` if the divisor needs that.
    fn widening(&mut self, op: Operator, left: Source, right: Source) {
        let (left, right) = if op == Operator::MulHigh { (right, left) } else { (left, right) };
        self.load(X::RAX, &left);
        let mut operand = self.register_or_memory(&right, self.spare);
        if operand.uses(X::RDX) {
            self.copy(self.spare.into(), operand);
            operand = self.spare.into();
        }
        let shelter = if operand.uses(self.spare) { X::XMM15 } else { self.spare };
        self.copy(shelter.into(), X::RDX.into());
        if op != Operator::MulHigh {
            self.plain(Code::Cqo);
        }
        self.emit(if op == Operator::MulHigh { Code::Imul_rm64 } else { Code::Idiv_rm64 }, &[operand]);
        self.copy(self.result(), if op == Operator::Div { X::RAX } else { X::RDX }.into());
        if self.result() != X::RDX.into() {
            self.copy(X::RDX.into(), shelter.into());
        }
    }

    pub(super) fn unary(&mut self, Unary { op, source }: Unary) {
        let scratch = |width| if width == Width::Word { X::RAX } else { X::XMM14 };
        let operand = self.register_or_memory(&source, scratch(op.widths().0));
        self.define(scratch(op.widths().1), |this, work| match op {
            Conversion::FloatFromBits | Conversion::FloatToBits | Conversion::Copy => this.copy(work.into(), operand),
            Conversion::FloatToInt => this.emit(Code::Cvttsd2si_r64_xmmm64, &[work.into(), operand]),
            Conversion::SquareRoot => {
                this.copy(work.into(), operand);
                this.emit(Code::Sqrtsd_xmm_xmmm64, &[work.into(), work.into()]);
            }
            Conversion::IntToFloat => {
                // The conversion keeps the upper half, and so would wait for the register's last writer.
                this.emit(Code::Xorps_xmm_xmmm128, &[work.into(), work.into()]);
                this.emit(Code::Cvtsi2sd_xmm_rm64, &[work.into(), operand]);
            }
        });
    }

    /// Sets the flags, and gives the one that says that the test holds.
    pub(super) fn test(&mut self, Test { condition, left, right, negated }: &Test) -> Flag {
        let (flag, mirrored) = match condition {
            Condition::Equal => (Flag::Equal, Flag::Equal),
            Condition::NotEqual => (Flag::NotEqual, Flag::NotEqual),
            Condition::Less => (Flag::Less, Flag::Greater),
            Condition::LessOrEqual => (Flag::LessOrEqual, Flag::GreaterOrEqual),
            Condition::Below => (Flag::Below, Flag::Above),
            Condition::BelowOrEqual => (Flag::BelowOrEqual, Flag::AboveOrEqual),
            _ => {
                let flag = self.compare_floats(*condition, left, right);
                return if *negated { flag.negated() } else { flag };
            }
        };
        let swaps =
            small_integer(right).is_none() && (small_integer(left).is_some() || self.own_register(right).is_some());
        let flag = if swaps { mirrored } else { flag };
        let is_signed = matches!(condition, Condition::Less | Condition::LessOrEqual);
        if swaps {
            self.compare_words(right, left, is_signed)
        } else {
            self.compare_words(left, right, is_signed)
        }
        if *negated { flag.negated() } else { flag }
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
                let operands = [self.in_register(left, X::RAX).into(), self.register_or_memory(right, self.spare)];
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
                self.emit(Code::Sete_rm8, &[low_byte(self.spare).into()]);
                self.emit(Code::Test_rm8_r8, &[X::AL.into(), low_byte(self.spare).into()]);
                Flag::NotEqual
            }
        }
    }
}
