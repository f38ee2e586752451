//! AArch64, with its standard calling convention.

use std::fmt::{self, Display, Formatter};

use sengi_abi::architecture::Architecture;

pub use self::instruction::*;
use super::{Target, target_leaves};
use crate::word::Width;

mod instruction;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AArch64;

impl Target for AArch64 {
    const ARCHITECTURE: Architecture = Architecture::AArch64;

    type Register = Register;
    type Instruction = Instruction;
    type Flag = Flag;

    const ARGUMENTS: [&[Register]; 2] = [&[X0, X1, X2, X3, X4, X5, X6, X7], &[D0, D1, D2, D3, D4, D5, D6, D7]];
    const RESULTS: [&[Register]; 2] = [&[X0, X1], &[D0, D1]];
    const CALLEE_SAVED: &[Register] = &[X19, X20, X21, X22, X23, X24, X25, X26, X27, X28];
    const CALLEE: Register = X16;
    /// A move to or from a far slot takes `x15` and `x17`, and `x18` belongs to the platform.
    const RESERVED: &[Register] = &[X15, X17, X18, X29, X30, Sp, Xzr];
}

/// `d8` to `d15` would have to be preserved, and are not used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
#[rustfmt::skip]
pub enum Register {
    X0, X1, X2, X3, X4, X5, X6, X7, X8, X9, X10, X11, X12, X13, X14, X15,
    X16, X17, X18, X19, X20, X21, X22, X23, X24, X25, X26, X27, X28, X29, X30, Sp, Xzr,
    D0, D1, D2, D3, D4, D5, D6, D7,
    D16, D17, D18, D19, D20, D21, D22, D23, D24, D25, D26, D27, D28, D29, D30, D31,
}

use Register::*;

impl Register {
    /// The five bits that stand for it. The instruction says whether 31 is the stack pointer or zero.
    pub fn code(self) -> u32 {
        match self {
            Xzr => 31,
            _ if self >= D16 => self as u32 - D16 as u32 + 16,
            _ if self >= D0 => self as u32 - D0 as u32,
            _ => self as u32,
        }
    }

    pub fn is_float(self) -> bool {
        self >= D0
    }

    /// The name of its lower 32 bits.
    fn lower_half(self) -> String {
        self.to_string().replace('x', "w")
    }
}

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
        if self.is_float() { Width::Float } else { Width::Word }
    }
}

/// A condition on the processor's flags, by the four bits that stand for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
#[rustfmt::skip]
pub enum When {
    Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le,
}

impl std::ops::Not for When {
    type Output = When;

    fn not(self) -> When {
        When::from_repr(self as u8 ^ 1).expect("conditions come in pairs")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flag {
    When(When),
    Zero(Register),
    NotZero(Register),
}

impl std::ops::Not for Flag {
    type Output = Flag;

    fn not(self) -> Flag {
        match self {
            Flag::When(when) => Flag::When(!when),
            Flag::Zero(register) => Flag::NotZero(register),
            Flag::NotZero(register) => Flag::Zero(register),
        }
    }
}

impl Display for Flag {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Flag::When(when) => when.fmt(f),
            Flag::Zero(register) => write!(f, "zero {register}"),
            Flag::NotZero(register) => write!(f, "not_zero {register}"),
        }
    }
}

target_leaves!(Register, Instruction, Flag);
