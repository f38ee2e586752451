//! What a tree is certain to give, judged by its form and by declarations. Unlike the types on nodes, this is a proof.

use sengi_abi::declaration::{FunctionId, Passing, Role};
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Body, Callee, Kind, Node, Storage};
use sengi_dialects::php::rules::{self, Outlook};
use sengi_dialects::types::Shape;

use crate::analysis::world::{Resolved, World};

const ANYTHING: Shape = Shape::of(Kinds::MIXED);

pub struct Proofs<'a> {
    function: FunctionId,
    world: &'a World<'a>,
    /// By local. Only a parameter that nothing changes has more than `ANYTHING`.
    locals: Vec<Shape>,
}

impl<'a> Proofs<'a> {
    pub fn of(body: &Body<'_>, world: &'a World<'a>) -> Proofs<'a> {
        let mut locals = vec![ANYTHING; body.locals.len()];
        let signature = &world.declarations.function(body.function).signature;
        for (position, parameter) in signature.parameters.iter().enumerate() {
            let is_own = parameter.passing == Passing::Value && body.locals[position].storage == Storage::Private;
            if is_own && !parameter.variadic && !signature.returns_reference {
                locals[position] = world.shape_of(parameter.declared.as_ref());
            }
        }
        let mut proofs = Proofs { function: body.function, world, locals };
        body.for_nodes(|node| match &node.kind {
            Kind::Store { place, .. } | Kind::CoalesceStore { place, .. } | Kind::Reference(place) => {
                proofs.forget(place)
            }
            Kind::Static { local, .. } => proofs.locals[local.0] = ANYTHING,
            Kind::Call { callee, arguments, .. } if may_take_references(callee, body.function, world) => {
                arguments.iter().for_each(|argument| proofs.forget(argument.value));
            }
            _ => {}
        });
        proofs
    }

    fn forget(&mut self, place: &Node<'_>) {
        match &place.kind {
            Kind::Local(local) => self.locals[local.0] = ANYTHING,
            Kind::Element { container, .. } => self.forget(container),
            _ => {}
        }
    }

    pub fn shape(&self, node: &Node<'_>) -> Shape {
        let kinds = |node| self.shape(node).kinds;
        let scope = self.world.scope(self.function);
        match &node.kind {
            Kind::Literal(literal) => literal.tag().into(),
            Kind::Local(local) => self.locals[local.0],
            Kind::This if self.world.declarations.function(self.function).role == Role::Method => {
                scope.map_or(Shape::of(Kinds::OBJECT), Shape::object)
            }
            Kind::Element { container, key: Some(_) } if kinds(container) == Kinds::STRING => Shape::of(Kinds::STRING),
            Kind::Concat { .. } | Kind::ClassName(_) => Shape::of(Kinds::STRING),
            Kind::Compare { op, .. } => Shape::of(rules::comparison(*op)),
            Kind::Not(_) | Kind::And(..) | Kind::Or(..) | Kind::Isset(_) | Kind::InstanceOf { .. } => {
                Shape::of(Kinds::BOOL)
            }
            Kind::Cast { to, .. } => (*to).into(),
            Kind::Binary { op, left, right } => {
                Shape::of(rules::binary(*op, kinds(left), kinds(right), Outlook::Certain))
            }
            Kind::Array { .. } => Shape::of(Kinds::ARRAY),
            Kind::Closure { .. } | Kind::Callable(_) | Kind::Clone { .. } => Shape::of(Kinds::OBJECT),
            Kind::Ternary { then: Some(then), otherwise, .. } => self.shape(then).join(self.shape(otherwise)),
            Kind::Match { arms, .. } => arms.iter().fold(Shape::NEVER, |shape, arm| shape.join(self.shape(arm.body))),
            Kind::Call { callee: Callee::New { class, .. }, .. } => {
                self.world.resolve(class, scope).map_or(Shape::of(Kinds::OBJECT), Shape::object)
            }
            Kind::Call { callee: Callee::Function(name), .. } => match self.world.function_named(name, self.function) {
                Resolved::Builtin(id) => self.world.result_of_builtin(id),
                Resolved::User { function, .. } => self.world.result_of(function).only(Kinds::MIXED),
                Resolved::Unknown => ANYTHING,
            },
            _ => ANYTHING,
        }
    }
}

pub fn may_take_references(callee: &Callee<'_>, caller: FunctionId, world: &World<'_>) -> bool {
    match callee {
        Callee::Function(name) => match world.function_named(name, caller) {
            Resolved::Builtin(id) => world.library[id].signature.reference_mask() != 0,
            Resolved::User { function, .. } => world.declarations.function(function).signature.reference_mask() != 0,
            Resolved::Unknown => true,
        },
        Callee::Method { name, .. } | Callee::Static { name, .. } => {
            name.kind.string().is_none_or(|it| world.reference_mask(it) != 0)
        }
        Callee::New { .. } => world.reference_mask(&"__construct".into()) != 0,
        Callee::Value(_) => true,
    }
}
