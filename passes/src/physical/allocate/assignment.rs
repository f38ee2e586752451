//! Bundles values, and packs the bundles into registers and slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use sengi_dialects::function::{Entity, Table, Values};
use sengi_dialects::x86::{Location, Register};
use sengi_dialects::{Function, Selected, Value};
use smallvec::SmallVec;

use super::lifetimes::{Life, Lifetimes, Range};

/// Bundles stop growing at so many ranges, which bounds the cost of merging them.
const MOST_RANGES: usize = 512;
/// A life of at most so many positions goes before longer ones that are as hot: it is in nobody's way for long.
const SHORT: u32 = 24;

pub struct Assignment {
    pub homes: Values<Location>,
    /// For each call: the registers that are saved around it, and where.
    pub saved: Vec<Vec<(Register, Location)>>,
    pub slots: u32,
}

pub fn assign(func: &Function<Selected>, mut lifetimes: Lifetimes) -> Assignment {
    let leaders = bundle(func, &mut lifetimes);
    let Lifetimes { lives, calls, positions, entry_frequency, .. } = lifetimes;
    let mut bundles: Vec<_> =
        func.values.iter().map(|(value, _)| value).filter(|&it| !lives[it].ranges.is_empty()).collect();
    let extent = |life: &Life| (life.ranges[0].0, life.ranges[life.ranges.len() - 1].1);
    bundles.sort_by_cached_key(|&bundle| {
        let (life, (start, end)) = (&lives[bundle], extent(&lives[bundle]));
        (Reverse(life.peak), end - start > SHORT, Reverse(life.weight))
    });

    let mut costs = vec![0];
    calls.iter().for_each(|call| costs.push(costs[costs.len() - 1] + call.1));
    let mut packer = Packer {
        occupied: vec![Vec::new(); Register::COUNT],
        words: positions as usize / 64 + 1,
        call_positions: calls.iter().map(|call| call.0).collect(),
        costs,
        entry_frequency,
        save_slots: [None; Register::COUNT],
        saved: vec![Vec::new(); calls.len()],
        slots: 0,
    };
    let mut homes = func.per_value(None);
    let mut spilled = Vec::new();
    for bundle in bundles {
        let life = &lives[bundle];
        let shared = life
            .partners
            .iter()
            .filter_map(|&it| if let Some(Location::Register(it)) = homes[leaders[it]] { Some(it) } else { None });
        match packer.choose(life, shared.chain(life.hint).collect(), Register::allocatable(func.values[bundle])) {
            Some(register) => homes[bundle] = Some(Location::Register(register)),
            None => spilled.push((extent(life), bundle)),
        }
    }

    // A slot is free again once its bundle's last range has ended.
    spilled.sort_unstable();
    let mut in_use = BinaryHeap::new();
    for ((start, end), bundle) in spilled {
        let free = in_use.peek().copied().filter(|&(Reverse(until), _)| until <= start).and_then(|_| in_use.pop());
        let slot = free.map_or_else(|| packer.new_slot(), |(_, slot)| slot);
        in_use.push((Reverse(end), slot));
        homes[bundle] = Some(Location::Slot(slot));
    }

    let mut locations = Values::with_capacity(func.values.len());
    func.values.iter().for_each(|(value, _)| _ = locations.alloc(homes[leaders[value]].unwrap_or(Location::Slot(0))));
    Assignment { homes: locations, saved: packer.saved, slots: packer.slots }
}

/// Merges the lives of each bundle into its leader's, and gives every value's leader.
///
/// Hot values are not bundled with others, whose calls and long lives would cost them their registers.
fn bundle(func: &Function<Selected>, lifetimes: &mut Lifetimes) -> Table<Value, Value> {
    let Lifetimes { lives, edges, .. } = lifetimes;
    let mut parents = func.per_value(None);
    let leader = |parents: &Table<Value, Option<Value>>, value| {
        std::iter::successors(Some(value), |&it| parents[it]).last().unwrap_or(value)
    };
    edges.sort_by_key(|edge| Reverse(edge.2));
    for &(argument, parameter, _) in edges.iter() {
        let mut pair = [leader(&parents, argument), leader(&parents, parameter)];
        pair.sort_by_key(|&value| lives[value].ranges.len());
        let [small, large] = pair;
        if small == large || lives[small].is_hot != lives[large].is_hot || lives[large].ranges.len() > MOST_RANGES {
            continue;
        }
        let overlaps = |&(start, end): &Range| {
            let others = &lives[large].ranges;
            others.get(others.partition_point(|other| other.1 <= start)).is_some_and(|other| other.0 < end)
        };
        if !lives[small].ranges.iter().any(overlaps) {
            let (merged, life) = (std::mem::take(&mut lives[small]), &mut lives[large]);
            life.ranges.extend(merged.ranges);
            life.ranges.sort();
            life.partners.extend(merged.partners.into_iter().take(8_usize.saturating_sub(life.partners.len())));
            (life.weight, life.peak, life.hint) =
                (life.weight + merged.weight, life.peak.max(merged.peak), life.hint.or(merged.hint));
            parents[small] = Some(large);
        }
    }
    let mut leaders = func.per_value(Value::new(0));
    func.values.iter().for_each(|(value, _)| leaders[value] = leader(&parents, value));
    leaders
}

struct Packer {
    /// For each register, a bit for each position; empty until it is first used.
    occupied: Vec<Vec<u64>>,
    words: usize,
    call_positions: Vec<u32>,
    /// The summed frequencies of the first so many calls.
    costs: Vec<u64>,
    entry_frequency: u64,
    save_slots: [Option<Location>; Register::COUNT],
    saved: Vec<Vec<(Register, Location)>>,
    slots: u32,
}

/// The words that a range touches, each with the bits that it covers there.
fn masks((start, end): Range) -> impl Iterator<Item = (usize, u64)> {
    (start / 64..=(end - 1) / 64).map(move |word| {
        let (low, high) = (start.saturating_sub(word * 64), (end - word * 64).min(64));
        (word as usize, u64::MAX >> (64 - (high - low)) << low)
    })
}

impl Packer {
    fn new_slot(&mut self) -> u32 {
        self.slots += 1;
        self.slots - 1
    }

    /// The calls that a range is live across.
    fn calls_within(&self, (start, end): Range) -> std::ops::Range<usize> {
        let first = self.call_positions.partition_point(|&call| call < start);
        first..self.call_positions.partition_point(|&call| call + 1 < end).max(first)
    }

    fn is_free(&self, register: Register, life: &Life) -> bool {
        let occupied = &self.occupied[register as usize];
        occupied.is_empty()
            || life.ranges.iter().flat_map(|&range| masks(range)).all(|(word, mask)| occupied[word] & mask == 0)
    }

    /// The cheapest register that is free, unless a slot is cheaper still.
    fn choose(&mut self, life: &Life, preferred: SmallVec<[Register; 8]>, bank: &[Register]) -> Option<Register> {
        let crossed = life.ranges.iter().map(|&range| self.calls_within(range));
        let saving: u64 = crossed.map(|calls| 2 * (self.costs[calls.end] - self.costs[calls.start])).sum();
        let cost = |register: Register| match register.survives_calls() {
            true if self.occupied[register as usize].is_empty() => 2 * self.entry_frequency,
            true => 0,
            false => saving,
        };
        let mut best = (life.weight + 1, None);
        for &register in preferred.iter().filter(|register| bank.contains(register)).chain(bank) {
            // A preferred register saves a move, which is worth a few saves on cold paths.
            let cost = cost(register).saturating_sub(if preferred.contains(&register) { life.peak / 4 } else { 0 });
            if cost < best.0 && self.is_free(register, life) {
                best = (cost, Some(register));
            }
        }
        best.1.inspect(|&register| self.occupy(register, life))
    }

    fn occupy(&mut self, register: Register, life: &Life) {
        self.occupied[register as usize].resize(self.words, 0);
        for &range in &life.ranges {
            masks(range).for_each(|(word, mask)| self.occupied[register as usize][word] |= mask);
            for call in self.calls_within(range).filter(|_| !register.survives_calls()) {
                let slot = self.save_slots[register as usize].unwrap_or_else(|| Location::Slot(self.new_slot()));
                self.save_slots[register as usize] = Some(slot);
                self.saved[call].push((register, slot));
            }
        }
    }
}
