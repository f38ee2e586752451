//! Gives the cold form to the functions of a large program that its scripts seem not to lead to.
//!
//! A program that is built on libraries holds all of them and uses a fraction. This is a guess by names, and a wrong one
//! costs only speed, so it errs towards heat. A profile replaces it.

use sengi_abi::declaration::Role;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::Module;

use crate::analysis::bulk::is_large;
use crate::analysis::reachability::likely_reached;
use crate::analysis::world::World;

/// In nodes. A larger function has been generated, and the optimiser's time grows faster than its size.
const LARGEST_HOT_BODY: usize = 20_000;

pub fn estimate_heat(module: &mut Module<'_>, world: &World) {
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
}
