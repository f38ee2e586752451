//! The allocation policies: which registers each may use, and the limits that it works within.

use sengi_dialects::word::Width;
use sengi_dialects::x86::Register::{self, *};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Policy {
    /// Exact liveness, and every register but two scratch registers of each bank.
    #[default]
    Full,
    /// Five lanes of each bank, shared out anew in each call-free region. Everything else stays in the frame.
    TailBank,
}

impl Policy {
    /// The registers that values may live in, the first choice first.
    pub fn registers(self, width: Width) -> &'static [Register] {
        match (self, width) {
            (Policy::Full, Width::Word) => &[R10, R9, R8, Rcx, Rdx, Rsi, Rdi, Rbx, R12, R13, R14, R15],
            (Policy::Full, Width::Float) => {
                &[Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7, Xmm8, Xmm9, Xmm10, Xmm11, Xmm12, Xmm13]
            }
            (Policy::TailBank, Width::Word) => &[Rdi, Rsi, R9, R10, R11],
            (Policy::TailBank, Width::Float) => &[Xmm3, Xmm4, Xmm5, Xmm6, Xmm7],
        }
    }

    /// The register that breaks a cycle of moves.
    pub fn cycle_scratch(self, width: Width) -> Register {
        match (self, width) {
            (Policy::Full, Width::Word) => R11,
            (Policy::Full, Width::Float) => Xmm15,
            (Policy::TailBank, Width::Word) => Rax,
            (Policy::TailBank, Width::Float) => Xmm0,
        }
    }

    /// The register that spelling out an instruction may destroy, besides `rax`, `xmm14` and `xmm15`.
    pub fn spare(self) -> Register {
        match self {
            Policy::Full => R11,
            Policy::TailBank => R8,
        }
    }
}

/// No x86-64 instruction is longer.
pub const BYTES_PER_OPERATION: u64 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::VariantArray)]
#[non_exhaustive]
pub enum Limit {
    /// Of one `tail-bank` region, which past it gets no lanes.
    #[strum(to_string = "locations")]
    Locations,
    /// This and the next three are of a `tail-bank` function, which past one goes to `full`.
    #[strum(to_string = "interference pairs")]
    Pairs,
    #[strum(to_string = "steps")]
    Steps,
    #[strum(to_string = "work units")]
    Work,
    #[strum(to_string = "bytes of evidence")]
    Evidence,
    /// Of a `full` function, which past it gets no registers.
    #[strum(to_string = "work units")]
    FullWork,
}

impl Limit {
    pub fn most(self) -> u64 {
        match self {
            Limit::Locations => 256,
            Limit::Pairs => 32_768,
            Limit::Steps => 16_384,
            Limit::Work => 1_000_000,
            Limit::Evidence => 16 << 20,
            Limit::FullWork => 10_000_000,
        }
    }

    pub fn check(self, found: u64) -> Result<(), Excess> {
        if found <= self.most() { Ok(()) } else { Err(Excess { limit: self, found }) }
    }
}

/// A limit that was passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Excess {
    pub limit: Limit,
    pub found: u64,
}

impl std::fmt::Display for Excess {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} are more than {}", self.found, self.limit, self.limit.most())
    }
}
