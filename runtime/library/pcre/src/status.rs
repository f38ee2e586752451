//! Why the last search failed.

use std::cell::Cell;

use sengi_core::{Global, builtin, computed_constant, constants};
use sengi_pcre2::MatchError;

constants! {
    const PREG_NO_ERROR: i64 = 0;
    const PREG_INTERNAL_ERROR: i64 = 1;
    const PREG_BACKTRACK_LIMIT_ERROR: i64 = 2;
    const PREG_RECURSION_LIMIT_ERROR: i64 = 3;
    const PREG_BAD_UTF8_ERROR: i64 = 4;
    const PREG_BAD_UTF8_OFFSET_ERROR: i64 = 5;
    const PREG_JIT_STACKLIMIT_ERROR: i64 = 6;
    const PCRE_VERSION_MAJOR: i64 = sengi_pcre2::VERSION_NUMBERS.0 as i64;
    const PCRE_VERSION_MINOR: i64 = sengi_pcre2::VERSION_NUMBERS.1 as i64;
    const PCRE_JIT_SUPPORT: bool = true;
}

computed_constant!("PCRE_VERSION", || sengi_pcre2::version().into());

pub static LAST_ERROR: Global<Cell<Option<MatchError>>> = Global::new(Cell::new(None));

fn describe() -> (i64, &'static str) {
    match LAST_ERROR.get() {
        None => (PREG_NO_ERROR, "No error"),
        Some(MatchError::Internal) => (PREG_INTERNAL_ERROR, "Internal error"),
        Some(MatchError::BacktrackLimit) => (PREG_BACKTRACK_LIMIT_ERROR, "Backtrack limit exhausted"),
        Some(MatchError::DepthLimit) => (PREG_RECURSION_LIMIT_ERROR, "Recursion limit exhausted"),
        Some(MatchError::BadUtf8) => (PREG_BAD_UTF8_ERROR, "Malformed UTF-8 characters, possibly incorrectly encoded"),
        Some(MatchError::BadUtf8Offset) => {
            (PREG_BAD_UTF8_OFFSET_ERROR, "The offset did not correspond to the beginning of a valid UTF-8 code point")
        }
        Some(MatchError::JitStackLimit) => (PREG_JIT_STACKLIMIT_ERROR, "JIT stack limit exhausted"),
    }
}

#[builtin]
fn preg_last_error() -> i64 {
    describe().0
}

#[builtin]
fn preg_last_error_msg() -> &'static str {
    describe().1
}
