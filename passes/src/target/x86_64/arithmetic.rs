//! Spells out arithmetic and conversions.

use iced_x86::{Code, Register as X};
use sengi_dialects::Value;
use sengi_dialects::pattern::Source;
use sengi_dialects::physical::{Alu, Unary};
use sengi_dialects::target::x86_64::Flag;
use sengi_dialects::walk::Walk;
use sengi_dialects::word::{Conversion, Operator, Width};

use super::operands::{Operand, Place, low_byte, low_half, small_integer};
use crate::machine::lay_out_frames::Writer;
use sengi_dialects::target::X86_64;

impl Writer<X86_64> {
    pub(super) fn alu(&mut self, Alu { op, left, right }: Alu) {
        use Code::*;
        use Operator::*;
        match op {
            Add | Sub | Mul | Shl
                if self.exit.is_none()
                    && let Some(sum) = self.as_address(op, &left, &right) =>
            {
                self.define(X::RAX, |this, work| this.emit(Lea_r64_m, &[work.into(), Operand::Memory(sum)]));
            }
            And if let Source::Integer(mask @ (0xFF | 0xFFFF_FFFF)) = right => self.define(X::RAX, |this, work| {
                let left = this.in_register(&left, work);
                let (code, low) =
                    if mask == 0xFF { (Movzx_r32_rm8, low_byte(left)) } else { (Mov_r32_rm32, low_half(left)) };
                this.emit(code, &[low_half(work).into(), low.into()]);
            }),
            Add => self.two_address(op, Add_r64_rm64, Some([Add_rm64_imm8, Add_rm64_imm32]), left, right),
            Sub => self.two_address(op, Sub_r64_rm64, Some([Sub_rm64_imm8, Sub_rm64_imm32]), left, right),
            And => self.two_address(op, And_r64_rm64, Some([And_rm64_imm8, And_rm64_imm32]), left, right),
            Or => self.two_address(op, Or_r64_rm64, Some([Or_rm64_imm8, Or_rm64_imm32]), left, right),
            Xor => self.two_address(op, Xor_r64_rm64, Some([Xor_rm64_imm8, Xor_rm64_imm32]), left, right),
            Mul if let Some(factor) = small_integer(&right) => self.define(X::RAX, |this, work| {
                let left = this.register_or_memory(&left, X::RAX);
                let code = if i8::try_from(factor).is_ok() { Imul_r64_rm64_imm8 } else { Imul_r64_rm64_imm32 };
                this.emit(code, &[work.into(), left, Operand::Immediate(factor.into())]);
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
        self.exit_if(Flag::Overflow);
    }

    pub(super) fn is_in_result(&self, source: &Source) -> bool {
        self.own_register(source).is_some_and(|register| self.result() == register.into())
    }

    /// The address that is an operation's result, if working that out saves a copy or a multiplication.
    fn as_address(&self, op: Operator, left: &Source, right: &Source) -> Option<Place> {
        let base = self.own_register(left)?;
        match (op, small_integer(right)) {
            (Operator::Mul, Some(factor @ (3 | 5 | 9))) => Some(Place::sum(base, base, factor as u32 - 1)),
            _ if self.is_in_result(left) || self.is_in_result(right) => None,
            (Operator::Add, Some(offset)) => Some(Place::at(base, offset)),
            (Operator::Add, None) => Some(Place::sum(base, self.own_register(right)?, 1)),
            (Operator::Sub, Some(offset)) => Some(Place::at(base, offset.checked_neg()?)),
            (Operator::Shl, Some(1)) => Some(Place::sum(base, base, 1)),
            _ => None,
        }
    }

    fn two_address(
        &mut self,
        op: Operator,
        code: Code,
        immediates: Option<[Code; 2]>,
        mut left: Source,
        mut right: Source,
    ) {
        if op.commutes() && self.is_in_result(&right) {
            std::mem::swap(&mut left, &mut right);
        }
        if let Some((codes, immediate)) = immediates.zip(small_integer(&right)) {
            return self.define(X::RAX, |this, work| {
                this.load(work, &left);
                this.with_immediate(codes, work.into(), immediate);
            });
        }

        let (scratch, second) = if op.width() == Width::Word { (X::RAX, self.spare()) } else { (X::XMM14, X::XMM15) };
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

    /// A variable count must be in `rcx`, whose owner waits in the spare register, or in `xmm15` if that is taken.
    fn shift(&mut self, [by_constant, by_register]: [Code; 2], left: Source, right: Source) {
        if let Some(count) = small_integer(&right) {
            return self.define(X::RAX, |this, work| {
                this.load(work, &left);
                this.emit(by_constant, &[work.into(), Operand::Immediate((count & 63).into())]);
            });
        }
        if self.own_register(&right) == Some(X::RCX) {
            let work = self.work_register(X::RAX, &X::RCX.into());
            self.load(work, &left);
            self.emit(by_register, &[work.into(), X::CL.into()]);
            return self.copy(self.result(), work.into());
        }
        self.load(X::RAX, &left);
        let count = self.register_or_memory(&right, self.spare());
        let shelter = if count.uses(self.spare()) { X::XMM15 } else { self.spare() };
        self.copy(shelter.into(), X::RCX.into());
        self.copy(X::RCX.into(), count);
        self.emit(by_register, &[X::RAX.into(), X::CL.into()]);
        self.copy(X::RCX.into(), shelter.into());
        self.copy(self.result(), X::RAX.into());
    }

    /// These work in `rax` and `rdx`, whose owner waits in the spare register, or in `xmm15` if that is taken.
    fn widening(&mut self, op: Operator, left: Source, right: Source) {
        let (left, right) = if op == Operator::MulHigh { (right, left) } else { (left, right) };
        self.load(X::RAX, &left);
        let mut operand = self.register_or_memory(&right, self.spare());
        if op != Operator::MulHigh && operand.uses(X::RDX) {
            self.copy(self.spare().into(), operand);
            operand = self.spare().into();
        }
        let shelter = if operand.uses(self.spare()) { X::XMM15 } else { self.spare() };
        let shelter = (self.result() != X::RDX.into()).then_some(shelter);
        if let Some(shelter) = shelter {
            self.copy(shelter.into(), X::RDX.into());
        }
        if op != Operator::MulHigh {
            self.plain(Code::Cqo);
        }
        self.emit(if op == Operator::MulHigh { Code::Imul_rm64 } else { Code::Idiv_rm64 }, &[operand]);
        self.copy(self.result(), if op == Operator::Div { X::RAX } else { X::RDX }.into());
        if let Some(shelter) = shelter {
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
}
