//! The instructions that Sengi uses. Each is shown as the GNU assembler reads it.

use std::fmt::{self, Display, Formatter};

use super::{Register, When};
use crate::word::Symbol;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    /// The operand is a [sum's](is_summand) or a [mask](mask_fields), as suits the operation.
    Immediate {
        op: Arithmetic,
        to: Register,
        left: Register,
        right: u64,
    },
    /// The right operand is shifted first.
    Shifted {
        op: Arithmetic,
        to: Register,
        left: Register,
        right: Register,
        shift: Shift,
        by: u8,
    },
    /// `adds` or `subs` on the lower half of a register.
    Count {
        counter: Register,
        by: i16,
    },
    Compute {
        op: Computation,
        to: Register,
        left: Register,
        right: Register,
    },
    /// `to = from - left * right`.
    MultiplySubtract {
        to: Register,
        left: Register,
        right: Register,
        from: Register,
    },
    ShiftBy {
        shift: Shift,
        to: Register,
        from: Register,
        by: u8,
    },
    /// Sixteen bits, at a multiple of sixteen.
    MoveWide {
        op: Wide,
        to: Register,
        bits: u16,
        position: u8,
    },
    /// Between any two registers but the stack pointer.
    Move {
        to: Register,
        from: Register,
    },
    Convert {
        op: Conversion,
        to: Register,
        from: Register,
    },
    CompareFloats {
        left: Register,
        right: Register,
    },
    Select {
        to: Register,
        yes: Register,
        no: Register,
        when: When,
    },
    Set {
        to: Register,
        when: When,
    },
    /// Of `1 << shift` bytes.
    Access {
        direction: Direction,
        shift: u8,
        register: Register,
        place: Place,
    },
    /// Of two words in a row.
    Pair {
        direction: Direction,
        first: Register,
        second: Register,
        base: Register,
        offset: i32,
    },
    /// Two instructions, which give an address below 4 GiB.
    AddressOf {
        to: Register,
        symbol: Symbol,
        addend: i32,
    },
    PageOf {
        to: Register,
        symbol: Symbol,
        addend: i32,
    },
    /// Pushes the frame pointer and the return address.
    PushLink,
    PopLink,
    Call(Symbol),
    CallRegister(Register),
    Return,
    Trap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Arithmetic {
    Add,
    Adds,
    Sub,
    Subs,
    And,
    Orr,
    Eor,
    Ands,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Computation {
    Mul,
    Smulh,
    Sdiv,
    Lsl,
    Lsr,
    Asr,
    Fadd,
    Fsub,
    Fmul,
    Fdiv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Wide {
    /// The other bits become zeroes.
    Movz,
    /// The same, and then all are inverted.
    Movn,
    /// The other bits are kept.
    Movk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Conversion {
    Scvtf,
    Fcvtzs,
    Fsqrt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Direction {
    #[strum(to_string = "ld")]
    Load,
    #[strum(to_string = "st")]
    Store,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The offset is [near](is_near).
    Offset { base: Register, offset: i32 },
    /// The index counts bytes, or if `is_scaled` what is accessed.
    Indexed { base: Register, index: Register, is_scaled: bool },
    /// The base holds the symbol's page.
    InPage { base: Register, symbol: Symbol, addend: i32 },
}

/// Whether an addition can hold this operand: twelve bits, perhaps shifted by twelve.
pub fn is_summand(number: u64) -> bool {
    number < 1 << 12 || (number < 1 << 24 && number.trailing_zeros() >= 12)
}

/// Whether an access of `1 << shift` bytes can hold this offset.
pub fn is_near(offset: i32, shift: u8) -> bool {
    (-256..256).contains(&offset) || is_scalable(offset, shift)
}

/// Whether it can hold it as a number of its own size.
pub fn is_scalable(offset: i32, shift: u8) -> bool {
    offset % (1 << shift) == 0 && (0..1 << 12).contains(&(offset >> shift))
}

/// The thirteen bits by which a logical operation holds this operand, if it is one run of ones, rotated and repeated.
pub fn mask_fields(mask: u64) -> Option<u32> {
    if mask == 0 || mask == u64::MAX {
        return None;
    }
    let period = [2, 4, 8, 16, 32, 64].into_iter().find(|&period| mask.rotate_left(period) == mask)?;
    // A run starts at a one that has a zero below it.
    let start = (mask & !mask.rotate_left(1)).trailing_zeros();
    let ones = mask.rotate_right(start).trailing_ones();
    let rotation = (period - start) % period;
    let size = !(2 * period - 1) & 0x3F | (ones - 1);
    (ones * (64 / period) == mask.count_ones()).then_some(u32::from(period == 64) << 12 | rotation << 6 | size)
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Instruction::*;
        match self {
            Immediate { op, to, left, right } => write!(f, "{op} {to}, {left}, #{right}"),
            Shifted { op, to, left, right, by: 0, .. } => write!(f, "{op} {to}, {left}, {right}"),
            Shifted { op, to, left, right, shift, by } => write!(f, "{op} {to}, {left}, {right}, {shift} #{by}"),
            Count { counter, by } => {
                let (op, half) = (if *by < 0 { "subs" } else { "adds" }, counter.lower_half());
                write!(f, "{op} {half}, {half}, #{}", by.unsigned_abs())
            }
            Compute { op, to, left, right } => write!(f, "{op} {to}, {left}, {right}"),
            MultiplySubtract { to, left, right, from } => write!(f, "msub {to}, {left}, {right}, {from}"),
            ShiftBy { shift, to, from, by } => write!(f, "{shift} {to}, {from}, #{by}"),
            MoveWide { op, to, bits, position } => write!(f, "{op} {to}, #{bits}, lsl #{position}"),
            Move { to, from } if to.is_float() || from.is_float() => write!(f, "fmov {to}, {from}"),
            Move { to, from } => write!(f, "mov {to}, {from}"),
            Convert { op, to, from } => write!(f, "{op} {to}, {from}"),
            CompareFloats { left, right } => write!(f, "fcmp {left}, {right}"),
            Select { to, yes, no, when } => write!(f, "csel {to}, {yes}, {no}, {when}"),
            Set { to, when } => write!(f, "cset {to}, {when}"),
            Access { direction, shift, register, place } => {
                let register = if *shift < 3 { register.lower_half() } else { register.to_string() };
                write!(f, "{direction}r{} {register}, ", ["b", "h", "", ""][usize::from(*shift)])?;
                match place {
                    Place::Offset { base, offset } => write!(f, "[{base}, #{offset}]"),
                    Place::Indexed { base, index, is_scaled: false } => write!(f, "[{base}, {index}]"),
                    Place::Indexed { base, index, .. } => write!(f, "[{base}, {index}, lsl #{shift}]"),
                    Place::InPage { base, symbol, addend } => write!(f, "[{base}, :lo12:{symbol}{addend:+}]"),
                }
            }
            Pair { direction, first, second, base, offset } => {
                write!(f, "{direction}p {first}, {second}, [{base}, #{offset}]")
            }
            AddressOf { to, symbol, addend } => {
                write!(f, "movz {to}, :abs_g0_nc:{symbol}{addend:+}; movk {to}, :abs_g1:{symbol}{addend:+}")
            }
            PageOf { to, symbol, addend } => write!(f, "adrp {to}, {symbol}{addend:+}"),
            PushLink => f.write_str("stp x29, x30, [sp, #-16]!"),
            PopLink => f.write_str("ldp x29, x30, [sp], #16"),
            Call(symbol) => write!(f, "bl {symbol}"),
            CallRegister(register) => write!(f, "blr {register}"),
            Return => f.write_str("ret"),
            Trap => f.write_str("udf #0"),
        }
    }
}
