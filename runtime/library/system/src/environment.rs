//! Environment variables. Changes are kept here and handed to children; the process's own stay as they were.

use std::cell::{LazyCell, RefCell};
use std::os::unix::ffi::OsStrExt;

use sengi_core::error::argument_error;
use sengi_core::{Array, Global, OrFalse, Str, Throws, Value, builtin};

type Variables = RefCell<Vec<(Str, Str)>>;

static VARIABLES: Global<LazyCell<Variables>> = Global::new(LazyCell::new(|| {
    RefCell::new(std::env::vars_os().map(|(name, value)| (name.as_bytes().into(), value.as_bytes().into())).collect())
}));

pub fn all() -> Vec<(Str, Str)> {
    VARIABLES.borrow().clone()
}

pub fn get(name: &[u8]) -> Option<Str> {
    VARIABLES.borrow().iter().find(|variable| variable.0.as_bytes() == name).map(|(_, value)| value.clone())
}

#[builtin(returns = "array|string|false")]
fn getenv(#[default(null)] name: Option<&[u8]>, #[default(false)] _local_only: bool) -> Value {
    name.map_or_else(|| all().into_iter().collect::<Array>().into(), |name| OrFalse(get(name)).into())
}

#[builtin]
fn putenv(assignment: &[u8]) -> Throws<bool> {
    let mut parts = assignment.splitn(2, |&byte| byte == b'=').map(Str::new);
    let name =
        parts.next().filter(|name| !name.is_empty()).ok_or_else(|| argument_error(1, "must have a valid syntax"))?;
    let mut variables = VARIABLES.borrow_mut();
    match (variables.iter().position(|variable| variable.0 == name), parts.next()) {
        (Some(index), Some(value)) => variables[index].1 = value,
        (Some(index), None) => drop(variables.remove(index)),
        (None, value) => variables.extend(value.map(|value| (name, value))),
    }
    Ok(true)
}
