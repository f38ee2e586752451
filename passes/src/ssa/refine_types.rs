//! Proves what kinds each value can have, and carries the predictions of `mir` along.
//!
//! ```text
//! b1(v1: unknown):  v2: unknown = binary mul, v1, 2.5      =>    b1(v1: float):  v2: float = binary mul, v1, 2.5
//! ```
//!
//! Sources, such as loads and calls, keep the types that they were built with. Everything derived from them starts
//! with no kinds and grows by the transfer rules, along only those edges that the types so far leave open. So the
//! result is the least solution, and the edges that were never opened are removed.

use sengi_abi::entry::Entry;
use sengi_abi::literal::Literal;
use sengi_abi::operator::Comparison;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::{Heat, Table, Values};
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::php::rules::{self, Outlook};
use sengi_dialects::php::{Class, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::types::{Keys, Shape};
use sengi_dialects::{Block, Effect, Function, Has, Inst, Operation, Ssa, Value};

use crate::analysis::hierarchy::Ancestry;
use crate::generic::simplify_cfg::remove_unreachable;

type KindsOf<'a> = &'a dyn Fn(Value) -> Kinds;

const NOTHING: Typing = Typing::exactly(Shape::NEVER);

pub fn refine_types(mut func: Function<Ssa>, ancestry: &dyn Ancestry) -> Function<Ssa> {
    let graph = Graph::of(&func);
    let definitions = forget_derived_types(&mut func, &graph, ancestry);
    let mut open = func.per_block(false);
    open[func.entry] = true;
    let mut values = std::mem::take(&mut func.values);
    let truth = |condition, values: &Values<Typing>| {
        decide(
            condition,
            &|value| definitions[value].map(|at: Point| &func[at.block].insts[at.index].op),
            values,
            ancestry,
        )
    };

    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &graph.order {
            if !open[block] {
                continue;
            }
            // Only what an earlier block can see calls for another round.
            let mut reach = |target: Block, grew: bool| {
                let opened = !std::mem::replace(&mut open[target], true);
                changed |= (grew || opened) && graph.rank(target) <= graph.rank(block);
            };
            for inst in &func[block].insts {
                if let Some(ty) = derive(inst, &values, ancestry) {
                    widen(&mut values[inst.results[0]], ty);
                }
                match (inst.get(), inst.get()) {
                    (Some(Jump { target, arguments }), _) => {
                        let is_rare = func[block].heat == Heat::Cold && func[*target].heat != Heat::Cold;
                        let mut grew = false;
                        for (&argument, &parameter) in arguments.iter().zip(&func[*target].parameters) {
                            let ty = values[argument];
                            grew |= widen(
                                &mut values[parameter],
                                Typing { expected: if is_rare { Shape::NEVER } else { ty.likely() }, ..ty },
                            );
                        }
                        reach(*target, grew);
                    }
                    (_, Some(&Branch { condition, yes, no })) => match truth(condition, &values) {
                        Some(holds) => reach(if holds { yes } else { no }, false),
                        None => {
                            reach(yes, false);
                            reach(no, false);
                        }
                    },
                    _ => {
                        if let Some(exit) = inst.exit
                            && may_exit(inst, &values)
                        {
                            reach(exit, false);
                        }
                    }
                }
            }
        }
    }

    let last_truth = |block: Block| truth(func[block].insts.last()?.get::<Branch>()?.condition, &values);
    let decided: Vec<_> = graph.order.iter().map(|&block| (block, last_truth(block))).collect();
    func.values = values;
    close_edges(&mut func, decided);
    func
}

fn forget_derived_types(
    func: &mut Function<Ssa>,
    graph: &Graph,
    ancestry: &dyn Ancestry,
) -> Table<Value, Option<Point>> {
    let mut definitions = func.per_value(None);
    for &block in &graph.order {
        if block != func.entry {
            for &parameter in &func.blocks[block].parameters {
                func.values[parameter] = NOTHING;
            }
        }
        for (index, inst) in func.blocks[block].insts.iter().enumerate() {
            for &result in &inst.results {
                definitions[result] = Some(Point { block, index });
            }
            if derive(inst, &func.values, ancestry).is_some() {
                let ty = &mut func.values[inst.results[0]];
                // What a reference is predicted to hold cannot be derived again.
                *ty =
                    if variable_read_by(&inst.op).is_some() { Typing { proven: Shape::NEVER, ..*ty } } else { NOTHING };
            }
        }
    }
    definitions
}

fn close_edges(func: &mut Function<Ssa>, decided: Vec<(Block, Option<bool>)>) {
    for (block, truth) in decided {
        for inst in &mut func.blocks[block].insts {
            // The cold form has no later pass that would drop the call.
            if let Some(value) = variable_read_by(&inst.op)
                && inst.get::<Runtime>().is_some()
                && Kinds::MIXED.contains(func.values[value].proven.kinds)
            {
                inst.op = Narrow { value, shape: Shape::of(Kinds::MIXED) }.into();
            }
            if !may_exit(inst, &func.values) {
                inst.exit = None;
            }
            if let (Some(&Branch { yes, no, .. }), Some(holds)) = (inst.get(), truth) {
                inst.op = Jump { target: if holds { yes } else { no }, arguments: Vec::new() }.into();
            }
        }
    }
    remove_unreachable(func);
}

fn widen(known: &mut Typing, more: Typing) -> bool {
    let joined = Typing { proven: known.proven.join(more.proven), expected: known.expected.join(more.expected) };
    std::mem::replace(known, joined) != joined
}

fn may_exit(inst: &Inst<Ssa>, values: &Values<Typing>) -> bool {
    inst.op.form().is_guard() || inst.effect(values) == Effect::Runs
}

/// The type of an instruction's first result, if it follows from its operands'.
fn derive(inst: &Inst<Ssa>, values: &Values<Typing>, ancestry: &dyn Ancestry) -> Option<Typing> {
    let by_rule = |rule: &dyn Fn(KindsOf<'_>, Outlook) -> Kinds| Typing {
        proven: Shape::of(rule(&|value| values[value].proven.kinds, Outlook::Certain)),
        expected: Shape::of(rule(&|value| values[value].likely().kinds, Outlook::Usual)),
    };
    Some(match () {
        _ if let Some(it) = inst.get::<Binary>() => {
            by_rule(&|kinds, outlook| rules::binary(it.op, kinds(it.left), kinds(it.right), outlook))
        }
        _ if let Some(it) = inst.get::<Modify>() => {
            let Typing { proven, expected } = by_rule(&|kinds, outlook| {
                rules::modified(kinds(it.variable), it.keys.len(), it.action, kinds(it.operand), outlook)
            });
            // A write usually overwrites an element of a list, or appends one.
            let is_listed = values[it.variable].expected.keys == Keys::List && expected.may_be(Kinds::ARRAY);
            Typing { proven, expected: if is_listed { Shape { keys: Keys::List, ..expected } } else { expected } }
        }
        _ if let Some((value, shape)) = narrowing(&inst.op) => {
            let ty = values[value];
            let narrow = |known: Shape| {
                if ancestry.is_within(known.only(shape.kinds), shape) {
                    known.only(shape.kinds)
                } else {
                    known.meet(shape)
                }
            };
            Typing { proven: narrow(ty.proven), expected: narrow(ty.likely()) }
        }
        _ if let Some(variable) = variable_read_by(&inst.op) => {
            let variable = values[variable].proven;
            let indirect = Shape::of(rules::value_of(variable.kinds - Kinds::MIXED));
            Typing { proven: variable.only(Kinds::MIXED).join(indirect), expected: Shape::NEVER }
        }
        _ => return None,
    })
}

fn variable_read_by(op: &Op) -> Option<Value> {
    match op {
        Op::Read(Read { variable, .. }) => Some(*variable),
        Op::Runtime(Runtime { entry: Entry::ReadVariable, operands }) => Some(operands[0]),
        _ => None,
    }
}

/// The operand and the shape of a `Narrow` or a `Guard`.
pub fn narrowing(op: &Op) -> Option<(Value, Shape)> {
    let narrow = op.get().map(|&Narrow { value, shape }| (value, shape));
    narrow.or_else(|| op.get().map(|&Guard { value, shape }| (value, shape)))
}

/// Whether a bool is true, if its definition and the types tell.
pub fn decide<'a>(
    condition: Value,
    definition: &dyn Fn(Value) -> Option<&'a Op>,
    values: &Values<Typing>,
    ancestry: &dyn Ancestry,
) -> Option<bool> {
    let op = definition(condition)?;
    match op.get() {
        Some(Not { value }) => decide(*value, definition, values, ancestry).map(|holds| !holds),
        None => decide_op(op, values, ancestry),
    }
}

pub fn decide_op(op: &Op, values: &Values<Typing>, ancestry: &dyn Ancestry) -> Option<bool> {
    let test = |value: Value, shape: Shape| match values[value].proven {
        known if !known.may_be(shape.kinds) => Some(false),
        known => ancestry.is_within(known, shape).then_some(true),
    };
    // Only a true answer depends on the class, and an instance of a declaration is one of its name.
    let likely = |class: &Class| if let Class::Named(name) = class { ancestry.likely_class(name) } else { None };
    match () {
        _ if let Some(&Const { value: Literal::Bool(holds) }) = op.get() => Some(holds),
        _ if let Some(&Is { value, shape }) = op.get() => test(value, shape),
        _ if let Some(InstanceOf { value, class }) = op.get() => match class.id().or_else(|| likely(class)) {
            Some(class) => test(*value, Shape::object(class)),
            None => test(*value, Shape::of(Kinds::OBJECT)).filter(|holds| !holds),
        },
        _ if let Some(&Compare { op: Comparison::Identical, left, right }) = op.get() => {
            (!values[left].proven.may_be(values[right].proven.kinds)).then_some(false)
        }
        _ => None,
    }
}
