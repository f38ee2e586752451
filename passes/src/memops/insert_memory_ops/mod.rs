//! Makes ownership explicit. Each owner holds one count from its definition to its last use, on every path.
//!
//! ```text
//! v2 = concat …              v2 = concat …
//!                            retain v2
//! v3 = new list (v2)    =>   v3 = new list (v2)
//! echo v2                    echo v2
//!                            release v2
//! ```
//!
//! A use that consumes a value takes the owner's count if this is the last use, and otherwise gets a retain. An
//! owner that dies is released after its last use, or on the edge along which it is no longer live. `EndLifetime`
//! is only a use, and so becomes the release if it is the last.
//!
//! A write to an array that may be shared gets a `Cow`, and a reference that goes into an array a `Root`.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::{Heat, Origin};
use sengi_dialects::graph::Graph;
use sengi_dialects::memops::*;
use sengi_dialects::php::{Allocation, Flavor, Provenance, Typing};
use sengi_dialects::{Block, Escape, Function, Inst, MemOps, Operation, Value, escape};
use smallvec::SmallVec;

use crate::analysis::liveness::{LiveIn, ValueSet};
use crate::escape::infer_ownership::{Ownership, WithOwnership};
use crate::generic::editor::Boundary;
use crate::generic::simplify_cfg::remove_unreachable;

mod arena_scopes;

type Few = SmallVec<[Value; 2]>;

/// What goes around one instruction.
#[derive(Default)]
struct Plan {
    retained_before: Few,
    retained_after: Few,
    released_after: Few,
    /// The owner that an `EndLifetime` is the last use of.
    ended: Option<Value>,
    /// Whether it writes to an array that may be shared.
    separates: bool,
    /// Whether it is a `Dismantle` of an object that the function goes on holding, whatever its count says.
    fails: bool,
    /// What each of its edges releases.
    edges: SmallVec<[(Block, Vec<Value>); 1]>,
}

pub fn insert_memory_ops(func: WithOwnership) -> Function<MemOps> {
    func.edit(|func, facts| arena_scopes::insert(with_counts(func, &facts.ownership), &facts.lifetime))
}

fn with_counts(mut func: Function<Escape>, ownership: &Ownership) -> Function<MemOps> {
    let graph = Graph::of(&func);
    let mut planner = Planner { func: &func, ownership, live_in: &ownership.live_in, live: ValueSet::new(&func) };
    let plans: Vec<_> = graph.order.iter().map(|&block| planner.block(block)).collect();

    let values = std::mem::take(&mut func.values);
    let (func, mut bodies) = func.reopen(values);
    let mut inserter = Inserter { boundary: Boundary::new(func), clean_ups: FxHashMap::default(), ended: None };
    for (&block, (unused, plans)) in graph.order.iter().zip(plans) {
        inserter.boundary.cursor.block = block;
        inserter.boundary.cursor.origin = bodies[block][0].origin;
        for parameter in unused {
            inserter.release(parameter);
        }
        for (inst, plan) in std::mem::take(&mut bodies[block]).into_iter().zip(plans.into_iter().rev()) {
            inserter.inst(inst, plan);
        }
    }
    // A `Reentry`, and an `EndLifetime` that released nothing, have lost their exits.
    remove_unreachable(&mut inserter.boundary.cursor.func);
    inserter.boundary.cursor.func
}

struct Planner<'a> {
    func: &'a Function<Escape>,
    ownership: &'a Ownership,
    live_in: &'a LiveIn,
    /// The owners that are live at the point reached, going backwards.
    live: ValueSet,
}

impl Planner<'_> {
    /// Gives the parameters that are never used, and the plans from the last instruction to the first.
    fn block(&mut self, block: Block) -> (Few, Vec<Plan>) {
        self.live.clear();
        let plans = self.func[block].insts.iter().rev().map(|inst| self.inst(inst)).collect();
        let is_unused = |&it: &Value| self.ownership.owner(it).is_some() && !self.live.contains(it);
        (self.func[block].parameters.iter().copied().filter(is_unused).collect(), plans)
    }

    fn inst(&mut self, inst: &Inst<Escape>) -> Plan {
        let (ownership, mut plan) = (self.ownership, Plan::default());
        let mut unused = Few::new();
        for &result in inst.results.iter().filter(|&&result| ownership.owner(result) == Some(result)) {
            match (self.live.remove(result), ownership.is_retained_view(result)) {
                (true, true) => plan.retained_after.push(result),
                (false, false) => unused.push(result),
                _ => {}
            }
        }
        let mut dying = Few::new();
        inst.for_successors(|successor| {
            for &owner in self.live_in[successor].iter() {
                let is_live_only_there = self.live.insert(owner);
                if is_live_only_there && !inst.is_terminator() {
                    dying.push(owner);
                }
            }
        });
        let kept_for_exit = dying.len();

        // Lent operands come first, since an owner that is also lent cannot be given away.
        let mut consumed = inst.op.form().consumed();
        let mut given = Few::new();
        inst.for_operands(|value| match consumed.iter().position(|&it| it == value) {
            Some(position) => given.push(consumed.swap_remove(position)),
            None => dying.extend(ownership.owner(value).filter(|&owner| self.live.insert(owner))),
        });
        let mut moved = Few::new();
        for &value in &given {
            match ownership.donor(value).filter(|&owner| self.live.insert(owner)) {
                Some(owner) => moved.push(owner),
                None => plan.retained_before.push(value),
            }
        }
        dying.extend(
            given.into_iter().filter_map(|value| ownership.owner(value)).filter(|&owner| self.live.insert(owner)),
        );

        if let escape::Op::EndLifetime(_) = inst.op {
            plan.ended = dying.drain(kept_for_exit..).next();
            moved.extend(plan.ended);
        }
        if !matches!(inst.op, escape::Op::Jump(_)) {
            inst.for_successors(|successor| {
                let is_left_over =
                    |owner: &Value| !moved.contains(owner) && self.live_in[successor].binary_search(owner).is_err();
                plan.edges.push((successor, self.live.members().iter().copied().filter(is_left_over).collect()));
            });
        }
        // A value that has just been found to be uncounted needs no release.
        if let (Provenance::Same(original), Some(&result)) = (inst.op.form().provenance(), inst.results.first())
            && Flavor::of(self.func.values[result].proven).is_none()
        {
            dying.retain(|owner| ownership.donor(original) != Some(*owner));
        }
        match &inst.op {
            escape::Op::Modify(write) if write.changes_array(|value| self.func.values[value].proven.kinds) => {
                plan.separates = !ownership.is_unique(write.variable);
            }
            escape::Op::Dismantle(Dismantle { value, what }) if what.kind().has_identity() => {
                plan.fails = ownership.donor(*value).is_none_or(|owner| !dying.contains(&owner));
            }
            _ => {}
        }
        plan.released_after = dying.into_iter().chain(unused).collect();
        plan
    }
}

struct Inserter {
    boundary: Boundary<MemOps>,
    /// The block that releases a value and goes on to another block. Throw exits share their tails this way.
    clean_ups: FxHashMap<(Value, Block, Heat), Block>,
    /// See [`Plan::ended`].
    ended: Option<Value>,
}

impl Inserter {
    fn flavor(&self, value: Value) -> Option<Flavor> {
        Flavor::of(self.boundary.cursor.func.values[value].proven)
    }

    fn retain(&mut self, value: Value) {
        if let Some(flavor) = self.flavor(value) {
            self.boundary.cursor.push(Retain { value, flavor });
        }
    }

    fn release(&mut self, value: Value) {
        if let Some(flavor) = self.flavor(value) {
            self.boundary.cursor.push(Release { value, flavor });
        }
    }

    fn inst(&mut self, mut inst: Inst<Escape>, plan: Plan) {
        let origin = inst.origin;
        let landings: SmallVec<[_; 2]> =
            plan.edges.into_iter().map(|(target, owners)| (target, self.landing(target, owners, origin))).collect();
        inst.map_successors(|target| {
            landings.iter().find(|landing| landing.0 == target).map_or(target, |landing| landing.1)
        });
        let is_terminator = inst.is_terminator();
        let mut op = self.boundary.begin(inst);
        self.ended = plan.ended;
        for value in plan.retained_before {
            self.retain(value);
        }
        let (before, after) =
            if is_terminator { (plan.released_after, Few::new()) } else { (Few::new(), plan.released_after) };
        for value in before {
            self.release(value);
        }
        self.prepare(&mut op, plan.separates, plan.fails);
        self.lower(op);
        for value in plan.retained_after {
            self.retain(value);
        }
        for value in after {
            self.release(value);
        }
    }

    fn prepare(&mut self, op: &mut escape::Op, separates: bool, fails: bool) {
        let cursor = &mut self.boundary.cursor;
        match op {
            escape::Op::Modify(Modify { variable, .. }) if separates => {
                let ty = cursor.func.values[*variable];
                let cow = |flavor| cursor.emit(Cow { value: *variable, flavor }, ty);
                *variable = Flavor::of(ty.proven).map_or(*variable, cow);
            }
            escape::Op::Allocate(Allocate { what: Allocation::List | Allocation::Shaped(_), operands, .. }) => {
                for &value in operands.iter() {
                    if cursor.func.values[value].proven.may_be(Kinds::REF) {
                        cursor.push(Root { value, flavor: Flavor::Cell });
                    }
                }
            }
            escape::Op::Dismantle(Dismantle { value, .. }) if fails => {
                *value = cursor.emit(Undefined {}, Typing::exactly(Tag::Undef.into()));
            }
            _ => {}
        }
    }

    /// PHP releases the oldest temporary first. Of strings, where nothing can tell, the youngest goes first, so that the
    /// edges of nested lifetimes have their tails in common.
    fn landing(&mut self, target: Block, mut owners: Vec<Value>, origin: Origin) -> Block {
        let heat = self.boundary.cursor.heat().min(self.boundary.cursor.func[target].heat);
        // The chain is built from its end.
        let is_mortal = |value: Value| self.boundary.cursor.func.values[value].proven.may_be(Kinds::MORTAL);
        owners.sort_unstable_by_key(|&owner| if is_mortal(owner) { Err(Reverse(owner)) } else { Ok(owner) });
        owners.into_iter().fold(target, |next, value| {
            let Some(flavor) = self.flavor(value) else { return next };
            *self.clean_ups.entry((value, next, heat)).or_insert_with(|| {
                let func = &mut self.boundary.cursor.func;
                let block = func.add_block(heat);
                let jump = Jump { target: next, arguments: Vec::new() };
                func[block].insts = vec![Inst::new(Release { value, flavor }, origin), Inst::new(jump, origin)];
                block
            })
        })
    }
}

impl Lower for Inserter {
    fn carry(&mut self, op: Op) {
        self.boundary.finish(op);
    }

    fn lower_reentry(&mut self, _: escape::Reentry) {}

    fn lower_end_lifetime(&mut self, _: escape::EndLifetime) {
        let Some(owner) = self.ended else { return };
        if let Some(flavor) = self.flavor(owner) {
            self.boundary.finish(Release { value: owner, flavor });
        }
    }
}
