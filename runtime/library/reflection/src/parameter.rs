//! `ReflectionParameter`.

use sengi_core::abi::declaration::{DeclaredType, DefaultValue, Initializer, Keywords, Modifiers, Parameter, Passing};
use sengi_core::error::argument_error;
use sengi_core::object::Field;
use sengi_core::{Array, Class, IntOrString, Object, Str, Throws, Tracer, Value, View, builtin, class, constant};

use crate::attribute::{Owner, TARGET_PARAMETER};
use crate::members::{self, ReflectedClass};
use crate::reflector::{Kind, Subject, failure};
use crate::routine::Routine;
use crate::{method, names, printer, types};

static PARAMETER: Kind = Kind::named("ReflectionParameter");
static NAME: Field = Field::new("ReflectionParameter", "name");

#[derive(Clone)]
pub struct ReflectedParameter {
    pub routine: Routine,
    pub position: usize,
}

impl Subject for ReflectedParameter {
    fn label(&self, reflector: &Object) {
        NAME.set(reflector, &self.declaration().name);
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.routine.trace(tracer);
    }
}

impl ReflectedParameter {
    #[inline]
    pub fn reflect(self) -> Throws<Object> {
        self.reflect_as(&PARAMETER)
    }

    #[inline]
    pub fn declaration(&self) -> &Parameter {
        &self.routine.signature().parameters[self.position]
    }

    pub fn is_optional(&self) -> bool {
        self.position >= self.routine.signature().required()
    }

    pub fn default(&self) -> Option<&DefaultValue> {
        if self.is_optional() && !self.routine.is_invocation() { self.declaration().default.as_ref() } else { None }
    }

    fn initializer(&self) -> Throws<&Initializer> {
        let initializer = self.default().and_then(|default| default.value.as_ref());
        initializer.ok_or_else(|| failure("Internal error: Failed to retrieve the default value"))
    }

    /// The default's source, if that is the name of one constant.
    pub fn default_constant(&self) -> Option<&[u8]> {
        let text = &self.default()?.text;
        let text = text.strip_prefix(b"\\").unwrap_or(text);
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | b':' | 0x80..);
        let lowercase = text.to_ascii_lowercase();
        let is_literal = matches!(&lowercase[..], b"null" | b"true" | b"false" | [b'0'..=b'9', ..] | []);
        (text.iter().all(is_name) && !is_literal && !lowercase.ends_with(b"::class")).then_some(text)
    }

    /// Whether the type is this one, with or without null.
    fn has_type(&self, keyword: Keywords) -> bool {
        let is_it =
            |declared: &DeclaredType| declared.keywords - Keywords::NULL == keyword && declared.classes.is_empty();
        self.declaration().declared.as_ref().is_some_and(is_it)
    }
}

fn routine_given(function: &Value) -> Throws<Routine> {
    match function.view() {
        View::Object(object) if !object.is_closure() => {
            method::require(&ReflectedClass::given(function)?, &"__invoke".into())
        }
        View::Object(_) | View::String(_) => Routine::given(function),
        View::Array(pair) => match (pair.get(0), pair.get(1)) {
            (Some(class), Some(name)) => method::require(&ReflectedClass::given(&class)?, &name.to_str()?),
            _ => Err(failure("Expected array($object, $method) or array($classname, $method)")),
        },
        _ => Err(failure(format_args!(
            "ReflectionParameter::__construct(): Argument #1 ($function) must be a string, an array(class, method), \
             or a callable object, {} given",
            function.type_name()
        ))),
    }
}

#[builtin(name = "ReflectionParameter::__construct")]
fn construct(this: &Object, #[shown("")] function: &Value, param: IntOrString) -> Throws<()> {
    let routine = routine_given(function)?;
    let parameters = &routine.signature().parameters;
    let position = match param {
        IntOrString::String(name) => parameters
            .iter()
            .position(|parameter| *parameter.name == **name)
            .ok_or_else(|| failure("The parameter specified by its name could not be found"))?,
        IntOrString::Int(..0) => return Err(argument_error(2, "must be greater than or equal to 0")),
        IntOrString::Int(position) if (position as usize) < parameters.len() => position as usize,
        IntOrString::Int(_) => return Err(failure("The parameter specified by its offset could not be found")),
    };
    ReflectedParameter { routine, position }.assign_to(this);
    Ok(())
}

#[builtin(name = "ReflectionParameter::__toString")]
fn to_string(this: &Object) -> Throws<Str> {
    Ok(Str::formatted(printer::parameter(&ReflectedParameter::of(this)?)))
}

#[builtin(name = "ReflectionParameter::getName")]
fn name(this: &Object) -> Throws<Str> {
    Ok((&ReflectedParameter::of(this)?.declaration().name).into())
}

#[builtin(name = "ReflectionParameter::isPassedByReference")]
fn is_by_reference(this: &Object) -> Throws<bool> {
    Ok(ReflectedParameter::of(this)?.declaration().passing != Passing::Value)
}

#[builtin(name = "ReflectionParameter::canBePassedByValue")]
fn takes_value(this: &Object) -> Throws<bool> {
    Ok(ReflectedParameter::of(this)?.declaration().passing != Passing::Reference)
}

#[builtin(name = "ReflectionParameter::getDeclaringFunction", returns = "ReflectionFunctionAbstract")]
fn declaring_function(this: &Object) -> Throws<Object> {
    let routine = ReflectedParameter::of(this)?.routine;
    Routine { origin: routine.scope(), ..routine }.reflect()
}

#[builtin(name = "ReflectionParameter::getDeclaringClass", returns = "?ReflectionClass")]
fn declaring_class(this: &Object) -> Throws<Option<Object>> {
    ReflectedParameter::of(this)?.routine.scope().map(members::reflect).transpose()
}

/// The class that a name in a type means.
fn resolve(name: &[u8], scope: Option<Class>) -> Throws<Class> {
    let Some(relation) = ["self", "parent"].into_iter().find(|word| name.eq_ignore_ascii_case(word.as_bytes())) else {
        return names::require_class(&name.into(), 0);
    };
    let refuse = |problem| failure(format_args!("Parameter uses \"{relation}\" as type {problem}"));
    let scope = scope.ok_or_else(|| refuse("but function is not a class member"))?;
    if relation == "self" {
        Ok(scope)
    } else {
        scope.parent().ok_or_else(|| refuse("although class does not have a parent"))
    }
}

#[builtin(
    name = "ReflectionParameter::getClass",
    returns = "?ReflectionClass",
    deprecated = "since 8.0, use ReflectionParameter::getType() instead"
)]
fn first_class(this: &Object) -> Throws<Option<Object>> {
    let parameter = ReflectedParameter::of(this)?;
    let name = parameter.declaration().declared.as_ref().and_then(|declared| declared.classes.first()?.first());
    name.map(|name| members::reflect(resolve(name, parameter.routine.function().scope())?)).transpose()
}

#[builtin(name = "ReflectionParameter::hasType")]
fn has_type(this: &Object) -> Throws<bool> {
    Ok(ReflectedParameter::of(this)?.declaration().declared.is_some())
}

#[builtin(name = "ReflectionParameter::getType", returns = "?ReflectionType")]
fn get_type(this: &Object) -> Throws<Option<Object>> {
    types::reflect(ReflectedParameter::of(this)?.declaration().declared.as_ref())
}

#[builtin(name = "ReflectionParameter::isArray", deprecated = "since 8.0, use ReflectionParameter::getType() instead")]
fn is_array(this: &Object) -> Throws<bool> {
    Ok(ReflectedParameter::of(this)?.has_type(Keywords::ARRAY))
}

#[builtin(
    name = "ReflectionParameter::isCallable",
    deprecated = "since 8.0, use ReflectionParameter::getType() instead"
)]
fn is_callable(this: &Object) -> Throws<bool> {
    Ok(ReflectedParameter::of(this)?.has_type(Keywords::CALLABLE))
}

#[builtin(name = "ReflectionParameter::allowsNull")]
fn allows_null(this: &Object) -> Throws<bool> {
    Ok(ReflectedParameter::of(this)?.declaration().declared.as_ref().is_none_or(types::admits_null))
}

#[builtin(name = "ReflectionParameter::getPosition")]
fn position(this: &Object) -> Throws<usize> {
    Ok(ReflectedParameter::of(this)?.position)
}

#[builtin(name = "ReflectionParameter::isOptional")]
fn is_optional(this: &Object) -> Throws<bool> {
    Ok(ReflectedParameter::of(this)?.is_optional())
}

#[builtin(name = "ReflectionParameter::isDefaultValueAvailable")]
fn has_default(this: &Object) -> Throws<bool> {
    Ok(ReflectedParameter::of(this)?.default().is_some_and(|default| default.value.is_some()))
}

#[builtin(name = "ReflectionParameter::getDefaultValue")]
fn default_value(this: &Object) -> Throws<Value> {
    let parameter = ReflectedParameter::of(this)?;
    let initializer = parameter.initializer()?;
    // A built-in keeps only the value, but reading a deprecated constant has to say so.
    if parameter.routine.is_internal()
        && let Some(constant) = parameter.default_constant().and_then(constant::find)
    {
        return constant.read();
    }
    class::evaluate(initializer, parameter.routine.scope())
}

#[builtin(name = "ReflectionParameter::isDefaultValueConstant")]
fn is_default_constant(this: &Object) -> Throws<bool> {
    Ok(default_constant(this)?.is_some())
}

#[builtin(name = "ReflectionParameter::getDefaultValueConstantName")]
fn default_constant(this: &Object) -> Throws<Option<Str>> {
    let parameter = ReflectedParameter::of(this)?;
    parameter.initializer()?;
    Ok(parameter.default_constant().map(Str::from))
}

#[builtin(name = "ReflectionParameter::isVariadic")]
fn is_variadic(this: &Object) -> Throws<bool> {
    Ok(ReflectedParameter::of(this)?.declaration().variadic)
}

#[builtin(name = "ReflectionParameter::isPromoted")]
fn is_promoted(this: &Object) -> Throws<bool> {
    let parameter = ReflectedParameter::of(this)?;
    Ok(parameter.declaration().modifiers.contains(Modifiers::PROMOTED) && !parameter.routine.is_internal())
}

#[builtin(name = "ReflectionParameter::getAttributes")]
fn attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Throws<Array> {
    let ReflectedParameter { routine, position } = ReflectedParameter::of(this)?;
    let annotations = Some(&routine.signature().parameters[position].annotations);
    Owner { annotations, target: TARGET_PARAMETER, ..routine.owner() }.select(name, flags)
}
