//! Predicts the type of every node, local, parameter, result and property in the program.
//!
//! Each variable and property gets the join of all that is stored in it, and each parameter the join of its known
//! arguments, in rounds until nothing grows. The rules are the usual ones: integers do not overflow and elements
//! exist. That is unsound, and allowed to be, since `specialize` guards every prediction that it uses.

use rustc_hash::FxHashMap;
use sengi_abi::behaviour::Prediction;
use sengi_abi::declaration::{
    BuiltinId, ClassId, ConstantValue, FunctionFlags, FunctionId, Initializer, Passing, Role,
};
use sengi_abi::literal::Bytes;
use sengi_abi::operator::{Action, BinaryOp};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Argument, Body, Callee, ClassRef, Kind, Local, Module, Node, Tally};
use sengi_dialects::php::rules::{self, Outlook};
use sengi_dialects::types::{Keys, Shape, Type};

use crate::analysis::functions::Resolved;
use crate::analysis::hierarchy::Layouts;
use crate::analysis::world::World;

/// What has not settled by then stays a prediction that is too narrow.
const MOST_ROUNDS: usize = 8;

/// The state of a module whose nodes have their predicted types.
pub struct Typed(pub(super) Summaries);

impl Typed {
    /// Predicts nothing, which is never wrong.
    pub fn blank<'m>(module: Module<'m>, world: &World) -> Module<'m, Typed> {
        module.advance(|_, _| Typed(Summaries::new(world)))
    }
}

/// What the bodies have told one another.
pub(super) struct Summaries {
    /// By function id.
    arguments: Vec<Vec<Type>>,
    /// By function id; then, in `copies`, by body id.
    results: Vec<Type>,
    copies: FxHashMap<usize, Type>,
    properties: FxHashMap<(Option<ClassId>, Bytes), Type>,
    changed: bool,
}

impl Summaries {
    fn new(world: &World) -> Summaries {
        let functions = &world.declarations.functions;
        Summaries {
            arguments: functions.iter().map(|it| vec![Type::NEVER; it.signature.parameters.len()]).collect(),
            results: vec![Type::NEVER; functions.len()],
            copies: FxHashMap::default(),
            properties: FxHashMap::default(),
            changed: false,
        }
    }
}

pub fn infer_types<'m>(module: Module<'m>, world: &World) -> Module<'m, Typed> {
    let mut summaries = Summaries::new(world);
    for (id, class) in world.declarations.class_ids() {
        for property in &class.properties {
            if let Some(Initializer::Literal(default)) = &property.default {
                summaries.properties.insert((Some(id), property.name.clone()), Type::of_literal(default));
            }
        }
    }
    module.advance(|module, _| {
        settle(module, &mut summaries, world);
        Typed(summaries)
    })
}

/// Runs rounds over every body. A parameter that no call has reached once things settle may be anything declared.
pub(super) fn settle(module: &mut Module<'_>, summaries: &mut Summaries, world: &World) {
    let mut is_open = false;
    for round in 1..=MOST_ROUNDS {
        for (index, body) in module.bodies.iter_mut().enumerate() {
            infer_body(body, index, summaries, world);
        }
        let changed = std::mem::take(&mut summaries.changed);
        if is_open && !changed {
            return;
        }
        if !is_open && (!changed || round == MOST_ROUNDS / 2) {
            is_open = true;
            for (arguments, function) in summaries.arguments.iter_mut().zip(&world.declarations.functions) {
                for (argument, parameter) in arguments.iter_mut().zip(&function.signature.parameters) {
                    if *argument == Type::NEVER {
                        *argument = world.classes.likely_shape(parameter.declared.as_ref()).into();
                    }
                }
            }
        }
    }
}

pub(super) fn infer_body(body: &mut Body<'_>, index: usize, summaries: &mut Summaries, world: &World) {
    let function = world.declarations.function(body.function);
    if body.heat != Heat::Hot {
        // What it passes to others would only blur their predictions.
        summaries.results[body.function.index()] =
            world.classes.likely_shape(function.signature.returns.as_ref()).into();
        return;
    }
    let mut inference = Inference {
        world,
        function: body.function,
        class: function.class,
        locals: body.locals.iter().map(|local| local.ty).collect(),
        closures: FxHashMap::default(),
        returns: body.returns,
        summaries,
        grew: false,
    };
    for (position, parameter) in function.signature.parameters.iter().enumerate() {
        let given = match &body.specialized {
            Some(arguments) => arguments.get(position).copied().unwrap_or(Type::NEVER),
            None if is_measured(body.locals[position].tally) => body.locals[position].ty,
            None => inference.summaries.arguments[body.function.index()][position],
        };
        let default = body.defaults[position].as_mut().map_or(Type::NEVER, |default| inference.node(default));
        let ty = conform(given.join(default), world.classes.likely_shape(parameter.declared.as_ref()));
        inference.widen(Local(position), if parameter.variadic { Type::array(Keys::List, ty) } else { ty });
    }
    for (local, variable) in body.locals.iter().enumerate() {
        let ty = match &variable.name {
            Some(name) if function.captures.contains(name) => inference.captured(body.function, name),
            Some(name) if function.role == Role::Script && *name == *"argc" => Type::of(Kinds::INT),
            Some(name) if function.role == Role::Script && *name == *"argv" => {
                Type::array(Keys::List, Type::of(Kinds::STRING))
            }
            _ => continue,
        };
        inference.widen(Local(local), ty);
    }
    for _ in 0..MOST_ROUNDS {
        inference.grew = false;
        inference.node(body.code);
        if !inference.grew {
            break;
        }
    }

    for (local, ty) in body.locals.iter_mut().zip(inference.locals) {
        local.ty = ty;
    }
    body.returns = match function.flags.contains(FunctionFlags::GENERATOR) {
        true => Type::of(Kinds::OBJECT),
        false if inference.returns == Type::NEVER && !has_return(body) => Type::of(Kinds::NULL),
        false => conform(inference.returns, world.classes.likely_shape(function.signature.returns.as_ref())),
    };
    let known = match body.specialized {
        Some(_) => summaries.copies.entry(index).or_insert(Type::NEVER),
        None => &mut summaries.results[body.function.index()],
    };
    summaries.changed |= grow(known, body.returns);
}

/// Whether a profile has seen it run.
fn is_measured(tally: Tally) -> bool {
    matches!(tally, Tally::Counted(1..))
}

fn has_return(body: &Body<'_>) -> bool {
    let mut found = false;
    body.for_nodes(|node| found |= matches!(node.kind, Kind::Return(_)));
    found
}

fn grow(known: &mut Type, more: Type) -> bool {
    let joined = known.join(more);
    std::mem::replace(known, joined) != joined
}

/// What a declared type makes of a value: what fits stays, and anything else is coerced.
fn conform(ty: Type, declared: Shape) -> Type {
    let fitting = ty.meet(if ty.shape().class().is_some() { Shape::of(declared.kinds) } else { declared });
    let is_coerced = fitting == Type::NEVER && (ty != Type::NEVER || declared.is(Kinds::SCALAR));
    if is_coerced { declared.into() } else { fitting }
}

/// The function that a call runs if the predictions hold, with the class that its object must then have.
pub fn likely_callee(callee: &Callee<'_>, caller: FunctionId, world: &World) -> Option<FunctionId> {
    let (scope, classes) = (world.declarations.function(caller).scope(), &world.classes);
    match callee {
        Callee::Function(name) => match world.functions.likely(name, caller)? {
            Resolved::User(function) => Some(function),
            Resolved::Builtin(_) => None,
        },
        Callee::Method { object, name } => {
            let name = name.kind.string()?;
            classes.likely_dispatch(likely_class(object, name, caller, world)?, name, scope)
        }
        Callee::Static { class, name } => {
            classes.method_of(classes.likely_referent(class, scope)?, name.kind.string()?, scope)
        }
        Callee::New { class, .. } => {
            classes.method_of(classes.likely_referent(class, scope)?, &"__construct".into(), scope)
        }
        Callee::Value(_) => None,
    }
}

/// The class of the object that a method is called on: the predicted one, or the only one with such a method.
pub fn likely_class(object: &Node<'_>, method: &Bytes, caller: FunctionId, world: &World) -> Option<ClassId> {
    if let Kind::This = object.kind {
        return world.declarations.function(caller).scope();
    }
    object.ty().shape().class().or_else(|| match world.functions.likely_methods(method) {
        [only] => world.declarations.function(*only).scope(),
        _ => None,
    })
}

struct Inference<'a> {
    world: &'a World,
    summaries: &'a mut Summaries,
    function: FunctionId,
    class: Option<ClassId>,
    locals: Vec<Type>,
    /// The closure that was last seen to be stored in a local.
    closures: FxHashMap<Local, FunctionId>,
    returns: Type,
    /// Whether a local has grown, so that the nodes before have seen too little.
    grew: bool,
}

impl Inference<'_> {
    fn widen(&mut self, local: Local, ty: Type) {
        self.grew |= grow(&mut self.locals[local.0], ty);
    }

    /// Captured variables are summarised like properties of their closure.
    fn capture_key(function: FunctionId, name: &Bytes) -> (Option<ClassId>, Bytes) {
        (None, [&function.0.to_le_bytes()[..], name].concat().into())
    }

    fn captured(&self, function: FunctionId, name: &Bytes) -> Type {
        self.summaries.properties.get(&Self::capture_key(function, name)).copied().unwrap_or(Type::NEVER)
    }

    fn node(&mut self, node: &mut Node<'_>) -> Type {
        if matches!(node.kind, Kind::Literal(_)) && node.ty() != Type::NEVER {
            return node.ty();
        }
        match &mut node.kind {
            Kind::Foreach { subject, key, value, body } => {
                let subject = self.node(subject);
                let opaque = if subject.shape().may_be(Kinds::OBJECT) { Type::UNKNOWN } else { Type::NEVER };
                self.widen(*value, subject.element().join(opaque));
                if let Some(key) = *key {
                    self.widen(key, Type::of(subject.shape().keys.kinds()).join(opaque));
                }
                self.node(body);
            }
            _ => node.for_children_mut(|child| _ = self.node(child)),
        }
        let predicted = self.rule(&node.kind);
        if !is_measured(node.tally()) || node.ty() == Type::NEVER {
            node.predict().ty = predicted;
        }
        node.ty()
    }

    fn rule(&mut self, kind: &Kind<'_>) -> Type {
        match kind {
            Kind::Literal(literal) => Type::of_literal(literal),
            Kind::Constant(name) => {
                let literal = self.world.hints.likely_constant(name, &self.world.library);
                literal.map_or(Type::UNKNOWN, Type::of_literal)
            }
            Kind::ClassConstant { class, name } => self.class_constant(class, name).unwrap_or(Type::UNKNOWN),
            Kind::Local(local) | Kind::Take(local) => self.locals[local.0],
            Kind::This => self.class.map_or(Type::of(Kinds::OBJECT), |class| Shape::object(class).into()),
            Kind::Element { container, .. } | Kind::ListElement { container, .. } => {
                let others = if container.ty().shape().may_be(Kinds::OBJECT) { Type::UNKNOWN } else { Type::NEVER };
                container.ty().element().join(container.ty().only(Kinds::STRING)).join(others)
            }
            Kind::Property { .. } | Kind::StaticProperty { .. } => {
                self.property(kind).map_or(Type::UNKNOWN, |(key, declared)| {
                    conform(self.summaries.properties.get(&key).copied().unwrap_or(Type::NEVER), declared)
                })
            }
            Kind::Quietly(value) | Kind::ShortCircuit(value) => value.ty().join(Type::of(Kinds::NULL)),
            Kind::ByteOf(_) => Type::of(Kinds::INT),
            Kind::CopyElement { target, source, .. } => {
                target.ty().join(Type::array(source.ty().shape().keys.join(Keys::Ints), source.ty().element()))
            }
            Kind::Within { call: value, .. }
            | Kind::Reference(value)
            | Kind::Silence(value)
            | Kind::NullSafe(value)
            | Kind::Sequence { value, .. } => value.ty(),
            Kind::Store { place, action, value } => self.store(place, *action, value.as_deref()),
            Kind::CoalesceStore { place, value } => {
                self.write(place, value.ty());
                place.ty().only(!Kinds::NULL).join(value.ty())
            }
            Kind::Static { local, initial, .. } => {
                self.widen(*local, initial.ty());
                Type::NEVER
            }

            Kind::Binary { op, left, right } => binary(*op, left.ty(), right.ty()),
            Kind::Concat { .. } | Kind::ClassName(_) => Type::of(Kinds::STRING),
            Kind::Compare { op, .. } => Type::of(rules::comparison(*op)),
            Kind::Not(_) | Kind::And(..) | Kind::Or(..) | Kind::Isset(_) | Kind::InstanceOf { .. } => {
                Type::of(Kinds::BOOL)
            }
            Kind::BitNot(_) => Type::of(Kinds::INT),
            Kind::Cast { to, value } if value.ty().shape().is(Kinds::of(*to)) && value.ty() != Type::NEVER => {
                value.ty()
            }
            Kind::Cast { to, .. } => Shape::from(*to).into(),
            Kind::Ternary { condition, then, otherwise } => {
                then.as_ref().unwrap_or(condition).ty().join(otherwise.ty())
            }
            Kind::Coalesce(left, right) => left.ty().only(!Kinds::NULL).join(right.ty()),
            Kind::Match { arms, .. } => arms.iter().fold(Type::NEVER, |ty, arm| ty.join(arm.body.ty())),

            Kind::Array { elements, .. } => {
                elements.iter().fold(Type::array(Keys::None, Type::NEVER), |ty, element| {
                    let keys = element.key.as_ref().map_or(Keys::List, |key| keys_of(key.ty(), Keys::Ints));
                    ty.join(if element.spread {
                        element.value.ty().only(Kinds::ARRAY)
                    } else {
                        Type::array(keys, element.value.ty())
                    })
                })
            }
            Kind::Closure { function, captures, .. } => {
                for (name, capture) in self.world.declarations.function(*function).captures.iter().zip(captures) {
                    let value = if let Kind::Quietly(value) = &capture.kind { value } else { capture };
                    self.summarize(Self::capture_key(*function, name), value.ty());
                }
                Type::of(Kinds::OBJECT)
            }
            Kind::Callable(_) => Type::of(Kinds::OBJECT),
            Kind::Clone { object, .. } => object.ty().only(Kinds::OBJECT),
            Kind::Call { callee, arguments, copy } => {
                let result = self.call(callee, arguments);
                let copied = if matches!(callee, Callee::New { .. }) { None } else { *copy };
                copied.and_then(|copy| self.summaries.copies.get(&copy.index()).copied()).unwrap_or(result)
            }
            Kind::Return(value) => {
                self.returns = self.returns.join(value.as_ref().map_or(Type::of(Kinds::NULL), |value| value.ty()));
                Type::NEVER
            }
            Kind::Try { catches, .. } => {
                for catch in catches {
                    self.widen(catch.exception, Type::of(Kinds::OBJECT));
                }
                Type::NEVER
            }
            Kind::Variable { .. } | Kind::Globals | Kind::Include { .. } | Kind::ParentHook { .. } | Kind::Eval(_) => {
                Type::UNKNOWN
            }
            Kind::Yield { .. } | Kind::YieldFrom(_) => Type::UNKNOWN,
            _ => Type::NEVER,
        }
    }

    fn class_constant(&self, class: &ClassRef<'_>, name: &Node<'_>) -> Option<Type> {
        let class = if let ClassRef::Static = class {
            self.class?
        } else {
            self.world.classes.likely_referent(class, self.class)?
        };
        let constant =
            self.world.declarations.class(class).constants.iter().find(|it| Some(&it.name) == name.kind.string())?;
        Some(match &constant.value {
            ConstantValue::Plain(Initializer::Literal(literal)) => Type::of_literal(literal),
            ConstantValue::Plain(Initializer::Code(function)) => self.summaries.results[function.index()],
            ConstantValue::Case(_) => Shape::object(class).into(),
        })
    }

    /// Where a property's type is summarised, and what it is declared to hold.
    fn property(&self, place: &Kind<'_>) -> Option<((Option<ClassId>, Bytes), Shape)> {
        let (class, name) = match place {
            Kind::Property { object, name, .. } => (object.ty().shape().class(), name.kind.string()?),
            Kind::StaticProperty { class: ClassRef::Static, name } => (self.class, name.kind.string()?),
            Kind::StaticProperty { class, name } => {
                (self.world.classes.likely_referent(class, self.class), name.kind.string()?)
            }
            _ => return None,
        };
        let declared = |class| self.world.classes.likely_property(class, name);
        let (owner, property) =
            class.and_then(declared).or_else(|| declared(self.world.classes.likely_owner(name)?))?;
        Some(((Some(owner), name.clone()), self.world.classes.likely_shape(property.declared.as_ref())))
    }

    fn summarize(&mut self, key: (Option<ClassId>, Bytes), ty: Type) {
        self.summaries.changed |= grow(self.summaries.properties.entry(key).or_insert(Type::NEVER), ty);
    }

    fn store(&mut self, place: &Node<'_>, action: Action, value: Option<&Node<'_>>) -> Type {
        if let (Kind::Local(local), Some(Kind::Closure { function, .. })) = (&place.kind, value.map(|it| &it.kind)) {
            self.closures.insert(*local, *function);
        }
        let operand = value.map_or(Type::NEVER, |value| value.ty());
        let stored = match action {
            Action::Assign | Action::BindReference => operand,
            Action::Compound(op) => binary(op, place.ty(), operand),
            Action::Unset => return Type::NEVER,
            _ => Type::of(rules::step(place.ty().kinds(), Outlook::Usual) - Kinds::NULL),
        };
        self.write(place, stored);
        stored
    }

    fn write(&mut self, place: &Node<'_>, ty: Type) {
        match &place.kind {
            Kind::Local(local) => self.widen(*local, ty),
            Kind::Element { container, .. }
                if container.ty().kinds().single().is_some_and(|tag| tag > Tag::Null && tag != Tag::Array) => {}
            Kind::Element { container, key } => {
                // Writing at an int key usually overwrites an element or adds the next one.
                self.write(
                    container,
                    Type::array(key.as_ref().map_or(Keys::List, |key| keys_of(key.ty(), Keys::List)), ty),
                );
            }
            kind => {
                if let Some((key, _)) = self.property(kind) {
                    self.summarize(key, ty);
                }
            }
        }
    }

    fn call(&mut self, callee: &Callee<'_>, arguments: &[Argument<'_>]) -> Type {
        if let Callee::Function(name) = callee
            && let Some(Resolved::Builtin(id)) = self.world.functions.likely(name, self.function)
        {
            return self.builtin(id, arguments);
        }
        let likely = match callee {
            Callee::Value(value) if let Kind::Local(local) = value.kind => self.closures.get(&local).copied(),
            _ => likely_callee(callee, self.function, self.world),
        };
        let candidates = match (&likely, callee) {
            (None, Callee::Method { name, .. }) => {
                name.kind.string().map_or(&[][..], |name| self.world.functions.likely_methods(name))
            }
            _ => likely.as_slice(),
        };
        const MOST_CANDIDATES: usize = 16;
        let mut result = if (1..=MOST_CANDIDATES).contains(&candidates.len()) { Type::NEVER } else { Type::UNKNOWN };
        for &function in candidates.iter().take(MOST_CANDIDATES) {
            let positional = arguments.iter().take_while(|argument| argument.name.is_none() && !argument.spread);
            for (known, argument) in self.summaries.arguments[function.index()].iter_mut().zip(positional) {
                self.summaries.changed |= grow(known, argument.value.ty());
            }
            result = result.join(self.summaries.results[function.index()]);
        }
        match callee {
            Callee::New { class: ClassRef::Static, .. } => self.rule(&Kind::This),
            Callee::New { class, .. } => self
                .world
                .classes
                .likely_referent(class, self.class)
                .map_or(Type::of(Kinds::OBJECT), |class| Shape::object(class).into()),
            _ => result,
        }
    }

    /// The declared result, made sharper for the built-ins whose result follows their arguments.
    fn builtin(&mut self, id: BuiltinId, arguments: &[Argument<'_>]) -> Type {
        let builtin = &self.world.library[id];
        let argument = |index: usize| arguments.get(index).map_or(Type::NEVER, |argument| argument.value.ty());
        let all = || arguments.iter().fold(Type::NEVER, |ty, argument| ty.join(argument.value.ty()));
        let list = |element| Type::array(Keys::List, element);
        match builtin.behaviour.predicts {
            Some(Prediction::ListOfLastArgument) => list(argument(arguments.len().saturating_sub(1))),
            Some(Prediction::ListOfArguments) => list(all()),
            Some(Prediction::AnArgument) if arguments.len() == 1 => argument(0).element(),
            Some(Prediction::AnArgument) => all(),
            Some(Prediction::LikeNumber) => argument(0).only(Kinds::NUMBER),
            Some(Prediction::Total) => argument(0).element().only(Kinds::NUMBER),
            Some(Prediction::AnElement) => argument(0).element(),
            Some(Prediction::ListOfElements) => list(argument(0).element()),
            Some(Prediction::ListOfKeys) => list(Type::of(argument(0).shape().keys.kinds())),
            Some(Prediction::LikeArray) => argument(0).only(Kinds::ARRAY),
            Some(Prediction::Merged) => all().only(Kinds::ARRAY),
            Some(Prediction::ListOfStrings) => list(Type::of(Kinds::STRING)),
            Some(Prediction::Appends) if arguments.len() > 1 => {
                self.write(arguments[0].value, list(argument(1)));
                Type::of(Kinds::INT)
            }
            _ => {
                for (parameter, argument) in builtin.signature.parameters.iter().zip(arguments) {
                    if parameter.passing != Passing::Value && parameter.declared.is_none() {
                        self.write(argument.value, Type::UNKNOWN);
                    }
                }
                self.world.library.result_of(id).into()
            }
        }
    }
}

fn binary(op: BinaryOp, left: Type, right: Type) -> Type {
    // Arithmetic on what may be a number is usually arithmetic on that number.
    let usual = |ty: Type| if ty.shape().may_be(Kinds::NUMBER) { ty.kinds() & Kinds::NUMBER } else { ty.kinds() };
    match rules::binary(op, usual(left), usual(right), Outlook::Usual) {
        Kinds::ARRAY => left.join(right).only(Kinds::ARRAY),
        kinds => Type::of(kinds),
    }
}

fn keys_of(key: Type, for_ints: Keys) -> Keys {
    match key.kinds() {
        Kinds::INT => for_ints,
        Kinds::STRING => Keys::Strings,
        kinds if kinds.is_empty() => Keys::None,
        _ => Keys::Any,
    }
}
