//! Decides which values own a count, and which lean on one that does.
//!
//! What is loaded out of a container is a *view*. It needs no count of its own as long as the container's owner
//! stays alive and nothing is written, since the container then still holds it. A view that is live across a write
//! becomes an owner; every other use of a view counts as a use of its owner.

use sengi_abi::tag::Kinds;
use sengi_dialects::escape::Op;
use sengi_dialects::function::Table;
use sengi_dialects::graph::Graph;
use sengi_dialects::php::Provenance;
use sengi_dialects::{Effect, Escape, Function, Inst, Operation, Value};

use super::liveness::{ValueSet, live_in_through};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// Uncounted, static or lent.
    Free,
    Owner,
    /// An owner that has to be retained where it is defined.
    RetainedView,
    Alias(Value),
    View(Value),
}

pub struct Ownership(Table<Value, Standing>);

impl Ownership {
    pub fn of(func: &Function<Escape>, graph: &Graph, has_destructors: bool) -> Ownership {
        let is_counted = |value: Value| func.values[value].proven.may_be(Kinds::COUNTED);
        let mut standing = func.per_value(Standing::Free);
        for &block in &graph.order {
            let lent = if block == func.entry { func.lent } else { 0 };
            func[block].parameters[lent..]
                .iter()
                .filter(|&&it| is_counted(it))
                .for_each(|&it| standing[it] = Standing::Owner);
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
        let mut ownership = Ownership(standing);
        for view in ownership.endangered_views(func, graph, has_destructors) {
            ownership.0[view] = Standing::RetainedView;
        }
        ownership
    }

    fn endangered_views(&self, func: &Function<Escape>, graph: &Graph, has_destructors: bool) -> Vec<Value> {
        let view = |value| Some(self.original(value)).filter(|&value| matches!(self.0[value], Standing::View(_)));
        let live_in = live_in_through(func, graph, view);
        let (mut live, mut endangered) = (ValueSet::new(func), Vec::new());
        for &block in &graph.order {
            live.clear();
            for inst in func[block].insts.iter().rev() {
                inst.results.iter().for_each(|&result| _ = live.remove(result));
                inst.for_successors(|successor| live_in[successor].iter().for_each(|&value| _ = live.insert(value)));
                if may_free(inst, func) || (has_destructors && self.may_release_temporary(inst)) {
                    endangered.extend(live.members());
                    // What it consumes is retained first, and a read has no more use for its variable once it warns.
                    let consumed = inst.op.form().consumed();
                    let is_lent = |value: &Value| !consumed.contains(value) && !matches!(inst.op, Op::Read(_));
                    inst.for_operands(|value| endangered.extend(Some(value).filter(is_lent).and_then(view)));
                    live.clear();
                }
                inst.for_operands(|value| view(value).into_iter().for_each(|view| _ = live.insert(view)));
            }
        }
        endangered
    }

    /// Whether a release, and so a destructor, may be put right after an instruction or on one of its edges.
    fn may_release_temporary(&self, inst: &Inst<Escape>) -> bool {
        let mut uses_owner = false;
        inst.for_operands(|value| uses_owner |= self.0[self.original(value)] == Standing::Owner);
        inst.is_terminator() || (uses_owner && inst.op.form().provenance() == Provenance::Owned)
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

/// Whether an instruction may make a container let go of something.
fn may_free(inst: &Inst<Escape>, func: &Function<Escape>) -> bool {
    match &inst.op {
        Op::Exchange(exchange) => exchange.old.may_be(Kinds::COUNTED),
        _ => inst.effect(&func.values) >= Effect::Writes,
    }
}
