//! Finds the scope that each allocation dies with, the call or one round of a loop, or what keeps it from having one.
//!
//! An object has an identity, so it must be confined on every path, through the summaries of what it is passed to, and
//! nothing may still hold it when its site runs again. A string or a flat array can be copied instead: each use that
//! might keep it is a *hazard*, where it will be evacuated, and only a hazard in hot code counts as an escape. So such a
//! value never reaches a block parameter, and is dead whenever its loop starts a round.

use rustc_hash::FxHashSet;
use sengi_abi::literal::Literal;
use sengi_abi::tag::Kinds;
use sengi_dialects::facts::{Absent, Analyzed, Namespace, SiteTable};
use sengi_dialects::function::{Heat, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::{Allocation, EscapeRoute, Obstacle, Provenance};
use sengi_dialects::site::AllocSiteId;
use sengi_dialects::ssa::*;
use sengi_dialects::{Block, Function, Operation, Ssa, Value};

use crate::analysis::hazards::hazards;
use crate::analysis::hierarchy::Layouts;
use crate::analysis::liveness::{LiveIn, live_in};
use crate::analysis::loops::Loops;
use crate::analysis::summaries::Summaries;
use crate::analysis::whereabouts::{Role, Whereabouts};

/// A larger hash would need an index.
const MOST_ELEMENTS: usize = 8;
/// Each takes room in the frame, which recursion multiplies.
const MOST_CONFINED: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Call,
    /// Of the loop with this header, which only the jump that ends `before` enters.
    Round {
        header: Block,
        before: Block,
    },
}

#[derive(Clone, Debug)]
pub struct Lifetime {
    pub scope: Scope,
    pub obstacle: Option<Obstacle>,
    /// Whether it can be off the heap whatever the obstacle, by being copied there at its hazards.
    pub is_copyable: bool,
}

/// The lifetime namespace. Only this pass can make one.
#[derive(Debug)]
pub struct Lifetimes(SiteTable<Option<Lifetime>>);

impl Lifetimes {
    pub fn of(&self, site: AllocSiteId) -> Option<&Lifetime> {
        self.0[site].as_ref()
    }
}

impl Namespace for Lifetimes {
    fn lines(&self) -> Vec<String> {
        let line = |(site, lifetime): (AllocSiteId, &Option<Lifetime>)| match lifetime.as_ref()? {
            Lifetime { obstacle: Some(obstacle), .. } => Some(format!("{site} has no scope: {obstacle}")),
            Lifetime { scope: Scope::Call, .. } => Some(format!("{site} dies with the call")),
            Lifetime { scope: Scope::Round { header, .. }, .. } => {
                Some(format!("{site} dies with a round of {header}"))
            }
        };
        self.0.iter().filter_map(line).collect()
    }
}

pub type WithLifetimes<D> = Analyzed<D, Absent, Absent, Absent, Lifetimes>;

pub fn infer_lifetimes(func: Function<Ssa>, summaries: &Summaries, layouts: &dyn Layouts) -> WithLifetimes<Ssa> {
    Analyzed::from(func).with_lifetime(|func| lifetimes(func, summaries, layouts))
}

fn lifetimes(func: &Function<Ssa>, summaries: &Summaries, layouts: &dyn Layouts) -> Lifetimes {
    let mut table = SiteTable::filled(None, &func.sites);
    let mut candidates = Vec::new();
    let suspends = func.insts().any(|inst| matches!(inst.op, Op::Yield(_)));
    for (block, data) in &func.blocks {
        for inst in &data.insts {
            let Op::New(new) = &inst.op else { continue };
            let obstacle = match () {
                _ if data.heat != Heat::Hot => Some(Obstacle::Rare),
                _ if suspends => Some(Obstacle::Suspends),
                _ if candidates.len() == MOST_CONFINED => Some(Obstacle::Large),
                _ => unsuited(new, func, layouts),
            };
            table[new.site.id()] = Some(Lifetime { scope: Scope::Call, obstacle, is_copyable: false });
            if obstacle.is_none() {
                candidates.push((block, new, inst.results[0]));
            }
        }
    }
    if candidates.is_empty() {
        return Lifetimes(table);
    }
    let graph = Graph::of(func);
    let whereabouts = Whereabouts::of(func, &graph, layouts);
    let mut judge = Judge { func, graph: &graph, whereabouts, summaries, live: None };
    let scopes = scopes(func, &graph);
    for (block, New { site, what, .. }, value) in candidates {
        let obstacle = match *what {
            Allocation::Instance(class) => {
                let is_flat = layouts.slot_shapes(class).iter().all(|shape| !shape.may_be(Kinds::COUNTED));
                judge.object(value, block, is_flat)
            }
            _ => hazards(value, func, &judge.whereabouts, summaries).obstacle,
        };
        table[site.id()] = Some(Lifetime { scope: scopes[block], obstacle, is_copyable: !what.kind().has_identity() });
    }
    Lifetimes(table)
}

fn unsuited(New { what, operands, .. }: &New, func: &Function<Ssa>, layouts: &dyn Layouts) -> Option<Obstacle> {
    let holds_counted = operands.iter().any(|&it| func.values[it].proven.may_be(Kinds::COUNTED));
    match what {
        Allocation::String => None,
        Allocation::List | Allocation::Shaped(Literal::Array(_)) if operands.len() > MOST_ELEMENTS => {
            Some(Obstacle::Large)
        }
        Allocation::List | Allocation::Shaped(_) => holds_counted.then_some(Obstacle::HoldsCounted),
        Allocation::Closure(_) | Allocation::Reference => Some(Obstacle::HoldsCounted),
        Allocation::Instance(class) if layouts.is_inert(*class) => None,
        Allocation::Instance(_) | Allocation::Object => Some(Obstacle::Magic),
    }
}

/// The innermost loop around each block that has one way in.
fn scopes(func: &Function<Ssa>, graph: &Graph) -> Table<Block, Scope> {
    let mut scopes = func.per_block(Scope::Call);
    for nest in Loops::of(func, graph).all {
        if let Some(before) = nest.preheader(func, graph) {
            for &block in &nest.blocks {
                scopes[block] = Scope::Round { header: nest.header, before };
            }
        }
    }
    scopes
}

struct Judge<'a> {
    func: &'a Function<Ssa>,
    graph: &'a Graph,
    whereabouts: Whereabouts<'a, Ssa>,
    summaries: &'a Summaries,
    live: Option<LiveIn>,
}

impl Judge<'_> {
    fn object(&mut self, value: Value, home: Block, is_flat: bool) -> Option<Obstacle> {
        let trail = self.whereabouts.follow(value, Role::Itself, is_flat);
        let returned = trail.returned.map(|at| (EscapeRoute::Returned, at));
        match self.summaries.leak(&trail).or(returned) {
            Some((route, at)) => Some(Obstacle::Escapes(route, at)),
            None => self.lingers(&trail.names, home).then_some(Obstacle::Lingers),
        }
    }

    /// These values and what is loaded from them, which may be borrowed and then keeps its container alive.
    fn with_views(&self, names: &[Value]) -> FxHashSet<Value> {
        let (mut all, mut pending) = (FxHashSet::default(), names.to_vec());
        while let Some(value) = pending.pop() {
            if self.func.values[value].proven.may_be(Kinds::COUNTED) && all.insert(value) {
                let borrows = [Provenance::Inside(value), Provenance::Same(value)];
                let loads = self.whereabouts.uses(value).filter(|(_, it)| borrows.contains(&it.op.form().provenance()));
                pending.extend(loads.flat_map(|(_, inst)| &inst.results));
            }
        }
        all
    }

    /// Whether some way leads from a block back to it on which one of these values is always held.
    fn lingers(&mut self, names: &[Value], home: Block) -> bool {
        let (func, holders) = (self.func, self.with_views(names));
        let live = self.live.get_or_insert_with(|| live_in(func, self.graph));
        let (mut seen, mut pending) = (func.per_block(false), vec![home]);
        while let Some(block) = pending.pop() {
            for inst in &func[block].insts {
                let passes = |name| inst.get().is_some_and(|jump: &Jump| jump.arguments.contains(name));
                inst.for_successors(|target| {
                    let carries = names.iter().any(passes) || live[target].iter().any(|it| holders.contains(it));
                    if carries && !std::mem::replace(&mut seen[target], true) {
                        pending.push(target);
                    }
                });
            }
        }
        seen[home]
    }
}
