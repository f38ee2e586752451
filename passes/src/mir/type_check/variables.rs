//! Finds the variables that nothing writes, and those that can change behind the function's back.

use sengi_abi::declaration::{Passing, Role};
use sengi_abi::literal::Bytes;
use sengi_abi::operator::Action;
use sengi_dialects::mir::{Argument, Body, Callee, Kind, Local, Node, Storage};

use super::family::Lookup;
use super::{Checker, Extent, Fault, Problem, suggestion};
use crate::analysis::world::Reach;

pub enum Usage {
    /// Only the function's own stores change it.
    Tracked,
    /// It may be a reference, or a global that a function names.
    Shared,
    /// It is read, and that is all. Holds its name, and a hint at what was meant.
    Undefined(Bytes, String),
}

#[derive(Clone, Copy, Default)]
struct Uses {
    is_shared: bool,
    /// Whether it is written, or used where its absence does not matter.
    is_excused: bool,
}

/// The variable that a place is, or is an element of.
pub fn root(place: &Node<'_>) -> Option<Local> {
    match &place.kind {
        Kind::Local(local) => Some(*local),
        Kind::Element { container, .. } => root(container),
        _ => None,
    }
}

/// The variable that a chain of accesses starts from.
fn start(place: &Node<'_>) -> Option<Local> {
    match &place.kind {
        Kind::Local(local) => Some(*local),
        Kind::Element { container: inner, .. }
        | Kind::Property { object: inner, .. }
        | Kind::ShortCircuit(inner)
        | Kind::NullSafe(inner) => start(inner),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn usages(&self, body: &Body<'_>) -> Vec<Usage> {
        let function = self.declaration();
        let uses = self.uses(body);
        let mut usages = Vec::new();
        for (index, (local, uses)) in body.locals.iter().zip(uses).enumerate() {
            let parameter = function.signature.parameters.get(index);
            let is_outer = |name: &Bytes| match function.role {
                Role::Script if !self.world.declarations.unit(function.unit).sequels.is_empty() => true,
                Role::Script => self.survey.writes_any_global || self.survey.shared_globals.contains(name),
                _ => function.captures.contains(name),
            };
            let is_shared = uses.is_shared
                || parameter.is_some_and(|parameter| parameter.passing != Passing::Value)
                || local.name.as_ref().is_some_and(is_outer);
            usages.push(match &local.name {
                _ if is_shared => Usage::Shared,
                Some(name) if local.storage == Storage::Private && parameter.is_none() && !uses.is_excused => {
                    let others = body.locals.iter().flat_map(|other| &other.name).filter(|other| *other != name);
                    Usage::Undefined(name.clone(), suggestion(name, "$", others))
                }
                _ => Usage::Tracked,
            });
        }
        usages
    }

    pub(super) fn require_variable(&mut self, local: Local) {
        if let Usage::Undefined(name, hint) = &self.usages[local.0] {
            self.report(Problem::new(Fault::UndefinedVariable, name, format!("Undefined variable ${name}{hint}")));
        }
    }

    fn uses(&self, body: &Body<'_>) -> Vec<Uses> {
        let returns_reference = self.declaration().signature.returns_reference;
        let (mut shared, mut excused) = (Vec::new(), Vec::new());
        body.for_nodes(|node| match &node.kind {
            Kind::Static { local, .. } => shared.push(*local),
            Kind::Reference(place) | Kind::Store { place, action: Action::BindReference, .. } => {
                shared.extend(root(place));
                excused.extend(start(place));
            }
            Kind::Return(Some(place)) | Kind::Yield { value: Some(place), .. } if returns_reference => {
                shared.extend(root(place))
            }
            Kind::Store { place, .. }
            | Kind::CoalesceStore { place, .. }
            | Kind::Quietly(place)
            | Kind::Isset(place)
            | Kind::Coalesce(place, _) => excused.extend(start(place)),
            Kind::Silence(inner) => inner.for_descendants(&mut |node| excused.extend(root(node))),
            Kind::Call { callee, arguments, .. } => {
                let references = self.references(callee);
                for (position, argument) in arguments.iter().enumerate() {
                    if may_be_reference(argument, position, references) {
                        shared.extend(root(argument.value));
                    } else if self.may_reach_unseen_method(callee) {
                        excused.extend(root(argument.value));
                    }
                }
            }
            _ => {}
        });
        let mut uses = vec![Uses::default(); body.locals.len()];
        for local in shared {
            uses[local.0].is_shared = true;
        }
        for local in excused {
            uses[local.0].is_excused = true;
        }
        uses
    }

    /// Such a method may take a reference where none of its name that is at hand does.
    pub(super) fn may_reach_unseen_method(&self, callee: &Callee<'_>) -> bool {
        let has_all = self.extent == Extent::Program && self.world.reach == Reach::Closed;
        !has_all && matches!(callee, Callee::Method { .. } | Callee::Static { .. })
    }

    /// The arguments that a call may pass by reference, a bit for each, if what it reaches is at hand.
    pub(super) fn references(&self, callee: &Callee<'_>) -> u64 {
        let functions = &self.world.functions;
        let is_declared = |name: &&Bytes| {
            !functions.likely_methods(name).is_empty() || self.world.library.has_method(&name.lowercase())
        };
        match callee {
            Callee::Function(name) => functions.references_of_function(name, self.function).likely,
            Callee::Method { name, .. } | Callee::Static { name, .. } => name
                .kind
                .string()
                .filter(is_declared)
                .map_or(u64::MAX, |name| functions.references_of_method(name).likely),
            Callee::New { class, .. } => {
                match self.referent(class).map(|instance| self.family.method(instance.class(), b"__construct")) {
                    Some(Lookup::Found(constructor)) => constructor.signature.reference_mask(),
                    _ => u64::MAX,
                }
            }
            Callee::Value(_) => u64::MAX,
        }
    }
}

pub fn may_be_reference(argument: &Argument<'_>, position: usize, references: u64) -> bool {
    if argument.spread || argument.name.is_some() { references != 0 } else { references >> position.min(63) & 1 == 1 }
}
