//! Gives the cold form to the functions of a large program that its scripts seem not to lead to.
//!
//! A program that is built on libraries holds all of them and uses a fraction. This is a guess by names, and a wrong one
//! costs only speed, so it errs towards heat. Only where that leaves more than a build can afford, the functions that seem to
//! run least get the cold form too. A profile replaces all of it.

use rustc_hash::FxHashSet;
use sengi_abi::behaviour::Intrinsic;
use sengi_abi::declaration::{FunctionId, Role};
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Body, Callee, GlobalName, Kind, Module};

use crate::analysis::bulk::is_large;
use crate::analysis::frequency::frequencies;
use crate::analysis::reachability::likely_reached;
use crate::analysis::world::World;

/// In nodes. A larger function has been generated, and the optimiser's time grows faster than its size.
const LARGEST_HOT_BODY: usize = 20_000;

/// `budget` is how many nodes may stay hot.
pub fn estimate_heat(module: &mut Module<'_>, world: &World, budget: usize) {
    if !is_large(module, world) {
        return;
    }
    let is_reached = likely_reached(module, world);
    for body in &mut module.bodies {
        let runs_once = matches!(world.declarations.function(body.function).role, Role::Script | Role::Initializer);
        let is_idle = if runs_once { !body.inventory.has_loop } else { !is_reached[body.function.index()] };
        if !world.declarations.unit_of(body.function).is_prelude && (is_idle || body.inventory.nodes > LARGEST_HOT_BODY)
        {
            body.heat = Heat::Tepid;
        }
    }
    keep_within(budget, module, world);
}

fn keep_within(mut budget: usize, module: &mut Module<'_>, world: &World) {
    let autoloaders = autoloaders(module, world);
    let is_candidate = |body: &&mut Body<'_>| {
        !body.is_cold()
            && !world.declarations.unit_of(body.function).is_prelude
            && !autoloaders.contains(&body.function)
    };
    let candidates: Vec<_> = module.bodies.iter_mut().filter(is_candidate).collect();
    if candidates.iter().map(|body| body.inventory.nodes).sum::<usize>() <= budget {
        return;
    }
    let frequencies = frequencies(&Vec::from_iter(candidates.iter().map(|body| &**body)), world);
    let mut ranked: Vec<_> = frequencies.into_iter().zip(candidates).collect();
    ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    for (_, body) in ranked {
        budget = budget.saturating_sub(body.inventory.nodes);
        if budget == 0 {
            body.heat = Heat::Tepid;
        }
    }
}

/// The closures that are registered as such. Each is asked for every class, though no code is seen to call it.
fn autoloaders(module: &Module<'_>, world: &World) -> FxHashSet<FunctionId> {
    let registers =
        |name: &GlobalName| world.library.intrinsic_named(name.global()) == Some(Intrinsic::RegisterAutoloader);
    let mut autoloaders = FxHashSet::default();
    for body in module.bodies.iter().filter(|body| body.inventory.functions.iter().any(registers)) {
        body.for_nodes(|node| {
            if let Kind::Call { callee: Callee::Function(name), arguments, .. } = &node.kind
                && registers(name)
                && let Some(&Kind::Closure { function, .. }) = arguments.first().map(|argument| &argument.value.kind)
            {
                autoloaders.insert(function);
            }
        });
    }
    autoloaders
}
