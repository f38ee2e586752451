//! The `tail-bank` policy: every value has a frame location, and each region lends its lanes to the locations that it
//! wants most.
//!
//! All the locations of one bank in a region interfere, whatever their lifetimes, so a lane has one location for the
//! whole region. The jumps into a region load its lanes, and those out of it store them.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_dialects::function::{Table, Values};
use sengi_dialects::location::Location;
use sengi_dialects::pattern::Source;
use sengi_dialects::selected::{Goto, Transfer};
use sengi_dialects::word::Width;
use sengi_dialects::{Block, Function, Inst, Selected, Value};

use super::Plan;
use super::bundles::Bundles;
use super::frame::fill_slots;
use super::full::Saves;
use super::lifetimes::Lifetimes;
use crate::physical::allocation::{Demand, FrameLocation, Lanes, Region, Totals};
use crate::physical::policy::{Limit, Policy};
use crate::selected::order_blocks::Ordered;
use crate::target::Backend;

fn calls<T: Backend>(func: &Function<Selected<T>>, block: Block) -> bool {
    func[block].insts.iter().any(|inst| inst.get::<Transfer>().is_some())
}

/// Only a jump can carry moves, so a fork or an exit between a block that calls and one that does not goes to a new
/// block that jumps on. That landing is on the same side of the region's border as the block that leads to it.
pub fn add_landings<T: Backend>(Ordered { func, frequency }: &mut Ordered<T>) {
    let mut is_calling = func.per_block(false);
    for block in func.block_ids() {
        is_calling[block] = calls(func, block);
    }
    for block in func.block_ids() {
        let mut insts = std::mem::take(&mut func[block].insts);
        let mut landings = FxHashMap::default();
        for inst in insts.iter_mut().filter(|inst| inst.get::<Goto>().is_none()) {
            let origin = inst.origin;
            inst.map_successors(|target| {
                if is_calling[target] == is_calling[block] {
                    return target;
                }
                *landings.entry(target).or_insert_with(|| {
                    let landing = func.add_block(func[block].heat.min(func[target].heat));
                    func[landing].insts.push(Inst::new(Goto { target, arguments: Vec::new() }, origin));
                    frequency.grow(frequency[block].min(frequency[target]), func.blocks.len());
                    landing
                })
            });
        }
        func[block].insts = insts;
    }
}

pub fn plan<T: Backend>(lifetimes: Lifetimes<T>, func: &Function<Selected<T>>, work: u64) -> Plan<T> {
    let mut bundles = Bundles::of(func, lifetimes);
    let slots = fill_slots(&mut bundles, 0);
    let homes = bundles.into_homes(func);
    let regions: Vec<_> = partition(func).into_iter().map(|blocks| share_lanes(blocks, func, &homes)).collect();

    let mut totals = Totals::default();
    for Region { locations, lanes, refusal, .. } in &regions {
        totals.locations = totals.locations.strict_add(locations.len() as u64);
        totals.registers = totals.registers.strict_add(lanes.0.len() as u64);
        if refusal.is_none() {
            let degrees = locations.iter().map(|demand| u64::from(demand.degree));
            totals.interference_pairs = totals.interference_pairs.strict_add(degrees.fold(0, u64::strict_add) / 2);
        }
    }
    totals.spills = totals.locations.strict_sub(totals.registers);
    totals.work = work.strict_add(totals.interference_pairs);
    let (saves, preserved) = (Saves::none(), Vec::new());
    Plan { policy: Policy::TailBank, homes, slots, saves, preserved, regions, refusal: None, totals }
}

/// The blocks of each region.
fn partition<T: Backend>(func: &Function<Selected<T>>) -> Vec<Vec<Block>> {
    let mut is_open = func.per_block(true);
    let mut neighbors: Table<Block, Vec<Block>> = func.per_block(Vec::new());
    is_open[func.entry] = false;
    for block in func.block_ids() {
        let is_calling = calls(func, block);
        is_open[block] &= !is_calling;
        for inst in &func[block].insts {
            inst.for_successors(|successor| {
                is_open[successor] &= !is_calling || inst.get::<Goto>().is_some();
                neighbors[block].push(successor);
                neighbors[successor].push(block);
            });
        }
    }

    let flood = |first: Block| {
        let (mut blocks, mut pending) = (Vec::new(), vec![first]);
        while let Some(block) = pending.pop() {
            if std::mem::take(&mut is_open[block]) {
                blocks.push(block);
                pending.extend(&neighbors[block]);
            }
        }
        blocks.sort_unstable();
        blocks
    };
    func.block_ids().map(flood).filter(|blocks| !blocks.is_empty()).collect()
}

fn share_lanes<T: Backend>(blocks: Vec<Block>, func: &Function<Selected<T>>, homes: &Values<Location<T>>) -> Region<T> {
    let locate = |value: Value| match homes[value] {
        Location::Slot(slot) => FrameLocation { slot, width: func.values[value] },
        home => unreachable!("only the entry sees what is in {home}"),
    };
    let (mut occurrences, mut pressure) = (FxHashMap::<_, u32>::default(), [0; 2]);
    let mut mention = |value: Value| *occurrences.entry(locate(value)).or_default() += 1;
    for &block in &blocks {
        for &parameter in &func[block].parameters {
            mention(parameter);
        }
        for inst in &func[block].insts {
            inst.for_operands(&mut mention);
            for &result in &inst.results {
                mention(result);
            }
            if let Some(Goto { target, arguments }) = inst.get() {
                let moved = arguments.iter().filter_map(Source::value).chain(func[*target].parameters.iter().copied());
                let sizes = bank_sizes(moved.map(locate).collect::<FxHashSet<_>>());
                pressure = [0, 1].map(|bank| sizes[bank].max(pressure[bank]));
            }
        }
    }

    let sizes = bank_sizes(occurrences.keys().copied());
    let demand = |(location, occurrences): (FrameLocation, _)| Demand {
        location,
        degree: sizes[location.width as usize] - 1,
        occurrences,
    };
    let mut locations: Vec<_> = occurrences.into_iter().map(demand).collect();
    locations.sort_unstable_by_key(|it| {
        (Reverse(it.degree), Reverse(it.occurrences), it.location.slot, it.location.width as u8)
    });

    // In a clique, the lowest lane that no neighbour has is the next one.
    let refusal = Limit::Locations.check(locations.len() as u64).err();
    let mut free = [Width::Word, Width::Float].map(|width| T::banks(Policy::TailBank).of(width).iter());
    let lane = |&Demand { location, .. }: &Demand| Some((location, *free[location.width as usize].next()?));
    let lanes = Lanes(if refusal.is_none() { locations.iter().filter_map(lane).collect() } else { Vec::new() });
    Region { blocks, locations, pressure, lanes, refusal }
}

fn bank_sizes(locations: impl IntoIterator<Item = FrameLocation>) -> [u32; 2] {
    let mut sizes = [0; 2];
    for location in locations {
        sizes[location.width as usize] += 1;
    }
    sizes
}
