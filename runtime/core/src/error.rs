//! Throwing and reporting.
//!
//! | Function | Does |
//! |---|---|
//! | [`error`], [`type_error`], [`value_error`], [`throw_new`] | Throws with this message |
//! | [`argument_error`], [`argument_type_error`] | Throws "f(): Argument #1 ($name) …" |
//! | [`warning`], [`notice`], [`deprecated`] | Reports "f(): …" |
//! | [`report`], [`fatal`] | Reports this message |

pub(crate) mod exception;
pub(crate) mod handler;
mod html;
mod log;
pub(crate) mod pending;
mod syslog;

use std::fmt::Display;

pub use self::handler::{fatal, report, throwing_warnings};
pub use self::log::log;
pub use self::pending::{catch, check_pending, is_pending, throw};
use crate::{Class, Object, Raw, Str, Value, stack};

/// Proof that an exception, or an `exit`, is pending.
#[derive(Clone, Copy, Debug)]
pub struct Thrown(());

pub type Throws<T> = Result<T, Thrown>;

crate::constants! {
    pub const E_ERROR: i64 = 1;
    pub const E_WARNING: i64 = 2;
    pub const E_PARSE: i64 = 4;
    pub const E_NOTICE: i64 = 8;
    pub const E_CORE_ERROR: i64 = 16;
    pub const E_CORE_WARNING: i64 = 32;
    pub const E_COMPILE_ERROR: i64 = 64;
    pub const E_COMPILE_WARNING: i64 = 128;
    pub const E_USER_ERROR: i64 = 256;
    pub const E_USER_WARNING: i64 = 512;
    pub const E_USER_NOTICE: i64 = 1024;
    pub const E_RECOVERABLE_ERROR: i64 = 4096;
    pub const E_DEPRECATED: i64 = 8192;
    pub const E_USER_DEPRECATED: i64 = 16384;
    pub const E_ALL: i64 = 30719;
}

/// An exception of a built-in class, made without calling its constructor.
#[cold]
pub fn new_exception(class: &str, message: &dyn Display, code: i64) -> Object {
    let exception = Class::builtin(class).instantiate_builtin();
    exception.slot(exception::MESSAGE).set(Str::formatted(message).into());
    if code != 0 {
        exception.slot(exception::CODE).set(code.into());
    }
    exception
}

#[cold]
pub fn throw_new(class: &str, message: impl Display) -> Thrown {
    throw(new_exception(class, &message, 0))
}

/// The same for another line of the running function than the one that its code is at.
#[cold]
pub(crate) fn throw_on_line(class: &str, message: impl Display, line: u32) -> Thrown {
    let exception = new_exception(class, &message, 0);
    exception.slot(exception::LINE).set(i64::from(line).into());
    throw(exception)
}

#[cold]
pub fn throw_with_code(class: &str, message: impl Display, code: i64) -> Thrown {
    throw(new_exception(class, &message, code))
}

#[cold]
pub fn error(message: impl Display) -> Thrown {
    throw_new("Error", message)
}

#[cold]
pub fn type_error(message: impl Display) -> Thrown {
    throw_new("TypeError", message)
}

#[cold]
pub fn value_error(message: impl Display) -> Thrown {
    throw_new("ValueError", message)
}

/// "f(): Argument #1 ($name)", for the running built-in. Arguments count from one.
#[cold]
pub fn argument_label(number: usize) -> Str {
    let frame = stack::visible_frames().next();
    let parameter = frame.and_then(|frame| frame.definition().signature.parameters.get(number - 1));
    let name =
        parameter.filter(|parameter| !parameter.variadic).map(|parameter| format!(" (${})", Raw(&parameter.name)));
    Str::formatted(format_args!("{}(): Argument #{number}{}", stack::running_name(), name.unwrap_or_default()))
}

#[cold]
pub fn argument_exception(class: &str, number: usize, problem: impl Display) -> Thrown {
    throw_new(class, format_args!("{} {problem}", argument_label(number)))
}

/// A `ValueError`.
#[cold]
pub fn argument_error(number: usize, problem: impl Display) -> Thrown {
    argument_exception("ValueError", number, problem)
}

#[cold]
pub fn argument_type_error(number: usize, problem: impl Display) -> Thrown {
    argument_exception("TypeError", number, problem)
}

/// "… must be of type `expected`, int given".
#[cold]
pub fn argument_mismatch(number: usize, expected: &str, given: &Value) -> Thrown {
    argument_type_error(number, format_args!("must be of type {expected}, {} given", given.value_name()))
}

/// "f() expects at least 1 argument, 0 given".
#[cold]
pub fn argument_count_error(count: usize, least: usize, most: usize) -> Thrown {
    let (bound, expected) = match count < least {
        _ if least == most => ("exactly", least),
        true => ("at least", least),
        false => ("at most", most),
    };
    let (name, plural) = (stack::running_name(), if expected == 1 { "" } else { "s" });
    throw_new("ArgumentCountError", format_args!("{name}() expects {bound} {expected} argument{plural}, {count} given"))
}

/// Reports "f(`arguments`): message" for the running built-in.
#[cold]
pub fn report_in_builtin(level: i64, arguments: &[u8], message: impl Display) -> Throws<()> {
    let name = crate::source::running_keyword().map_or_else(stack::running_name, Str::from);
    if !html::HTML_ERRORS.is_on() {
        return report(level, format_args!("{name}({}): {message}", Raw(arguments)));
    }
    let (arguments, message) = (html::escaped(Raw(arguments)), html::escaped(message));
    report(level, format_args!("{name}({arguments}){}: {message}", html::link_to(&name)))
}

#[cold]
pub fn warning(message: impl Display) -> Throws<()> {
    report_in_builtin(E_WARNING, b"", message)
}

#[cold]
pub fn notice(message: impl Display) -> Throws<()> {
    report_in_builtin(E_NOTICE, b"", message)
}

#[cold]
pub fn deprecated(message: impl Display) -> Throws<()> {
    report_in_builtin(E_DEPRECATED, b"", message)
}

/// A warning of the language, which names no function.
#[cold]
pub(crate) fn warn(message: impl Display) -> Throws<()> {
    report(E_WARNING, message)
}

/// A deprecation in the language, which names no function.
#[cold]
pub(crate) fn deprecate(message: impl Display) -> Throws<()> {
    report(E_DEPRECATED, message)
}
