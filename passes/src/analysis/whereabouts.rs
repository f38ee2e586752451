//! Follows a value through its function, on every path, to find where it can go.
//!
//! What is followed is a string, a flat array or an object without magic, so no operator runs code with it, and each
//! operation's [`Use`] tells the whole truth. It may be put in an object that the function allocates. That object is
//! then followed as its *holder*: whatever is loaded from it may be the value, and it may itself be stored nowhere,
//! so no cycle can keep it.

use rustc_hash::FxHashSet;
use sengi_abi::declaration::FunctionId;
use sengi_abi::literal::Bytes;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::{Heat, Origin, Table};
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::php::{Allocation, EscapeRoute, Target, Use};
use sengi_dialects::ssa::{Call, CallDirect, Jump, Narrow, Return};
use sengi_dialects::{Block, Function, Inst, Operation, Php, Value};
use smallvec::SmallVec;

use super::hierarchy::Layouts;
use crate::generic::dead_code::arguments_at;

/// A value that goes through more names than this is taken to escape, which keeps huge functions linear.
const MOST_NAMES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Itself,
    Holder,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Callee {
    Generic(FunctionId),
    /// A specialised copy, by its symbol.
    Direct(Bytes),
    /// Any method of this lowercase name.
    Method(Bytes),
}

/// A generic entry's receiver is at position 0, and its arguments follow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub callee: Callee,
    pub position: usize,
    pub role: Role,
}

/// Where a value goes.
#[derive(Default)]
pub struct Trail {
    /// The values that may be it, or hold it.
    pub names: Vec<Value>,
    pub calls: Vec<(Parameter, Origin)>,
    pub returned: Option<Origin>,
    /// The first other way out. The trail ends there.
    pub escape: Option<(EscapeRoute, Origin)>,
}

#[derive(Clone, Copy)]
enum Definition {
    Result(Point),
    Parameter(Block, usize),
}

pub struct Whereabouts<'f, D: Php> {
    func: &'f Function<D>,
    graph: &'f Graph,
    layouts: &'f dyn Layouts,
    uses: Table<Value, SmallVec<[Point; 1]>>,
    definitions: Table<Value, Option<Definition>>,
}

impl<'f, D: Php> Whereabouts<'f, D> {
    pub fn of(func: &'f Function<D>, graph: &'f Graph, layouts: &'f dyn Layouts) -> Self {
        let (mut uses, mut definitions) = (func.per_value(SmallVec::new()), func.per_value(None));
        for &block in &graph.order {
            for (position, &parameter) in func[block].parameters.iter().enumerate() {
                definitions[parameter] = Some(Definition::Parameter(block, position));
            }
            for (index, inst) in func[block].insts.iter().enumerate() {
                let here = Point { block, index };
                for &result in &inst.results {
                    definitions[result] = Some(Definition::Result(here));
                }
                inst.for_operands(|value| {
                    if func.values[value].proven.may_be(Kinds::COUNTED) && uses[value].last() != Some(&here) {
                        uses[value].push(here);
                    }
                });
            }
        }
        Whereabouts { func, graph, layouts, uses, definitions }
    }

    /// The instructions that use a value which may be counted.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = (Point, &'f Inst<D>)> {
        self.uses[value].iter().map(|&at| (at, &self.func[at.block].insts[at.index]))
    }

    /// The instructions that a value comes from, through block parameters and narrowing, along edges that are at
    /// least so hot. `None` if it may come from outside.
    pub fn sources(&self, value: Value, heat: Heat) -> Option<Vec<&'f Inst<D>>> {
        let (mut seen, mut pending, mut sources) = (FxHashSet::default(), vec![value], Vec::new());
        while let Some(value) = pending.pop() {
            if seen.len() >= MOST_NAMES {
                return None;
            }
            match self.definitions[value]? {
                _ if !seen.insert(value) => {}
                Definition::Parameter(block, _) if block == self.func.entry => return None,
                Definition::Parameter(block, position) => {
                    let from = self.graph.predecessors[block].iter().map(|from| self.func[from.block].heat);
                    let incoming = arguments_at(self.func, self.graph, block, position).zip(from);
                    pending.extend(incoming.filter(|&(_, from)| from >= heat).map(|(argument, _)| argument));
                }
                Definition::Result(at) => match &self.func[at.block].insts[at.index] {
                    inst if let Some(&Narrow { value, .. }) = inst.get() => pending.push(value),
                    inst => sources.push(inst),
                },
            }
        }
        Some(sources)
    }

    /// Only what holds nothing counted `may_be_held`.
    pub fn follow(&self, start: Value, role: Role, may_be_held: bool) -> Trail {
        let (mut trail, mut seen, mut pending) = (Trail::default(), FxHashSet::default(), vec![(start, role)]);
        let mut statement = None;
        while let Some((value, role)) = pending.pop() {
            if !self.func.values[value].proven.may_be(Kinds::COUNTED) || !seen.insert((value, role)) {
                continue;
            }
            trail.names.push(value);
            for (_, inst) in self.uses(value) {
                let results = |role| inst.results.iter().map(move |&result| (result, role));
                let treatment = inst.op.form().treatment(value, &self.func.values);
                match treatment {
                    _ if trail.names.len() > MOST_NAMES => trail.escape = Some((EscapeRoute::Merged, inst.origin)),
                    Use::Inspects(EscapeRoute::Offset) if role == Role::Holder => {
                        let may_be_object =
                            |&(it, _): &(Value, Role)| self.func.values[it].proven.may_be(Kinds::OBJECT);
                        pending.extend(results(Role::Itself).filter(may_be_object));
                    }
                    Use::Inspects(_) => {}
                    Use::Renames | Use::Echoes(_) => pending.extend(results(role)),
                    Use::Merges if let Some(Jump { target, arguments }) = inst.get() => {
                        statement = statement.or(self.is_return(inst).then_some(inst.origin));
                        let pairs = arguments.iter().zip(&self.func[*target].parameters);
                        pending.extend(pairs.filter(|(argument, _)| **argument == value).map(|(_, &to)| (to, role)));
                    }
                    Use::Stores(object)
                        if may_be_held
                            && role == Role::Itself
                            && let Some(holders) = self.instances(object.unwrap_or_else(|| inst.results[0])) =>
                    {
                        pending.extend(holders.into_iter().map(|holder| (holder, Role::Holder)));
                        if object.is_some() {
                            pending.extend(results(role));
                        }
                    }
                    Use::Calls if let Some(parameters) = parameters(inst, value, role) => {
                        trail.calls.extend(parameters.into_iter().map(|parameter| (parameter, inst.origin)));
                    }
                    Use::Escapes(EscapeRoute::Returned) => {
                        trail.returned = trail.returned.or(statement).or(Some(inst.origin))
                    }
                    _ => trail.escape = Some((treatment.route(), inst.origin)),
                }
                if trail.escape.is_some() {
                    return trail;
                }
            }
        }
        trail
    }

    /// Whether an instruction is the jump of a `return` to its function's end.
    pub fn is_return(&self, inst: &Inst<D>) -> bool {
        let last = inst.get().and_then(|jump: &Jump| self.func[jump.target].insts.last());
        last.is_some_and(|last| last.get::<Return>().is_some())
    }

    /// The allocations without magic that an object is one of.
    fn instances(&self, object: Value) -> Option<Vec<Value>> {
        let instance = |inst: &Inst<D>| match inst.op.form().allocation()? {
            (_, &Allocation::Instance(class), _) if self.layouts.is_inert(class) => Some(inst.results[0]),
            _ => None,
        };
        self.sources(object, Heat::Cold)?.into_iter().map(instance).collect()
    }
}

/// What a call reaches, if that is known at least by name, with its receiver and its arguments.
pub fn callee_of<D: Php>(call: &Inst<D>) -> Option<(Callee, Option<&Value>, &[Value])> {
    Some(match (call.get(), call.get()) {
        (Some(CallDirect { symbol, arguments, .. }), _) => (Callee::Direct(symbol.clone()), None, arguments),
        (_, Some(Call { target, receiver, arguments })) => match target {
            Target::Known(function, _) => (Callee::Generic(*function), Some(receiver), arguments),
            Target::Method(_, name) => (Callee::Method(name.lowercase()), Some(receiver), arguments),
            Target::Record(_) => return None,
        },
        _ => return None,
    })
}

/// The parameters that such a call passes a value to.
pub fn parameters<D: Php>(call: &Inst<D>, value: Value, role: Role) -> Option<Vec<Parameter>> {
    let (callee, receiver, arguments) = callee_of(call)?;
    let positions = receiver.into_iter().chain(arguments).enumerate().filter(|&(_, &passed)| passed == value);
    Some(positions.map(|(position, _)| Parameter { callee: callee.clone(), position, role }).collect())
}
