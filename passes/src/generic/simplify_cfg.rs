//! Tidies the graph: skips empty blocks, drops unreachable ones and parameters that never vary, and joins a block
//! to its only predecessor.
//!
//! ```text
//! b0:     jump b1, (v1)        b0: return v1
//! b1(v2): jump b2, ()     =>
//! b2:     return v2
//! ```

use sengi_dialects::graph::Graph;
use sengi_dialects::ssa::{Branch, Jump};
use sengi_dialects::{Block, Branching, Function};

use super::dead_code::{arguments_at, retain_parameters};
use super::editor::Substitution;

pub fn simplify_cfg<D: Branching>(mut func: Function<D>) -> Function<D> {
    skip_empty_blocks(&mut func);
    let graph = remove_unreachable(&mut func);
    remove_constant_parameters(&mut func, &graph);
    join_blocks(&mut func, &graph);
    func
}

pub fn remove_unreachable<D: Branching>(func: &mut Function<D>) -> Graph {
    let graph = Graph::of(func);
    for block in func.block_ids().filter(|&block| !graph.reaches(block)) {
        func.remove_block(block);
    }
    graph
}

fn skip_empty_blocks<D: Branching>(func: &mut Function<D>) {
    const LONGEST_CHAIN: usize = 16;
    let forward = |&block: &Block| match &func[block].insts[..] {
        [only] if func[block].parameters.is_empty() => {
            only.get::<Jump>().filter(|it| it.arguments.is_empty()).map(|it| it.target)
        }
        _ => None,
    };
    let mut targets = func.per_block(func.entry);
    for block in func.block_ids() {
        targets[block] = std::iter::successors(Some(block), forward).take(LONGEST_CHAIN).last().unwrap_or(block);
    }
    for inst in func.insts_mut() {
        inst.map_successors(|block| targets[block]);
        if let Some(&Branch { yes, no, .. }) = inst.get()
            && yes == no
        {
            inst.op = Jump { target: yes, arguments: Vec::new() }.into();
        }
    }
}

fn remove_constant_parameters<D: Branching>(func: &mut Function<D>, graph: &Graph) {
    let mut substitution = Substitution::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &graph.order[1..] {
            let parameters = func[block].parameters.iter().copied().enumerate();
            let is_constant = |&(position, parameter): &_| {
                substitution.replace_if_agreed(parameter, arguments_at(func, graph, block, position))
            };
            let gone: Vec<_> = parameters.filter(is_constant).map(|(_, parameter)| parameter).collect();
            changed |= !gone.is_empty();
            retain_parameters(func, graph, block, |parameter| !gone.contains(&parameter));
        }
    }
    substitution.apply(func);
}

fn join_blocks<D: Branching>(func: &mut Function<D>, graph: &Graph) {
    for &block in &graph.order {
        while let Some(&Jump { target, .. }) = func[block].insts.last().and_then(|last| last.get())
            && graph.predecessors[target].len() == 1
            && func[target].heat == func[block].heat
        {
            let mut joined = std::mem::take(&mut func[target].insts);
            func[block].insts.pop();
            func[block].insts.append(&mut joined);
        }
    }
}
