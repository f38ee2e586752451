//! Blocking signals, and waiting for the blocked.

use std::io;

use sengi_core::error::{argument_error, argument_type_error, value_error, warning};
use sengi_core::process::rewind::retire;
use sengi_core::{Array, OrFalse, Reference, Throws, Value, View, builtin};
use sengi_unix::signal::{HIGHEST, Set};

use crate::constants::{SIG_BLOCK, SIG_SETMASK, SIG_UNBLOCK};
use crate::failure::{note, pcntl_strerror};
use crate::handlers::describe;

fn report<T>(failure: io::Error) -> Throws<Option<T>> {
    warning(pcntl_strerror(note(failure).into())).map(|()| None)
}

fn number_in(value: &Value) -> Throws<Option<i64>> {
    match value.view() {
        View::Array(_) | View::Object(_) | View::Resource(_) => Ok(None),
        View::String(text)
            if !text.trim_ascii_start().first().is_some_and(|first| b"+-.0123456789".contains(first)) =>
        {
            Ok(None)
        }
        _ => value.to_int().map(Some),
    }
}

/// Gives `None` after a warning, if the C library keeps one of the signals for itself.
fn set_of(signals: &Array, argument: usize) -> Throws<Option<Set>> {
    let mut set = Set::empty();
    for value in signals.values() {
        let Some(signal) = number_in(&value)? else {
            let given = value.value_name();
            return Err(argument_type_error(argument, format_args!("signals must be of type int, {given} given")));
        };
        if !(1..=HIGHEST.into()).contains(&signal) {
            return Err(argument_error(argument, format_args!("signals must be between 1 and {HIGHEST}")));
        }
        if let Err(failure) = set.add(signal as i32) {
            return report(failure);
        }
    }
    Ok(Some(set))
}

fn filled_set_of(signals: &Array, argument: usize) -> Throws<Option<Set>> {
    if signals.is_empty() { Err(argument_error(argument, "must not be empty")) } else { set_of(signals, argument) }
}

#[builtin]
fn pcntl_sigprocmask(mode: i64, signals: &Array, #[optional] old_signals: Option<&Reference>) -> Throws<bool> {
    let set = match mode {
        SIG_BLOCK | SIG_UNBLOCK => filled_set_of(signals, 2)?,
        SIG_SETMASK => set_of(signals, 2)?,
        _ => return Err(argument_error(1, "must be one of SIG_BLOCK, SIG_UNBLOCK, or SIG_SETMASK")),
    };
    let Some(set) = set else { return Ok(false) };
    retire();
    let Some(earlier) = set.apply(mode as i32).map(Some).or_else(report)? else { return Ok(false) };
    if let Some(old_signals) = old_signals {
        old_signals.set(Array::list(earlier.members().map(i64::from)))?;
    }
    Ok(true)
}

fn wait(set: &Set, info: Option<&Reference>, limit: Option<libc::timespec>) -> Throws<OrFalse<i64>> {
    match set.wait(limit) {
        Ok(details) => {
            info.map_or(Ok(()), |info| info.set(describe(&details)))?;
            Ok(OrFalse::some(details.signal))
        }
        Err(failure) if matches!(sengi_unix::code(&failure), libc::EINTR | libc::EAGAIN) => Ok(OrFalse::FALSE),
        Err(failure) => report(failure).map(OrFalse),
    }
}

#[builtin]
fn pcntl_sigwaitinfo(
    signals: &Array,
    #[optional]
    #[default([])]
    info: Option<&Reference>,
) -> Throws<OrFalse<i64>> {
    filled_set_of(signals, 1)?.map_or(Ok(OrFalse::FALSE), |set| wait(&set, info, None))
}

#[builtin]
fn pcntl_sigtimedwait(
    signals: &Array,
    #[optional]
    #[default([])]
    info: Option<&Reference>,
    #[default(0)] seconds: i64,
    #[default(0)] nanoseconds: i64,
) -> Throws<OrFalse<i64>> {
    let Some(set) = filled_set_of(signals, 1)? else { return Ok(OrFalse::FALSE) };
    if seconds < 0 {
        return Err(argument_error(3, "must be greater than or equal to 0"));
    }
    if !(0..1_000_000_000).contains(&nanoseconds) {
        return Err(argument_error(4, "must be between 0 and 1e9"));
    }
    if seconds == 0 && nanoseconds == 0 {
        return Err(value_error(
            "pcntl_sigtimedwait(): At least one of argument #3 ($seconds) or argument #4 ($nanoseconds) must be greater than 0",
        ));
    }
    wait(&set, info, Some(libc::timespec { tv_sec: seconds, tv_nsec: nanoseconds }))
}
