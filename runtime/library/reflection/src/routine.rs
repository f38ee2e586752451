//! A function, a method or a closure, as Reflection sees it. How a built-in one is written does not show.

use sengi_core::abi::declaration::{Annotations, DeclaredType, FunctionDeclaration, Modifiers, Role, Signature};
use sengi_core::call::{Code, table};
use sengi_core::class::{attribute, known};
use sengi_core::object::Field;
use sengi_core::{Callable, Class, Function, Object, Str, Throws, Tracer, Value, literal};

use crate::attribute::{Owner, TARGET_FUNCTION, TARGET_METHOD};
use crate::modifiers;
use crate::reflector::{Kind, Subject, failure};

static FUNCTION: Kind = Kind::named("ReflectionFunction");
static METHOD: Kind = Kind::named("ReflectionMethod");
static NAME: Field = Field::new("ReflectionFunctionAbstract", "name");
static CLASS: Field = Field::new("ReflectionMethod", "class");

#[derive(Clone)]
pub enum Target {
    Named(&'static Function),
    Closure(Callable),
    /// A closure's `__invoke`, which is built in but has the closure's signature.
    Invocation(Callable),
}

#[derive(Clone)]
pub struct Routine {
    pub target: Target,
    /// For a `ReflectionMethod`: the class that it was asked of, which may have inherited it.
    pub origin: Option<Class>,
}

impl Subject for Routine {
    #[inline]
    fn label(&self, reflector: &Object) {
        NAME.set(reflector, self.name());
        if let Some(origin) = self.origin {
            CLASS.set(reflector, self.scope().unwrap_or(origin).name());
        }
    }

    fn trace(&self, tracer: &mut Tracer) {
        if let Target::Closure(closure) | Target::Invocation(closure) = &self.target {
            tracer.callable(closure);
        }
    }
}

impl From<&'static Function> for Routine {
    fn from(function: &'static Function) -> Routine {
        Routine { target: Target::Named(function), origin: function.scope() }
    }
}

impl Routine {
    /// A closure, or the function of that name.
    pub fn given(subject: &Value) -> Throws<Routine> {
        if let Some(closure) = Callable::already_resolved(subject) {
            return Ok(Routine { target: Target::Closure(closure.clone()), origin: None });
        }
        let name = subject.to_str()?;
        table::find(&name).map(Routine::from).ok_or_else(|| failure(format_args!("Function {name}() does not exist")))
    }

    #[inline]
    pub fn reflect(self) -> Throws<Object> {
        let kind = if self.origin.is_some() { &METHOD } else { &FUNCTION };
        self.reflect_as(kind)
    }

    #[inline]
    pub fn function(&self) -> &Function {
        match &self.target {
            Target::Named(function) => function,
            Target::Closure(closure) | Target::Invocation(closure) => closure.function(),
        }
    }

    pub fn closure(&self) -> Option<&Callable> {
        if let Target::Closure(closure) = &self.target { Some(closure) } else { None }
    }

    #[inline]
    pub fn is_invocation(&self) -> bool {
        matches!(self.target, Target::Invocation(_))
    }

    #[inline]
    pub fn name(&self) -> Str {
        if self.is_invocation() { literal!("__invoke") } else { self.function().name().clone() }
    }

    #[inline]
    pub fn scope(&self) -> Option<Class> {
        if self.is_invocation() { Some(known::closure()) } else { self.function().scope() }
    }

    #[inline]
    pub fn signature(&self) -> &'static Signature {
        self.function().definition().signature
    }

    /// `None` if it is built in.
    #[inline]
    pub fn declaration(&self) -> Option<&'static FunctionDeclaration> {
        let definition = self.function().definition();
        if !definition.is_prelude() && !self.is_invocation() { definition.declaration() } else { None }
    }

    #[inline]
    pub fn is_internal(&self) -> bool {
        self.declaration().is_none()
    }

    pub fn is_anonymous(&self) -> bool {
        self.declaration().is_some_and(|declaration| declaration.role == Role::Closure)
    }

    #[inline]
    pub fn annotations(&self) -> Option<&'static Annotations> {
        let declaration = if self.is_invocation() { None } else { self.function().definition().declaration() };
        declaration.map(|declaration| &declaration.annotations)
    }

    pub fn owner(&self) -> Owner {
        Owner {
            annotations: self.annotations(),
            target: if self.scope().is_none() || self.is_anonymous() { TARGET_FUNCTION } else { TARGET_METHOD },
            scope: self.function().scope(),
            unit: self.function().definition().declaration().map(|declaration| declaration.unit),
        }
    }

    #[inline]
    pub fn modifier_bits(&self) -> i64 {
        let definition = self.function().definition();
        if self.is_invocation() {
            modifiers::PUBLIC
        } else {
            modifiers::bits(definition.visibility, definition.modifiers)
        }
    }

    pub fn is_deprecated(&self) -> bool {
        match self.function().definition().code {
            Code::Builtin(builtin) => builtin.deprecated.is_some(),
            _ => self.annotations().is_some_and(|annotations| attribute(annotations, "Deprecated").is_some()),
        }
    }

    pub fn extension(&self) -> Option<&'static str> {
        let scope = self.function().scope();
        match self.function().definition().code {
            _ if self.is_invocation() => None,
            // What the language gives an enum belongs to no extension.
            Code::Builtin(builtin) => scope.is_none_or(|class| !class.is_enum()).then(|| builtin.extension()),
            _ if self.is_internal() => scope?.extension(),
            _ => None,
        }
    }

    /// Whether overriding the method with another return type is only deprecated.
    fn has_tentative_result(&self) -> bool {
        let (function, definition) = (self.function(), self.function().definition());
        let is_final = |modifiers: Modifiers| modifiers.contains(Modifiers::FINAL);
        definition.is_internal()
            && function.scope().is_some_and(|class| !is_final(class.modifiers()) && !class.is_enum())
            && !is_final(definition.modifiers)
            && *function.name() != *"__toString"
    }

    pub fn return_type(&self) -> Option<&'static DeclaredType> {
        if self.has_tentative_result() { None } else { self.signature().returns.as_ref() }
    }

    pub fn tentative_return_type(&self) -> Option<&'static DeclaredType> {
        if self.has_tentative_result() { self.signature().returns.as_ref() } else { None }
    }

    pub fn prototype(&self) -> Option<&'static Function> {
        self.origin?.method(&self.name())?.prototype()
    }
}
