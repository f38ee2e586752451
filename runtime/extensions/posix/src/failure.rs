//! The last error that the system gave.

use std::cell::Cell;
use std::io;

use sengi_core::{Global, builtin};

static LAST: Global<Cell<i32>> = Global::new(Cell::new(0));

pub fn note(code: i32) {
    LAST.set(code);
}

/// Keeps any error for `posix_get_last_error`.
pub fn noted<T>(result: io::Result<T>) -> Option<T> {
    result.inspect_err(|failure| note(sengi_unix::code(failure))).ok()
}

#[builtin(alias = "posix_errno")]
fn posix_get_last_error() -> i64 {
    LAST.get().into()
}

#[builtin]
fn posix_strerror(error_code: i64) -> Vec<u8> {
    sengi_unix::describe_error(error_code as i32)
}
