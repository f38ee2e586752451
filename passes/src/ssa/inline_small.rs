//! Replaces direct calls of small functions by their bodies, and then the calls that this brings in.
//!
//! Sites are forked, and positions are chained to the call's, so stack traces still show the callee.

use rustc_hash::FxHashMap;
use sengi_abi::literal::Bytes;
use sengi_abi::program::Position;
use sengi_dialects::function::{Entity, Heat, Origin};
use sengi_dialects::graph::Point;
use sengi_dialects::site::Forker;
use sengi_dialects::ssa::*;
use sengi_dialects::{Block, Function, Inst, Ssa, Value};

use crate::analysis::world::World;
use crate::generic::editor::split_block;
use crate::mir::monomorphize::is_copy;

/// In instructions that are not cold.
const LARGEST_CALLEE: usize = 70;
pub(super) const LARGEST_CALLER: usize = 1200;
const DEEPEST: usize = 4;

/// The functions that are worth inlining, by symbol.
pub struct Inlinable(FxHashMap<Bytes, (Function<Ssa>, usize)>);

impl Inlinable {
    pub fn among<'a>(functions: impl IntoIterator<Item = &'a Function<Ssa>>, world: &World<'_>) -> Inlinable {
        // On a throw, the caller's temporaries would be released before the callee's variables, and destructors tell.
        let needs_frame = |inst: &Inst<Ssa>| match inst.op {
            Op::SaveContext(_) => true,
            Op::EndLifetime(_) => world.usage.has_destructors,
            _ => false,
        };
        let candidate = |func: &Function<Ssa>| {
            let size = warm_size(func);
            let fits = is_copy(func) && size <= LARGEST_CALLEE && !func.insts().any(needs_frame);
            fits.then(|| (func.name.as_ref().into(), (func.deep_clone(), size)))
        };
        Inlinable(functions.into_iter().filter_map(candidate).collect())
    }
}

/// Drops the specialised copies that nothing calls, usually because every call was inlined.
pub fn drop_uncalled(functions: Vec<Function<Ssa>>) -> Vec<Function<Ssa>> {
    let by_name: FxHashMap<_, _> =
        functions.iter().enumerate().map(|(index, func)| (func.name.as_bytes(), index)).collect();
    let mut is_called = vec![false; functions.len()];
    let mut pending: Vec<_> = (0..functions.len()).filter(|&index| !is_copy(&functions[index])).collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_called[index], true) {
            pending.extend(functions[index].insts().filter_map(|inst| by_name.get(&*inst.get::<CallDirect>()?.symbol)));
        }
    }
    functions.into_iter().zip(is_called).filter_map(|(func, is_called)| is_called.then_some(func)).collect()
}

pub(super) fn warm_size(func: &Function<Ssa>) -> usize {
    let counts = |inst: &&Inst<Ssa>| !matches!(inst.op, Op::Const(_) | Op::Undefined(_) | Op::Narrow(_) | Op::Jump(_));
    func.blocks
        .iter()
        .filter(|(_, block)| block.heat != Heat::Cold)
        .flat_map(|(_, block)| &block.insts)
        .filter(counts)
        .count()
}

pub fn inline_small(mut func: Function<Ssa>, inlinable: &Inlinable) -> Function<Ssa> {
    let mut size = warm_size(&func);
    // Each block with the functions that it has been inlined through.
    let mut pending: std::collections::VecDeque<_> =
        func.block_ids().map(|block| (block, vec![func.name.clone()])).collect();
    while let Some((block, chain)) = pending.pop_front() {
        let candidate = |(index, inst): (usize, &Inst<Ssa>)| {
            let (callee, cost) = inlinable.0.get(&inst.get::<CallDirect>()?.symbol)?;
            (size + cost <= LARGEST_CALLER && !chain.contains(&callee.name)).then_some((index, callee, cost))
        };
        let is_eligible = func[block].heat == Heat::Hot && chain.len() <= DEEPEST;
        let Some((index, callee, cost)) =
            func[block].insts.iter().enumerate().filter(|_| is_eligible).find_map(candidate)
        else {
            continue;
        };
        size += cost;
        let rest = split_block(&mut func, Point { block, index: index + 1 });
        let first_new = func.blocks.len();
        splice(&mut func, block, callee, rest);
        let deeper = [&chain[..], std::slice::from_ref(&callee.name)].concat();
        pending.extend(func.block_ids().skip(first_new).map(|block| (block, deeper.clone())));
        pending.push_front((rest, chain));
    }
    func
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
    callee.values.iter().for_each(|(_, &ty)| _ = func.values.alloc(ty));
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
            inst.results.iter_mut().for_each(|result| *result = value(*result));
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
