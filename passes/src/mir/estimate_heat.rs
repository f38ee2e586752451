//! Gives the cold form to the functions of a large program that its scripts seem not to lead to.
//!
//! A program that is built on libraries holds all of them and uses a fraction. This is a guess by names, and a wrong one
//! costs only speed, so it errs towards heat. A profile replaces it.

use sengi_abi::declaration::Role;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Body, Module};

use crate::analysis::reachability::likely_reached;
use crate::analysis::world::World;

/// In nodes. A smaller program is optimised whole in about a second.
const SMALLEST_PROGRAM: usize = 20_000;
/// A larger function has been generated, and the optimiser's time grows faster than its size.
const LARGEST_HOT_BODY: usize = 20_000;

pub fn estimate_heat(module: &mut Module<'_>, world: &World) {
    let is_own = |body: &Body<'_>| !world.declarations.unit_of(body.function).is_prelude;
    let sizes: Vec<_> = module.bodies.iter().map(|body| if is_own(body) { body.size() } else { 0 }).collect();
    if sizes.iter().sum::<usize>() < SMALLEST_PROGRAM {
        return;
    }
    let is_reached = likely_reached(module, world);
    for (body, size) in module.bodies.iter_mut().zip(sizes) {
        let runs_once = matches!(world.declarations.function(body.function).role, Role::Script | Role::Initializer);
        let is_idle = if runs_once { !body.has_loop() } else { !is_reached[body.function.index()] };
        if is_own(body) && (is_idle || size > LARGEST_HOT_BODY) {
            body.heat = Heat::Tepid;
        }
    }
}
