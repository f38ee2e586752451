//! `ReflectionFunctionAbstract` and `ReflectionFunction`.

use sengi_core::abi::declaration::FunctionFlags;
use sengi_core::call::take_named_arguments;
use sengi_core::{Array, Callable, Object, OrFalse, Str, Throws, Value, builtin, program};

use crate::parameter::ReflectedParameter;
use crate::reflector::{self, Subject};
use crate::routine::{Routine, Target};
use crate::{extension, members, modifiers, names, printer, types};

#[builtin(name = "ReflectionFunctionAbstract::inNamespace")]
fn in_namespace(this: &Object) -> Throws<bool> {
    Ok(!namespace(this)?.is_empty())
}

#[builtin(name = "ReflectionFunctionAbstract::isClosure")]
fn is_closure(this: &Object) -> Throws<bool> {
    let routine = Routine::of(this)?;
    Ok(routine.is_anonymous() || (routine.closure().is_some() && routine.origin.is_none()))
}

#[builtin(name = "ReflectionFunctionAbstract::isDeprecated")]
fn is_deprecated(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.is_deprecated())
}

#[builtin(name = "ReflectionFunctionAbstract::isInternal")]
fn is_internal(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.is_internal())
}

#[builtin(name = "ReflectionFunctionAbstract::isUserDefined")]
fn is_user_defined(this: &Object) -> Throws<bool> {
    Ok(!is_internal(this)?)
}

#[builtin(name = "ReflectionFunctionAbstract::isGenerator")]
fn is_generator(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.declaration().is_some_and(|declaration| declaration.flags.contains(FunctionFlags::GENERATOR)))
}

#[builtin(name = "ReflectionFunctionAbstract::isVariadic")]
fn is_variadic(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.signature().variadic().is_some())
}

#[builtin(name = "ReflectionFunctionAbstract::isStatic")]
fn is_static(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.modifier_bits() & modifiers::STATIC != 0)
}

#[builtin(name = "ReflectionFunctionAbstract::getClosureThis")]
fn closure_this(this: &Object) -> Throws<Option<Object>> {
    Ok(Routine::of(this)?.closure().and_then(Callable::this))
}

#[builtin(name = "ReflectionFunctionAbstract::getClosureScopeClass", returns = "?ReflectionClass")]
fn closure_scope(this: &Object) -> Throws<Option<Object>> {
    Routine::of(this)?.closure().and_then(|closure| closure.function().scope()).map(members::reflect).transpose()
}

#[builtin(name = "ReflectionFunctionAbstract::getClosureCalledClass", returns = "?ReflectionClass")]
fn closure_called_class(this: &Object) -> Throws<Option<Object>> {
    let called = |closure: &Callable| closure.called_class().or(closure.function().scope());
    Routine::of(this)?.closure().and_then(called).map(members::reflect).transpose()
}

#[builtin(name = "ReflectionFunctionAbstract::getClosureUsedVariables")]
fn used_variables(this: &Object) -> Throws<Array> {
    Ok(Routine::of(this)?.closure().map(|closure| closure.function().captured_variables()).unwrap_or_default())
}

#[builtin(name = "ReflectionFunctionAbstract::getDocComment")]
fn doc_comment(this: &Object) -> Throws<OrFalse<Str>> {
    Ok(reflector::doc_comment(Routine::of(this)?.annotations()))
}

#[builtin(name = "ReflectionFunctionAbstract::getEndLine")]
fn end_line(this: &Object) -> Throws<OrFalse<i64>> {
    Ok(OrFalse(Routine::of(this)?.declaration().map(|declaration| declaration.lines.1.into())))
}

#[builtin(name = "ReflectionFunctionAbstract::getExtension", returns = "?ReflectionExtension")]
fn get_extension(this: &Object) -> Throws<Option<Object>> {
    extension::reflect(Routine::of(this)?.extension())
}

#[builtin(name = "ReflectionFunctionAbstract::getExtensionName")]
fn extension_name(this: &Object) -> Throws<OrFalse<&'static str>> {
    Ok(Routine::of(this)?.extension().into())
}

#[builtin(name = "ReflectionFunctionAbstract::getFileName")]
fn file_name(this: &Object) -> Throws<OrFalse<Str>> {
    Ok(Routine::of(this)?.declaration().map(|declaration| program::unit_path(declaration.unit)).into())
}

#[builtin(name = "ReflectionFunctionAbstract::getName")]
fn name(this: &Object) -> Throws<Str> {
    Ok(Routine::of(this)?.name())
}

#[builtin(name = "ReflectionFunctionAbstract::getNamespaceName")]
fn namespace(this: &Object) -> Throws<Str> {
    let routine = Routine::of(this)?;
    Ok(if routine.is_anonymous() { Str::default() } else { names::namespace(&routine.name()) })
}

#[builtin(name = "ReflectionFunctionAbstract::getNumberOfParameters")]
fn parameter_count(this: &Object) -> Throws<usize> {
    Ok(Routine::of(this)?.signature().parameters.len())
}

#[builtin(name = "ReflectionFunctionAbstract::getNumberOfRequiredParameters")]
fn required_count(this: &Object) -> Throws<usize> {
    Ok(Routine::of(this)?.signature().required())
}

#[builtin(name = "ReflectionFunctionAbstract::getParameters")]
fn parameters(this: &Object) -> Throws<Array> {
    let routine = Routine::of(this)?;
    let positions = 0..routine.signature().parameters.len();
    reflector::list(positions.map(|position| ReflectedParameter { routine: routine.clone(), position }.reflect()))
}

#[builtin(name = "ReflectionFunctionAbstract::getShortName")]
fn short_name(this: &Object) -> Throws<Str> {
    let routine = Routine::of(this)?;
    Ok(if routine.is_anonymous() { routine.name() } else { names::short(&routine.name()) })
}

#[builtin(name = "ReflectionFunctionAbstract::getStartLine")]
fn start_line(this: &Object) -> Throws<OrFalse<i64>> {
    Ok(OrFalse(Routine::of(this)?.declaration().map(|declaration| declaration.lines.0.into())))
}

#[builtin(name = "ReflectionFunctionAbstract::getStaticVariables")]
fn static_variables(this: &Object) -> Throws<Array> {
    let routine = Routine::of(this)?;
    Ok(if routine.is_internal() { Array::new() } else { routine.function().static_variables() })
}

#[builtin(name = "ReflectionFunctionAbstract::returnsReference")]
fn returns_reference(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.signature().returns_reference)
}

#[builtin(name = "ReflectionFunctionAbstract::hasReturnType")]
fn has_return_type(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.return_type().is_some())
}

#[builtin(name = "ReflectionFunctionAbstract::getReturnType", returns = "?ReflectionType")]
fn return_type(this: &Object) -> Throws<Option<Object>> {
    types::reflect(Routine::of(this)?.return_type())
}

#[builtin(name = "ReflectionFunctionAbstract::hasTentativeReturnType")]
fn has_tentative_return_type(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.tentative_return_type().is_some())
}

#[builtin(name = "ReflectionFunctionAbstract::getTentativeReturnType", returns = "?ReflectionType")]
fn tentative_return_type(this: &Object) -> Throws<Option<Object>> {
    types::reflect(Routine::of(this)?.tentative_return_type())
}

#[builtin(name = "ReflectionFunctionAbstract::getAttributes")]
fn attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Throws<Array> {
    Routine::of(this)?.owner().select(name, flags)
}

#[builtin(name = "ReflectionFunction::__construct")]
fn construct(this: &Object, #[php("Closure|string")] function: &Value) -> Throws<()> {
    Routine::given(function).map(|routine| routine.assign_to(this))
}

#[builtin(name = "ReflectionFunction::__toString")]
fn to_string(this: &Object) -> Throws<Str> {
    Ok(Str::formatted(printer::routine(&Routine::of(this)?, "")))
}

#[builtin(name = "ReflectionFunction::isAnonymous")]
fn is_anonymous(this: &Object) -> Throws<bool> {
    Ok(Routine::of(this)?.is_anonymous())
}

#[builtin(
    name = "ReflectionFunction::isDisabled",
    deprecated = "since 8.0, as ReflectionFunction can no longer be constructed for disabled functions"
)]
fn is_disabled(_this: &Object) -> bool {
    false
}

fn callable(reflector: &Object) -> Throws<Callable> {
    Ok(match Routine::of(reflector)?.target {
        Target::Named(function) => Callable::of_function(function),
        Target::Closure(closure) | Target::Invocation(closure) => closure,
    })
}

/// Positional arguments, and then named ones.
pub fn joined(positional: &[Value], named: &Array) -> Array {
    let mut all = Array::list(positional);
    for (name, argument) in named.stored_iter() {
        all.add(name, argument);
    }
    all
}

#[builtin(name = "ReflectionFunction::invoke", named_variadic)]
fn invoke(this: &Object, args: &[Value]) -> Throws<Value> {
    let named = take_named_arguments();
    let callable = callable(this)?;
    if named.is_empty() { callable.call_list(args.to_vec()) } else { callable.call_with(joined(args, &named)) }
}

#[builtin(name = "ReflectionFunction::invokeArgs")]
fn invoke_with(this: &Object, args: &Array) -> Throws<Value> {
    callable(this)?.call_with(args.clone())
}

#[builtin(name = "ReflectionFunction::getClosure", returns = "Closure")]
fn closure(this: &Object) -> Throws<Object> {
    Ok(callable(this)?.to_closure())
}
