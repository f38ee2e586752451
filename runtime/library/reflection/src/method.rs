//! `ReflectionMethod`.

use sengi_core::call::take_named_arguments;
use sengi_core::error::{E_DEPRECATED, argument_error, argument_exception, argument_mismatch, report};
use sengi_core::{Array, Callable, Class, Function, Object, Str, Throws, Value, builtin};

use crate::function::joined;
use crate::members::{self, ReflectedClass};
use crate::reflector::{Subject, failure};
use crate::routine::{Routine, Target};
use crate::{modifiers, names, printer};

#[inline]
pub fn require(class: &ReflectedClass, name: &Str) -> Throws<Routine> {
    class.method(name).ok_or_else(|| failure(format_args!("Method {}::{name}() does not exist", class.class)))
}

/// The method that the first argument names as `Class::method`.
fn require_qualified(name: &Str) -> Throws<Routine> {
    let invalid = || argument_exception("ReflectionException", 1, "must be a valid method name");
    let (class, method) = names::split_qualified(name).ok_or_else(invalid)?;
    require(&ReflectedClass::given(&class.into())?, &method)
}

#[builtin(name = "ReflectionMethod::__construct")]
fn construct(
    this: &Object,
    #[name("objectOrMethod")]
    #[php("object|string")]
    subject: &Value,
    #[optional]
    #[default(null)]
    method: Option<Option<&Str>>,
) -> Throws<()> {
    if method.is_none() {
        report(
            E_DEPRECATED,
            "Calling ReflectionMethod::__construct() with 1 argument is deprecated, \
             use ReflectionMethod::createFromMethodName() instead",
        )?;
    }
    let routine = match (method.flatten(), subject.as_str()) {
        (Some(method), _) => require(&ReflectedClass::given(subject)?, method)?,
        (None, Some(name)) => require_qualified(name)?,
        (None, None) => {
            return Err(argument_error(2, "cannot be null when argument #1 ($objectOrMethod) is an object"));
        }
    };
    routine.assign_to(this);
    Ok(())
}

#[builtin(name = "ReflectionMethod::createFromMethodName", returns = "static")]
fn from_name(this: Class, method: &Str) -> Throws<Object> {
    let (routine, reflector) = (require_qualified(method)?, this.instantiate()?);
    routine.assign_to(&reflector);
    Ok(reflector)
}

#[builtin(name = "ReflectionMethod::__toString")]
fn to_string(this: &Object) -> Throws<Str> {
    Ok(Str::formatted(printer::routine(&Routine::of(this)?, "")))
}

#[builtin(name = "ReflectionMethod::isPublic")]
fn is_public(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PUBLIC != 0)
}

#[builtin(name = "ReflectionMethod::isPrivate")]
fn is_private(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PRIVATE != 0)
}

#[builtin(name = "ReflectionMethod::isProtected")]
fn is_protected(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PROTECTED != 0)
}

#[builtin(name = "ReflectionMethod::isAbstract")]
fn is_abstract(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::ABSTRACT != 0)
}

#[builtin(name = "ReflectionMethod::isFinal")]
fn is_final(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::FINAL != 0)
}

#[builtin(name = "ReflectionMethod::isConstructor")]
fn is_constructor(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.name().eq_ignore_ascii_case(b"__construct"))
}

#[builtin(name = "ReflectionMethod::isDestructor")]
fn is_destructor(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.name().eq_ignore_ascii_case(b"__destruct"))
}

#[inline]
fn check_receiver(routine: &Routine, object: &Object) -> Throws<()> {
    match routine.scope().is_some_and(|class| object.is_instance_of(class)) {
        true => Ok(()),
        false => Err(failure("Given object is not an instance of the class this method was declared in")),
    }
}

#[builtin(name = "ReflectionMethod::getClosure", returns = "Closure")]
fn closure(this: &Object, #[default(null)] object: Option<&Object>) -> Throws<Object> {
    let routine = Routine::of(this)?;
    if let Target::Named(method) = routine.target
        && let Some(class) = method.scope()
        && method.is_static()
    {
        return Ok(Callable::of_static_method(method, class).to_closure());
    }
    let object = object.ok_or_else(|| argument_error(1, "cannot be null for non-static methods"))?;
    check_receiver(&routine, object)?;
    Ok(match routine.target {
        _ if object.is_closure() && routine.name() == *"__invoke" => object.clone(),
        Target::Named(method) => Callable::of_method(method, object).to_closure(),
        Target::Closure(closure) | Target::Invocation(closure) => closure.to_closure(),
    })
}

#[builtin(name = "ReflectionMethod::getModifiers")]
fn modifier_bits(this: &Object) -> Throws<i64> {
    Ok(Routine::of(this)?.modifier_bits())
}

/// What invoking a method comes to.
enum Callee<'a> {
    Method(&'static Function, &'a Object),
    Other(Callable),
}

#[inline]
fn callee<'a>(reflector: &Object, receiver: &'a Value) -> Throws<Callee<'a>> {
    let routine = Routine::of(reflector)?;
    let name = || routine.function().qualified_name();
    if routine.modifier_bits() & modifiers::ABSTRACT != 0 {
        return Err(failure(format_args!("Trying to invoke abstract method {}()", name())));
    }
    if receiver.as_object().is_none() && !receiver.is_null() {
        return Err(argument_mismatch(1, "?object", receiver));
    }
    if let Target::Named(method) = routine.target
        && let Some(class) = routine.origin
        && method.is_static()
    {
        return Ok(Callee::Other(Callable::of_static_method(method, class)));
    }
    let without_object = || failure(format_args!("Trying to invoke non static method {}() without an object", name()));
    let object = receiver.as_object().ok_or_else(without_object)?;
    check_receiver(&routine, object)?;
    Ok(match routine.target {
        Target::Named(method) => Callee::Method(method, object),
        Target::Closure(closure) => Callee::Other(closure),
        Target::Invocation(closure) => Callee::Other(Callable::already_resolved(receiver).cloned().unwrap_or(closure)),
    })
}

#[builtin(name = "ReflectionMethod::invoke", named_variadic)]
fn invoke(this: &Object, #[shown("?object")] object: &Value, args: &[Value]) -> Throws<Value> {
    let named = take_named_arguments();
    if !named.is_empty() {
        return invoke_with(this, object, &joined(args, &named));
    }
    match callee(this, object)? {
        Callee::Method(method, object) => method.call_list_on(object, args),
        Callee::Other(callable) => callable.call_list(args.to_vec()),
    }
}

#[builtin(name = "ReflectionMethod::invokeArgs")]
fn invoke_with(this: &Object, #[shown("?object")] object: &Value, args: &Array) -> Throws<Value> {
    match callee(this, object)? {
        Callee::Method(method, object) => method.call_array_on(object, args.clone()),
        Callee::Other(callable) => callable.call_with(args.clone()),
    }
}

#[builtin(name = "ReflectionMethod::getDeclaringClass", returns = "ReflectionClass")]
fn declaring_class(this: &Object) -> Throws<Object> {
    members::reflect(Routine::of(this)?.scope().expect("a method has a class"))
}

#[builtin(name = "ReflectionMethod::getPrototype", returns = "ReflectionMethod")]
fn prototype(this: &Object) -> Throws<Object> {
    let routine = Routine::of(this)?;
    let Some(prototype) = routine.prototype() else {
        let class = routine.origin.expect("a method has a class");
        return Err(failure(format_args!("Method {class}::{} does not have a prototype", routine.name())));
    };
    Routine::from(prototype).reflect()
}

#[builtin(name = "ReflectionMethod::hasPrototype")]
fn has_prototype(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.prototype().is_some())
}

#[builtin(name = "ReflectionMethod::setAccessible", deprecated = "since 8.5, as it has no effect since PHP 8.1")]
fn set_accessible(_this: &Object, _accessible: bool) {}
