//! Keeps the parts of local tuples, objects, closures and references in SSA values, and builds the whole only on the
//! edges that leave hot code.
//!
//! Promoting one value can make local those that were stored in it, so the pass goes round a few times.

use rustc_hash::FxHashMap;
use sengi_abi::literal::Literal;
use sengi_abi::operator::Action;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::escape::*;
use sengi_dialects::facts::Facts;
use sengi_dialects::function::{Entity, Heat, Origin};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::{Allocation, AllocationKind, EscapeClass, EscapeRoute, Placement, Primitive, Typing};
use sengi_dialects::types::Shape;
use sengi_dialects::{Block, Escape, Function, Inst, Value};

use super::classify_escapes::{Escapes, Layout, reclassify};
use super::fold_rules::Rules;
use crate::analysis::liveness::{LiveIn, live_in_through};
use crate::analysis::world::World;
use crate::generic::const_fold::const_fold;
use crate::generic::dead_code::dead_code;
use crate::generic::editor::Cursor;
use crate::generic::simplify_cfg::simplify_cfg;
use crate::generic::variables::{Variable, Variables};
use crate::ssa::refine_types::refine_types;
use crate::ssa::split_results::part_types;

const MOST_ROUNDS: usize = 3;

/// The facts are used up: the sites that this adds have none.
pub fn promote(mut func: Function<Escape>, facts: Facts<Escapes>, world: &World<'_>) -> Function<Escape> {
    let mut escapes = facts.escape;
    for _ in 0..MOST_ROUNDS {
        if !escapes.has_locals() {
            break;
        }
        let refined = refine_types(promote_locals(func, &escapes, world), world);
        func = dead_code(const_fold(simplify_cfg(refined), &Rules(world)));
        escapes = reclassify(&mut func, world);
    }
    func
}

#[derive(Clone)]
struct Promoted {
    what: Allocation,
    parts: Vec<Variable>,
    /// The whole, where it has been built.
    built: Variable,
}

struct Promoter<'a> {
    cursor: Cursor<Escape>,
    world: &'a World<'a>,
    escapes: &'a Escapes,
    variables: Variables<Escape>,
    promoted: FxHashMap<Value, Promoted>,
    live: LiveIn,
    /// By the block that they go on to.
    landings: FxHashMap<Block, Block>,
}

fn promote_locals(mut func: Function<Escape>, escapes: &Escapes, world: &World<'_>) -> Function<Escape> {
    let graph = Graph::of(&func);
    let live = live_in_through(&func, &graph, |value| escapes.layout(value).map(|_| value));
    let (mut variables, anything) = (Variables::default(), Typing::exactly(Shape::of(Kinds::VARIABLE)));
    let promoted = |value| {
        let Layout { what, parts } = escapes.layout(value)?;
        let parts = (0..*parts).map(|_| variables.declare(anything)).collect();
        Some((value, Promoted { what: what.clone(), parts, built: variables.declare(func.values[value]) }))
    };
    let promoted = (0..func.values.len()).map(Value::new).filter_map(promoted).collect();
    let (entry, undefined) = (func.entry, func.values.alloc(Typing::exactly(Tag::Undef.into())));
    func[entry].insts.insert(0, Inst::new(Undefined {}, Origin::new(0)).defining(undefined));

    let cursor = Cursor::new(func);
    let mut promoter = Promoter { cursor, world, escapes, variables, promoted, live, landings: FxHashMap::default() };
    for &block in &graph.order {
        promoter.cursor.block = block;
        for inst in std::mem::take(&mut promoter.cursor.func[block].insts) {
            promoter.cursor.origin = inst.origin;
            if promoter.cursor.heat() == Heat::Hot { promoter.hot(inst) } else { promoter.elsewhere(inst) }
        }
    }
    let mut func = promoter.cursor.func;
    graph.order.iter().for_each(|&block| func[block].parameters.retain(|&it| escapes.layout(it).is_none()));
    promoter.variables.finish(&mut func, undefined);
    func
}

impl Promoter<'_> {
    fn get(&mut self, variable: Variable) -> Value {
        let here = self.cursor.here();
        self.variables.read(&mut self.cursor.func, variable, here)
    }

    fn set(&mut self, variable: Variable, value: Value) {
        self.variables.write(variable, self.cursor.here(), value);
    }

    fn parts(&mut self, whole: Value) -> Vec<Value> {
        self.promoted[&whole].parts.clone().into_iter().map(|part| self.get(part)).collect()
    }

    fn set_parts(&mut self, whole: Value, values: Vec<Value>) {
        self.promoted[&whole].parts.clone().into_iter().zip(values).for_each(|(part, value)| self.set(part, value));
    }

    fn built(&mut self, value: Value) -> Value {
        self.promoted.get(&value).map(|it| it.built).map_or(value, |built| self.get(built))
    }

    /// Gives a result its value, which has its shape unless there is an exit to take.
    fn define(&mut self, result: Value, value: Value, exit: Option<Block>) {
        let shape = self.cursor.func.values[result].proven;
        let op: Op = match exit {
            Some(_) => Guard { value, shape: Shape::of(shape.kinds) }.into(),
            None => Narrow { value, shape }.into(),
        };
        self.cursor.append(Inst::new(op, self.cursor.origin).defining(result).exiting(exit));
    }

    fn hot(&mut self, mut inst: Inst<Escape>) {
        if let Op::Jump(jump) = inst.op {
            return self.jump(jump);
        }
        inst.map_successors(|target| self.landing(target));
        if let Some((whole, part)) = self.escapes.access(&inst.op) {
            return self.access(inst, self.promoted[&whole].parts[part]);
        }
        match &inst.op {
            Op::Allocate(Allocate { site, what, operands, .. }) if self.promoted.contains_key(&inst.results[0]) => {
                let mut parts = operands.clone();
                if *what == Allocation::Reference {
                    let content = Read { variable: parts[0], name: None };
                    parts[0] = self.cursor.emit(content, Typing::exactly(Shape::of(Kinds::MIXED)));
                }
                self.set_parts(inst.results[0], parts);
                let placement = Placement { kind: None, obstacle: None, at: Some((inst.origin, Heat::Hot)) };
                self.cursor.func.sites.place(site, placement);
                self.cursor.func.discard(inst);
            }
            Op::EndLifetime(EndLifetime { value }) if self.promoted.contains_key(value) => {}
            Op::Apply(Apply { op: Primitive::Length, operands })
                if let Some(whole) = self.promoted.get(&operands[0]) =>
            {
                let op = Const { value: Literal::Int(whole.parts.len() as i64) }.into();
                self.cursor.append(Inst { op, ..inst });
            }
            &Op::Dismantle(Dismantle { value, .. }) if self.promoted.contains_key(&value) => {
                for (&result, part) in inst.results.iter().zip(self.parts(value)) {
                    let defined = Guard { value: part, shape: Shape::of(Kinds::MIXED) };
                    let part = self.cursor.emit_exiting(defined, Typing::exactly(Shape::of(Kinds::MIXED)), inst.exit);
                    self.define(result, part, None);
                }
            }
            _ => self.cursor.append(inst),
        }
    }

    fn access(&mut self, mut inst: Inst<Escape>, part: Variable) {
        let old = self.get(part);
        match &mut inst.op {
            &mut Op::Exchange(Exchange { value, .. }) => {
                inst.results.iter().for_each(|&result| self.define(result, old, None));
                self.set(part, value);
            }
            // Nothing uses the first result of a write through a fresh reference: it is the reference.
            Op::Modify(Modify { variable, keys, action, operand }) => {
                if *action == Action::Assign && keys.is_empty() {
                    inst.results[1..].iter().for_each(|&result| self.define(result, *operand, None));
                    return self.set(part, *operand);
                }
                let content = Typing::exactly(Shape::of(Kinds::MIXED));
                *variable = self.cursor.emit(Narrow { value: old, shape: content.proven }, content);
                inst.results[0] = self.cursor.func.values.alloc(content);
                let new = inst.results[0];
                self.cursor.append(inst);
                self.set(part, new);
            }
            _ => self.define(inst.results[0], old, inst.exit),
        }
    }

    fn jump(&mut self, Jump { target, mut arguments }: Jump) {
        let heat = self.cursor.func[target].heat;
        if heat == Heat::Hot {
            return self.enter(target, arguments, |this, argument, _| this.parts(argument));
        }
        let mut needed: Vec<_> =
            arguments.iter().filter(|it| self.promoted.contains_key(it)).chain(&self.live[target]).copied().collect();
        needed.sort_unstable();
        needed.dedup();
        if !needed.is_empty() {
            let landing = self.cursor.func.add_block(heat);
            self.cursor.continue_in(landing);
            needed.into_iter().for_each(|whole| self.build(whole));
            arguments.iter_mut().for_each(|argument| *argument = self.built(*argument));
        }
        self.cursor.push(Jump { target, arguments });
    }

    /// Jumps into hot code. A promoted parameter takes the parts of its argument instead.
    fn enter(&mut self, target: Block, arguments: Vec<Value>, parts: impl Fn(&mut Self, Value, Value) -> Vec<Value>) {
        let pairs = arguments.into_iter().zip(self.cursor.func[target].parameters.clone());
        let (split, whole): (Vec<_>, Vec<_>) = pairs.partition(|(_, parameter)| self.promoted.contains_key(parameter));
        let moves: Vec<_> = split.into_iter().map(|(argument, to)| (to, parts(self, argument, to))).collect();
        moves.into_iter().for_each(|(parameter, parts)| self.set_parts(parameter, parts));
        self.cursor.push(Jump { target, arguments: whole.into_iter().map(|(argument, _)| argument).collect() });
    }

    fn elsewhere(&mut self, mut inst: Inst<Escape>) {
        inst.map_operands(|value| self.built(value));
        match inst.op {
            Op::Jump(Jump { target, arguments }) => self.enter(target, arguments, Self::dismantle),
            _ => self.cursor.append(inst),
        }
    }

    /// Takes apart what is about to re-enter a fast loop.
    fn dismantle(&mut self, value: Value, parameter: Value) -> Vec<Value> {
        let Promoted { what, parts, .. } = self.promoted[&parameter].clone();
        let insts = &self.cursor.func[self.cursor.block].insts;
        let exit = insts.iter().find(|inst| matches!(inst.op, Op::Reentry(_))).and_then(|reentry| reentry.exit);
        let shape = what.tested_shape();
        let value = self.cursor.emit_exiting(Guard { value, shape }, Typing::exactly(shape), exit);
        let types = part_types(&what, parts.iter().map(|_| Shape::NEVER), self.world).unwrap_or_default();
        self.cursor.emit_all(Dismantle { value, what }, types, exit).to_vec()
    }

    /// A block that builds the values which code that is not hot goes on to use.
    fn landing(&mut self, target: Block) -> Block {
        let heat = self.cursor.func[target].heat;
        if heat == Heat::Hot || self.live[target].is_empty() {
            return target;
        }
        self.landings.get(&target).copied().unwrap_or_else(|| {
            let landing = self.cursor.func.add_block(heat);
            let resume = std::mem::replace(&mut self.cursor.block, landing);
            self.live[target].clone().into_iter().for_each(|whole| self.build(whole));
            self.cursor.jump(target);
            self.cursor.block = resume;
            *self.landings.entry(target).or_insert(landing)
        })
    }

    fn build(&mut self, whole: Value) {
        let (Promoted { what, built, .. }, operands) = (self.promoted[&whole].clone(), self.parts(whole));
        let (func, ty) = (&mut self.cursor.func, Typing::exactly(what.shape()));
        let site = func.sites.mint(what.kind(), func.origins[self.cursor.origin].line);
        let (class, kind) = (EscapeClass::Escapes(EscapeRoute::Merged), AllocationKind::RcHeap);
        let value = self.cursor.emit(Allocate { site, what, operands, class, kind }, ty);
        self.set(built, value);
    }
}
