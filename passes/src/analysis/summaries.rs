//! What each function does with its parameters, for its callers to rely on.
//!
//! A parameter is *confined* if nothing that is passed to it can be reached once the call has ended. That is the
//! greatest solution: all start confined, but those that escape in their own function, and any that is passed on to one
//! that is not confined is struck out in turn. It holds of what a function means, so no later pass changes it.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::layout::RawValue;
use sengi_abi::literal::Bytes;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::Origin;
use sengi_dialects::graph::Graph;
use sengi_dialects::php::EscapeRoute;
use sengi_dialects::ssa::{Take, Yield};
use sengi_dialects::{Function, Ssa, Value};

use super::whereabouts::{Callee, Parameter, Role, Trail, Whereabouts};
use super::world::World;
use crate::mir::monomorphize::is_copy;

#[derive(Default)]
pub struct Summaries {
    confined: FxHashSet<Parameter>,
}

impl Summaries {
    pub fn of(functions: &[Function<Ssa>], world: &World<'_>) -> Summaries {
        let candidates: Vec<_> = functions.par_iter().flat_map_iter(|func| candidates(func, world)).collect();
        let mut confined: FxHashSet<_> = candidates.iter().map(|(parameter, _)| parameter.clone()).collect();
        let mut dependants = FxHashMap::<_, Vec<_>>::default();
        for (parameter, needs) in &candidates {
            needs.iter().for_each(|need| dependants.entry(need).or_default().push(parameter));
        }
        let mut struck: Vec<_> = dependants.keys().copied().filter(|need| !confined.contains(need)).collect();
        while let Some(need) = struck.pop() {
            struck.extend(dependants.get(need).into_iter().flatten().filter(|parameter| confined.remove(parameter)));
        }
        Summaries { confined }
    }

    pub fn confines(&self, parameter: &Parameter, world: &World<'_>) -> bool {
        by_symbol(parameter, world).is_some_and(|all| all.iter().all(|it| self.confined.contains(it)))
    }

    /// The first way out of a trail, other than by being returned.
    pub fn leak(&self, trail: &Trail, world: &World<'_>) -> Option<(EscapeRoute, Origin)> {
        let mut calls = trail.calls.iter();
        trail
            .escape
            .or_else(|| calls.find(|(to, _)| !self.confines(to, world)).map(|&(_, at)| (EscapeRoute::Passed, at)))
    }
}

/// The same parameter of every function that its callee can be.
fn by_symbol(parameter: &Parameter, world: &World<'_>) -> Option<Vec<Parameter>> {
    let of = |symbol: &Bytes| Parameter { callee: Callee::Symbol(symbol.clone()), ..*parameter };
    match &parameter.callee {
        Callee::Symbol(_) => Some(vec![parameter.clone()]),
        Callee::Method(name) => world.method_targets(name)?.map(|method| world.symbol(method).map(of)).collect(),
    }
}

/// The parameters that do not escape in the function itself, each with those that it is passed on to.
fn candidates(func: &Function<Ssa>, world: &World<'_>) -> Vec<(Parameter, Vec<Parameter>)> {
    if func.insts().any(|inst| inst.get::<Yield>().is_some()) {
        return Vec::new();
    }
    let graph = Graph::of(func);
    let whereabouts = Whereabouts::of(func, &graph, world);
    let callee = Callee::Symbol(func.name.as_ref().into());
    let candidate = |(position, value), role| {
        let trail = whereabouts.follow(value, role, false);
        let needs = trail.calls.iter().map(|(to, _)| by_symbol(to, world)).collect::<Option<Vec<_>>>()?;
        let parameter = Parameter { callee: callee.clone(), position, role };
        (trail.escape.is_none() && trail.returned.is_none()).then(|| (parameter, needs.concat()))
    };
    let arrivals = arrivals(func).into_iter().filter(|&(_, value)| func.values[value].proven.may_be(Kinds::COUNTED));
    arrivals.flat_map(|arrival| [Role::Itself, Role::Holder].map(|role| candidate(arrival, role))).flatten().collect()
}

/// The value that each parameter arrives as.
fn arrivals(func: &Function<Ssa>) -> Vec<(usize, Value)> {
    let parameters = &func[func.entry].parameters;
    if is_copy(func) {
        return parameters.iter().copied().enumerate().collect();
    }
    let taken = func.insts().filter_map(|inst| {
        let &Take { base, offset } = inst.get()?;
        (base == parameters[2]).then(|| (1 + offset as usize / size_of::<RawValue>(), inst.results[0]))
    });
    taken.chain([(0, parameters[1])]).collect()
}
