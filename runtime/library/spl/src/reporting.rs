//! Diagnostics on behalf of the prelude. A built-in's messages name the prelude's method that called it.

use std::convert::Infallible;

use sengi_core::error::{argument_error, report, throwing_warnings};
use sengi_core::{Callable, Object, Str, Throws, Value, builtin};

#[builtin(hidden)]
fn __report(level: i64, message: &Str) -> Throws<()> {
    report(level, message)
}

/// Throws a `ValueError` about the calling method's argument of that number.
#[builtin(hidden)]
fn __reject_argument(number: i64, problem: &Str) -> Throws<Infallible> {
    Err(argument_error(number as usize, problem))
}

/// Calls a function, whose first warning is thrown as an exception of that class.
#[builtin(hidden)]
fn __call_or_throw(exception: &Str, function: &Callable, arguments: &[Value]) -> Throws<Value> {
    throwing_warnings(exception, || function.call_list(arguments.to_vec()))
}

// These check and coerce a first argument that the calling method declares without a type.

#[builtin(hidden, pure)]
fn __string_argument(argument: &Str) -> Str {
    argument.clone()
}

#[builtin(hidden, pure)]
fn __object_argument(argument: &Object) -> Object {
    argument.clone()
}
