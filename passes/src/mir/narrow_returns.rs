//! Proves what a function returns, where that says more than its declaration does, as it will if there is none.
//!
//! ```text
//! function size($a) { return count($a); }   =>   function size($a): int { … }
//! ```
//!
//! Its callers then test no tags, and a specialised copy returns a bare word. What its arrays hold stays a prediction.

use sengi_abi::declaration::{FunctionFlags, Role};
use sengi_abi::tag::Tag;
use sengi_dialects::mir::{Body, Kind, Node};
use sengi_dialects::types::Shape;

use super::proofs::Proofs;
use crate::analysis::hierarchy::Ancestry;
use crate::analysis::world::World;

pub fn narrow_returns(body: &mut Body<'_>, world: &World) {
    let function = world.declarations.function(body.function);
    let is_called_by_name = matches!(function.role, Role::Function | Role::Method);
    if !is_called_by_name || function.flags.contains(FunctionFlags::GENERATOR) || function.signature.returns_reference {
        return;
    }
    let (proofs, null) = (Proofs::of(body, world), Shape::from(Tag::Null));
    let mut returned =
        if function.signature.returns.is_none() && may_reach_end(body.code) { null } else { Shape::NEVER };
    body.for_nodes(|node| {
        if let Kind::Return(value) = &node.kind {
            returned = returned.join(value.as_ref().map_or(null, |value| proofs.shape(value)));
        }
    });
    // What the declared type does not accept as it is gets coerced.
    let declared = world.classes.result_of(body.function);
    let accepted = function.signature.returns.as_ref().map_or(declared, |ty| world.classes.accepted_shape(ty));
    if !returned.kinds.is_empty() && returned != declared && world.classes.is_within(returned, accepted) {
        body.result = Some(returned);
    }
}

fn may_reach_end(statement: &Node<'_>) -> bool {
    match &statement.kind {
        Kind::Return(_) | Kind::Throw(_) => false,
        Kind::Block(statements) => statements.last().is_none_or(|last| may_reach_end(last)),
        Kind::If { then, otherwise, .. } => may_reach_end(then) || may_reach_end(otherwise),
        _ => true,
    }
}
