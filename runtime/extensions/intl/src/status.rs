//! How intl fails: it notes a code and a message, and gives false.

use std::cell::RefCell;
use std::fmt::Display;

use sengi_core::error::{self, throw_new, throw_with_code};
use sengi_core::setting::Setting;
use sengi_core::{Global, OrFalse, Thrown, Throws, builtin, settings, stack};

use crate::codes::{self, U_ILLEGAL_ARGUMENT_ERROR, U_INVALID_CHAR_FOUND, U_ZERO_ERROR};

settings! {
    ERROR_LEVEL = Setting::new("intl.error_level", "0");
    USE_EXCEPTIONS = Setting::new("intl.use_exceptions", "0");
}

pub enum Failure {
    Status(i64, String),
    Thrown(Thrown),
}

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Failure {
        Failure::Thrown(thrown)
    }
}

pub type Attempt<T> = Result<T, Failure>;

pub fn failure(code: i64, message: impl Display) -> Failure {
    Failure::Status(code, message.to_string())
}

pub fn illegal(message: impl Display) -> Failure {
    failure(U_ILLEGAL_ARGUMENT_ERROR, message)
}

pub fn unsupported(what: impl Display) -> Thrown {
    error::error(format_args!("Sengi's intl does not support {what}"))
}

pub fn utf8<'a>(bytes: &'a [u8], what: &str) -> Attempt<&'a str> {
    str::from_utf8(bytes).map_err(|_| failure(U_INVALID_CHAR_FOUND, format_args!("Error converting {what} to UTF-16")))
}

/// How the last call went.
#[derive(Default)]
pub struct Status(RefCell<Option<(i64, String)>>);

pub static LAST: Global<Status> = Global::new(Status(RefCell::new(None)));

impl Status {
    pub fn code(&self) -> i64 {
        self.0.borrow().as_ref().map_or(U_ZERO_ERROR, |noted| noted.0)
    }

    pub fn message(&self) -> String {
        match &*self.0.borrow() {
            Some((code, message)) => format!("{message}: {}", codes::name(*code)),
            None => codes::name(U_ZERO_ERROR).into(),
        }
    }

    /// Notes an outcome here and as the last of all.
    pub fn note<T>(&self, outcome: Attempt<T>) -> Throws<OrFalse<T>> {
        let (code, message) = match outcome {
            Ok(value) => {
                self.0.take();
                LAST.0.take();
                return Ok(OrFalse::some(value));
            }
            Err(Failure::Thrown(thrown)) => return Err(thrown),
            Err(Failure::Status(code, message)) => (code, with_function(&message)),
        };
        for status in [self, &*LAST] {
            status.0.replace(Some((code, message.clone())));
        }
        if ERROR_LEVEL.int() != 0 {
            error::report(ERROR_LEVEL.int(), &message)?;
        }
        if USE_EXCEPTIONS.is_on() { Err(throw_with_code("IntlException", message, code)) } else { Ok(OrFalse::FALSE) }
    }
}

fn with_function(message: &str) -> String {
    format!("{}(): {message}", stack::running_name())
}

pub fn attempt<T>(work: impl FnOnce() -> Attempt<T>) -> Throws<OrFalse<T>> {
    LAST.note(work())
}

/// A constructor has no result to fail by.
pub fn or_throw<T>(outcome: Attempt<T>) -> Throws<T> {
    let message = match outcome {
        Ok(value) => {
            LAST.0.take();
            return Ok(value);
        }
        Err(Failure::Thrown(thrown)) => return Err(thrown),
        Err(Failure::Status(code, message)) => {
            LAST.0.replace(Some((code, with_function(&message))));
            with_function(&message)
        }
    };
    Err(throw_new("IntlException", message))
}

#[builtin]
fn intl_get_error_code() -> i64 {
    LAST.code()
}

#[builtin]
fn intl_get_error_message() -> String {
    LAST.message()
}

#[builtin]
fn intl_is_failure(#[name("errorCode")] code: i64) -> bool {
    code > U_ZERO_ERROR
}

#[builtin]
fn intl_error_name(#[name("errorCode")] code: i64) -> &'static str {
    codes::name(code)
}
