//! Decides which values own a count and which borrow one, and which arrays nothing else holds.
//!
//! What is loaded out of a container is a *view*. It needs no count of its own as long as the container's owner
//! stays alive and nothing is written, since the container then still holds it. A view that is live across a write
//! becomes an owner; every other use of a view counts as a use of its owner.
//!
//! An array is *unique* if it was just built or written to, or only such arrays arrive in it, and no use of it can add
//! a count: it is only looked into, until its last use takes it.

use sengi_abi::tag::Kinds;
use sengi_dialects::escape::{Allocate, Jump, Op};
use sengi_dialects::facts::{Absent, Analyzed, Namespace};
use sengi_dialects::function::{Entity, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::{Allocation, AllocationKind, Provenance, Use};
use sengi_dialects::{Escape, Function, Inst, Operation, Value};

use crate::analysis::liveness::{LiveIn, ValueSet, live_in_through};
use crate::ssa::infer_lifetimes::{Lifetimes, WithLifetimes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Standing {
    /// Uncounted, static or lent.
    Free,
    Owner,
    /// An owner that has to be retained where it is defined.
    RetainedView,
    Alias(Value),
    View(Value),
}

/// The ownership namespace. Only this pass can make one.
#[derive(Debug)]
pub struct Ownership {
    standings: Standings,
    /// The owners that are live into each block.
    pub live_in: LiveIn,
    unique: Vec<Value>,
    count: usize,
}

impl Ownership {
    pub fn is_unique(&self, value: Value) -> bool {
        self.unique.binary_search(&self.original(value)).is_ok()
    }
}

impl std::ops::Deref for Ownership {
    type Target = Standings;

    fn deref(&self) -> &Standings {
        &self.standings
    }
}

impl Namespace for Ownership {
    fn lines(&self) -> Vec<String> {
        let line = |value| match self.0[value] {
            Standing::Owner if self.is_unique(value) => Some(format!("{value} is owned and unique")),
            Standing::Owner | Standing::RetainedView => Some(format!("{value} is owned")),
            Standing::View(container) => Some(format!("{value} is borrowed from {container}")),
            Standing::Free | Standing::Alias(_) => None,
        };
        (0..self.count).map(Value::new).filter_map(line).collect()
    }
}

pub type WithOwnership = Analyzed<Escape, Absent, Ownership, Absent, Lifetimes>;

pub fn infer_ownership(func: WithLifetimes<Escape>) -> WithOwnership {
    func.with_ownership(|func| {
        let graph = Graph::of(func);
        let standings = Standings::of(func, &graph);
        let live_in = live_in_through(func, &graph, |value| standings.owner(value));
        let unique = unique_arrays(func, &graph, &standings, &live_in);
        Ownership { standings, live_in, unique, count: func.values.len() }
    })
}

fn unique_arrays(func: &Function<Escape>, graph: &Graph, standings: &Standings, live_in: &LiveIn) -> Vec<Value> {
    let kinds = |value: Value| func.values[value].proven.kinds;
    if !func.insts().any(|inst| matches!(&inst.op, Op::Modify(write) if write.changes_array(kinds))) {
        return Vec::new();
    }
    let (mut candidates, mut shared, mut receivers) = (Vec::new(), Vec::new(), func.per_value(Vec::new()));
    let mut live = ValueSet::new(func);
    for &block in &graph.order {
        (if block == func.entry { &mut shared } else { &mut candidates }).extend(&func[block].parameters);
        live.clear();
        for inst in func[block].insts.iter().rev() {
            let is_fresh = match &inst.op {
                Op::Allocate(Allocate { what: Allocation::List | Allocation::Shaped(_), operands, kind, .. }) => {
                    *kind == AllocationKind::RcHeap && !operands.is_empty()
                }
                Op::Modify(write) => write.changes_array(kinds),
                _ => false,
            };
            for (position, &result) in inst.results.iter().enumerate() {
                live.remove(result);
                (if is_fresh && position == 0 { &mut candidates } else { &mut shared }).push(result);
            }
            live.insert_live_out(inst, live_in);
            let consumed = inst.op.form().consumed();
            inst.for_operands(|value| {
                let is_last = standings.owner(value).is_some_and(|owner| live.insert(owner));
                let looks = || matches!(inst.op.form().treatment(value, &func.values), Use::Inspects(_) | Use::Renames);
                let is_harmless =
                    if consumed.contains(&value) { is_last } else { looks() && !matches!(inst.op, Op::Read(_)) };
                shared.extend((!is_harmless).then(|| standings.original(value)));
            });
            if let Op::Jump(Jump { target, arguments }) = &inst.op {
                let pairs = arguments.iter().zip(&func[*target].parameters);
                for (&argument, &parameter) in pairs {
                    receivers[standings.original(argument)].push(parameter);
                }
            }
        }
    }
    let mut is_shared = func.per_value(false);
    while let Some(value) = shared.pop() {
        if !std::mem::replace(&mut is_shared[value], true) {
            shared.extend(&receivers[value]);
        }
    }
    candidates.retain(|&value| !is_shared[value] && kinds(value) == Kinds::ARRAY);
    candidates.sort_unstable();
    candidates
}

#[derive(Debug)]
pub struct Standings(Table<Value, Standing>);

impl Standings {
    fn of(func: &Function<Escape>, graph: &Graph) -> Standings {
        let is_counted = |value: Value| func.values[value].proven.may_be(Kinds::COUNTED);
        let mut standing = func.per_value(Standing::Free);
        for &block in &graph.order {
            let lent = if block == func.entry { func.lent } else { 0 };
            for &it in func[block].parameters[lent..].iter().filter(|&&it| is_counted(it)) {
                standing[it] = Standing::Owner;
            }
            for inst in &func[block].insts {
                for &result in inst.results.iter().filter(|&&result| is_counted(result)) {
                    standing[result] = match inst.op.form().provenance() {
                        Provenance::Owned => Standing::Owner,
                        Provenance::Same(original) => Standing::Alias(original),
                        Provenance::Inside(container) => Standing::View(container),
                        Provenance::Static => Standing::Free,
                    };
                }
            }
        }
        let mut ownership = Standings(standing);
        for view in ownership.endangered_views(func, graph) {
            ownership.0[view] = Standing::RetainedView;
        }
        ownership
    }

    fn endangered_views(&self, func: &Function<Escape>, graph: &Graph) -> Vec<Value> {
        let view = |value| Some(self.original(value)).filter(|&value| matches!(self.0[value], Standing::View(_)));
        if func.values.iter().all(|(value, _)| !matches!(self.0[value], Standing::View(_))) {
            return Vec::new();
        }
        let live_in = live_in_through(func, graph, view);
        let owners_live_in = live_in_through(func, graph, |value| self.mortal_owner(value, func));
        let (mut live, mut owners, mut endangered) = (ValueSet::new(func), ValueSet::new(func), Vec::new());
        for &block in &graph.order {
            live.clear();
            owners.clear();
            for inst in func[block].insts.iter().rev() {
                for &result in &inst.results {
                    live.remove(result);
                }
                live.insert_live_out(inst, &live_in);
                let releases = self.may_release(inst, &mut owners, &owners_live_in, func);
                if inst.op.form().may_free(&func.values) {
                    // What it consumes is retained first, which is early enough unless a destructor waits for the
                    // container's release. A read has no more use for its variable once it warns.
                    let consumed = inst.op.form().consumed();
                    let is_lent =
                        |value: &Value| (releases || !consumed.contains(value)) && !matches!(inst.op, Op::Read(_));
                    inst.for_operands(|value| endangered.extend(Some(value).filter(is_lent).and_then(view)));
                }
                if releases || inst.op.form().may_free(&func.values) {
                    endangered.extend(live.members());
                    live.clear();
                }
                inst.for_operands(|value| {
                    if let Some(view) = view(value) {
                        live.insert(view);
                    }
                });
            }
        }
        endangered
    }

    /// The owner behind a value, if its release may run a destructor.
    fn mortal_owner(&self, value: Value, func: &Function<Escape>) -> Option<Value> {
        self.owner(value).filter(|&owner| func.values[owner].proven.may_be(Kinds::MORTAL - Kinds::ID))
    }

    /// Whether such an owner dies at an instruction, or on a way out of its block's end. `owners` has those that
    /// are live after it, and is given those that are live before.
    fn may_release(
        &self,
        inst: &Inst<Escape>,
        owners: &mut ValueSet,
        live_in: &LiveIn,
        func: &Function<Escape>,
    ) -> bool {
        let mut releases = false;
        for &result in &inst.results {
            releases |= self.mortal_owner(result, func) == Some(result) && !owners.remove(result);
        }
        owners.insert_live_out(inst, live_in);
        if inst.is_terminator() {
            inst.for_successors(|successor| releases |= live_in[successor].len() < owners.members().len());
        }
        let consumed = inst.op.form().consumed();
        inst.for_operands(|value| {
            if let Some(owner) = self.mortal_owner(value, func) {
                let is_handed_over = consumed.contains(&value) && self.donor(value).is_some();
                releases |= owners.insert(owner) && !is_handed_over;
            }
        });
        releases
    }

    /// The value that this one is another name for, or itself.
    fn original(&self, value: Value) -> Value {
        if let Standing::Alias(original) = self.0[value] { self.original(original) } else { value }
    }

    /// The owner that must be alive wherever a value is used.
    pub fn owner(&self, value: Value) -> Option<Value> {
        match self.0[value] {
            Standing::Free => None,
            Standing::Owner | Standing::RetainedView => Some(value),
            Standing::Alias(other) | Standing::View(other) => self.owner(other),
        }
    }

    /// The owner whose count could be handed over with a value, instead of retaining it.
    pub fn donor(&self, value: Value) -> Option<Value> {
        self.owner(value).filter(|&owner| owner == self.original(value))
    }

    pub fn is_retained_view(&self, value: Value) -> bool {
        self.0[value] == Standing::RetainedView
    }
}
