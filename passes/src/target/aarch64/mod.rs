//! The back end for AArch64.

use sengi_dialects::machine::{Execute, Lower};
use sengi_dialects::pattern::Source;
use sengi_dialects::target::aarch64::Register::{self, *};
use sengi_dialects::target::aarch64::{Arithmetic, Direction, Instruction, Place, is_summand};
use sengi_dialects::target::{AArch64, Target};
use sengi_dialects::verify::{Violation, require};
use sengi_dialects::{Function, Machine, physical};

pub use self::encoding::{VENEER, Words};
use super::{Backend, Control};
use crate::machine::landmarks::{Frame, Link};
use crate::machine::lay_out_frames::Writer;
use crate::physical::policy::{Banks, Policy};

mod arithmetic;
mod comparisons;
mod encoding;
mod operands;
mod pairs;
mod spelling;

const TEMPORARIES: &[Register] = &[X14, X15, X16, X17, D30, D31];

#[rustfmt::skip]
const FULL: Banks<Register> = Banks {
    homes: [
        &[X9, X10, X11, X12, X13, X8, X7, X6, X5, X4, X3, X2, X1, X0, X19, X20, X21, X22, X23, X24, X25, X26, X27, X28],
        &[D0, D1, D2, D3, D4, D5, D6, D7, D16, D17, D18, D19, D20, D21, D22, D23, D24, D25, D26, D27, D28, D29],
    ],
    cycle: [X14, D31],
    temporaries: TEMPORARIES,
};

const TAIL_BANK: Banks<Register> = Banks { homes: [&[X9, X10, X11, X12, X13], &[D16, D17, D18, D19, D20]], ..FULL };

impl Backend for AArch64 {
    const HAS_MEMORY_OPERANDS: bool = false;
    const LOOP_ALIGNMENT: usize = 8;
    const LARGEST_SHIFT: i32 = 4;
    /// With ten callee-saved registers, little is saved around a call anyway.
    const HAS_DETOURS: bool = false;
    const OVERWRITES_LEFT: bool = false;
    const STAGING: Register = X15;
    /// Four instructions make any constant, and one more moves it to a float's register.
    const BYTES_PER_OPERATION: u64 = 20;

    type Encoder = Words;

    fn banks(policy: Policy) -> &'static Banks<Register> {
        match policy {
            Policy::Full => &FULL,
            Policy::TailBank => &TAIL_BANK,
        }
    }

    fn is_costly(constant: &Source) -> bool {
        match *constant {
            Source::Integer(number) => !is_summand(number.unsigned_abs()),
            Source::Float(_) => true,
            _ => false,
        }
    }

    fn prologue(writer: &mut Writer<Self>) {
        writer.prologue();
    }

    fn spell(writer: &mut Writer<Self>, op: physical::Op<Self>) {
        writer.lower(op);
    }

    fn fuse(first: &Instruction, second: &Instruction) -> Option<Instruction> {
        pairs::pair(first, second)
    }

    fn control(instruction: &Instruction) -> Control {
        match instruction {
            Instruction::Call(_) | Instruction::CallRegister(_) => Control::Calls,
            Instruction::Return | Instruction::Trap => Control::Stops,
            _ => Control::RunsOn,
        }
    }

    fn follow(frame: &mut Frame, instruction: &Instruction) {
        let mut note_store = |register: Register, offset: i32| {
            frame.note_store(Self::CALLEE_SAVED.iter().position(|&it| it == register), offset - frame.depth);
        };
        match *instruction {
            Instruction::Access {
                direction: Direction::Store,
                register,
                place: Place::Offset { base: Sp, offset },
                ..
            } => {
                note_store(register, offset);
            }
            Instruction::Pair { direction: Direction::Store, first, second, base: Sp, offset } => {
                note_store(first, offset);
                note_store(second, offset + 8);
            }
            Instruction::PushLink => frame.link = Link::Pushed,
            Instruction::Immediate { to: X29, .. } => frame.link = Link::Complete,
            Instruction::Immediate { op: Arithmetic::Sub, to: Sp, right, .. } => frame.depth += right as i32,
            // The saved registers have been restored, and a signal may now overwrite their slots.
            Instruction::Immediate { to: Sp, .. } => *frame = Frame { link: frame.link, ..Frame::default() },
            Instruction::PopLink => *frame = Frame::default(),
            _ => {}
        }
    }

    fn make_relocatable(func: Function<Machine<Self>>) -> Result<Function<Machine<Self>>, Violation> {
        for Execute { instruction } in func.insts().filter_map(|inst| inst.get::<Execute<Self>>()) {
            let is_fixed = matches!(instruction, Instruction::AddressOf { .. });
            require(!is_fixed, || format!("`{instruction}` needs a fixed address"))?;
        }
        Ok(func)
    }
}
