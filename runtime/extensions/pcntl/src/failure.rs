//! The last error that the system gave.

use std::cell::Cell;
use std::io;

use sengi_core::{Global, Str, builtin};

static LAST: Global<Cell<i32>> = Global::new(Cell::new(0));

/// Keeps an error for `pcntl_get_last_error`, and gives its number.
pub fn note(failure: io::Error) -> i32 {
    LAST.set(sengi_unix::code(&failure));
    LAST.get()
}

#[builtin(alias = "pcntl_errno")]
fn pcntl_get_last_error() -> i64 {
    LAST.get().into()
}

#[builtin]
pub fn pcntl_strerror(error_code: i64) -> Str {
    sengi_unix::describe_error(error_code as i32).into()
}
