//! Finds the private variables that are never written, and what those hold that are written only once.

use sengi_abi::declaration::{ClassId, Modifiers, Passing};
use sengi_abi::operator::Action;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Body, Callee, Kind, Local, Node, Storage};
use sengi_dialects::types::Shape;

use super::{Checker, Fault, suggestion};
use crate::analysis::functions::Resolved;
use crate::analysis::hierarchy::Layouts;

/// What is certain of a value.
#[derive(Clone, Copy)]
pub struct Known {
    pub kinds: Kinds,
    /// The exact class of its objects.
    pub class: Option<ClassId>,
}

#[derive(Clone, Default)]
struct Uses<'n, 'm> {
    /// Their lines.
    reads: Vec<u32>,
    assigned: Vec<&'n Node<'m>>,
    /// Whether it may be written in any other way, or is used where its absence does not matter.
    is_excused: bool,
}

impl Checker<'_> {
    pub(super) fn variables(&mut self, body: &Body<'_>) {
        let function = self.world.declarations.function(body.function);
        let mut uses = vec![Uses::default(); body.locals.len()];
        body.roots().for_each(|root| self.note_uses(root, false, &mut uses));
        self.locals = vec![None; uses.len()];
        for (index, (local, uses)) in body.locals.iter().zip(uses).enumerate() {
            let is_open =
                |name| local.storage != Storage::Private || uses.is_excused || function.captures.contains(name);
            let Some(name) = local.name.as_ref().filter(|name| !is_open(name)) else { continue };
            match (function.signature.parameters.get(index), &uses.assigned[..]) {
                (Some(parameter), []) if parameter.passing == Passing::Value && !parameter.variadic => {
                    self.locals[index] =
                        parameter.declared.as_ref().map(|ty| self.of_shape(self.world.classes.likely_shape(Some(ty))));
                }
                (None, [only]) => self.locals[index] = self.known(only),
                (None, []) => {
                    let hint =
                        suggestion(name, "$", body.locals.iter().flat_map(|it| &it.name).filter(|it| *it != name));
                    for line in uses.reads {
                        self.line = line;
                        self.report(Fault::UndefinedVariable, name, format!("Undefined variable ${name}{hint}"));
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn known(&self, node: &Node<'_>) -> Option<Known> {
        let shape = match &node.kind {
            Kind::Local(local) => return self.locals[local.0],
            Kind::Call { callee: Callee::New { class, .. }, .. } => {
                return Some(Known {
                    kinds: Kinds::OBJECT,
                    class: self.world.classes.likely_referent(class, self.scope()),
                });
            }
            Kind::This => Shape::object(self.scope()?),
            Kind::Literal(literal) => literal.tag().into(),
            Kind::Array { .. } => Shape::of(Kinds::ARRAY),
            Kind::Concat { .. } => Shape::of(Kinds::STRING),
            Kind::Closure { .. } => Shape::of(Kinds::OBJECT),
            Kind::Call { callee: Callee::Function(name), .. } => {
                let result = match self.world.functions.likely(name, self.function) {
                    Some(Resolved::Builtin(id)) => self.world.library.result_of(id),
                    Some(Resolved::User(function)) => self.world.classes.result_of(function),
                    None => return None,
                };
                // That is also what a function is said to give that never returns.
                Some(result).filter(|result| !result.is(Kinds::NULL))?
            }
            _ => return None,
        };
        Some(self.of_shape(shape))
    }

    /// The subclasses of an abstract class may just not be part of this program.
    fn of_shape(&self, shape: Shape) -> Known {
        let is_abstract = |class| self.world.declarations.class(class).modifiers.contains(Modifiers::ABSTRACT);
        Known {
            kinds: shape.kinds,
            class: shape.class().filter(|&it| self.world.classes.is_likely_leaf(it) && !is_abstract(it)),
        }
    }

    fn passes_by_value(&self, callee: &Callee<'_>) -> bool {
        let Callee::Function(name) = callee else { return false };
        match self.world.functions.likely(name, self.function) {
            Some(Resolved::Builtin(id)) => self.world.library[id].signature.reference_mask() == 0,
            Some(Resolved::User(function)) => {
                self.world.declarations.function(function).signature.reference_mask() == 0
            }
            None => false,
        }
    }

    fn note_uses<'n, 'm>(&self, node: &'n Node<'m>, is_excused: bool, uses: &mut [Uses<'n, 'm>]) {
        let returns_reference = self.world.declarations.function(self.function).signature.returns_reference;
        // Which of its children are excused.
        let excused = match &node.kind {
            &Kind::Local(Local(index)) if !is_excused => return uses[index].reads.push(node.line),
            &Kind::Local(Local(index)) | &Kind::Static { local: Local(index), .. } => {
                uses[index].is_excused = true;
                0..0
            }
            Kind::Store { place, action: Action::Assign, value: Some(value) }
                if let Kind::Local(local) = place.kind =>
            {
                uses[local.0].assigned.push(value);
                return self.note_uses(value, false, uses);
            }
            Kind::Element { .. } | Kind::Property { .. } | Kind::ShortCircuit(_) | Kind::NullSafe(_) => {
                0..usize::from(is_excused)
            }
            Kind::Return(_) | Kind::Yield { .. } if returns_reference => 0..2,
            Kind::Store { .. } | Kind::CoalesceStore { .. } | Kind::Reference(_) => 0..1,
            Kind::Quietly(_) | Kind::Isset(_) | Kind::Coalesce(..) | Kind::Silence(_) => 0..1,
            Kind::Call { callee, .. } if !self.passes_by_value(callee) => {
                usize::from(!is_excused && matches!(callee, Callee::Method { .. }))..usize::MAX
            }
            _ => 0..0,
        };
        let mut positions = 0..;
        node.for_children(|child| {
            self.note_uses(child, positions.next().is_some_and(|it| excused.contains(&it)), uses)
        });
    }
}
