//! The built-ins that see their caller's variables and arguments.

use crate::error::{argument_error, argument_mismatch, error, warning};
use crate::scope::Scope;
use crate::{Array, Key, Reference, Str, Thrown, Throws, Value, View, builtin, stack};

crate::constants! {
    const EXTR_OVERWRITE: i64 = 0;
    const EXTR_SKIP: i64 = 1;
    const EXTR_PREFIX_SAME: i64 = 2;
    const EXTR_PREFIX_ALL: i64 = 3;
    const EXTR_PREFIX_INVALID: i64 = 4;
    const EXTR_PREFIX_IF_EXISTS: i64 = 5;
    const EXTR_IF_EXISTS: i64 = 6;
    const EXTR_REFS: i64 = 256;
}

fn called_dynamically() -> Thrown {
    error(format_args!("Cannot call {}() dynamically", stack::running_name()))
}

/// A call from the top level has no arguments either, and its own message.
fn arguments<'a>(given: Option<&'a Array>, at_top_level: &str) -> Throws<&'a Array> {
    given.ok_or_else(|| match stack::caller().map(|frame| frame.role()) {
        Some(sengi_abi::declaration::Role::Script) => error(format_args!("{}() {at_top_level}", stack::running_name())),
        _ => called_dynamically(),
    })
}

#[builtin(self_contained, takes_arguments)]
fn func_get_args(this: Option<&Array>) -> Throws<Array> {
    arguments(this, "cannot be called from the global scope").cloned()
}

#[builtin(self_contained, takes_arguments)]
fn func_num_args(this: Option<&Array>) -> Throws<usize> {
    arguments(this, "must be called from a function context").map(Array::len)
}

#[builtin(takes_arguments)]
fn func_get_arg(this: Option<&Array>, position: i64) -> Throws<Value> {
    if position < 0 {
        return Err(argument_error(1, "must be greater than or equal to 0"));
    }
    let problem = "must be less than the number of the arguments passed to the currently executed function";
    let argument = arguments(this, "cannot be called from the global scope")?.get(position);
    argument.ok_or_else(|| crate::error::argument_exception("Error", 1, problem))
}

#[builtin(takes_scope)]
fn get_defined_vars(this: Option<&Scope>) -> Throws<Array> {
    Ok(this.ok_or_else(called_dynamically)?.to_array())
}

#[builtin(takes_scope, reads_caller, extension = "standard")]
fn compact(this: Option<&Scope>, #[shown("")] var_name: &Value, #[shown("")] var_names: &[Value]) -> Throws<Array> {
    let (scope, mut found) = (this.ok_or_else(called_dynamically)?, Array::new());
    for (name, number) in std::iter::once(var_name).chain(var_names).zip(1..) {
        gather(scope, name, number, &mut found)?;
    }
    Ok(found)
}

fn gather(scope: &Scope, name: &Value, number: usize, found: &mut Array) -> Throws<()> {
    match name.view() {
        View::String(name) if *name == *"this" => {
            if let Some(this) = stack::caller().and_then(|frame| frame.this()) {
                found.insert(name, this);
            }
            Ok(())
        }
        View::String(name) => scope
            .get(name)
            .map(|value| found.insert(name, value))
            .map_or_else(|| warning(format_args!("Undefined variable ${name}")), Ok),
        View::Array(names) => {
            let all = || names.values().try_for_each(|name| gather(scope, &name, number, found));
            names.guard_recursion(all).unwrap_or_else(|| Err(error("Recursion detected")))
        }
        _ => {
            warning(format_args!("Argument #{number} must be string or array of strings, {} given", name.value_name()))
        }
    }
}

fn is_identifier(name: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || matches!(byte, b'_' | 0x80..);
    name.first().is_some_and(is_letter) && name.iter().all(|byte| is_letter(byte) || byte.is_ascii_digit())
}

/// The variable that an element goes to, if any.
fn extracted_name(scope: &Scope, key: &Key, mode: i64, prefix: &[u8]) -> Option<Str> {
    let name = key.to_str();
    let (exists, is_this) = (mode != EXTR_OVERWRITE && scope.get(&name).is_some(), name == *"this");
    let is_prefixed = match mode {
        EXTR_PREFIX_ALL if !name.is_empty() => true,
        EXTR_PREFIX_INVALID => !is_identifier(&name) || is_this,
        _ if matches!(key, Key::Int(_)) || name.is_empty() => return None,
        EXTR_PREFIX_SAME => exists || is_this,
        EXTR_PREFIX_IF_EXISTS if exists => true,
        EXTR_SKIP if !exists && !is_this => false,
        EXTR_IF_EXISTS if exists => false,
        EXTR_OVERWRITE => false,
        _ => return None,
    };
    Some(if is_prefixed { Str::concat(&[prefix, b"_", &name]) } else { name })
        .filter(|name| is_identifier(name) && *name != *"GLOBALS")
}

#[builtin(takes_scope, extension = "standard")]
fn extract(
    this: Option<&Scope>,
    #[prefer_reference]
    #[shown("array")]
    array: &Value,
    #[default(EXTR_OVERWRITE)] flags: i64,
    #[optional]
    #[default("")]
    prefix: Option<&Str>,
) -> Throws<usize> {
    let elements = array.dereferenced().into_array().ok_or_else(|| argument_mismatch(1, "array", array))?;
    let mode = flags & !EXTR_REFS;
    match prefix {
        _ if !(EXTR_OVERWRITE..=EXTR_IF_EXISTS).contains(&mode) => {
            return Err(argument_error(2, "must be a valid extract type"));
        }
        None if (EXTR_PREFIX_SAME..=EXTR_PREFIX_IF_EXISTS).contains(&mode) => {
            return Err(argument_error(3, "is required when using this extract type"));
        }
        Some(prefix) if !prefix.is_empty() && !is_identifier(prefix) => {
            return Err(argument_error(3, "must be a valid identifier"));
        }
        _ => {}
    }
    let (scope, source, mut count) = (this.ok_or_else(called_dynamically)?, Reference::new(array.clone()), 0);
    for (key, value) in elements.iter() {
        let Some(name) = extracted_name(scope, &key, mode, prefix.map_or(b"", |prefix| prefix)) else { continue };
        if name == *"this" {
            return Err(error("Cannot re-assign $this"));
        }
        if flags & EXTR_REFS == 0 {
            scope.set(&name, value)?;
        } else {
            let element = source.slot().edit(|array| crate::call::arguments::element_reference(array, &key));
            scope.bind(&name, element.unwrap_or_else(|| Reference::new(value)));
        }
        count += 1;
    }
    Ok(count)
}
