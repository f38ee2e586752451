//! What `selected`, `physical` and `machine` are generic over: a processor's registers, instructions and calling convention.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use sengi_abi::architecture::Architecture;

pub use self::aarch64::AArch64;
pub use self::x86_64::X86_64;
use crate::print::Show;
use crate::site::{Forker, Site};
use crate::walk::{DeepClone, Walk, WalkMut};
use crate::word::Width;
use crate::{Block, Value};

pub mod aarch64;
pub mod x86_64;

/// No target has more, so a set of them is one word.
pub const MOST_REGISTERS: usize = 64;

/// A pair of lists has that for words first, and then that for floats.
pub trait Target: Copy + Debug + Default + Eq + Hash + Send + Sync + 'static {
    const ARCHITECTURE: Architecture;

    type Register: Register;
    type Instruction: Leaf;
    /// What a conditional jump tests.
    type Flag: Leaf + Copy + std::ops::Not<Output = Self::Flag>;

    const ARGUMENTS: [&'static [Self::Register]; 2];
    const RESULTS: [&'static [Self::Register]; 2];
    /// All of them hold words.
    const CALLEE_SAVED: &'static [Self::Register];
    /// Holds a computed callee. No value lives there.
    const CALLEE: Self::Register;
    /// No move may write these.
    const RESERVED: &'static [Self::Register];
}

pub trait Register: Leaf + Copy + Ord + Display {
    /// Below [`MOST_REGISTERS`].
    fn number(self) -> usize;
    fn numbered(number: u8) -> Option<Self>;
    fn width(self) -> Width;
}

/// Plain data, which can be a field of an operation.
pub trait Leaf:
    Clone
    + Debug
    + Eq
    + Hash
    + Send
    + Sync
    + Show
    + Walk<Value>
    + WalkMut<Value>
    + Walk<Block>
    + WalkMut<Block>
    + Walk<Site>
    + for<'a> DeepClone<Forker<'a>>
{
}

macro_rules! target_leaves {
    ($($leaf:ty),*) => {
        crate::walk::leaves!($($leaf),*);
        $(impl crate::target::Leaf for $leaf {})*
    };
}
use target_leaves;
