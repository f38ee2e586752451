//! The `full` policy: bundles choose, hottest first, the cheapest register that is free for their whole life.
//!
//! A call does not evict: whatever it would destroy is saved around it, so a cold call costs a hot loop nothing.
//! No choice is ever undone, so each bundle tries each register at most once.

use sengi_dialects::location::{Location, Registers};
use sengi_dialects::{Function, Selected};

use super::Plan;
use super::bundles::Bundles;
use super::frame::{Occupancy, fill_slots};
use super::lifetimes::{Call, Life, Lifetimes, Range};
use crate::physical::allocation::Totals;
use crate::physical::policy::{Limit, Policy};
use crate::target::Backend;
use sengi_dialects::target::MOST_REGISTERS;
use sengi_dialects::target::Register;

/// What is saved around calls.
pub struct Saves<T: Backend> {
    /// For each call in order.
    pub around: Vec<Saved<T>>,
    /// The `n`th of these is saved in slot `n`.
    pub registers: Vec<T::Register>,
}

#[derive(Clone, Copy, Default)]
pub struct Saved<T: Backend> {
    pub restored: Registers<T>,
    /// Those of them whose value is not in its slot from the call before.
    pub stored: Registers<T>,
}

impl<T: Backend> Saves<T> {
    pub fn none() -> Self {
        Saves { around: Vec::new(), registers: Vec::new() }
    }

    pub fn slot(&self, register: T::Register) -> Location<T> {
        Location::Slot(self.registers.iter().position(|&it| it == register).expect("it is saved somewhere") as u32)
    }
}

pub fn plan<T: Backend>(mut lifetimes: Lifetimes<T>, func: &Function<Selected<T>>, work: u64) -> Plan<T> {
    let mut packer = Packer::new(std::mem::take(&mut lifetimes.calls), lifetimes.entry_frequency);
    let interference_pairs = lifetimes.pairs;
    let mut bundles = Bundles::of(func, lifetimes);
    // The calls and long lives of other values would cost hot ones their registers.
    bundles.coalesce(|one, other| one.is_hot == other.is_hot);
    let refusal = Limit::FullWork.check(work).err();
    for bundle in if refusal.is_none() { bundles.hottest_first() } else { Vec::new() } {
        let life = &bundles.lives[bundle];
        let mut preferred = Registers::default();
        let shared = life.partners.iter().filter_map(|&partner| bundles.home(partner)?.register());
        for register in shared.chain(life.hint) {
            preferred.insert(register);
        }
        if let Some(register) = packer.choose(life, preferred, T::banks(Policy::Full).of(func.values[bundle])) {
            packer.occupy(register, life);
            bundles.settle(bundle, Location::Register(register));
        }
    }

    let Packer { occupied, saves, .. } = packer;
    let preserved = T::CALLEE_SAVED.iter().copied().filter(|&it| !occupied[it.number()].is_unused()).collect();
    let slots = fill_slots(&mut bundles, saves.registers.len() as u32);
    let homes = bundles.into_homes(func);
    let locations = homes.len() as u64;
    let registers = homes.iter().filter(|(_, home)| home.register().is_some()).count() as u64;
    let spills = locations.strict_sub(registers);
    let totals = Totals { locations, registers, spills, interference_pairs, work, ..Totals::default() };
    Plan { policy: Policy::Full, homes, slots, saves, preserved, regions: Vec::new(), refusal, totals }
}

struct Packer<T: Backend> {
    occupied: [Occupancy; MOST_REGISTERS],
    calls: Vec<Call>,
    /// The summed frequencies of the first so many calls.
    costs: Vec<u64>,
    /// For each instruction, how many calls come before it.
    calls_before: Vec<u32>,
    entry_frequency: u64,
    saves: Saves<T>,
}

impl<T: Backend> Packer<T> {
    fn new(calls: Vec<Call>, entry_frequency: u64) -> Packer<T> {
        let (mut costs, mut calls_before) = (vec![0], Vec::new());
        for (index, call) in calls.iter().enumerate() {
            costs.push(costs[index] + call.frequency);
            calls_before.resize(call.position as usize / 2 + 1, index as u32);
        }
        let saves = Saves { around: vec![Saved::default(); calls.len()], registers: Vec::new() };
        Packer {
            occupied: std::array::from_fn(|_| Occupancy::default()),
            calls,
            costs,
            calls_before,
            entry_frequency,
            saves,
        }
    }

    /// The calls that a range is live across.
    fn calls_within(&self, (start, end): Range) -> std::ops::Range<usize> {
        let before = |inst: u32| self.calls_before.get(inst as usize).map_or(self.calls.len(), |&count| count as usize);
        let first = before(start.div_ceil(2));
        first..before(end / 2).max(first)
    }

    /// The cheapest register that is free, unless a slot is cheaper still.
    fn choose(&self, life: &Life<T>, preferred: Registers<T>, bank: &[T::Register]) -> Option<T::Register> {
        let crossed = life.ranges.iter().map(|&range| self.calls_within(range));
        let saving: u64 = crossed.map(|calls| 2 * (self.costs[calls.end] - self.costs[calls.start])).sum();
        let mut best = (life.weight + 1, None);
        for register in preferred.iter().filter(|register| bank.contains(register)).chain(bank.iter().copied()) {
            let occupancy = &self.occupied[register.number()];
            let cost = match Registers::<T>::callee_saved().contains(register) {
                true if occupancy.is_unused() => 2 * self.entry_frequency,
                true => 0,
                false => saving,
            };
            // A preferred register saves a move, which is worth a few saves on cold paths.
            let cost = cost.saturating_sub(if preferred.contains(register) { life.peak / 4 } else { 0 });
            if cost < best.0 && occupancy.admits(&life.ranges) {
                best = (cost, Some(register));
                if cost == 0 {
                    break;
                }
            }
        }
        best.1
    }

    fn occupy(&mut self, register: T::Register, life: &Life<T>) {
        self.occupied[register.number()].take(&life.ranges);
        if Registers::<T>::callee_saved().contains(register) {
            return;
        }
        for &range in &life.ranges {
            let mut stored_in = None;
            for call in self.calls_within(range) {
                let (saved, block) = (&mut self.saves.around[call], self.calls[call].block);
                saved.restored.insert(register);
                if stored_in.replace(block) != Some(block) {
                    saved.stored.insert(register);
                }
            }
            if stored_in.is_some() && !self.saves.registers.contains(&register) {
                self.saves.registers.push(register);
            }
        }
    }
}
