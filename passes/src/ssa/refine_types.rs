//! Proves what kinds each value can have, and carries the predictions of `mir` along.
//!
//! Sources, such as loads and calls, keep the types that they were built with. Everything derived from them starts
//! with no kinds and grows by the transfer rules, along only those edges that the types so far leave open. So the
//! result is the least solution, and the edges that were never opened are removed.

use sengi_abi::literal::Literal;
use sengi_abi::operator::Comparison;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::{Heat, Table, Values};
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::php::Typing;
use sengi_dialects::php::rules::{self, Outlook};
use sengi_dialects::ssa::*;
use sengi_dialects::types::{Classes, Keys, Shape};
use sengi_dialects::{Block, Effect, Function, Has, Inst, Operation, Php, Value};

use crate::analysis::world::World;
use crate::generic::simplify_cfg::remove_unreachable;

type KindsOf<'a> = &'a dyn Fn(Value) -> Kinds;

const NOTHING: Typing = Typing::exactly(Shape::NEVER);

pub fn refine_types<D: Php>(mut func: Function<D>, world: &World<'_>) -> Function<D> {
    let graph = Graph::of(&func);
    let definitions = forget_derived_types(&mut func, &graph, world);
    let mut open = func.per_block(false);
    open[func.entry] = true;
    let mut values = std::mem::take(&mut func.values);
    let truth = |condition, values: &Values<Typing>| {
        decide::<D>(
            condition,
            &|value| definitions[value].map(|at: Point| &func[at.block].insts[at.index].op),
            values,
            world,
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
                if let Some(ty) = derive(inst, &values, world) {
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
                        None => [yes, no].into_iter().for_each(|target| reach(target, false)),
                    },
                    _ => inst.exit.filter(|_| may_exit(inst, &values)).into_iter().for_each(|exit| reach(exit, false)),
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

fn forget_derived_types<D: Php>(
    func: &mut Function<D>,
    graph: &Graph,
    world: &World<'_>,
) -> Table<Value, Option<Point>> {
    let mut definitions = func.per_value(None);
    for &block in &graph.order {
        if block != func.entry {
            func.blocks[block].parameters.iter().for_each(|&parameter| func.values[parameter] = NOTHING);
        }
        for (index, inst) in func.blocks[block].insts.iter().enumerate() {
            inst.results.iter().for_each(|&result| definitions[result] = Some(Point { block, index }));
            if derive(inst, &func.values, world).is_some() {
                let ty = &mut func.values[inst.results[0]];
                // What a reference is predicted to hold cannot be derived again.
                *ty = if inst.get::<Read>().is_some() { Typing { proven: Shape::NEVER, ..*ty } } else { NOTHING };
            }
        }
    }
    definitions
}

fn close_edges<D: Php>(func: &mut Function<D>, decided: Vec<(Block, Option<bool>)>) {
    for (block, truth) in decided {
        for inst in &mut func.blocks[block].insts {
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

fn may_exit<D: Php>(inst: &Inst<D>, values: &Values<Typing>) -> bool {
    inst.op.form().is_guard() || inst.effect(values) == Effect::Runs
}

/// The type of an instruction's first result, if it follows from its operands'.
fn derive<D: Php>(inst: &Inst<D>, values: &Values<Typing>, world: &World<'_>) -> Option<Typing> {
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
        _ if let Some((value, shape)) = narrowing::<D>(&inst.op) => {
            let ty = values[value];
            let narrow = |known: Shape| {
                if is_within(known.only(shape.kinds), shape, world) {
                    known.only(shape.kinds)
                } else {
                    known.meet(shape)
                }
            };
            Typing { proven: narrow(ty.proven), expected: narrow(ty.likely()) }
        }
        _ if let Some(Read { variable, .. }) = inst.get() => {
            let variable = values[*variable].proven;
            let indirect = Shape::of(rules::value_of(variable.kinds - Kinds::MIXED));
            Typing { proven: variable.only(Kinds::MIXED).join(indirect), expected: Shape::NEVER }
        }
        _ => return None,
    })
}

/// The operand and the shape of a `Narrow` or a `Guard`.
pub fn narrowing<D: Php>(op: &D::Op) -> Option<(Value, Shape)> {
    let narrow = op.get().map(|&Narrow { value, shape }| (value, shape));
    narrow.or_else(|| op.get().map(|&Guard { value, shape }| (value, shape)))
}

/// Whether every value of one shape has the other.
pub fn is_within(shape: Shape, bound: Shape, world: &World<'_>) -> bool {
    let classes_fit = match (shape.classes, bound.classes) {
        (Classes::None, _) | (_, Classes::Any) => true,
        (Classes::One(class), Classes::One(bound)) => world.extends(class, bound),
        (Classes::Two(first, second), Classes::One(bound)) => {
            world.extends(first, bound) && world.extends(second, bound)
        }
        (classes, bound) => classes == bound,
    };
    shape.is(bound.kinds) && classes_fit
}

/// Whether a bool is true, if its definition and the types tell.
pub fn decide<'a, D: Php>(
    condition: Value,
    definition: &dyn Fn(Value) -> Option<&'a D::Op>,
    values: &Values<Typing>,
    world: &World<'_>,
) -> Option<bool> {
    let op = definition(condition)?;
    match op.get() {
        Some(Not { value }) => decide::<D>(*value, definition, values, world).map(|holds| !holds),
        None => decide_op::<D>(op, values, world),
    }
}

pub fn decide_op<D: Php>(op: &D::Op, values: &Values<Typing>, world: &World<'_>) -> Option<bool> {
    let test = |value: Value, shape: Shape| match values[value].proven {
        known if !known.may_be(shape.kinds) => Some(false),
        known => is_within(known, shape, world).then_some(true),
    };
    match () {
        _ if let Some(&Const { value: Literal::Bool(holds) }) = op.get() => Some(holds),
        _ if let Some(&Is { value, shape }) = op.get() => test(value, shape),
        _ if let Some(InstanceOf { value, class }) = op.get() => match class.id() {
            Some(class) => test(*value, Shape::object(class)),
            None => test(*value, Shape::of(Kinds::OBJECT)).filter(|holds| !holds),
        },
        _ if let Some(&Compare { op: Comparison::Identical, left, right }) = op.get() => {
            (!values[left].proven.may_be(values[right].proven.kinds)).then_some(false)
        }
        _ => None,
    }
}
