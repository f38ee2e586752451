//! Reuses the result of an instruction for an equal one that it dominates.
//!
//! ```text
//! v3 = add v1, v2        v3 = add v1, v2
//! v4 = add v1, v2   =>
//! v5 = mul v3, v4        v5 = mul v3, v3
//! ```
//!
//! A pure instruction is the same wherever it stands, and if it has an exit, the first having passed shows that the
//! second would. One that reads memory is the same only within an *epoch*, a stretch of code in which nothing is
//! written. Equal strings and arrays become one, and their sites are aliased; making an object is a write.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use sengi_dialects::Operation;
use sengi_dialects::function::Table;
use sengi_dialects::graph::{Dominators, Graph, Point};
use sengi_dialects::php::Allocation;
use sengi_dialects::{Block, Branching, Effect, Function};
use smallvec::SmallVec;

use super::editor::Substitution;
use crate::analysis::loops::Loops;

/// Only so many earlier equals are tried, which keeps a function with thousands of them linear.
const MOST_CANDIDATES: usize = 8;

pub fn cse<D: Branching>(mut func: Function<D>) -> Function<D> {
    let graph = Graph::of(&func);
    let dominators = Dominators::of(&func, &graph);
    let mut substitution = Substitution::default();
    let mut seen = FxHashMap::<_, SmallVec<[Point; 2]>>::default();
    let mut redundant = func.per_block(Vec::new());
    // The epoch that each block is entered in: that of its edges if they are all known and agree.
    let mut arrivals = func.per_block((0, None));
    let mut epochs = 1_u32..;
    let quiet_latches = quiet_latches(&func, &graph);

    for &block in &graph.order {
        let (edges, agreed) = arrivals[block];
        let has_seen_all = edges + quiet_latches[block] == graph.predecessors[block].len();
        let mut epoch = if has_seen_all && agreed.is_some() { agreed } else { epochs.next() };
        for index in 0..func[block].insts.len() {
            func[block].insts[index].map_operands(|value| substitution.resolve(value));
            let inst = &func[block].insts[index];
            let effect = inst.effect(&func.values);
            if effect >= Effect::Writes {
                epoch = epochs.next();
            }
            inst.for_successors(|successor| {
                let (edges, agreed) = arrivals[successor];
                arrivals[successor] = (edges + 1, if edges == 0 || agreed == epoch { epoch } else { None });
            });
            // An array is identical to itself whatever it holds, but two that hold `NAN` are not.
            let has_identity = inst.op.form().allocation().is_some_and(|(_, what, _)| *what != Allocation::String);
            if effect >= Effect::Writes || inst.is_terminator() || has_identity {
                continue;
            }

            let here = Point { block, index };
            let key = (FxBuildHasher.hash_one(&inst.op), if effect == Effect::Reads { epoch } else { None });
            let candidates = seen.entry(key).or_default();
            let serves = |at: &&Point| {
                let earlier = &func[at.block].insts[at.index];
                let checks_as_much = earlier.exit.is_some() || inst.exit.is_none();
                earlier.op == inst.op
                    && checks_as_much
                    && dominators.dominates_point(Point { index: at.index + 1, ..**at }, here)
            };
            match candidates.iter().rev().take(MOST_CANDIDATES).find(serves) {
                Some(at) => {
                    let earlier = &func[at.block].insts[at.index].results;
                    for (&result, &earlier) in inst.results.iter().zip(earlier) {
                        substitution.replace(result, earlier);
                    }
                    let mut survivor = None;
                    func[at.block].insts[at.index].for_sites(|site| survivor = Some(site.id()));
                    redundant[block].push((index, survivor));
                }
                None => candidates.push(here),
            }
        }
    }
    for &block in graph.order.iter().filter(|&&block| !redundant[block].is_empty()) {
        let mut redundant = redundant[block].iter().peekable();
        for (index, inst) in std::mem::take(&mut func[block].insts).into_iter().enumerate() {
            match redundant.next_if(|(position, _)| *position == index) {
                Some(&(_, Some(survivor))) => func.sites.alias(inst.op, survivor),
                Some(_) => func.discard(inst),
                None => func[block].insts.push(inst),
            }
        }
    }
    func
}

/// For the header of each loop that writes nothing, the number of its edges that come from inside. They keep the epoch.
fn quiet_latches<D: Branching>(func: &Function<D>, graph: &Graph) -> Table<Block, usize> {
    let mut latches = func.per_block(0);
    for nest in Loops::of(func, graph).innermost() {
        if nest
            .blocks
            .iter()
            .flat_map(|&block| &func[block].insts)
            .all(|inst| inst.effect(&func.values) < Effect::Writes)
        {
            latches[nest.header] =
                graph.predecessors[nest.header].iter().filter(|from| nest.contains(from.block, graph)).count();
        }
    }
    latches
}
