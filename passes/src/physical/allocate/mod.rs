//! Gives every value a register or a frame slot, and every edge, call and return its moves.
//!
//! Both policies start from exact lifetimes, and bundle the values that meet in a block parameter. `full` then packs
//! the bundles into registers. `tail_bank` packs them all into the frame, and lends each region its lanes.

use sengi_dialects::function::Values;
use sengi_dialects::graph::Graph;
use sengi_dialects::location::Location;
use sengi_dialects::{Function, Selected};

use self::full::Saves;
use self::lifetimes::Lifetimes;
use super::allocation::{Allocation, Region, Totals};
use super::policy::{Excess, Limit, Policy};
use super::seal::{Digest, Evidence};
use crate::analysis::liveness::{LiveIn, live_in};
use crate::selected::order_blocks::Ordered;
use crate::target::Backend;

mod bundles;
mod frame;
mod full;
mod lifetimes;
mod moves;
mod tail_bank;
mod transitions;

pub fn allocate<T: Backend>(ordered: Ordered<T>, policy: Policy) -> Allocation<T> {
    let fallback = match policy {
        Policy::Full => None,
        Policy::TailBank => match with_tail_bank(&ordered) {
            Ok(allocation) => return allocation,
            Err(excess) => Some(excess),
        },
    };
    let (live_in, work) = survey(&ordered.func);
    let plan = full::plan(Lifetimes::of(&ordered, &live_in), &ordered.func, work);
    let mut allocation = Allocation { policy, fallback, ..carry_out(plan, ordered.func, &live_in) };
    allocation.seal = Evidence::of(&allocation).digest();
    allocation
}

/// Works on a copy, so that nothing of it remains if a limit is passed.
fn with_tail_bank<T: Backend>(ordered: &Ordered<T>) -> Result<Allocation<T>, Excess> {
    let mut ordered = Ordered { func: ordered.func.deep_clone(), frequency: ordered.frequency.clone() };
    tail_bank::add_landings(&mut ordered);
    let (live_in, work) = survey(&ordered.func);
    Limit::Work.check(work)?;
    let plan = tail_bank::plan(Lifetimes::of(&ordered, &live_in), &ordered.func, work);
    Limit::Pairs.check(plan.totals.interference_pairs)?;
    Limit::Work.check(plan.totals.work)?;
    let allocation = carry_out(plan, ordered.func, &live_in);
    Limit::Steps.check(allocation.totals.steps())?;
    let evidence = Evidence::of(&allocation);
    Limit::Evidence.check(evidence.size())?;
    Ok(Allocation { seal: evidence.digest(), ..allocation })
}

/// What is live into each block, and the work units that the function's size and that amount to.
fn survey<T: Backend>(func: &Function<Selected<T>>) -> (LiveIn, u64) {
    let live_in = live_in(func, &Graph::of(func));
    let units = func.blocks.iter().map(|(block, data)| (data.insts.len() + live_in[block].len()) as u64);
    let work = units.fold(0, u64::strict_add);
    (live_in, work)
}

/// What a policy decides. The moves follow from it.
struct Plan<T: Backend> {
    policy: Policy,
    homes: Values<Location<T>>,
    slots: u32,
    saves: Saves<T>,
    preserved: Vec<T::Register>,
    regions: Vec<Region<T>>,
    refusal: Option<Excess>,
    /// But for those that count steps.
    totals: Totals,
}

/// Gives the allocation without its seal.
fn carry_out<T: Backend>(mut plan: Plan<T>, mut func: Function<Selected<T>>, live_in: &LiveIn) -> Allocation<T> {
    let input = Evidence::of_input(&func).digest();
    let widths = std::mem::take(&mut func.values);
    let func = transitions::add_moves(func, &widths, live_in, &mut plan);
    let Plan { policy, slots, preserved, regions, refusal, totals, .. } = plan;
    let (fallback, seal) = (None, Digest::default());
    Allocation { func, widths, policy, fallback, refusal, regions, preserved, slots, totals, input, seal }
}
