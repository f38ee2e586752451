//! What can go wrong, and how a program is told.

use std::cell::Cell;

use sengi_core::error::throw_with_code;
use sengi_core::{Global, Throws, builtin, constants};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    Depth = 1,
    StateMismatch,
    ControlCharacter,
    Syntax,
    Utf8,
    Recursion,
    NotFinite,
    UnsupportedType,
    PropertyName,
    Utf16,
    UnbackedEnum,
}

constants! {
    const JSON_ERROR_NONE: i64 = 0;
    const JSON_ERROR_DEPTH: i64 = Problem::Depth as i64;
    const JSON_ERROR_STATE_MISMATCH: i64 = Problem::StateMismatch as i64;
    const JSON_ERROR_CTRL_CHAR: i64 = Problem::ControlCharacter as i64;
    const JSON_ERROR_SYNTAX: i64 = Problem::Syntax as i64;
    const JSON_ERROR_UTF8: i64 = Problem::Utf8 as i64;
    const JSON_ERROR_RECURSION: i64 = Problem::Recursion as i64;
    const JSON_ERROR_INF_OR_NAN: i64 = Problem::NotFinite as i64;
    const JSON_ERROR_UNSUPPORTED_TYPE: i64 = Problem::UnsupportedType as i64;
    const JSON_ERROR_INVALID_PROPERTY_NAME: i64 = Problem::PropertyName as i64;
    const JSON_ERROR_UTF16: i64 = Problem::Utf16 as i64;
    const JSON_ERROR_NON_BACKED_ENUM: i64 = Problem::UnbackedEnum as i64;
    pub const JSON_INVALID_UTF8_IGNORE: i64 = 1 << 20;
    pub const JSON_INVALID_UTF8_SUBSTITUTE: i64 = 1 << 21;
    pub const JSON_THROW_ON_ERROR: i64 = 1 << 22;
}

static LAST: Global<Cell<Option<Problem>>> = Global::new(Cell::new(None));

impl Problem {
    fn message(self) -> &'static str {
        match self {
            Problem::Depth => "Maximum stack depth exceeded",
            Problem::StateMismatch => "State mismatch (invalid or malformed JSON)",
            Problem::ControlCharacter => "Control character error, possibly incorrectly encoded",
            Problem::Syntax => "Syntax error",
            Problem::Utf8 => "Malformed UTF-8 characters, possibly incorrectly encoded",
            Problem::Recursion => "Recursion detected",
            Problem::NotFinite => "Inf and NaN cannot be JSON encoded",
            Problem::UnsupportedType => "Type is not supported",
            Problem::PropertyName => "The decoded property name is invalid",
            Problem::Utf16 => "Single unpaired UTF-16 surrogate in unicode escape",
            Problem::UnbackedEnum => "Non-backed enums have no default serialization",
        }
    }
}

/// Records how a call went, unless its flags ask for an exception instead.
pub fn conclude(problem: Option<Problem>, flags: i64) -> Throws<()> {
    if flags & JSON_THROW_ON_ERROR == 0 {
        LAST.set(problem);
        return Ok(());
    }
    problem.map_or(Ok(()), |problem| Err(throw_with_code("JsonException", problem.message(), problem as i64)))
}

#[builtin]
fn json_last_error() -> i64 {
    LAST.get().map_or(JSON_ERROR_NONE, |problem| problem as i64)
}

#[builtin]
fn json_last_error_msg() -> &'static str {
    LAST.get().map_or("No error", Problem::message)
}
