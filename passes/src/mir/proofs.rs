//! What a tree is certain to give, judged by its form and by declarations. Unlike the types on nodes, this is a proof.

use sengi_abi::declaration::{FunctionFlags, FunctionId, Passing, Role, Visibility};
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Body, Callee, ClassRef, GlobalName, Kind, Node, Storage, VariableTable};
use sengi_dialects::php::rules::{self, Outlook};
use sengi_dialects::types::Shape;

use crate::analysis::functions::{References, Resolved};
use crate::analysis::world::World;

const ANYTHING: Shape = Shape::of(Kinds::MIXED);

pub struct Proofs<'a> {
    function: FunctionId,
    world: &'a World,
    /// By local. Only a parameter that nothing changes has more than `ANYTHING`.
    locals: Vec<Shape>,
}

impl<'a> Proofs<'a> {
    pub fn of(body: &Body<'_>, world: &'a World) -> Proofs<'a> {
        let mut locals = vec![ANYTHING; body.locals.len()];
        let function = world.declarations.function(body.function);
        let signature = &function.signature;
        for (position, parameter) in signature.parameters.iter().enumerate() {
            let is_own = parameter.passing == Passing::Value && body.locals[position].storage == Storage::Private;
            if is_own && !parameter.variadic && !signature.returns_reference {
                locals[position] = world.classes.proved_shape_in(parameter.declared.as_ref(), function);
            }
        }
        let mut proofs = Proofs { function: body.function, world, locals };
        body.for_nodes(|node| match &node.kind {
            Kind::Store { place, .. } | Kind::CoalesceStore { place, .. } | Kind::Reference(place) => {
                proofs.forget(place)
            }
            Kind::Static { local, .. } => proofs.locals[local.0] = ANYTHING,
            Kind::Call { callee, arguments, .. } if may_take_references(callee, body.function, world) => {
                for argument in arguments {
                    proofs.forget(argument.value);
                }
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
        let (function, classes) = (self.world.declarations.function(self.function), &self.world.classes);
        match &node.kind {
            Kind::Literal(literal) => literal.tag().into(),
            Kind::Local(local) => self.locals[local.0],
            Kind::This if function.role == Role::Method => {
                function.scope().map_or(Shape::of(Kinds::OBJECT), |class| classes.instances(class))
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
                let class = classes.proved_referent(class, function);
                class.map_or(Shape::of(Kinds::OBJECT), |class| classes.instances(class))
            }
            Kind::Call { callee: Callee::Function(name), .. } => result_of_call(name, self.function, self.world),
            _ => ANYTHING,
        }
    }
}

/// What a call of a function by name gives, once a reference has been looked through.
pub fn result_of_call(name: &GlobalName, caller: FunctionId, world: &World) -> Shape {
    match world.functions.proved(name, caller) {
        Some(Resolved::Builtin(id)) => world.library.result_of(id),
        Some(Resolved::User(function)) => world.classes.result_of(function).only(Kinds::MIXED),
        None => ANYTHING,
    }
}

/// The arguments that a callee takes by reference.
pub fn references(callee: &Callee<'_>, caller: FunctionId, world: &World) -> References {
    let function = world.declarations.function(caller);
    let signature = |method| &world.declarations.function(method).signature;
    match callee {
        Callee::Function(name) => world.functions.references_of_function(name, caller),
        Callee::Value(_) => References::ANY,
        Callee::New { class, .. } => {
            let name = "__construct".into();
            let by_name = world.functions.references_of_method(&name);
            let constructor = |class| world.classes.proved_method(class, &name);
            match world.classes.proved_referent(class, function).and_then(constructor) {
                Some(constructor) => References::exactly(signature(constructor).reference_mask()),
                None => by_name,
            }
        }
        Callee::Method { name, .. } | Callee::Static { name, .. } => {
            let Some(name) = name.kind.string() else { return References::ANY };
            let class = match callee {
                Callee::Static { class: ClassRef::Static, .. } => function.scope(),
                Callee::Static { class, .. } => world.classes.proved_referent(class, function),
                Callee::Method { object, .. } if matches!(object.kind, Kind::This) => function.scope(),
                _ => None,
            };
            let by_name = world.functions.references_of_method(name);
            // An override keeps to the parameters of what it overrides, unless that is private or a constructor.
            let binds = |&method: &FunctionId| {
                let method = world.declarations.function(method);
                let is_seen = method.visibility != Visibility::Private || method.class == function.scope();
                is_seen && !method.name.eq_ignore_ascii_case(b"__construct")
            };
            let Some(method) = class.and_then(|class| world.classes.proved_method(class, name)).filter(binds) else {
                return by_name;
            };
            let declared = signature(method).reference_mask();
            let beyond = u64::MAX << signature(method).parameters.len().min(63);
            References { likely: declared | by_name.likely & beyond, possible: declared | by_name.possible & beyond }
        }
    }
}

pub fn may_take_references(callee: &Callee<'_>, caller: FunctionId, world: &World) -> bool {
    references(callee, caller, world).possible != 0
}

/// Whether a node reaches its function's variables by names that are only known at run time.
pub fn names_variables(node: &Node<'_>, function: FunctionId, world: &World) -> bool {
    match &node.kind {
        Kind::Include { .. } | Kind::Eval(_) | Kind::Variable { table: VariableTable::Local, .. } => true,
        _ => calls_builtin_that(BuiltinFlags::TAKES_SCOPE, node, function, world),
    }
}

/// Whether a node may be a call of a built-in function with this flag. A namespace may or may not hide it.
pub fn calls_builtin_that(flag: BuiltinFlags, node: &Node<'_>, function: FunctionId, world: &World) -> bool {
    let Kind::Call { callee: Callee::Function(name), .. } = &node.kind else { return false };
    let from_prelude = world.declarations.unit_of(function).is_prelude;
    let builtin = world.library.function(&name.global().lowercase(), from_prelude);
    builtin.is_some_and(|id| world.library[id].flags.contains(flag))
}

/// Whether a function looks at its arguments through `func_get_args` and its kin.
pub fn inspects_arguments(body: &Body<'_>, world: &World) -> bool {
    let mut inspects = world.declarations.function(body.function).flags.contains(FunctionFlags::KEEPS_ARGUMENTS);
    body.for_nodes(|node| inspects |= calls_builtin_that(BuiltinFlags::TAKES_ARGUMENTS, node, body.function, world));
    inspects
}
