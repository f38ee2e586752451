//! Keeps the parts of local tuples, objects and references in SSA values, and builds the whole only on the
//! edges that leave hot code.
//!
//! ```text
//! v1 = take_id                                    v1 = take_id
//! v2 = new instance, (v1, v7, v8)         =>      v4 = binary add, v7, v8
//! v3 = load v2, +32                               end_lifetime v1
//! v4 = binary add, v3, v8
//! end_lifetime v2
//! ```
//!
//! What a program can tell of an object's life stays: its parts live as long as it would have, and its id is one of them.
//! Promoting one value can make local those that were stored in it, so the pass goes round a few times.

use rustc_hash::FxHashMap;
use sengi_abi::literal::Literal;
use sengi_abi::operator::Action;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::facts::Analyzed;
use sengi_dialects::function::{Entity, Heat, Origin};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::{Allocation, Placement, Primitive, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;
use sengi_dialects::{Block, Function, Inst, Ssa, Value};

use super::classify_escapes::{Escapes, Layout, reclassify};
use super::fold_rules::Rules;
use super::refine_types::refine_types;
use super::shorten_lifetimes::shorten_lifetimes;
use super::split_results::part_types;
use crate::analysis::hierarchy::Layouts;
use crate::generic::const_fold::const_fold;
use crate::generic::dead_code::dead_code;
use crate::generic::editor::Cursor;
use crate::generic::simplify_cfg::simplify_cfg;
use crate::generic::variables::{Variable, Variables};

/// Enough for an object in an object in a tuple.
const MOST_ROUNDS: usize = 3;

pub fn promote(mut analyzed: Analyzed<Ssa, Escapes>, layouts: &dyn Layouts) -> Function<Ssa> {
    for _ in 0..MOST_ROUNDS {
        if !analyzed.facts().escape.has_locals() {
            break;
        }
        let func = analyzed.edit(|func, facts| promote_locals(func, &facts.escape, layouts));
        let func = const_fold(simplify_cfg(refine_types(func, layouts)), &Rules(layouts));
        analyzed = reclassify(dead_code(shorten_lifetimes(dead_code(func))), layouts);
    }
    analyzed.forget()
}

#[derive(Clone)]
struct Promoted {
    what: Allocation,
    parts: Vec<Variable>,
    /// The whole, where it has been built. For an object this is its first part, so until then it is the id.
    built: Variable,
}

struct Promoter<'a> {
    cursor: Cursor<Ssa>,
    layouts: &'a dyn Layouts,
    escapes: &'a Escapes,
    variables: Variables<Ssa>,
    promoted: FxHashMap<Value, Promoted>,
    /// By the block that they go on to.
    landings: FxHashMap<Block, Block>,
}

fn promote_locals(mut func: Function<Ssa>, escapes: &Escapes, layouts: &dyn Layouts) -> Function<Ssa> {
    let graph = Graph::of(&func);
    let (mut variables, anything) = (Variables::default(), Typing::exactly(Shape::of(Kinds::VARIABLE | Kinds::ID)));
    let promoted = |value| {
        let Layout { what, parts } = escapes.layout(value)?;
        let parts: Vec<_> = (0..*parts).map(|_| variables.declare(anything)).collect();
        let built = if let Allocation::Instance(_) = what { parts[0] } else { variables.declare(func.values[value]) };
        Some((value, Promoted { what: what.clone(), parts, built }))
    };
    let promoted = (0..func.values.len()).map(Value::new).filter_map(promoted).collect();
    let (entry, undefined) = (func.entry, func.values.alloc(Typing::exactly(Tag::Undef.into())));
    func[entry].insts.insert(0, Inst::new(Undefined {}, Origin::new(0)).defining(undefined));

    let cursor = Cursor::new(func);
    let mut promoter = Promoter { cursor, layouts, escapes, variables, promoted, landings: FxHashMap::default() };
    for &block in &graph.order {
        promoter.cursor.block = block;
        for inst in std::mem::take(&mut promoter.cursor.func[block].insts) {
            promoter.cursor.origin = inst.origin;
            if promoter.cursor.heat() == Heat::Hot { promoter.hot(inst) } else { promoter.elsewhere(inst) }
        }
    }
    let mut func = promoter.cursor.func;
    for &block in &graph.order {
        func[block].parameters.retain(|&parameter| escapes.layout(parameter).is_none());
    }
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
        for (part, value) in self.promoted[&whole].parts.clone().into_iter().zip(values) {
            self.set(part, value);
        }
    }

    fn built(&mut self, value: Value) -> Value {
        self.promoted.get(&value).map(|it| it.built).map_or(value, |built| self.get(built))
    }

    /// Keeps alive up to here what the whole would have: its contents, and then an object's id.
    fn keep_parts(&mut self, whole: Value) {
        let mut parts = self.parts(whole);
        if let Allocation::Instance(_) = self.promoted[&whole].what {
            parts.rotate_left(1);
        }
        // Where a bare object is only kept alive, its slots have no values any more.
        let first = if self.escapes.is_bare(whole) { parts.len() - 1 } else { 0 };
        for &value in &parts[first..] {
            self.cursor.push(EndLifetime { value });
        }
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

    fn hot(&mut self, mut inst: Inst<Ssa>) {
        if let Op::Jump(jump) = inst.op {
            return self.jump(jump);
        }
        inst.map_successors(|target| self.landing(target));
        if let Some((whole, part)) = self.escapes.access(&inst.op) {
            self.access(inst, self.promoted[&whole].parts[part]);
            return self.keep_parts(whole);
        }
        if self.escapes.extra_state(&inst.op).is_some() {
            return self.cursor.append(Inst { op: Const { value: Literal::Int(0) }.into(), ..inst });
        }
        match &inst.op {
            Op::New(New { site, what, operands }) if self.promoted.contains_key(&inst.results[0]) => {
                let mut parts = operands.clone();
                if *what == Allocation::Reference {
                    let content = Read { variable: parts[0], name: None };
                    parts[0] = self.cursor.emit(content, Typing::exactly(Shape::of(Kinds::MIXED)));
                }
                self.set_parts(inst.results[0], parts);
                self.keep_parts(inst.results[0]);
                let placement = Placement { kind: None, obstacle: None, at: Some((inst.origin, Heat::Hot)) };
                self.cursor.func.sites.place(site, placement);
                self.cursor.func.discard(inst);
            }
            &Op::EndLifetime(EndLifetime { value }) if self.promoted.contains_key(&value) => {
                self.keep_parts(value);
                if inst.exit.is_some() && !self.escapes.is_bare(value) {
                    self.cursor.append(Inst { op: CheckPending {}.into(), ..inst });
                }
            }
            Op::Apply(Apply { op: Primitive::Length, operands })
                if let Some(promoted) = self.promoted.get(&operands[0]) =>
            {
                let (whole, op) = (operands[0], Const { value: Literal::Int(promoted.parts.len() as i64) }.into());
                self.cursor.append(Inst { op, ..inst });
                self.keep_parts(whole);
            }
            &Op::Dismantle(Dismantle { value, .. }) if self.promoted.contains_key(&value) => {
                for (&result, part) in inst.results.iter().zip(self.parts(value)) {
                    let shape = Shape::of(Kinds::MIXED | Kinds::ID);
                    let part =
                        self.cursor.emit_exiting(Guard { value: part, shape }, Typing::exactly(shape), inst.exit);
                    self.define(result, part, None);
                }
            }
            _ => self.cursor.append(inst),
        }
    }

    fn access(&mut self, mut inst: Inst<Ssa>, part: Variable) {
        let old = self.get(part);
        match &mut inst.op {
            &mut Op::Exchange(Exchange { value, .. }) => {
                for &result in &inst.results {
                    self.define(result, old, None);
                }
                self.set(part, value);
            }
            // Nothing uses the first result of a write through a fresh reference: it is the reference.
            Op::Modify(Modify { variable, keys, action, operand }) => {
                if *action == Action::Assign && keys.is_empty() {
                    for &result in &inst.results[1..] {
                        self.define(result, *operand, None);
                    }
                    self.set(part, *operand);
                    return self.cursor.push(EndLifetime { value: old });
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

    fn jump(&mut self, mut jump: Jump) {
        let heat = self.cursor.func[jump.target].heat;
        if heat == Heat::Hot {
            return self.enter(jump.target, jump.arguments, |this, argument, _| this.parts(argument));
        }
        let passed = jump.arguments.iter().copied().zip(self.cursor.func[jump.target].parameters.iter().copied());
        let passed_whole = passed.filter(|&(argument, parameter)| {
            self.promoted.contains_key(&argument) && !self.escapes.passes_id(&jump, argument, parameter)
        });
        let mut needed: Vec<_> = passed_whole.map(|(argument, _)| argument).collect();
        needed.extend(self.escapes.needed_in(jump.target));
        needed.sort_unstable();
        needed.dedup();
        if !needed.is_empty() {
            let landing = self.cursor.func.add_block(heat);
            self.cursor.continue_in(landing);
        }
        for whole in needed {
            self.build(whole);
        }
        for argument in &mut jump.arguments {
            *argument = self.built(*argument);
        }
        self.cursor.push(jump);
    }

    /// Jumps into hot code. A promoted parameter takes the parts of its argument instead.
    fn enter(&mut self, target: Block, arguments: Vec<Value>, parts: impl Fn(&mut Self, Value, Value) -> Vec<Value>) {
        let pairs = arguments.into_iter().zip(self.cursor.func[target].parameters.clone());
        let (split, whole): (Vec<_>, Vec<_>) = pairs.partition(|(_, parameter)| self.promoted.contains_key(parameter));
        let moves: Vec<_> = split.into_iter().map(|(argument, to)| (to, parts(self, argument, to))).collect();
        let arguments = whole.into_iter().map(|(argument, _)| self.built(argument)).collect();
        for (parameter, parts) in moves {
            self.set_parts(parameter, parts);
        }
        self.cursor.push(Jump { target, arguments });
    }

    fn elsewhere(&mut self, mut inst: Inst<Ssa>) {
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
        let types = part_types(&what, parts.iter().map(|_| Shape::NEVER), self.layouts).unwrap_or_default();
        self.cursor.emit_all(Dismantle { value, what }, types, exit).to_vec()
    }

    /// A block that builds the values which code that is not hot goes on to use.
    fn landing(&mut self, target: Block) -> Block {
        let heat = self.cursor.func[target].heat;
        if heat == Heat::Hot || self.escapes.needed_in(target).next().is_none() {
            return target;
        }
        self.landings.get(&target).copied().unwrap_or_else(|| {
            let landing = self.cursor.func.add_block(heat);
            let resume = std::mem::replace(&mut self.cursor.block, landing);
            for whole in self.escapes.needed_in(target) {
                self.build(whole);
            }
            self.cursor.jump(target);
            self.cursor.block = resume;
            *self.landings.entry(target).or_insert(landing)
        })
    }

    fn build(&mut self, whole: Value) {
        let (Promoted { what, built, .. }, operands) = (self.promoted[&whole].clone(), self.parts(whole));
        let (func, ty) = (&mut self.cursor.func, Typing::exactly(what.shape()));
        let site = func.sites.mint(what.kind(), func.origins[self.cursor.origin].line);
        func.sites.describe(&site, what.shape());
        let value = self.cursor.emit(New { site, what, operands }, ty);
        self.set(built, value);
    }
}
