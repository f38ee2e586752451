//! Moves the variables of large functions from SSA values into the frame.
//!
//! Whatever may throw has an edge to the code that releases the variables, and in SSA form that edge passes them all. So
//! code grows with the product of a function's size and its variables. Variables in the frame pass nothing, but each use
//! has to load one and test its kind.

use sengi_abi::declaration::{FunctionFlags, Role};
use sengi_abi::tag::Kinds;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Body, Module, Storage, Variable};

use crate::analysis::bulk::is_large;
use crate::analysis::world::World;

/// The product of variables and nodes past which a function that has little to gain from types is smaller so.
const WORTH_FRAMING: usize = 3_000;
/// The product past which any function takes seconds to compile.
const MOST_IN_VALUES: usize = 200_000;

pub fn frame_locals<State>(module: &mut Module<'_, State>, world: &World) {
    let is_large = is_large(module, world);
    for body in &mut module.bodies {
        frame_locals_of(body, is_large, world);
    }
}

fn frame_locals_of(body: &mut Body<'_>, is_in_large_program: bool, world: &World) {
    let function = world.declarations.function(body.function);
    let is_private = |local: &Variable| local.name.is_some() && local.storage == Storage::Private;
    let inventory = &body.inventory;
    let variables = body.locals.iter().filter(|local| is_private(local)).count();
    // Each variable's release is code too, even if no node names it.
    let product = inventory.nodes.max(variables) * variables;
    // A generator has a new frame each time that it is resumed.
    let has_lasting_frame = !function.flags.contains(FunctionFlags::GENERATOR) && function.role != Role::Script;
    let is_too_large = product > MOST_IN_VALUES;
    let gains_little = body.heat != Heat::Hot || (is_in_large_program && inventory.is_mostly_calls());
    let is_smaller_so = has_lasting_frame && gains_little && product > WORTH_FRAMING;
    if !is_too_large && !is_smaller_so {
        return;
    }
    for local in body.locals.iter_mut().filter(|local| is_private(local)) {
        // A counter is proved to need no release, and so is passed along no such edge.
        let is_number = !local.ty.kinds().is_empty() && (Kinds::NUMBER | Kinds::BOOL).contains(local.ty.kinds());
        if !has_lasting_frame {
            local.storage = Storage::Named;
        } else if is_too_large || !is_number {
            local.storage = Storage::Framed;
        }
    }
}
