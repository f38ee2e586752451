//! The rules of `mir` that its types do not already keep.

use sengi_abi::operator::Action;

use super::{Body, Kind, Node};
use crate::site::{Site, SiteKind};
use crate::verify::{Verdict, provenance, require};
use crate::walk::Walk;

/// What lies around a node.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    loops: u32,
    short_circuit: bool,
}

pub fn verify(body: &Body<'_>) -> Verdict {
    let mut held = Vec::new();
    body.for_nodes(|node| {
        let kind = match node.kind {
            Kind::Concat { .. } => SiteKind::String,
            Kind::Array { .. } => SiteKind::Array,
            Kind::Closure { .. } => SiteKind::Closure,
            _ => SiteKind::Object,
        };
        node.kind.walk(&mut |site: &Site| held.push((site.id(), kind)));
    });
    provenance::check_holders(&body.sites, held)?;
    body.roots().try_for_each(|root| check(root, body, Surroundings::default()))
}

fn check(node: &Node<'_>, body: &Body<'_>, mut around: Surroundings) -> Verdict {
    let rule = |holds, rule: &str| require(holds, || format!("{rule} at line {}", node.line));
    match &node.kind {
        Kind::Local(local) => rule(local.0 < body.locals.len(), "an unknown local")?,
        Kind::Take(local) => rule(body.locals[local.0].name.is_none(), "a variable is taken")?,
        Kind::Store { place, action, value } => {
            rule(place.kind.is_place(), "a store to what is no place")?;
            let takes_operand = matches!(action, Action::Assign | Action::Compound(_) | Action::BindReference);
            rule(value.is_some() == takes_operand, "a store whose operand does not suit its action")?;
        }
        Kind::Break(depth) | Kind::Continue(depth) => {
            rule((1..=around.loops).contains(depth), "a jump out of no loop")?
        }
        Kind::NullSafe(_) => rule(around.short_circuit, "a null-safe link outside its chain")?,
        Kind::ShortCircuit(_) => around.short_circuit = true,
        Kind::Loop { .. } | Kind::Foreach { .. } | Kind::Switch { .. } => around.loops += 1,
        _ => {}
    }
    let mut verdict = Ok(());
    node.for_children(|child| {
        if verdict.is_ok() {
            verdict = check(child, body, around);
        }
    });
    verdict
}
