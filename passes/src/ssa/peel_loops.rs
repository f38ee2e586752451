//! Puts a copy of a small loop's first round in front of it, if the loop has a guard that tests the same every round.
//!
//! ```text
//! loop { guard v1, int; work }   =>   guard v1, int; work
//!                                     loop { guard v1, int; work }
//! ```
//!
//! A guard cannot simply move, since its exit belongs to its place. But its copy now dominates it, so `cse` removes it.

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::tag::Tag;
use sengi_dialects::function::{Entity, Heat, Origin};
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::php::Typing;
use sengi_dialects::site::Forker;
use sengi_dialects::ssa::{Jump, Undefined};
use sengi_dialects::{Block, Effect, Function, Inst, Operation, Ssa, Value};

use crate::analysis::loops::{Loop, Loops};
use crate::generic::variables::Variables;

/// In instructions.
const LARGEST: usize = 120;

/// A loop that has been peeled.
struct Peeled {
    /// Those of the loop and of its copy.
    blocks: FxHashSet<Block>,
    /// Each value that the loop defines, and its copy.
    copies: FxHashMap<Value, Value>,
}

pub fn peel_loops(mut func: Function<Ssa>) -> Function<Ssa> {
    let graph = Graph::of(&func);
    let loops = Loops::of(&func, &graph);
    let chosen = loops.innermost().filter(|nest| is_worthwhile(&func, nest));
    let chosen: Vec<_> = chosen.filter_map(|nest| Some((nest, nest.preheader(&func, &graph)?))).collect();
    let peeled: Vec<_> = chosen.into_iter().map(|(nest, before)| peel(&mut func, nest, before)).collect();
    if !peeled.is_empty() {
        merge_definitions(&mut func, &peeled);
    }
    func
}

fn is_worthwhile(func: &Function<Ssa>, nest: &Loop) -> bool {
    let insts = || nest.blocks.iter().flat_map(|&block| &func[block].insts);
    if func[nest.header].heat != Heat::Hot || insts().count() > LARGEST {
        return false;
    }
    let is_quiet = insts().all(|inst| inst.effect(&func.values) < Effect::Writes);
    let mut varying: FxHashSet<_> = nest.blocks.iter().flat_map(|&block| &func[block].parameters).copied().collect();
    insts().any(|inst| {
        let mut is_invariant = inst.effect(&func.values) <= if is_quiet { Effect::Reads } else { Effect::Pure };
        inst.for_operands(|value| is_invariant &= !varying.contains(&value));
        if !is_invariant {
            varying.extend(&inst.results);
        }
        is_invariant && inst.exit.is_some() && inst.op.form().is_guard()
    })
}

fn peel(func: &mut Function<Ssa>, nest: &Loop, before: Block) -> Peeled {
    let mut targets: FxHashMap<_, _> =
        nest.blocks.iter().map(|&block| (block, func.add_block(func[block].heat))).collect();
    let (firsts, sites) = (targets.clone(), func.sites.clone());
    if let Some(jump) = func[before].insts.last_mut() {
        jump.map_successors(|header| firsts[&header]);
    }

    // The first round's ways back meet in a block of their own, so that the loop still has one way in.
    let entrance = func.add_block(Heat::Hot);
    let parameters = func[nest.header].parameters.clone();
    let arguments = parameters.into_iter().map(|it| func.add_parameter(entrance, func.values[it])).collect();
    let origin = func[nest.header].insts[0].origin;
    func[entrance].insts.push(Inst::new(Jump { target: nest.header, arguments }, origin));
    targets.insert(nest.header, entrance);

    let mut copies = FxHashMap::default();
    for &block in &nest.blocks {
        for parameter in func[block].parameters.clone() {
            copies.insert(parameter, func.add_parameter(firsts[&block], func.values[parameter]));
        }
        for index in 0..func[block].insts.len() {
            let mut inst =
                func.blocks[block].insts[index].deep_clone(&mut Forker { from: &sites, into: &mut func.sites });
            inst.map_operands(|value| copies.get(&value).copied().unwrap_or(value));
            inst.map_successors(|target| targets.get(&target).copied().unwrap_or(target));
            for result in &mut inst.results {
                *result = *copies.entry(*result).or_insert(func.values.alloc(func.values[*result]));
            }
            func[firsts[&block]].insts.push(inst);
        }
    }
    Peeled { blocks: firsts.into_iter().flat_map(<[Block; 2]>::from).collect(), copies }
}

/// What follows a loop may come from either of a value's two definitions.
fn merge_definitions(func: &mut Function<Ssa>, peeled: &[Peeled]) {
    let (entry, undefined) = (func.entry, func.values.alloc(Typing::exactly(Tag::Undef.into())));
    func[entry].insts.insert(0, Inst::new(Undefined {}, Origin::new(0)).defining(undefined));
    let (mut variables, mut variable_of) = (Variables::default(), func.per_value(None));
    for nest in peeled {
        for (&original, &copy) in &nest.copies {
            variable_of[original] = Some((variables.declare(func.values[original]), &nest.blocks));
            variable_of[copy] = variable_of[original];
        }
    }
    for block in func.block_ids() {
        let mut insts = std::mem::take(&mut func[block].insts);
        let mut defined = func[block].parameters.clone();
        for (index, inst) in insts.iter_mut().enumerate() {
            let here = Point { block, index };
            for value in defined.drain(..) {
                if let Some((variable, _)) = variable_of[value] {
                    variables.write(variable, here, value);
                }
            }
            inst.map_operands(|value| match variable_of[value] {
                Some((variable, inside)) if !inside.contains(&block) => variables.read(func, variable, here),
                _ => value,
            });
            defined.extend(&inst.results);
        }
        func[block].insts = insts;
    }
    variables.finish(func, undefined);
}
