//! Removes instructions whose results are unused and which have no effect and no exit.
//!
//! ```text
//! v2 = add v1, v1
//! v3 = mul v2, v2   =>
//! return v1              return v1
//! ```
//!
//! Block parameters count as instructions, so a dead loop counter goes too.
//! Unreachable blocks are left to `simplify_cfg`.

use sengi_dialects::function::Table;
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::ssa::Jump;
use sengi_dialects::{Block, Branching, Effect, Function, Has, Inst, Value};

#[derive(Clone, Copy)]
enum Definition {
    Result(Point),
    Parameter(Block, usize),
}

pub fn dead_code<D: Branching>(mut func: Function<D>) -> Function<D> {
    let graph = Graph::of(&func);
    let live = mark_live(&func, &graph);
    for &block in &graph.order {
        let keep: Vec<_> =
            func[block].insts.iter().map(|it| is_root(it, &func) || it.results.iter().any(|&it| live[it])).collect();
        func.retain(block, |index, _| keep[index]);
        if block != func.entry {
            retain_parameters(&mut func, &graph, block, |parameter| live[parameter]);
        }
    }
    func
}

fn is_root<D: Branching>(inst: &Inst<D>, func: &Function<D>) -> bool {
    inst.exit.is_some() || inst.is_terminator() || inst.effect(&func.values) >= Effect::Writes
}

fn mark_live<D: Branching>(func: &Function<D>, graph: &Graph) -> Table<Value, bool> {
    let mut definitions = func.per_value(None);
    let mut pending = Vec::new();
    for &block in &graph.order {
        for (position, &parameter) in func[block].parameters.iter().enumerate() {
            definitions[parameter] = Some(Definition::Parameter(block, position));
        }
        for (index, inst) in func[block].insts.iter().enumerate() {
            if !is_root(inst, func) {
                for &result in &inst.results {
                    definitions[result] = Some(Definition::Result(Point { block, index }));
                }
            } else if inst.get::<Jump>().is_none() {
                inst.for_operands(|value| pending.push(value));
            }
        }
    }

    let mut live = func.per_value(false);
    while let Some(value) = pending.pop() {
        if live[value] {
            continue;
        }
        match definitions[value] {
            Some(Definition::Result(at)) => func[at.block].insts[at.index].for_operands(|value| pending.push(value)),
            Some(Definition::Parameter(block, position)) => pending.extend(arguments_at(func, graph, block, position)),
            None => {}
        }
        live[value] = true;
    }
    live
}

/// What each jump to a block passes for one of its parameters.
pub fn arguments_at<D: Branching>(
    func: &Function<D>,
    graph: &Graph,
    block: Block,
    position: usize,
) -> impl Iterator<Item = Value> {
    let jumps = graph.predecessors[block].iter().filter_map(|from| func[from.block].insts.last()?.get::<Jump>());
    jumps.map(move |jump| jump.arguments[position])
}

/// Removes the parameters that fail a test, and what is passed for them.
pub fn retain_parameters<D: Branching>(
    func: &mut Function<D>,
    graph: &Graph,
    block: Block,
    keep: impl Fn(Value) -> bool,
) {
    if func[block].parameters.iter().all(|&parameter| keep(parameter)) {
        return;
    }
    let parameters = std::mem::take(&mut func[block].parameters);
    for from in &graph.predecessors[block] {
        if let Some(Jump { arguments, .. }) = func[from.block].insts.last_mut().and_then(|last| last.op.get_mut()) {
            let mut parameters = parameters.iter();
            arguments.retain(|_| parameters.next().is_some_and(|&parameter| keep(parameter)));
        }
    }
    func[block].parameters = parameters.into_iter().filter(|&parameter| keep(parameter)).collect();
}
