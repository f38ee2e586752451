//! Turns top-level variables into locals where nothing can tell.
//!
//! That takes the program's first script, with no include and no access by name in it; a variable that no other code
//! names; and either a program that cannot observe lifetimes, or a variable that never holds an object, since
//! globals outlive the script and die in their own order.

use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::operator::Action;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Body, Callee, Kind, Local, Node, Storage, VariableTable};
use sengi_dialects::php::rules::{self, Outlook};

use super::proofs::may_take_references;
use crate::analysis::world::{Resolved, World};

/// Past this product of variables and nodes, the script is no hot loop and is not worth the compile time.
const BUDGET: usize = 200_000;

pub fn localize_globals(body: &mut Body<'_>, world: &World<'_>) {
    let is_first_script = world.declarations.units[0].script == Some(body.function);
    if !is_first_script
        || world.usage.computes_globals
        || body.locals.len() * body.size() > BUDGET
        || exposes_variables(body, world)
    {
        return;
    }
    let objects = may_hold_objects(body, world);
    for (local, may_hold_object) in body.locals.iter_mut().zip(objects) {
        let is_shared = |name| world.usage.named_globals.contains(name) || *name == *"argv" || *name == *"argc";
        let dies_in_view = may_hold_object && world.usage.observes_lifetimes;
        if !dies_in_view && !local.name.as_ref().is_some_and(is_shared) {
            local.storage = Storage::Private;
        }
    }
}

fn exposes_variables(body: &Body<'_>, world: &World<'_>) -> bool {
    let mut exposes = false;
    body.for_nodes(|node| {
        exposes |= match &node.kind {
            Kind::Include { .. } | Kind::Variable { table: VariableTable::Local, .. } => true,
            Kind::Call { callee: Callee::Function(name), .. } => matches!(
                world.function_named(name, body.function),
                Resolved::Builtin(id) if world.library[id].flags.contains(BuiltinFlags::TAKES_SCOPE)
            ),
            _ => false,
        }
    });
    exposes
}

/// A proof, unlike the types on the nodes: a variable is cleared only if all that is ever stored in it is scalar.
fn may_hold_objects(body: &Body<'_>, world: &World<'_>) -> Vec<bool> {
    let mut tainted: Vec<bool> = body.locals.iter().map(|local| local.name.is_none()).collect();
    loop {
        let before = tainted.clone();
        let is_plain = |value: &Node<'_>| is_plain(value, &before, body, world);
        body.for_nodes(|node| {
            let mut taint = |place: &Node<'_>| root(place).into_iter().for_each(|local| tainted[local.0] = true);
            match &node.kind {
                Kind::Store { place, value: Some(value), .. } | Kind::CoalesceStore { place, value }
                    if !is_plain(value) =>
                {
                    taint(place);
                }
                Kind::Reference(place) => taint(place),
                Kind::Static { local, .. } => tainted[local.0] = true,
                Kind::Call { callee, arguments, .. } if may_take_references(callee, body.function, world) => {
                    arguments.iter().for_each(|argument| taint(argument.value));
                }
                _ => {}
            }
        });
        if tainted == before {
            return tainted;
        }
    }
}

fn root(place: &Node<'_>) -> Option<Local> {
    match &place.kind {
        Kind::Local(local) => Some(*local),
        Kind::Element { container, .. } => root(container),
        _ => None,
    }
}

/// Whether a value is sure to hold no object or resource, at any depth.
fn is_plain(value: &Node<'_>, tainted: &[bool], body: &Body<'_>, world: &World<'_>) -> bool {
    let plain = |value: &Node<'_>| is_plain(value, tainted, body, world);
    match &value.kind {
        Kind::Literal(_) | Kind::Concat { .. } | Kind::Compare { .. } | Kind::Not(_) | Kind::BitNot(_) => true,
        Kind::Local(local) => {
            !tainted[local.0]
                && body.locals[local.0].name.as_ref().is_some_and(|name| !world.usage.named_globals.contains(name))
        }
        Kind::Cast { to, .. } => Kinds::SCALAR.contains(Kinds::of(*to)),
        Kind::Binary { op, left, right } => {
            Kinds::SCALAR.contains(rules::binary(*op, Kinds::MIXED, Kinds::MIXED, Outlook::Certain))
                || plain(left) && plain(right)
        }
        Kind::Element { container, .. } => plain(container),
        Kind::Store { action: Action::Assign, value: Some(value), .. } => plain(value),
        Kind::Ternary { then: Some(then), otherwise, .. } => plain(then) && plain(otherwise),
        Kind::Array { elements, .. } => elements.iter().all(|element| plain(element.value)),
        Kind::Call { callee: Callee::Function(name), .. } => match world.function_named(name, body.function) {
            Resolved::Builtin(id) => world.result_of_builtin(id).is(Kinds::SCALAR),
            Resolved::User { function, .. } => world.result_of(function).is(Kinds::SCALAR),
            Resolved::Unknown => false,
        },
        _ => false,
    }
}
