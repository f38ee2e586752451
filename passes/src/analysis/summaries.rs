//! What each function does with its parameters, for its callers to rely on.
//!
//! A parameter is *confined* if nothing that is passed to it can be reached once the call has ended. That is the
//! greatest solution: all start confined, but those that escape in their own function, and any that is passed on to one
//! that is not confined is struck out in turn. It holds of what a function means, so no later pass changes it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::layout::RawValue;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::{Convention, Origin};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::EscapeRoute;
use sengi_dialects::ssa::{Take, Yield};
use sengi_dialects::{Function, Ssa, Value};

use super::whereabouts::{Callee, Parameter, Role, Trail, Whereabouts};
use super::world::World;
use crate::threads::Threads;

#[derive(Default, Hash)]
pub struct Summaries {
    /// Each one's position and role.
    confined: BTreeMap<Callee, BTreeSet<(usize, Role)>>,
}

impl Summaries {
    pub fn of(functions: Vec<&Function<Ssa>>, world: &World, threads: Threads) -> Summaries {
        let mut candidates =
            threads.map(functions, |_, func| if func.is_cold { Vec::new() } else { candidates(func, world) }).concat();
        candidates.extend(by_method_name(&candidates, world));
        let mut confined: FxHashSet<_> = candidates.iter().map(|(parameter, _)| parameter.clone()).collect();
        let mut dependants = FxHashMap::<_, Vec<_>>::default();
        for (parameter, needs) in &candidates {
            for need in needs {
                dependants.entry(need).or_default().push(parameter);
            }
        }
        let mut struck: Vec<_> = dependants.keys().copied().filter(|need| !confined.contains(need)).collect();
        while let Some(need) = struck.pop() {
            struck.extend(dependants.get(need).into_iter().flatten().filter(|parameter| confined.remove(parameter)));
        }
        let mut summaries = Summaries::default();
        for Parameter { callee, position, role } in confined {
            summaries.confined.entry(callee).or_default().insert((position, role));
        }
        summaries
    }

    /// Only what it says of some callees.
    pub fn about(&self, callees: &BTreeSet<Callee>) -> Summaries {
        let known = callees.iter().filter_map(|callee| Some((callee.clone(), self.confined.get(callee)?.clone())));
        Summaries { confined: known.collect() }
    }

    pub fn confines(&self, Parameter { callee, position, role }: &Parameter) -> bool {
        self.confined.get(callee).is_some_and(|confined| confined.contains(&(*position, *role)))
    }

    /// The first way out of a trail, other than by being returned.
    pub fn leak(&self, trail: &Trail) -> Option<(EscapeRoute, Origin)> {
        let call = || trail.calls.iter().find(|(to, _)| !self.confines(to));
        trail.escape.or_else(|| call().map(|&(_, at)| (EscapeRoute::Passed, at)))
    }
}

/// A parameter that may be confined, with those that it is passed on to.
type Candidate = (Parameter, Vec<Parameter>);

/// A call of a method by name passes its argument on to every method that it can run, if those are all known.
fn by_method_name(candidates: &[Candidate], world: &World) -> Vec<Candidate> {
    let for_its_name = |(parameter, _): &Candidate| {
        let Callee::Generic(id) = parameter.callee else { return None };
        let name = world.declarations.function(id).name.lowercase();
        let targets = world.functions.method_targets(&name)?;
        let needs = targets.map(|method| Parameter { callee: Callee::Generic(method), ..*parameter }).collect();
        Some((Parameter { callee: Callee::Method(name), ..*parameter }, needs))
    };
    candidates.iter().filter_map(for_its_name).collect()
}

/// The parameters that do not escape in the function itself, each with those that it is passed on to.
fn candidates(func: &Function<Ssa>, world: &World) -> Vec<Candidate> {
    if func.insts().any(|inst| inst.get::<Yield>().is_some()) {
        return Vec::new();
    }
    let graph = Graph::of(func);
    let whereabouts = Whereabouts::of(func, &graph, &world.classes);
    let callee = match (func.convention, func.declaration()) {
        (Convention::Generic, Some(id)) => Callee::Generic(id),
        _ => Callee::Direct(func.name.as_ref().into()),
    };
    let candidate = |(position, value), role| {
        let trail = whereabouts.follow(value, role, false);
        let needs = trail.calls.into_iter().map(|(to, _)| to).collect();
        let parameter = Parameter { callee: callee.clone(), position, role };
        (trail.escape.is_none() && trail.returned.is_none()).then_some((parameter, needs))
    };
    let arrivals = arrivals(func).into_iter().filter(|&(_, value)| func.values[value].proven.may_be(Kinds::COUNTED));
    arrivals.flat_map(|arrival| [Role::Itself, Role::Holder].map(|role| candidate(arrival, role))).flatten().collect()
}

/// The value that each parameter arrives as.
fn arrivals(func: &Function<Ssa>) -> Vec<(usize, Value)> {
    let parameters = &func[func.entry].parameters;
    if func.convention == Convention::Direct {
        return parameters.iter().copied().enumerate().collect();
    }
    let taken = func.insts().filter_map(|inst| {
        let &Take { base, offset } = inst.get()?;
        (base == parameters[2]).then(|| (1 + offset as usize / size_of::<RawValue>(), inst.results[0]))
    });
    taken.chain([(0, parameters[1])]).collect()
}
