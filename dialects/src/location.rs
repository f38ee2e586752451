//! The vocabulary of `physical`: where values are on some [`Target`], and how they move.

use std::fmt::{self, Display, Formatter};
use std::marker::PhantomData;

use crate::function::Values;
use crate::machine::{Execute, JumpAmong, JumpIf, JumpTo};
use crate::pattern::Source;
use crate::physical::*;
use crate::print::{Names, Show, Unnamed};
use crate::target::{MOST_REGISTERS, Register, Target};
use crate::walk::{DeepClone, Walk, WalkMut};
use crate::word::{Width, fixed_semantics};
use crate::{Effect, Semantics};

/// A set of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Registers<T>(u64, PhantomData<T>);

impl<T: Target> Registers<T> {
    #[inline]
    pub fn of(members: &[T::Register]) -> Self {
        Registers(members.iter().fold(0, |bits, register| bits | 1 << register.number()), PhantomData)
    }

    #[inline]
    pub fn callee_saved() -> Self {
        Self::of(T::CALLEE_SAVED)
    }

    #[inline]
    pub fn contains(self, register: T::Register) -> bool {
        self.0 >> register.number() & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, register: T::Register) {
        self.0 |= 1 << register.number();
    }

    #[inline]
    pub fn remove(&mut self, register: T::Register) {
        self.0 &= !(1 << register.number());
    }

    #[inline]
    pub fn within(self, other: Self) -> Self {
        Registers(self.0 & other.0, PhantomData)
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Registers(self.0 & !other.0, PhantomData)
    }

    pub fn iter(mut self) -> impl Iterator<Item = T::Register> {
        std::iter::from_fn(move || {
            let lowest = T::Register::numbered(self.0.trailing_zeros() as u8)?;
            self.remove(lowest);
            Some(lowest)
        })
    }
}

/// Where a value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location<T: Target> {
    Register(T::Register),
    Slot(u32),
    /// A word of the arguments that the caller put on the stack.
    Incoming(u32),
    /// A word of the stack arguments of the next call.
    Outgoing(u32),
    /// Where the caller's value of a callee-saved register waits for the return.
    Kept(u32),
}

impl<T: Target> Location<T> {
    /// A small number that no other location has, for tables.
    #[inline]
    pub fn index(self) -> usize {
        let (kind, word) = match self {
            Location::Register(register) => return register.number(),
            Location::Slot(word) => (0, word),
            Location::Incoming(word) => (1, word),
            Location::Outgoing(word) => (2, word),
            Location::Kept(word) => (3, word),
        };
        MOST_REGISTERS + 4 * word as usize + kind
    }

    #[inline]
    pub fn register(self) -> Option<T::Register> {
        if let Location::Register(register) = self { Some(register) } else { None }
    }
}

impl<T: Target> Display for Location<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Location::Register(register) => write!(f, "{register}"),
            Location::Slot(word) => write!(f, "slot{word}"),
            Location::Incoming(word) => write!(f, "in{word}"),
            Location::Outgoing(word) => write!(f, "out{word}"),
            Location::Kept(word) => write!(f, "kept{word}"),
        }
    }
}

/// Where the target puts arguments of these widths. `stack` names the words that registers cannot take.
pub fn argument_locations<T: Target>(
    widths: impl IntoIterator<Item = Width>,
    stack: fn(u32) -> Location<T>,
) -> impl Iterator<Item = Location<T>> {
    assign(widths, T::ARGUMENTS, stack)
}

/// Where it puts results. There are at most two of each width.
pub fn result_locations<T: Target>(widths: impl IntoIterator<Item = Width>) -> impl Iterator<Item = Location<T>> {
    assign(widths, T::RESULTS, Location::Outgoing)
}

fn assign<T: Target>(
    widths: impl IntoIterator<Item = Width>,
    banks: [&'static [T::Register]; 2],
    stack: fn(u32) -> Location<T>,
) -> impl Iterator<Item = Location<T>> {
    let (mut free, mut spilled) = (banks.map(<[_]>::iter), (0..).map(stack));
    widths.into_iter().filter_map(move |width| {
        free[width as usize].next().copied().map(Location::Register).or_else(|| spilled.next())
    })
}

/// One step of a [`Schedule`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step<T: Target> {
    Copy {
        to: Location<T>,
        from: Location<T>,
    },
    /// Breaks a cycle: the scratch register holds the value until one later copy takes it.
    Park {
        scratch: T::Register,
        from: Location<T>,
    },
    /// The source is a constant or a constant address.
    Materialize {
        to: Location<T>,
        source: Source,
    },
}

/// Moves in an order in which none destroys what a later one reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Schedule<T: Target>(pub Vec<Step<T>>);

impl<T: Target> Display for Schedule<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let step = |step: &Step<T>| match step {
            Step::Copy { to, from } => format!("{to} <- {from}"),
            Step::Park { scratch, from } => format!("park {scratch} <- {from}"),
            Step::Materialize { to, source } => format!("{to} <- {}", source.show(&Unnamed)),
        };
        write!(f, "{{{}}}", self.0.iter().map(step).collect::<Vec<_>>().join("; "))
    }
}

impl<T: Target> Show for Location<T> {
    fn show(&self, _: &dyn Names) -> String {
        self.to_string()
    }
}

impl<T: Target> Show for Schedule<T> {
    fn show(&self, _: &dyn Names) -> String {
        self.to_string()
    }
}

impl<T: Target, Sought> Walk<Sought> for Schedule<T> {
    fn walk<'a>(&'a self, _: &mut impl FnMut(&'a Sought))
    where
        Sought: 'a,
    {
    }
}

impl<T: Target, Sought> WalkMut<Sought> for Schedule<T> {
    fn walk_mut(&mut self, _: &mut impl FnMut(&mut Sought)) {}
}

impl<T: Target, Forker> DeepClone<Forker> for Schedule<T> {
    fn deep_clone(&self, _: &mut Forker) -> Self {
        self.clone()
    }
}

fixed_semantics! {
    [T: Target] Location<T>: terminators Edge<T>, Fork, Epilogue<T>, Switch, Unreachable, JumpTo, JumpAmong<T>;
    Reads: ExitWhen, SetWhen, MoveWhen, Move, Alu, Unary, JumpIf<T>;
    Writes: Write, Bump;
    Runs: Dispatch<T>, Detour, Execute<T>;
}
