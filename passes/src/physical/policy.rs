//! The allocation policies: which registers each may use, and the limits that it works within.

use sengi_dialects::word::Width;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Policy {
    /// Exact liveness, and every register but a few scratch registers.
    #[default]
    Full,
    /// Five lanes of each bank, shared out anew in each call-free region. Everything else stays in the frame.
    TailBank,
}

/// The registers that a target gives a policy. Each pair is for words, and then for floats.
#[derive(Hash)]
pub struct Banks<Register: 'static> {
    /// Those that values may live in, the first choice first.
    pub homes: [&'static [Register]; 2],
    /// Those that break a cycle of moves.
    pub cycle: [Register; 2],
    /// Those that spelling out an instruction or a move may destroy.
    pub temporaries: &'static [Register],
}

impl<Register> Banks<Register> {
    pub fn of(&self, width: Width) -> &'static [Register] {
        self.homes[width as usize]
    }
}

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
