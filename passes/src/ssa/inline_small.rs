//! Replaces direct calls of small functions by their bodies, and then the calls that this brings in.
//!
//! ```text
//! v2 = call_direct twice, (v1) else b9      =>      jump b5, (v1)
//!                                                 b5(v7):  v8 = binary add, v7, v7 else b9;  jump b6, (v8)
//!                                                 b6(v2):
//! ```
//!
//! Sites are forked, and positions are chained to the call's, so stack traces still show the callee.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sengi_abi::literal::Bytes;
use sengi_abi::program::Position;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::{Convention, Entity, Heat, Origin};
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::site::Forker;
use sengi_dialects::ssa::*;
use sengi_dialects::{Block, Function, Has, Inst, Ssa, Value};

use super::stage::{Built, Inlined, Staged};
use crate::analysis::liveness::{ValueSet, live_in};
use crate::generic::editor::split_block;

/// In instructions that are not cold. A larger callee spends more on its work than on being called.
const LARGEST_CALLEE: usize = 80;
/// One so small is also inlined into itself, once. That saves every other call, and most calls of a tree are of leaves.
const LARGEST_RECURSIVE: usize = 48;
/// Past this, the allocator's time grows faster than the gain.
pub(super) const LARGEST_CALLER: usize = 1500;
/// Deep enough for a method that calls a helper that builds an object.
const DEEPEST: usize = 4;

/// The functions that are worth inlining, by symbol.
#[derive(Default)]
pub struct Inlinable(FxHashMap<Bytes, Candidate>);

struct Candidate {
    func: Function<Ssa>,
    size: usize,
}

impl Inlinable {
    pub fn among(functions: &[Staged<Built>]) -> Inlinable {
        let mut candidates = FxHashMap::default();
        for func in functions.iter().map(Staged::func).filter(|func| func.convention == Convention::Direct) {
            let size = warm_size(func);
            if size <= LARGEST_CALLEE
                && !func.insts().any(|inst| matches!(inst.op, Op::SaveContext(_) | Op::FramedSlot(_)))
            {
                let mut func = func.deep_clone();
                hold_temporaries(&mut func, |op| matches!(op, Op::CallDirect(_)));
                candidates.insert(func.name.as_ref().into(), Candidate { func, size });
            }
        }
        Inlinable(candidates)
    }

    fn callee_of(&self, op: &Op) -> Option<&Candidate> {
        self.0.get(&Has::<CallDirect>::get(op)?.symbol)
    }
}

/// Keeps the generic entries, and the copies that those call. Most others have been inlined wherever they were called.
pub fn drop_uncalled(functions: Vec<Staged<Inlined>>) -> Vec<Staged<Inlined>> {
    let all = || functions.iter().map(Staged::func).enumerate();
    let by_name: FxHashMap<_, _> = all().map(|(index, func)| (func.name.as_bytes(), index)).collect();
    let mut is_called = vec![false; functions.len()];
    let mut pending: Vec<_> =
        all().filter(|(_, func)| func.convention == Convention::Generic).map(|(index, _)| index).collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_called[index], true) {
            let calls = functions[index].func().insts().filter_map(Inst::get::<CallDirect>);
            pending.extend(calls.filter_map(|call| by_name.get(&*call.symbol)));
        }
    }
    functions.into_iter().zip(is_called).filter_map(|(func, is_called)| is_called.then_some(func)).collect()
}

pub(super) fn warm_size(func: &Function<Ssa>) -> usize {
    let counts = |inst: &&Inst<Ssa>| {
        !matches!(inst.op, Op::Const(_) | Op::Undefined(_) | Op::Narrow(_) | Op::Jump(_) | Op::EndLifetime(_))
    };
    func.blocks
        .iter()
        .filter(|(_, block)| block.heat != Heat::Cold)
        .flat_map(|(_, block)| &block.insts)
        .filter(counts)
        .count()
}

pub fn inline_small(func: Staged<Built>, inlinable: &Inlinable) -> Staged<Inlined> {
    let mut func = func.finish();
    hold_temporaries(&mut func, |op| inlinable.callee_of(op).is_some());
    let mut budget = LARGEST_CALLER.saturating_sub(warm_size(&func));
    // Each block with the functions that it has been inlined through.
    let mut pending: VecDeque<_> = func.block_ids().map(|block| (block, vec![func.name.clone()])).collect();
    while let Some((block, chain)) = pending.pop_front() {
        if func[block].heat != Heat::Hot || chain.len() > DEEPEST {
            continue;
        }
        let Some((index, callee)) = first_inlinable_call(&func[block].insts, &chain, budget, inlinable) else {
            continue;
        };
        budget -= callee.size;
        let rest = split_block(&mut func, Point { block, index: index + 1 });
        let first_new = func.blocks.len();
        splice(&mut func, block, &callee.func, rest);
        let deeper = [&chain[..], std::slice::from_ref(&callee.func.name)].concat();
        pending.extend(func.block_ids().skip(first_new).map(|block| (block, deeper.clone())));
        pending.push_front((rest, chain));
    }
    Staged::new(func)
}

fn first_inlinable_call<'a>(
    insts: &[Inst<Ssa>],
    chain: &[Arc<str>],
    budget: usize,
    inlinable: &'a Inlinable,
) -> Option<(usize, &'a Candidate)> {
    let mut calls = insts.iter().enumerate().filter_map(|(index, inst)| Some((index, inlinable.callee_of(&inst.op)?)));
    calls.find(|(_, callee)| {
        let enclosing = if callee.size <= LARGEST_RECURSIVE { &chain[1..] } else { chain };
        callee.size <= budget && !enclosing.contains(&callee.func.name)
    })
}

/// Makes the exits of some calls end the lifetimes of the temporaries that wait for them.
///
/// Those would otherwise die on the first edge that a throw takes. Once the callee is inlined, that is before its own
/// variables die, and destructors can tell.
pub(super) fn hold_temporaries(func: &mut Function<Ssa>, is_chosen: impl Fn(&Op) -> bool) {
    if !func.insts().any(|inst| is_chosen(&inst.op)) {
        return;
    }
    let graph = Graph::of(func);
    let (live_in, mut live, mut waiting) = (live_in(func, &graph), ValueSet::new(func), Vec::new());
    for &block in graph.order.iter().filter(|&&block| func[block].heat == Heat::Hot) {
        live.clear();
        for (index, inst) in func[block].insts.iter().enumerate().rev() {
            for &result in &inst.results {
                live.remove(result);
            }
            if let Some(exit) = inst.exit
                && is_chosen(&inst.op)
            {
                let dies = |&value: &Value| {
                    func.values[value].proven.may_be(Kinds::MORTAL) && live_in[exit].binary_search(&value).is_err()
                };
                let temporaries: Vec<_> = live.members().iter().copied().filter(dies).collect();
                waiting.push((Point { block, index }, exit, temporaries));
            }
            live.insert_live_out(inst, &live_in);
            inst.for_operands(|value| _ = live.insert(value));
        }
    }
    for (call, exit, mut temporaries) in waiting.into_iter().filter(|(.., temporaries)| !temporaries.is_empty()) {
        temporaries.sort_unstable();
        let (landing, origin) = (func.add_block(Heat::Cold), func[call.block].insts[call.index].origin);
        func[landing].insts.extend(temporaries.into_iter().map(|value| Inst::new(EndLifetime { value }, origin)));
        func[landing].insts.push(Inst::new(Jump { target: exit, arguments: Vec::new() }, origin));
        func[call.block].insts[call.index].exit = Some(landing);
    }
}

/// `block` ends in the call and a jump to `rest`.
pub(super) fn splice(func: &mut Function<Ssa>, block: Block, callee: &Function<Ssa>, rest: Block) {
    func[block].insts.pop();
    let Some(Inst { op: Op::CallDirect(CallDirect { arguments, .. }), results, exit, origin }) =
        func[block].insts.pop()
    else {
        return;
    };
    func[rest].parameters = results.to_vec();

    let (values, blocks, origins) = (func.values.len(), func.blocks.len(), func.origins.len());
    let (value, target) = (|it: Value| Value::new(values + it.index()), |it: Block| Block::new(blocks + it.index()));
    for (_, &ty) in &callee.values {
        func.values.alloc(ty);
    }
    for (_, &position) in &callee.origins {
        let caller = if position.caller == Position::OUTERMOST {
            origin.index() as u32
        } else {
            origins as u32 + position.caller
        };
        func.origins.alloc(Position { caller, ..position });
    }

    for (_, original) in &callee.blocks {
        let copy = func.add_block(original.heat);
        func[copy].parameters = original.parameters.iter().copied().map(value).collect();
        for inst in &original.insts {
            let mut inst = inst.deep_clone(&mut Forker { from: &callee.sites, into: &mut func.sites });
            inst.map_operands(value);
            inst.map_successors(target);
            inst.results = inst.results.iter().copied().map(value).collect();
            inst.origin = Origin::new(origins + inst.origin.index());
            match (&inst.op, exit) {
                (&Op::Return(Return { value: Some(result), .. }), _) => {
                    inst.op = Jump { target: rest, arguments: vec![result] }.into()
                }
                (Op::Return(_), Some(handler)) => inst.op = Jump { target: handler, arguments: Vec::new() }.into(),
                _ => {}
            }
            func[copy].insts.push(inst);
        }
    }
    func[block].insts.push(Inst::new(Jump { target: target(callee.entry), arguments }, origin));
}
