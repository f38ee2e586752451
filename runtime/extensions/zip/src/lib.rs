//! Zip archives.
//!
//! [`format`] reads and writes the bytes. An [`Archive`](archive::Archive) collects changes until it is saved, and the
//! class, the wrapper and the old functions are views of one. The public modules also serve phar archives.

mod archive;
mod class;
pub mod extraction;
pub mod fault;
pub mod format;
mod procedural;
pub mod replacement;
pub mod source;
mod stream;

use sengi_core::call::table;
use sengi_core::{Callable, Throws, Value};

/// Calls one of PHP's standard functions.
pub fn call<const N: usize>(function: &str, arguments: [Value; N]) -> Throws<Value> {
    Callable::of_function(table::find(function.as_bytes()).expect("the function is built in")).call(arguments)
}
