//! Removes a retain and the release that undoes it, where nothing between them could free the value.
//!
//! ```text
//! retain v1
//! v2 = get_property v1, x   =>   v2 = get_property v1, x
//! release v1
//! ```
//!
//! The value was alive without that count when it was retained, and only a write or giving a count away could change that.
//! The two must lie on one *trace*, a run of hot blocks that each have one way in. What leaves the trace between them
//! still expects the count, and gets it on the way.

use sengi_dialects::function::Heat;
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::memops::{Branch, Jump, Op, Release, Retain};
use sengi_dialects::{Block, Effect, Function, Inst, MemOps, Operation, Value};
use smallvec::SmallVec;

use crate::generic::simplify_cfg::remove_unreachable;

pub fn elide_refcounts(mut func: Function<MemOps>) -> Function<MemOps> {
    let graph = Graph::of(&func);
    let (mut is_traced, mut redundant) = (func.per_block(false), func.per_block(Vec::new()));
    for &start in &graph.order {
        if func[start].heat != Heat::Hot || is_traced[start] {
            continue;
        }
        let blocks: Vec<_> = std::iter::successors(Some(start), |&block| continuation(&func, &graph, block)).collect();
        for &block in &blocks {
            is_traced[block] = true;
        }
        let points = |&block: &Block| (0..func[block].insts.len()).map(move |index| Point { block, index });
        let trace: Vec<_> = blocks.iter().flat_map(points).collect();
        for [retain, release] in redundant_pairs(&func, &trace) {
            for step in trace[retain..=release].windows(2) {
                retain_on_leaving(&mut func, trace[retain], step[0], step[1].block);
            }
            for at in [trace[retain], trace[release]] {
                redundant[at.block].push(at.index);
            }
        }
    }
    for &block in graph.order.iter().filter(|&&block| !redundant[block].is_empty()) {
        func.retain(block, |index, _| !redundant[block].contains(&index));
    }
    // A release that has gone may have had the only edge to a block.
    remove_unreachable(&mut func);
    func
}

/// The hot block that a trace goes on in, after a branch whose other way is not hot.
fn continuation(func: &Function<MemOps>, graph: &Graph, block: Block) -> Option<Block> {
    let &Branch { yes, no, .. } = func[block].insts.last()?.get()?;
    let [next, other] = if func[yes].heat == Heat::Hot { [yes, no] } else { [no, yes] };
    (func[next].heat == Heat::Hot && func[other].heat != Heat::Hot && graph.predecessors[next].len() == 1)
        .then_some(next)
}

/// The positions in the trace of each retain and its release.
fn redundant_pairs(func: &Function<MemOps>, trace: &[Point]) -> Vec<[usize; 2]> {
    let (mut open, mut pairs) = (SmallVec::<[(Value, usize); 4]>::new(), Vec::new());
    for (position, at) in trace.iter().enumerate() {
        let inst = &func[at.block].insts[at.index];
        match inst.op {
            Op::Retain(Retain { value, .. }) => open.push((value, position)),
            Op::Release(Release { value, .. }) if let Some(pair) = open.iter().rposition(|it| it.0 == value) => {
                pairs.push([open.remove(pair).1, position]);
            }
            _ if inst.effect(&func.values) >= Effect::Writes || !inst.op.form().consumed().is_empty() => open.clear(),
            _ => {}
        }
    }
    pairs
}

/// Repeats a retain on the edge by which an instruction does not go on to `next`, if it has one.
fn retain_on_leaving(func: &mut Function<MemOps>, retain: Point, at: Point, next: Block) {
    let Op::Retain(Retain { value, flavor }) = func[retain.block].insts[retain.index].op else { return };
    let (inst, mut away) = (&func[at.block].insts[at.index], None);
    inst.for_successors(|target| {
        if target != next || next == at.block {
            away = Some(target);
        }
    });
    let (Some(target), origin) = (away, inst.origin) else { return };
    let landing = func.add_block(func[target].heat.min(Heat::Warm));
    let jump = Jump { target, arguments: Vec::new() };
    func[landing].insts = vec![Inst::new(Retain { value, flavor }, origin), Inst::new(jump, origin)];
    func[at.block].insts[at.index].map_successors(|block| if block == target { landing } else { block });
}
