//! Validates and sanitizes values from outside.

mod filter;
mod ids;
mod network;
mod sanitize;
mod scalar;

use sengi_core::error::{argument_error, argument_type_error, throw_new, warning};
use sengi_core::process::client::Input;
use sengi_core::setting::Setting;
use sengi_core::{Array, Key, OrFalse, Raw, Throws, Value, builtin, prelude, scope, settings};

use crate::filter::Filter;
use crate::ids::*;

prelude!("exceptions.php");

// PHP has deprecated both, and they have no effect here.
settings! {
    DEFAULT_FILTER = Setting::new("filter.default", "unsafe_raw").per_directory();
    DEFAULT_FLAGS = Setting::unset("filter.default_flags").per_directory();
}

fn is_known(id: i64) -> Throws<bool> {
    let is_known = FILTERS.iter().any(|(_, known)| *known == id) || matches!(id, 0x100..=0x115 | 0x200..=0x20B);
    if is_known { Ok(true) } else { warning(format_args!("Unknown filter with ID {id}")).map(|()| false) }
}

#[builtin(reads_caller)]
fn filter_var(
    value: &Value,
    #[default(FILTER_DEFAULT)] filter: i64,
    #[php("array|int")]
    #[default(0)]
    options: &Value,
) -> Throws<Value> {
    if is_known(filter)? {
        Filter::new(filter, options, FILTER_REQUIRE_SCALAR, 3)?.apply(value)
    } else {
        Ok(Value::FALSE)
    }
}

#[builtin(returns = "array|false|null", reads_caller)]
fn filter_var_array(
    array: &Array,
    #[php("array|int")]
    #[default(FILTER_DEFAULT)]
    options: &Value,
    #[default(true)] add_empty: bool,
) -> Throws<Value> {
    let Some(rules) = options.as_array() else {
        let id = options.to_int()?;
        return if is_known(id)? {
            Filter::new(id, &0.into(), FILTER_REQUIRE_ARRAY, 2)?.apply(&array.clone().into())
        } else {
            Ok(Value::FALSE)
        };
    };
    let mut results = Array::new();
    for (key, rule) in rules.iter() {
        let value = match &key {
            Key::Int(_) => return Err(argument_type_error(2, "must contain only string keys")),
            Key::String(name) if name.is_empty() => return Err(argument_error(2, "cannot contain empty keys")),
            Key::String(name) => array.get(name),
        };
        let (id, options) = if rule.as_array().is_some() { (FILTER_DEFAULT, rule) } else { (rule.to_int()?, 0.into()) };
        match value {
            Some(value) => {
                // An unknown filter gets its warning, and then changes nothing.
                is_known(id)?;
                results.insert(key, Filter::new(id, &options, FILTER_REQUIRE_SCALAR, 2)?.apply(&value)?);
            }
            None if add_empty => results.insert(key, Value::NULL),
            None => {}
        }
    }
    Ok(results.into())
}

/// A command-line program gets no request, so only its environment has variables.
fn input(source: i64) -> Throws<Option<Array>> {
    match source {
        INPUT_GET => Ok(unless_empty(Input::Get)),
        INPUT_POST => Ok(unless_empty(Input::Post)),
        INPUT_COOKIE => Ok(unless_empty(Input::Cookie)),
        INPUT_SERVER => Ok(Some(scope::input(Input::Server))),
        INPUT_ENV => {
            let variables: Vec<_> = std::env::vars_os().collect();
            Ok(Some(
                variables.iter().map(|(name, value)| (name.as_encoded_bytes(), value.as_encoded_bytes())).collect(),
            ))
        }
        _ => Err(argument_error(1, "must be an INPUT_* constant")),
    }
}

fn unless_empty(which: Input) -> Option<Array> {
    Some(scope::input(which)).filter(|variables| !variables.is_empty())
}

/// What stands for missing input: null, unless that means failure.
fn missing(options: &Value) -> Throws<Value> {
    let flags = options.as_array().map_or(Some(options.clone()), |options| options.get("flags"));
    Ok((flags.map_or(Ok(0), |flags| flags.to_int())? & FILTER_NULL_ON_FAILURE != 0).then_some(false).into())
}

#[builtin]
fn filter_has_var(input_type: i64, var_name: &[u8]) -> Throws<bool> {
    Ok(input(input_type)?.is_some_and(|variables| variables.contains(var_name)))
}

#[builtin(reads_caller)]
fn filter_input(
    r#type: i64,
    var_name: &[u8],
    #[default(FILTER_DEFAULT)] filter: i64,
    #[php("array|int")]
    #[default(0)]
    options: &Value,
) -> Throws<Value> {
    let default = || options.as_array()?.get("options")?.as_array()?.get("default");
    match input(r#type)?.and_then(|variables| variables.get(var_name)) {
        Some(value) => filter_var(&value, filter, options),
        None if is_known(filter)? => {
            if Filter::new(filter, options, 0, 4)?.has(FILTER_THROW_ON_FAILURE) {
                let message = format_args!("input value '{}' not found", Raw(var_name));
                return Err(throw_new("Filter\\FilterFailedException", message));
            }
            default().map_or_else(|| missing(options), Ok)
        }
        None => Ok(Value::FALSE),
    }
}

#[builtin(returns = "array|false|null", reads_caller)]
fn filter_input_array(
    r#type: i64,
    #[php("array|int")]
    #[default(FILTER_DEFAULT)]
    options: &Value,
    #[default(true)] add_empty: bool,
) -> Throws<Value> {
    if options.as_int().map(is_known).transpose()? == Some(false) {
        return Ok(Value::FALSE);
    }
    input(r#type)?.map_or_else(|| missing(options), |variables| filter_var_array(&variables, options, add_empty))
}

#[builtin(pure)]
fn filter_list() -> Array {
    Array::list(FILTERS.map(|(name, _)| name))
}

#[builtin(pure)]
fn filter_id(name: &[u8]) -> OrFalse<i64> {
    let name = if name == b"bool" { b"boolean" } else { name };
    FILTERS.iter().find(|(known, _)| known.as_bytes() == name).map(|(_, id)| *id).into()
}
