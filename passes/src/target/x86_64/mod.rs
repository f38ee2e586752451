//! The back end for x86-64.

use iced_x86::{Code, Register as X};
use sengi_dialects::machine::Lower;
use sengi_dialects::target::x86_64::Encodable;
use sengi_dialects::target::x86_64::Register::{self, *};
use sengi_dialects::target::{Target, X86_64};
use sengi_dialects::verify::Violation;
use sengi_dialects::word::Operator;
use sengi_dialects::{Function, Machine, physical};

use self::operands::named;
use super::{Backend, Control, Wishes};
use crate::machine::landmarks::{Frame, Link};
use crate::machine::lay_out_frames::Writer;
use crate::physical::policy::{Banks, Policy};

mod arithmetic;
mod comparisons;
mod encoding;
mod objects;
mod operands;
mod spelling;

const FULL: Banks<Register> = Banks {
    homes: [
        &[R10, R9, R8, Rcx, Rdx, Rsi, Rdi, Rbx, R12, R13, R14, R15],
        &[Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7, Xmm8, Xmm9, Xmm10, Xmm11, Xmm12, Xmm13],
    ],
    cycle: [R11, Xmm15],
    temporaries: &[Rax, spare(Policy::Full), Xmm14, Xmm15],
};

const TAIL_BANK: Banks<Register> = Banks {
    homes: [&[Rdi, Rsi, R9, R10, R11], &[Xmm3, Xmm4, Xmm5, Xmm6, Xmm7]],
    cycle: [Rax, Xmm0],
    temporaries: &[Rax, spare(Policy::TailBank), Xmm0, Xmm14, Xmm15],
};

/// The register that spelling out an instruction may destroy, besides `rax`, `xmm14` and `xmm15`.
const fn spare(policy: Policy) -> Register {
    match policy {
        Policy::Full => R11,
        Policy::TailBank => R8,
    }
}

impl Backend for X86_64 {
    const HAS_MEMORY_OPERANDS: bool = true;
    const LOOP_ALIGNMENT: usize = sengi_abi::module::TEXT_ALIGNMENT;
    const LARGEST_SHIFT: i32 = 3;
    const HAS_DETOURS: bool = true;
    const OVERWRITES_LEFT: bool = true;
    const STAGING: Register = Xmm14;
    /// No instruction is longer.
    const BYTES_PER_OPERATION: u64 = 15;

    type Encoder = encoding::Iced;

    fn banks(policy: Policy) -> &'static Banks<Register> {
        match policy {
            Policy::Full => &FULL,
            Policy::TailBank => &TAIL_BANK,
        }
    }

    fn wishes(op: Operator) -> Wishes<Register> {
        Wishes {
            result: matches!(op, Operator::MulHigh | Operator::Rem).then_some(Rdx),
            right: matches!(op, Operator::Shl | Operator::Sar | Operator::Shr).then_some(Rcx),
        }
    }

    fn prologue(writer: &mut Writer<Self>) {
        writer.prologue();
    }

    fn spell(writer: &mut Writer<Self>, op: physical::Op<Self>) {
        writer.lower(op);
    }

    fn control(encodable: &Encodable) -> Control {
        match encodable.instruction.code() {
            _ if encodable.is_call() => Control::Calls,
            Code::Retnq | Code::Ud2 => Control::Stops,
            _ => Control::RunsOn,
        }
    }

    fn follow(frame: &mut Frame, Encodable { instruction, .. }: &Encodable) {
        match instruction.code() {
            Code::Push_r64 if instruction.op0_register() == X::RBP => frame.link = Link::Pushed,
            Code::Mov_r64_rm64 if instruction.op0_register() == X::RBP => frame.link = Link::Complete,
            Code::Leaveq => *frame = Frame::default(),
            Code::Mov_rm64_r64 if instruction.memory_base() == X::RBP => {
                let stored = Self::CALLEE_SAVED.iter().position(|&it| named(it) == instruction.op1_register());
                frame.note_store(stored, instruction.memory_displacement32() as i32);
            }
            _ => {}
        }
    }

    fn make_relocatable(func: Function<Machine<Self>>) -> Result<Function<Machine<Self>>, Violation> {
        objects::address_relatively(func).map(objects::count_vector_arguments)
    }
}
