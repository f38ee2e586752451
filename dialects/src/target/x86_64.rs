//! x86-64, with the System V calling convention.

use std::fmt::{self, Display, Formatter};

use iced_x86::{Code, Formatter as _, Instruction, IntelFormatter};
use sengi_abi::architecture::Architecture;

use super::{Target, target_leaves};
use crate::word::{Symbol, Width};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct X86_64;

impl Target for X86_64 {
    const ARCHITECTURE: Architecture = Architecture::X86_64;

    type Register = Register;
    type Instruction = Encodable;
    type Flag = Flag;

    const ARGUMENTS: [&[Register]; 2] =
        [&[Rdi, Rsi, Rdx, Rcx, R8, R9], &[Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7]];
    const RESULTS: [&[Register]; 2] = [&[Rax, Rdx], &[Xmm0, Xmm1]];
    const CALLEE_SAVED: &[Register] = &[Rbx, R12, R13, R14, R15];
    const CALLEE: Register = Rax;
    const RESERVED: &[Register] = &[Rsp, Rbp];
}

/// The general registers in the order of their encodings, then the XMM registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
#[rustfmt::skip]
pub enum Register {
    Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15,
    Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7, Xmm8, Xmm9, Xmm10, Xmm11, Xmm12, Xmm13, Xmm14, Xmm15,
}

use Register::*;

impl super::Register for Register {
    #[inline]
    fn number(self) -> usize {
        self as usize
    }

    #[inline]
    fn numbered(number: u8) -> Option<Register> {
        Register::from_repr(number)
    }

    #[inline]
    fn width(self) -> Width {
        if self < Xmm0 { Width::Word } else { Width::Float }
    }
}

/// Which part of an instruction a symbol's address goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Displacement,
    Immediate,
    /// The target of a call, relative to its end.
    Branch,
}

/// An instruction, complete but for the address of a symbol.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Encodable {
    pub instruction: Instruction,
    pub symbol: Option<(Field, Symbol)>,
}

impl Encodable {
    pub fn is_call(&self) -> bool {
        matches!(self.instruction.code(), Code::Call_rel32_64 | Code::Call_rm64)
    }
}

impl Display for Encodable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut formatter = IntelFormatter::new();
        formatter.options_mut().set_number_base(iced_x86::NumberBase::Decimal);
        formatter.options_mut().set_space_after_operand_separator(true);
        let mut text = String::new();
        formatter.format(&self.instruction, &mut text);
        match &self.symbol {
            Some((Field::Branch, symbol)) => write!(f, "call {symbol}"),
            Some((_, symbol)) => write!(f, "{text}  ; + {symbol}"),
            None => f.write_str(&text),
        }
    }
}

/// A condition on the processor's flags, by the four bits that stand for it in an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
#[rustfmt::skip]
pub enum Flag {
    Overflow, NoOverflow, Below, AboveOrEqual, Equal, NotEqual, BelowOrEqual, Above,
    Sign, NoSign, Parity, NoParity, Less, GreaterOrEqual, LessOrEqual, Greater,
}

impl std::ops::Not for Flag {
    type Output = Flag;

    fn not(self) -> Flag {
        Flag::from_repr(self as u8 ^ 1).expect("conditions come in pairs")
    }
}

target_leaves!(Register, Encodable, Flag);
