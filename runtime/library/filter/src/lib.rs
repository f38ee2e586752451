//! Validates and sanitizes values from outside.

mod filter;
mod ids;
mod network;
mod sanitize;
mod scalar;

use sengi_core::error::{argument_error, argument_type_error, warning};
use sengi_core::{Array, Key, OrFalse, Throws, Value, builtin, prelude};

use crate::filter::Filter;
use crate::ids::{FILTER_DEFAULT, FILTER_REQUIRE_ARRAY, FILTER_REQUIRE_SCALAR, FILTERS};

prelude!("exceptions.php");

fn is_known(id: i64) -> Throws<bool> {
    let is_known = FILTERS.iter().any(|(_, known)| *known == id);
    if is_known { Ok(true) } else { warning(format_args!("Unknown filter with ID {id}")).map(|()| false) }
}

#[builtin(reads_caller, uses = "Filter\\FilterFailedException")]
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

#[builtin(returns = "array|false|null", reads_caller, uses = "Filter\\FilterFailedException")]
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
            Some(value) => results.insert(key, Filter::new(id, &options, FILTER_REQUIRE_SCALAR, 2)?.apply(&value)?),
            None if add_empty => results.insert(key, Value::NULL),
            None => {}
        }
    }
    Ok(results.into())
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
