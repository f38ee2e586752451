//! What an allocator gives and the verifier checks. It holds no code bytes.

use std::fmt::{self, Display, Formatter};

use sengi_dialects::function::{Table, Values};
use sengi_dialects::location::Location;
use sengi_dialects::word::Width;
use sengi_dialects::{Block, Dialect, Function, Physical};

use super::policy::{Excess, Policy};
use super::seal::Digest;
use crate::target::Backend;

/// An allocation that has not been checked yet.
pub struct Allocation<T: Backend> {
    /// Each value's home, and the moves of each edge, call and return.
    pub func: Function<Physical<T>>,
    pub widths: Values<Width>,
    /// The policy that was asked for.
    pub policy: Policy,
    /// Why `tail-bank` handed the function to `full`.
    pub fallback: Option<Excess>,
    /// Why `full` left the function in its frame.
    pub refusal: Option<Excess>,
    /// Only `tail-bank` has any.
    pub regions: Vec<Region<T>>,
    /// The callee-saved registers that are used. The caller's value of the `n`th waits in `Location::Kept(n)`.
    pub preserved: Vec<T::Register>,
    pub slots: u32,
    pub totals: Totals,
    /// Of the function that was allocated.
    pub input: Digest,
    /// Of all the above.
    pub seal: Digest,
}

impl<T: Backend> Allocation<T> {
    pub fn applied_policy(&self) -> Policy {
        if self.fallback.is_some() { Policy::Full } else { self.policy }
    }
}

/// A largest set of connected blocks that make no call. The entry is in none, and nor is the target of a fork or a
/// side exit in a block that calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region<T: Backend> {
    /// Ascending.
    pub blocks: Vec<Block>,
    /// In the order in which they are offered lanes.
    pub locations: Vec<Demand>,
    /// The most words, and the most floats, that one of its jumps reads or writes.
    pub pressure: [u32; 2],
    pub lanes: Lanes<T>,
    pub refusal: Option<Excess>,
}

/// A slot as the home of values of one width. The storage is the slot's, whatever the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameLocation {
    pub slot: u32,
    pub width: Width,
}

/// How much a region wants a location in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Demand {
    pub location: FrameLocation,
    /// The number of locations that it interferes with: all the others of its bank.
    pub degree: u32,
    /// How often the region defines or uses a value that lives there.
    pub occurrences: u32,
}

/// The registers that stand in for frame locations throughout a region.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lanes<T: Backend>(pub Vec<(FrameLocation, T::Register)>);

impl<T: Backend> Lanes<T> {
    /// Where a value with this home is.
    #[inline]
    pub fn place(&self, home: Location<T>, width: Width) -> Location<T> {
        let lane = self.0.iter().find(|(location, _)| Location::Slot(location.slot) == home && location.width == width);
        lane.map_or(home, |&(_, register)| Location::Register(register))
    }
}

pub fn lanes_by_block<'r, D: Dialect, T: Backend>(
    func: &Function<D>,
    regions: &'r [Region<T>],
) -> Table<Block, &'r Lanes<T>> {
    let mut lanes = func.per_block(const { &Lanes(Vec::new()) });
    for region in regions {
        for &block in &region.blocks {
            lanes[block] = &region.lanes;
        }
    }
    lanes
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Totals {
    /// Under `full` the values, and under `tail-bank` the locations of each region.
    pub locations: u64,
    pub registers: u64,
    pub spills: u64,
    /// Of locations in one bank. Under `full` two interfere if they are live at once, and under `tail-bank` if they
    /// are in one region that is not refused.
    pub interference_pairs: u64,
    /// This and the next four count steps. A copy from the frame to the frame is a move, a load and a store.
    pub moves: u64,
    pub frame_loads: u64,
    pub frame_stores: u64,
    pub immediates: u64,
    pub scratch_saves: u64,
    /// One for each instruction and for each value that is live into a block; under `tail-bank` also for each pair.
    pub work: u64,
    /// The most code that the steps can become.
    pub byte_bound: u64,
}

impl Totals {
    pub fn steps(&self) -> u64 {
        self.moves.strict_add(self.immediates).strict_add(self.scratch_saves)
    }
}

/// Everything but the function, to be printed below it.
impl<T: Backend> Display for Allocation<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "  policy {}", self.policy)?;
        self.fallback.iter().try_for_each(|excess| writeln!(f, "  fell back to full: {excess}"))?;
        self.refusal.iter().try_for_each(|excess| writeln!(f, "  refused: {excess}"))?;
        self.regions.iter().try_for_each(|region| region.fmt(f))?;
        let preserved: String = self.preserved.iter().map(|register| format!(" {register}")).collect();
        writeln!(f, "  slots {}, preserved{}", self.slots, if preserved.is_empty() { " none" } else { &preserved })?;
        writeln!(f, "{}  input {}\n  seal {}", self.totals, self.input, self.seal)
    }
}

impl<T: Backend> Display for Region<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let blocks: String = self.blocks.iter().map(|block| format!(" {block}")).collect();
        writeln!(f, "  region{blocks}: pressure {} i64, {} f64", self.pressure[0], self.pressure[1])?;
        self.refusal.iter().try_for_each(|excess| writeln!(f, "    refused: {excess}"))?;
        self.locations.iter().try_for_each(
            |&Demand { location: FrameLocation { slot, width }, degree, occurrences }| {
                let place = self.lanes.place(Location::Slot(slot), width).register();
                let place = place.map_or("spilled".to_owned(), |register| format!("in {register}"));
                writeln!(f, "    slot{slot}: {width} {place}, degree {degree}, occurrences {occurrences}")
            },
        )
    }
}

impl Display for Totals {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Totals { locations, registers, spills, interference_pairs: pairs, .. } = self;
        writeln!(f, "  locations {locations}, registers {registers}, spills {spills}, interference pairs {pairs}")?;
        let Totals { moves, frame_loads, frame_stores, immediates, scratch_saves, .. } = self;
        write!(f, "  moves {moves}, frame loads {frame_loads}, frame stores {frame_stores}, ")?;
        writeln!(f, "immediates {immediates}, scratch saves {scratch_saves}")?;
        writeln!(f, "  work units {}, byte bound {}", self.work, self.byte_bound)
    }
}
