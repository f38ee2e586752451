//! Checks calls of functions, methods and constructors, and says what they give.

use sengi_abi::declaration::{ClassId, ClassKind, Keywords, Modifiers, Role, UnitId, Visibility};
use sengi_abi::literal::Bytes;
use sengi_abi::manifest::{BuiltinDeclaration, BuiltinFlags};
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Argument, Callee, GlobalName};

use super::arguments::Given;
use super::conditions::compare_versions;
use super::family::{Lookup, Routine};
use super::flow::Standing;
use super::known::{Instance, Known};
use super::properties::Access;
use super::variables::{may_be_reference, root};
use super::{Checker, Fault, Problem, suggestion};
use crate::analysis::functions::Resolved;

/// The built-in types that answer to methods which they do not declare.
const FORWARDERS: [&str; 3] = ["Closure", "OuterIterator", "PDO"];

/// How a method is called.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Through {
    Object,
    Class,
}

impl<'a> Checker<'a> {
    /// Without arguments, it only makes a closure of the callee.
    pub(super) fn call(&mut self, callee: &Callee<'_>, arguments: Option<&[Argument<'_>]>, line: u32) -> Known {
        let receiver = match callee {
            Callee::Function(_) => Known::ANYTHING,
            Callee::Value(value) | Callee::Method { object: value, .. } => self.visit(value),
            Callee::Static { class, .. } | Callee::New { class, .. } => Known::object(self.class(class)),
        };
        if let Callee::Method { name, .. } | Callee::Static { name, .. } = callee {
            self.visit(name);
        }
        let references = self.references(callee);
        let mut values = Vec::new();
        for (position, argument) in arguments.into_iter().flatten().enumerate() {
            let access = if may_be_reference(argument, position, references) { Access::Probe } else { Access::Read };
            values.push(self.access(argument.value, access));
        }
        let given = arguments.map(|arguments| Given { arguments, values: &values });

        self.line = line;
        let result = match callee {
            Callee::Function(name) => self.function_call(name, given),
            Callee::Method { name, .. } if let Some(name) = name.kind.string() => {
                self.method_call(&receiver, name, Through::Object, given)
            }
            Callee::Static { name, .. } if let Some(name) = name.kind.string() => {
                // `self::` and `parent::` keep the caller's class, which a `static` result then has.
                let result = self.method_call(&receiver, name, Through::Class, given);
                Known { instance: result.instance.map(|it| Instance::Within(it.class())), ..result }
            }
            Callee::New { .. } => {
                if let Some(instance) = receiver.instance {
                    self.report_any(self.problems_in_all(instance, |class| self.construction_problems(class, given)));
                }
                receiver.clone()
            }
            _ => Known::ANYTHING,
        };
        if self.may_reach_unseen_method(callee) && !receiver.instance.is_some_and(|it| self.is_at_hand(it)) {
            self.forget_outputs(arguments.unwrap_or_default());
        }
        if result.kinds.is_empty() && arguments.is_some() {
            self.state.standing = Standing::Unreachable;
        }
        result
    }

    fn is_at_hand(&self, instance: Instance) -> bool {
        self.family.has_instances(instance.class()) && self.family.lineage(instance.class()).is_complete
    }

    /// Forgets the variables that may have been passed to be filled. One that holds an object is taken not to be.
    fn forget_outputs(&mut self, arguments: &[Argument<'_>]) {
        for local in arguments.iter().filter_map(|argument| root(argument.value)) {
            if self.state.locals[local.0].is_never(Kinds::OBJECT) {
                self.assign(local, Known::ANYTHING);
            }
        }
    }

    fn function_call(&mut self, name: &GlobalName, given: Option<Given<'_, '_>>) -> Known {
        match self.function_named(name) {
            Some(Resolved::Builtin(id)) => self.builtin_call(&self.world.library[id], given),
            Some(Resolved::User(function)) => {
                let routine = self.family.function(function, None);
                self.report_any(self.argument_problems(&routine, given));
                Known::declared(routine.signature.returns.as_ref(), &self.family)
            }
            None => Known::ANYTHING,
        }
    }

    fn builtin_call(&mut self, builtin: &'a BuiltinDeclaration, given: Option<Given<'_, '_>>) -> Known {
        let BuiltinDeclaration { name, signature, visibility, modifiers, .. } = builtin;
        let routine =
            Routine { name, owner: None, signature, visibility: *visibility, modifiers: *modifiers, is_builtin: true };
        self.report_any(self.argument_problems(&routine, given));
        let Some(Given { arguments, values }) = given else { return Known::ANYTHING };
        self.note_test(name, arguments);
        let value = match &**name {
            b"version_compare" if arguments.iter().all(|it| it.name.is_none()) => compare_versions(values),
            b"phpversion" if arguments.is_empty() => self.world.library.constant(b"PHP_VERSION").flatten().cloned(),
            _ => None,
        };
        match value {
            Some(value) => Known::literal(value),
            None if builtin.flags.contains(BuiltinFlags::RETURNS_RESOURCE) => Known::ANYTHING,
            None => Known::declared(signature.returns.as_ref(), &self.family),
        }
    }

    fn method_call(&mut self, receiver: &Known, name: &Bytes, through: Through, given: Option<Given<'_, '_>>) -> Known {
        if receiver.is_never(Kinds::OBJECT) {
            let message = format!("Call to a member function {name}() on {}", receiver.spelled(&self.family));
            self.report(Problem::new(Fault::WrongType, name, message));
        }
        let Some(instance) = receiver.instance else { return Known::ANYTHING };
        let class = instance.class();
        let found = self.method_of(class, name, through);
        if !matches!(found, Lookup::Missing) || !self.may_come_with_unseen_subclass(instance, name) {
            self.report_any(self.problems_in_all(instance, |class| self.method_problems(class, name, through, given)));
        }

        let Lookup::Found(method) = found else { return Known::ANYTHING };
        let Some(returns) = &method.signature.returns else { return Known::ANYTHING };
        // An override may narrow a return type, and ignore only a built-in's.
        let is_binding = self.is_sealed(instance) || !method.is_builtin;
        if !is_binding || self.is_hidden(method.visibility, method.owner.unwrap_or(class)) {
            return Known::ANYTHING;
        }
        let result = Known::declared(Some(returns), &self.family);
        let is_static = returns.keywords - Keywords::NULL == Keywords::STATIC && returns.classes.is_empty();
        if is_static { Known { instance: Some(Instance::Within(class)), ..result } } else { result }
    }

    fn may_come_with_unseen_subclass(&self, instance: Instance, method: &Bytes) -> bool {
        let key = method.lowercase();
        let is_in_prelude = self.family.is_builtin(instance.class()) && self.world.library.has_method(&key);
        !self.is_sealed(instance) && (is_in_prelude || self.survey.mixed_in.contains(&key))
    }

    fn method_of(&self, class: ClassId, name: &Bytes, through: Through) -> Lookup<Routine<'a>> {
        let is_private_in = |scope| {
            through == Through::Object
                && matches!(self.family.method(scope, name), Lookup::Found(it) if it.visibility == Visibility::Private && it.owner == Some(scope))
        };
        self.family.method(self.home(class, is_private_in), name)
    }

    fn method_problems(
        &self,
        class: ClassId,
        name: &Bytes,
        through: Through,
        given: Option<Given<'_, '_>>,
    ) -> Vec<Problem> {
        let has_catch_all = || {
            self.family.may_have_method(class, "__call")
                || (through == Through::Class && self.family.may_have_method(class, "__callStatic"))
                || self.family.declarations(class).any(|it| FORWARDERS.iter().any(|forwarder| it.name == **forwarder))
        };
        let title = || format!("{}::{name}()", self.family.title(class));
        let (fault, message) = match self.method_of(class, name, through) {
            Lookup::Missing if !has_catch_all() => {
                let hint = suggestion(name, "", self.family.methods(class).map(|method| method.name));
                (Fault::UnknownMember, format!("Call to undefined method {}{hint}", title()))
            }
            Lookup::Found(method) if self.is_hidden(method.visibility, method.owner.unwrap_or(class)) => {
                if has_catch_all() {
                    return Vec::new();
                }
                (Fault::Inaccessible, format!("Call to {} method {} from outside", method.visibility, title()))
            }
            // A scope that is not known may not see the method, and then reaches the catch-all.
            Lookup::Found(method) if method.visibility != Visibility::Public && has_catch_all() => return Vec::new(),
            Lookup::Found(method) if through == Through::Class && self.lacks_object_for(&method) => {
                (Fault::Inaccessible, format!("Non-static method {} cannot be called statically", title()))
            }
            Lookup::Found(method) => return self.argument_problems(&method, given),
            Lookup::Missing | Lookup::Unsure => return Vec::new(),
        };
        vec![Problem::new(fault, name, message)]
    }

    /// Whether a method needs a `$this`, and the function at hand has none to pass on.
    fn lacks_object_for(&self, method: &Routine<'_>) -> bool {
        let function = self.declaration();
        let has_no_object = match function.role {
            Role::Function => true,
            Role::Script => self.unit == UnitId(0),
            _ => function.modifiers.contains(Modifiers::STATIC),
        };
        has_no_object && !method.modifiers.contains(Modifiers::STATIC)
    }

    fn construction_problems(&self, class: ClassId, given: Option<Given<'_, '_>>) -> Vec<Problem> {
        let declaration = self.family.class(class);
        let (name, kind) = (&declaration.name, declaration.kind);
        if kind != ClassKind::Class || declaration.modifiers.contains(Modifiers::ABSTRACT) {
            let what = if kind == ClassKind::Class { "abstract class".to_owned() } else { kind.to_string() };
            return vec![Problem::new(Fault::NotInstantiable, name, format!("Cannot instantiate {what} {name}"))];
        }
        let Lookup::Found(constructor) = self.family.method(class, b"__construct") else { return Vec::new() };
        if self.is_hidden(constructor.visibility, constructor.owner.unwrap_or(class)) {
            let message = format!("Call to {} {}() from outside", constructor.visibility, self.title_of(&constructor));
            return vec![Problem::new(Fault::Inaccessible, name, message)];
        }
        let about_class = |problem| Problem { subject: name.clone(), ..problem };
        self.argument_problems(&constructor, given).into_iter().map(about_class).collect()
    }
}
