//! Gives each thread a copy of its path without the tests, and puts the function back into SSA form.

use rustc_hash::FxHashMap;
use sengi_dialects::graph::Point;
use sengi_dialects::low::*;
use sengi_dialects::site::{Forker, Sites};
use sengi_dialects::{Block, Function, Inst, Low, Value};
use smallvec::SmallVec;

use super::threads::Thread;
use crate::generic::variables::Variables;

/// A value that a thread has defined anew.
pub struct Copied {
    original: Value,
    copy: Value,
    /// How many uses in the original's own block the thread has passed. Those cannot be reached without the definition.
    uses: u32,
}

/// Gives the copies of the values that are still needed where some thread ends.
pub fn reroute(func: &mut Function<Low>, threads: &[Thread]) -> Vec<Copied> {
    if threads.is_empty() {
        return Vec::new();
    }
    let mut uses = func.per_value(0);
    for inst in func.insts() {
        inst.for_operands(|value| uses[value] += 1);
    }

    let (mut tails, mut copies) = (FxHashMap::default(), Vec::new());
    for thread in threads {
        let heat = func[thread.to.block].heat;
        let end = match thread.to {
            Point { block, index: 0 } => block,
            inside => *tails.entry(inside).or_insert_with(|| func.add_block(heat)),
        };
        let (join, start) = (thread.path[0].block, copy_path(func, thread, end, &mut copies));
        func[thread.from.block].insts[thread.from.index].map_successors(|to| if to == join { start } else { to });
    }

    let mut tails: Vec<_> = tails.into_iter().collect();
    tails.sort_unstable_by_key(|(at, _)| (at.block, at.index));
    for (at, tail) in tails.into_iter().rev() {
        func[tail].insts = func[at.block].insts.split_off(at.index);
        let jump = Inst::new(Jump { target: tail, arguments: Vec::new() }, func[tail].insts[0].origin);
        func[at.block].insts.push(jump);
    }

    let mut is_needed = func.per_value(false);
    for copied in &copies {
        is_needed[copied.original] |= copied.uses < uses[copied.original];
    }
    copies.retain(|copied| is_needed[copied.original]);
    copies
}

/// Gives the first block of the copy. It has one for each block of the path.
fn copy_path(func: &mut Function<Low>, Thread { from, path, .. }: &Thread, end: Block, all: &mut Vec<Copied>) -> Block {
    let (heat, first) = (func[from.block].heat.min(func[path[0].block].heat), all.len());
    let stretches: SmallVec<[_; 8]> = path.chunk_by(|one, next| one.block == next.block).collect();
    let blocks: SmallVec<[_; 8]> = stretches.iter().map(|_| func.add_block(heat)).chain([end]).collect();
    for (stretch, pair) in stretches.into_iter().zip(blocks.windows(2)) {
        let (original, block, target) = (stretch[0].block, pair[0], pair[1]);
        let own = all.len();
        for original in func[original].parameters.clone() {
            all.push(Copied { original, copy: func.add_parameter(block, func.values[original]), uses: 0 });
        }
        let mut arguments = Vec::new();
        for at in stretch {
            let mut inst = func[original].insts[at.index]
                .deep_clone(&mut Forker { from: &func.sites, into: &mut Sites::default() });
            inst.map_operands(|value| {
                let Some(index) = (first..all.len()).find(|&index| all[index].original == value) else { return value };
                all[index].uses += u32::from(index >= own);
                all[index].copy
            });
            match inst.op {
                Op::Jump(jump) => arguments = jump.arguments,
                Op::Branch(_) | Op::ExitIf(_) => {}
                _ => {
                    let copy = func.values.alloc(func.values[inst.results[0]]);
                    all.push(Copied { original: std::mem::replace(&mut inst.results[0], copy), copy, uses: 0 });
                    func[block].insts.push(inst);
                }
            }
        }
        let origin = func[original].insts[0].origin;
        func[block].insts.push(Inst::new(Jump { target, arguments }, origin));
    }
    blocks[0]
}

/// A value and its copies become one variable, which each use of the original reads.
pub fn merge_copies(func: &mut Function<Low>, copies: &[Copied], unwritten: Value) {
    let (mut variables, mut written, mut read) = (Variables::default(), func.per_value(None), func.per_value(None));
    for &Copied { original, copy, .. } in copies {
        let variable = *read[original].get_or_insert_with(|| variables.declare(func.values[original]));
        (written[original], written[copy]) = (Some(variable), Some(variable));
    }
    for block in func.block_ids() {
        let write = |variables: &mut Variables<Low>, values: &[Value], index| {
            let defined = values.iter().filter_map(|&value| Some((written[value]?, value)));
            for (variable, value) in defined {
                variables.write(variable, Point { block, index }, value);
            }
        };
        write(&mut variables, &func[block].parameters, 0);
        let mut insts = std::mem::take(&mut func[block].insts);
        for (index, inst) in insts.iter_mut().enumerate() {
            inst.map_operands(|value| read[value].map_or(value, |it| variables.read(func, it, Point { block, index })));
            write(&mut variables, &inst.results, index + 1);
        }
        func[block].insts = insts;
    }
    variables.finish(func, unwritten);
}
