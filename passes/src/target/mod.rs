//! All that the passes know of a processor: a folder for each, which implements [`Backend`].
//!
//! Selection, block order, the allocator and its verifier, frames, the sizing of jumps and landmarks exist once, and ask
//! this trait for the rest.

use sengi_dialects::pattern::Source;
use sengi_dialects::target::Target;
use sengi_dialects::verify::Violation;
use sengi_dialects::word::Operator;
use sengi_dialects::{Function, Machine, physical};

use crate::machine::encode::Encoder;
use crate::machine::landmarks::Frame;
use crate::machine::lay_out_frames::Writer;
use crate::physical::policy::{Banks, Policy};

pub mod aarch64;
pub mod x86_64;

pub trait Backend: Target {
    /// Whether arithmetic and comparisons can read memory.
    const HAS_MEMORY_OPERANDS: bool;
    /// In bytes, of the start of a hot loop.
    const LOOP_ALIGNMENT: usize;
    /// By how many bits an address can shift its index.
    const LARGEST_SHIFT: i32;
    /// Whether its runtime has [detours](sengi_abi::entry#detours).
    const HAS_DETOURS: bool;
    /// Whether arithmetic leaves its result where the left operand was.
    const OVERWRITES_LEFT: bool;
    /// What a move goes through if it has no register at either end.
    const STAGING: Self::Register;
    /// The most code that a load, a store or the making of a constant can be.
    const BYTES_PER_OPERATION: u64;

    type Encoder: Encoder<Self>;

    fn banks(policy: Policy) -> &'static Banks<Self::Register>;

    /// Whether a constant takes so long to make that a loop should have it in a register.
    fn is_costly(_: &Source) -> bool {
        false
    }

    /// The registers in which an operator is cheapest.
    fn wishes(_: Operator) -> Wishes<Self::Register> {
        Wishes { result: None, right: None }
    }

    fn prologue(writer: &mut Writer<Self>);

    fn spell(writer: &mut Writer<Self>, op: physical::Op<Self>);

    /// One instruction that does what two in a row do.
    fn fuse(_: &Self::Instruction, _: &Self::Instruction) -> Option<Self::Instruction> {
        None
    }

    fn control(instruction: &Self::Instruction) -> Control;

    /// Notes what an instruction does to the way back to the caller.
    fn follow(frame: &mut Frame, instruction: &Self::Instruction);

    /// Does what a system linker and callees in C need, once `indirect-symbols` has run.
    fn make_relocatable(func: Function<Machine<Self>>) -> Result<Function<Machine<Self>>, Violation>;
}

pub struct Wishes<Register> {
    pub result: Option<Register>,
    pub right: Option<Register>,
}

/// Where control goes from an instruction that is no jump.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Control {
    RunsOn,
    Calls,
    Stops,
}
