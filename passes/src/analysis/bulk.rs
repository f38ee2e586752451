//! Tells a large program from a small one, for the passes that weigh their time against what they can gain.

use sengi_dialects::mir::{Body, Module};

use super::world::World;

/// In nodes. A smaller program is optimised whole in about a second.
const SMALLEST_LARGE_PROGRAM: usize = 20_000;

/// Whether a program has so much code that it is worth some speed to compile less of it.
pub fn is_large<State>(module: &Module<'_, State>, world: &World) -> bool {
    let is_own = |body: &&Body<'_>| body.specialized.is_none() && !world.declarations.unit_of(body.function).is_prelude;
    module.bodies.iter().filter(is_own).map(|body| body.inventory.nodes).sum::<usize>() >= SMALLEST_LARGE_PROGRAM
}
