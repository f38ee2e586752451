//! Checks the regions of `tail-bank` against the policy's definition, which leaves the allocator no choice.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use sengi_dialects::function::Table;
use sengi_dialects::location::Location;
use sengi_dialects::physical::{Dispatch, Edge};
use sengi_dialects::verify::{Verdict, require};
use sengi_dialects::word::Width;
use sengi_dialects::{Block, Function, Physical, Value};

use super::ensure;
use crate::physical::allocation::{Allocation, Demand, FrameLocation, Region, Totals};
use crate::physical::policy::{Limit, Policy};
use crate::target::Backend;

const BANKS: [Width; 2] = [Width::Word, Width::Float];

pub fn check<T: Backend>(allocation: &Allocation<T>, totals: &mut Totals) -> Verdict {
    let claimed = allocation.regions.iter().map(|region| &region.blocks);
    ensure(claimed.eq(components(&allocation.func).values()), "the regions are not the call-free parts of the graph")?;
    for region in &allocation.regions {
        let first = region.blocks[0];
        let demands = demands(region, allocation);
        require(region.locations == demands, || format!("the locations of {first}'s region are wrong"))?;
        require(region.pressure == pressure(region, allocation), || {
            format!("the pressure of {first}'s region is wrong")
        })?;
        let refusal = Limit::Locations.check(demands.len() as u64).err();
        require(region.refusal == refusal, || format!("the refusal of {first}'s region is wrong"))?;

        let (mut lanes, mut pairs) = (Vec::new(), 0_u64);
        let granted = if refusal.is_none() { &demands[..] } else { &[] };
        for (rank, Demand { location, .. }) in granted.iter().enumerate() {
            let is_free = |register: &&_| lanes.iter().all(|(_, taken)| taken != *register);
            let lane = T::banks(Policy::TailBank).of(location.width).iter().find(is_free);
            lanes.extend(lane.map(|&register| (*location, register)));
            let neighbors = demands[..rank].iter().filter(|earlier| earlier.location.width == location.width);
            pairs = pairs.strict_add(neighbors.count() as u64);
        }
        require(region.lanes.0 == lanes, || format!("the lanes of {first}'s region are wrong"))?;

        totals.locations = totals.locations.strict_add(demands.len() as u64);
        totals.registers = totals.registers.strict_add(lanes.len() as u64);
        totals.spills = totals.spills.strict_add((demands.len() - lanes.len()) as u64);
        totals.interference_pairs = totals.interference_pairs.strict_add(pairs);
        totals.work = totals.work.strict_add(pairs);
    }
    Ok(())
}

/// The blocks of each region, by its first. It unites the ends of every edge that has both in regions.
fn components<T: Backend>(func: &Function<Physical<T>>) -> BTreeMap<Block, Vec<Block>> {
    let mut parents: Table<Block, Option<Block>> = func.per_block(None);
    for block in func.block_ids().filter(|&block| block != func.entry) {
        parents[block] = Some(block);
    }
    for (block, data) in
        func.blocks.iter().filter(|(_, it)| it.insts.iter().any(|inst| inst.get::<Dispatch<T>>().is_some()))
    {
        parents[block] = None;
        let forks = data.insts.iter().filter(|inst| inst.get::<Edge<T>>().is_none());
        for inst in forks {
            inst.for_successors(|landing| parents[landing] = None);
        }
    }
    for (block, data) in &func.blocks {
        for inst in &data.insts {
            inst.for_successors(|successor| {
                if let (Some(one), Some(other)) = (root(&mut parents, block), root(&mut parents, successor)) {
                    parents[one.max(other)] = Some(one.min(other));
                }
            });
        }
    }
    let mut components = BTreeMap::<_, Vec<_>>::new();
    for block in func.block_ids() {
        if let Some(first) = root(&mut parents, block) {
            components.entry(first).or_default().push(block);
        }
    }
    components
}

fn root(parents: &mut Table<Block, Option<Block>>, mut block: Block) -> Option<Block> {
    while parents[block]? != block {
        parents[block] = parents[parents[block]?];
        block = parents[block]?;
    }
    Some(block)
}

/// A value's slot and bank. An argument has none, and the replay finds it missing outside the entry.
fn key<T: Backend>(value: Value, Allocation { func, widths, .. }: &Allocation<T>) -> Option<(u32, usize)> {
    let Location::Slot(slot) = func.values[value] else { return None };
    Some((slot, BANKS.iter().position(|&bank| bank == widths[value])?))
}

fn demands<T: Backend>(region: &Region<T>, allocation: &Allocation<T>) -> Vec<Demand> {
    let mut mentioned = Vec::new();
    for data in region.blocks.iter().map(|&block| &allocation.func[block]) {
        mentioned.extend(data.parameters.iter().chain(data.insts.iter().flat_map(|inst| &inst.results)));
        for inst in &data.insts {
            inst.for_operands(|value| mentioned.push(value));
        }
    }
    let mut keys: Vec<_> = mentioned.into_iter().filter_map(|value| key(value, allocation)).collect();
    keys.sort_unstable();
    let runs = || keys.chunk_by(|one, other| one == other);
    let members = [0, 1].map(|bank| runs().filter(|run| run[0].1 == bank).count() as u32);
    let demand = |run: &[(u32, usize)]| Demand {
        location: FrameLocation { slot: run[0].0, width: BANKS[run[0].1] },
        degree: members[run[0].1] - 1,
        occurrences: run.len() as u32,
    };
    let mut demands: Vec<_> = runs().map(demand).collect();
    demands.sort_by_key(|demand| Reverse((demand.degree, demand.occurrences)));
    demands
}

fn pressure<T: Backend>(region: &Region<T>, allocation: &Allocation<T>) -> [u32; 2] {
    let func = &allocation.func;
    let snapshot = |Edge { target, arguments, .. }: &Edge<T>| -> BTreeSet<_> {
        let moved = arguments.iter().filter_map(|it| it.value()).chain(func[*target].parameters.iter().copied());
        moved.filter_map(|value| key(value, allocation)).collect()
    };
    let snapshots: Vec<_> = region.blocks.iter().filter_map(|&it| func[it].insts.last()?.get()).map(snapshot).collect();
    [0, 1].map(|bank| {
        snapshots.iter().map(|keys| keys.iter().filter(|key| key.1 == bank).count() as u32).max().unwrap_or(0)
    })
}
