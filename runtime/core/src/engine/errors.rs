//! Error handlers and backtraces.

use std::cell::RefCell;

use crate::error::handler::{self, ERROR_REPORTING, LAST, REPORTING};
use crate::error::{
    self, E_ALL, E_USER_DEPRECATED, E_USER_ERROR, E_USER_NOTICE, E_USER_WARNING, argument_error, exception,
};
use crate::stack::{self, trace};
use crate::{Array, Callable, Global, Str, Throws, True, Value, builtin, output};

crate::constants! {
    const DEBUG_BACKTRACE_PROVIDE_OBJECT: i64 = 1;
    const DEBUG_BACKTRACE_IGNORE_ARGS: i64 = 2;
}

crate::computed_constant!("E_STRICT", || 2048.into(), deprecated = "since 8.4, the error level was removed");

static EARLIER_ERROR_HANDLERS: Global<RefCell<Vec<Option<handler::Handler>>>> = Global::new(RefCell::new(Vec::new()));

#[builtin(self_contained)]
fn error_reporting(#[default(null)] error_level: Option<i64>) -> i64 {
    error_level.map_or(REPORTING.get(), |level| {
        ERROR_REPORTING.store(Some(Str::from_int(level)));
        REPORTING.replace((level as i32).into())
    })
}

#[builtin(returns = "")]
fn set_error_handler(callback: Option<&Callable>, #[default(E_ALL)] error_levels: i64) -> Value {
    let earlier = get_error_handler();
    EARLIER_ERROR_HANDLERS
        .borrow_mut()
        .push(handler::HANDLER.replace(callback.map(|callback| (callback.clone(), error_levels))));
    earlier
}

#[builtin(returns = "?callable")]
fn get_error_handler() -> Value {
    handler::HANDLER.borrow().as_ref().map(|(handler, _)| handler.to_value()).into()
}

#[builtin]
fn restore_error_handler() -> True {
    let earlier = EARLIER_ERROR_HANDLERS.borrow_mut().pop().flatten();
    handler::HANDLER.replace(earlier);
    True
}

#[builtin(returns = "")]
fn set_exception_handler(callback: Option<&Callable>) -> Value {
    let earlier = get_exception_handler();
    exception::EARLIER_HANDLERS.borrow_mut().push(exception::HANDLER.replace(callback.cloned()));
    earlier
}

#[builtin(returns = "?callable")]
fn get_exception_handler() -> Value {
    exception::HANDLER.borrow().as_ref().map(Callable::to_value).into()
}

#[builtin]
fn restore_exception_handler() -> True {
    let earlier = exception::EARLIER_HANDLERS.borrow_mut().pop().flatten();
    exception::HANDLER.replace(earlier);
    True
}

#[builtin(alias = "user_error")]
fn trigger_error(message: &Str, #[default(E_USER_NOTICE)] error_level: i64) -> Throws<True> {
    match error_level {
        E_USER_ERROR => error::deprecate(
            "Passing E_USER_ERROR to trigger_error() is deprecated since 8.4, \
             throw an exception or call exit with a string message instead",
        )?,
        E_USER_WARNING | E_USER_NOTICE | E_USER_DEPRECATED => {}
        _ => {
            return Err(argument_error(
                2,
                "must be one of E_USER_ERROR, E_USER_WARNING, E_USER_NOTICE, or E_USER_DEPRECATED",
            ));
        }
    }
    error::report(error_level, message).map(|()| True)
}

#[builtin(extension = "standard")]
fn error_get_last() -> Option<Array> {
    let handler::Report { level, message, location } = LAST.borrow().clone()?;
    let fields: [Value; 4] = [level.into(), message.into(), location.file.into(), location.line.into()];
    Some(["type", "message", "file", "line"].into_iter().zip(fields).collect())
}

#[builtin(extension = "standard")]
fn error_clear_last() {
    LAST.take();
}

#[builtin(reads_caller, reads_frames)]
fn debug_backtrace(#[default(DEBUG_BACKTRACE_PROVIDE_OBJECT)] options: i64, #[default(0)] limit: i64) -> Array {
    let limit = (limit != 0).then_some(limit.max(0) as usize);
    trace::capture(trace::Options {
        skipped: 1,
        limit,
        with_objects: options & DEBUG_BACKTRACE_PROVIDE_OBJECT != 0,
        with_arguments: options & DEBUG_BACKTRACE_IGNORE_ARGS == 0,
    })
}

#[builtin(reads_frames)]
fn debug_print_backtrace(#[default(0)] options: i64, #[default(0)] limit: i64) -> Throws<()> {
    output::write(&trace::lines(&debug_backtrace(options, limit))?.0);
    Ok(())
}

#[builtin(operation, reads_caller)]
fn get_called_class() -> Throws<Str> {
    let class = stack::caller().and_then(|frame| frame.called_class());
    Ok(class.ok_or_else(|| error::error("get_called_class() must be called from within a class"))?.name().clone())
}
