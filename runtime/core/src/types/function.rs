//! Checking the arguments and results of compiled functions.

use sengi_abi::declaration::Keywords;

use super::{Context, Type, coerce_for_builtin};
use crate::call::Definition;
use crate::error::{argument_count_error, throw_on_line, type_error};
use crate::stack::{self, Location};
use crate::{Callable, Raw, Str, Thrown, Throws, Value, View};

/// Coerces a value, or what a reference holds unless properties constrain that.
fn conform(value: &Value, coerce: impl FnOnce(&Value) -> Throws<Option<Value>>) -> Throws<Option<Value>> {
    match value.as_reference() {
        None => coerce(value),
        Some(reference) if reference.is_constrained() => Ok(None),
        Some(reference) => Ok(coerce(&reference.get())?.map(|coerced| {
            reference.slot().set(coerced);
            value.clone()
        })),
    }
}

/// Whether a value has the type as it is. A deprecated form of callable is reported here, but by a built-in only when it calls it.
#[inline]
fn admits(declared: &Type, value: &Value, definition: &Definition, context: Context) -> Throws<bool> {
    if declared.admits_at_once(value) {
        return Ok(true);
    }
    let value = value.dereferenced();
    let is_name = declared.has(Keywords::CALLABLE)
        && matches!(value.view(), View::String(_) | View::Array(_))
        && !value.is_among(declared.accepted);
    if is_name && !definition.is_internal() {
        return Ok(Callable::resolve(&value)?.is_ok());
    }
    Ok(declared.admits(&value, context))
}

#[inline]
pub fn check_argument(value: Value, definition: &Definition, position: usize, context: Context) -> Throws<Value> {
    match definition.parameter_type(position) {
        Some(declared) if !admits(declared, &value, definition, context)? => {
            coerce_argument(&value, definition, declared, position, context)
        }
        _ => Ok(value),
    }
}

fn coerce_argument(
    value: &Value,
    definition: &Definition,
    declared: &Type,
    position: usize,
    context: Context,
) -> Throws<Value> {
    let is_widening = value.as_int().is_some() && declared.has(Keywords::FLOAT);
    let is_strict = is_widening || stack::is_caller_strict();
    let coerced = conform(value, |value| match definition.is_internal() {
        true => coerce_for_builtin(declared, value, position + 1, is_strict),
        false => declared.coerce(value, is_strict),
    })?;
    coerced.ok_or_else(|| {
        let parameter = definition.signature.parameters.get(position).filter(|parameter| !parameter.variadic);
        let name = parameter.map(|parameter| format!(" (${})", Raw(&parameter.name))).unwrap_or_default();
        let label = format!("{}(): Argument #{}{name}", running_name(), position + 1);
        if definition.is_internal()
            && declared.has(Keywords::CALLABLE)
            && let Ok(Err(why)) = Callable::resolve(value)
        {
            let or_null = if declared.has(Keywords::NULL) { " or null" } else { "" };
            return type_error(format_args!("{label} must be a valid callback{or_null}, {why}"));
        }
        let site = if definition.is_internal() { None } else { call_site() };
        let site = site.map(|at| format!(", called in {} on line {}", at.file, at.line)).unwrap_or_default();
        // A built-in that takes an object for an array names only the array.
        let is_table = definition.is_internal() && declared.declared.keywords == Keywords::OBJECT | Keywords::ARRAY;
        let expected = if is_table { "array".to_owned() } else { declared.spelled(context).to_string() };
        type_error(format_args!("{label} must be of type {expected}, {} given{site}", value.value_name()))
    })
}

fn running_name() -> Str {
    stack::frames().next().map(|frame| frame.name()).unwrap_or_default()
}

fn call_site() -> Option<Location> {
    stack::visible_frames().nth(1)?.location()
}

pub fn check_result(value: Value, definition: &Definition, context: Context) -> Throws<Value> {
    let Some(declared) = definition.return_type() else { return Ok(value.defined().unwrap_or_default()) };
    if declared.has(Keywords::NEVER) {
        let kind = if context.scope.is_some() { "method" } else { "function" };
        return Err(type_error(format_args!(
            "{}(): never-returning {kind} must not implicitly return",
            running_name()
        )));
    }
    let mismatch = |given: Str| {
        type_error(format_args!(
            "{}(): Return value must be of type {}, {given} returned",
            running_name(),
            declared.spelled(context)
        ))
    };
    match value.is_undef() {
        true if declared.has(Keywords::VOID) => Ok(Value::NULL),
        true => Err(mismatch("none".into())),
        false if admits(declared, &value, definition, context)? => Ok(value),
        false => conform(&value, |value| declared.coerce(value, definition.is_strict()))?
            .ok_or_else(|| mismatch(value.value_name())),
    }
}

pub fn too_few_arguments(definition: &Definition, count: usize) -> Thrown {
    let signature = definition.signature;
    let (required, fixed) =
        (signature.required(), signature.parameters.len() - usize::from(signature.variadic().is_some()));
    if definition.is_internal() {
        return argument_count_error(count, required, if signature.variadic().is_some() { usize::MAX } else { fixed });
    }
    let site = call_site().map(|at| format!(" in {} on line {}", at.file, at.line)).unwrap_or_default();
    let (name, bound) = (running_name(), if required == fixed { "exactly" } else { "at least" });
    let message =
        format_args!("Too few arguments to function {name}(), {count} passed{site} and {bound} {required} expected");
    let line = definition.declaration().map_or(0, |declaration| declaration.line_of_parameter(count));
    throw_on_line("ArgumentCountError", message, line)
}
