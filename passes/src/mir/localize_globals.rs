//! Keeps the first script's variables in SSA values where nothing can tell.
//!
//! That takes a closed program, a script with no include and no access by name in it, and a variable that no other code
//! names. Globals outlive the script and die in their own order, so one that may hold an object is only
//! [lent](Storage::Lent) to the script. In an open program any call may reach any global.

use rustc_hash::FxHashSet;
use sengi_abi::literal::Bytes;
use sengi_abi::operator::Action;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Body, Callee, Kind, Local, Module, Node, Storage, Variable, VariableTable};
use sengi_dialects::php::rules::{self, Outlook};

use super::proofs::{may_take_references, names_variables, result_of_call};
use crate::analysis::world::{Reach, World};

/// Past this product of variables and nodes, the script is no hot loop and is not worth the compile time.
const BUDGET: usize = 200_000;

pub fn localize_globals(module: &mut Module<'_>, world: &World) {
    if world.reach == Reach::Open || !world.declarations.units[0].sequels.is_empty() {
        return;
    }
    let Some(shared) = named_globals(module) else { return };
    let script = world.declarations.units[0].script;
    let Some(body) = module.bodies.iter_mut().find(|body| Some(body.function) == script) else { return };
    if body.locals.len() * body.inventory.nodes > BUDGET || exposes_variables(body, world) {
        return;
    }
    let is_shared = |local: &Variable| local.name.as_ref().is_none_or(|name| shared.contains(name));
    let objects = may_hold_objects(body, body.locals.iter().map(is_shared).collect(), world);
    for (local, may_hold_object) in body.locals.iter_mut().zip(objects) {
        if !is_shared(local) {
            local.storage = if may_hold_object { Storage::Lent } else { Storage::Private };
        }
    }
}

/// The globals that any code reaches by name, unless some reaches them by a name that it computes.
fn named_globals(module: &Module<'_>) -> Option<FxHashSet<Bytes>> {
    let mut names: FxHashSet<Bytes> =
        ["argc", "argv", sengi_abi::layout::RESPONSE_HEADER].into_iter().map(Bytes::from).collect();
    let mut is_complete = true;
    for body in &module.bodies {
        body.for_nodes(|node| match &node.kind {
            Kind::Globals => is_complete = false,
            Kind::Variable { table: VariableTable::Global, name } => match name.kind.string() {
                Some(name) => _ = names.insert(name.clone()),
                None => is_complete = false,
            },
            _ => {}
        });
    }
    is_complete.then_some(names)
}

fn exposes_variables(body: &Body<'_>, world: &World) -> bool {
    let mut exposes = false;
    body.for_nodes(|node| exposes |= names_variables(node, body.function, world));
    exposes
}

/// A proof, unlike the types on the nodes: a variable is cleared only if all that is ever stored in it is scalar.
fn may_hold_objects(body: &Body<'_>, mut tainted: Vec<bool>, world: &World) -> Vec<bool> {
    loop {
        let before = tainted.clone();
        let is_plain = |value: &Node<'_>| is_plain(value, &before, body, world);
        body.for_nodes(|node| {
            let mut taint = |place: &Node<'_>| {
                if let Some(local) = root(place) {
                    tainted[local.0] = true;
                }
            };
            match &node.kind {
                Kind::Store { place, value: Some(value), .. } | Kind::CoalesceStore { place, value }
                    if !is_plain(value) =>
                {
                    taint(place);
                }
                Kind::Reference(place) => taint(place),
                Kind::Static { local, .. } => tainted[local.0] = true,
                Kind::Call { callee, arguments, .. } if may_take_references(callee, body.function, world) => {
                    for argument in arguments {
                        taint(argument.value);
                    }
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
fn is_plain(value: &Node<'_>, tainted: &[bool], body: &Body<'_>, world: &World) -> bool {
    let plain = |value: &Node<'_>| is_plain(value, tainted, body, world);
    match &value.kind {
        Kind::Literal(_) | Kind::Concat { .. } | Kind::Compare { .. } | Kind::Not(_) => true,
        Kind::BitNot(operand) => plain(operand),
        Kind::Local(local) => !tainted[local.0],
        Kind::Cast { to, .. } => Kinds::SCALAR.contains(Kinds::of(*to)),
        Kind::Binary { op, left, right } => {
            Kinds::SCALAR.contains(rules::binary(*op, Kinds::MIXED, Kinds::MIXED, Outlook::Certain))
                || plain(left) && plain(right)
        }
        Kind::Element { container, .. } => plain(container),
        Kind::Store { action: Action::Assign, value: Some(value), .. } => plain(value),
        Kind::Ternary { then: Some(then), otherwise, .. } => plain(then) && plain(otherwise),
        Kind::Array { elements, .. } => elements.iter().all(|element| plain(element.value)),
        Kind::Call { callee: Callee::Function(name), .. } => {
            result_of_call(name, body.function, world).is(Kinds::SCALAR)
        }
        _ => false,
    }
}
