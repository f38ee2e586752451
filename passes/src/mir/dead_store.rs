//! Drops the stores to private variables that nothing reads. Their values are still worked out.
//!
//! ```text
//! $unused = $a . $b;    =>    $a . $b;
//! ```
//!
//! Only a store of a scalar goes: a variable keeps anything else alive, and a destructor could tell.

use sengi_abi::operator::Action;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Body, Kind, Local, Node, Storage, Variable};

use super::proofs::Proofs;
use crate::analysis::world::World;

pub fn dead_store(body: &mut Body<'_>, world: &World) {
    let function = world.declarations.function(body.function);
    let proofs = Proofs::of(body, world);
    // For each variable, how many more times it is named than it is plainly stored to.
    let mut uses = vec![0; body.locals.len()];
    body.for_nodes(|node| match (&node.kind, stored(node)) {
        (Kind::Local(local) | Kind::Static { local, .. }, _) => uses[local.0] += 1,
        (_, Some((local, value))) if proofs.shape(value).is(Kinds::SCALAR) => uses[local.0] -= 1,
        _ => {}
    });
    let is_dead = |(position, (local, uses)): (usize, (&Variable, i32))| {
        let is_own = position >= function.signature.parameters.len() && local.storage == Storage::Private;
        uses == 0 && is_own && local.name.as_ref().is_some_and(|name| !function.captures.contains(name))
    };
    let dead: Vec<_> = body.locals.iter().zip(uses).enumerate().map(is_dead).collect();
    if dead.contains(&true) {
        drop_stores(body.code, &dead);
    }
}

fn stored<'n, 'm>(node: &'n Node<'m>) -> Option<(Local, &'n Node<'m>)> {
    let Kind::Store { place, action: Action::Assign, value: Some(value) } = &node.kind else { return None };
    if let Kind::Local(local) = place.kind { Some((local, value)) } else { None }
}

fn drop_stores(node: &mut Node<'_>, dead: &[bool]) {
    node.for_children_mut(|child| drop_stores(child, dead));
    if stored(node).is_some_and(|(local, _)| dead[local.0])
        && let Kind::Store { value: Some(value), .. } = node.take()
    {
        // Unlike a variable or a call, a sequence is neither read late nor passed by reference.
        node.kind = Kind::Sequence { statements: Vec::new(), value };
    }
}
