//! What DWARF calls each target's registers.

use gimli::{AArch64, Register, X86_64};

use crate::Target;

pub struct Registers {
    pub stack_pointer: Register,
    pub frame_pointer: Register,
    pub return_address: Register,
    /// How many bytes a call pushes. With none, the return address is in its register.
    pub pushed_by_call: i32,
    /// In the order of the target's own list.
    pub callee_saved: &'static [Register],
}

impl Registers {
    pub fn of(target: Target) -> Registers {
        use {AArch64 as A, X86_64 as X};
        match target {
            Target::X86_64 => Registers {
                stack_pointer: X::RSP,
                frame_pointer: X::RBP,
                return_address: X::RA,
                pushed_by_call: 8,
                callee_saved: &[X::RBX, X::R12, X::R13, X::R14, X::R15],
            },
            Target::AArch64 => Registers {
                stack_pointer: A::SP,
                frame_pointer: A::X29,
                return_address: A::X30,
                pushed_by_call: 0,
                callee_saved: &[A::X19, A::X20, A::X21, A::X22, A::X23, A::X24, A::X25, A::X26, A::X27, A::X28],
            },
        }
    }
}
