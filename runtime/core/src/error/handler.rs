//! Where a warning goes: to the program's handler, or to the output and the log.

use std::cell::{Cell, RefCell};
use std::fmt::Display;

use super::html::{HTML_ERRORS, escaped};
use super::log::log_with_priority;
use super::syslog::{LOG_ERR, LOG_INFO, LOG_NOTICE, LOG_WARNING};
use super::*;
use crate::setting::Setting;
use crate::stack::Location;
use crate::{Callable, Global, output, process};

const FATAL: i64 = E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR | E_RECOVERABLE_ERROR;
const UNHANDLEABLE: i64 = E_ERROR | E_PARSE | E_CORE_ERROR | E_CORE_WARNING | E_COMPILE_ERROR | E_COMPILE_WARNING;

crate::settings! {
    pub(crate) ERROR_REPORTING = Setting::unset("error_reporting").validated(|level| {
        REPORTING.set(if level.is_empty() { E_ALL } else { crate::value::numeric::leading_int(level) });
        Ok(true)
    });
    DISPLAY_ERRORS = Setting::new("display_errors", "1");
    LOG_ERRORS = Setting::new("log_errors", "0");
    XMLRPC_ERRORS = Setting::new("xmlrpc_errors", "0").fixed();
    XMLRPC_CODE = Setting::new("xmlrpc_error_number", "0");
    PREPEND = Setting::unset("error_prepend_string");
    APPEND = Setting::unset("error_append_string");
    IGNORE_REPEATED = Setting::new("ignore_repeated_errors", "0");
    IGNORE_SOURCE = Setting::new("ignore_repeated_source", "0");
}

/// A handler, and the levels that it wants.
pub(crate) type Handler = (Callable, i64);

#[derive(Clone)]
pub(crate) struct Report {
    pub level: i64,
    pub message: Str,
    pub location: Location,
}

pub(crate) static REPORTING: Global<Cell<i64>> = Global::new(Cell::new(E_ALL));
pub(crate) static LAST: Global<RefCell<Option<Report>>> = Global::new(RefCell::new(None));
pub(crate) static HANDLER: Global<RefCell<Option<Handler>>> = Global::new(RefCell::new(None));

/// The class of exception that warnings are thrown as for now.
static THROWN_AS: Global<RefCell<Option<Str>>> = Global::new(RefCell::new(None));

/// Runs `work`, whose first warning is thrown as an exception of a built-in class.
pub fn throwing_warnings<R>(class: &Str, work: impl FnOnce() -> R) -> R {
    let outer = THROWN_AS.replace(Some(class.clone()));
    let result = work();
    THROWN_AS.replace(outer);
    result
}

pub(crate) fn begin_silence() -> i64 {
    REPORTING.replace(REPORTING.get() & FATAL)
}

pub(crate) fn end_silence(level: i64) {
    if REPORTING.get() & !FATAL == 0 && level & !FATAL != 0 {
        REPORTING.set(level);
    }
}

/// Reports a message at an `E_*` level, at the program's current line.
#[cold]
pub fn report(level: i64, message: impl Display) -> Throws<()> {
    report_at(level, &message, stack::location())
}

#[cold]
pub(crate) fn report_at(level: i64, message: &dyn Display, location: Location) -> Throws<()> {
    crate::class::prepared::note_incident();
    if let Some(class) = THROWN_AS.borrow().clone()
        && level == E_WARNING
    {
        return Err(throw_new(&class.to_string(), message));
    }
    let report = Report { level, message: Str::formatted(message), location };
    if !is_handled(&report)? {
        show(&report);
        if level & FATAL != 0 {
            process::abort();
        }
    }
    check_pending()
}

fn is_handled(report: &Report) -> Throws<bool> {
    let wants = |(_, levels): &mut (Callable, i64)| *levels & report.level & !UNHANDLEABLE != 0;
    let Some((handler, levels)) = HANDLER.borrow_mut().take_if(wants) else { return Ok(false) };
    let Report { level, message, location } = report.clone();
    let result = check_pending()
        .and_then(|()| handler.call([level.into(), message.into(), location.file.into(), location.line.into()]));
    if HANDLER.borrow().is_none() {
        HANDLER.replace(Some((handler, levels)));
    }
    Ok(result?.as_bool() != Some(false))
}

/// Ends the program without unwinding.
#[cold]
pub fn fatal(message: impl Display) -> ! {
    fatal_at(E_ERROR, &message, stack::location())
}

#[cold]
pub(crate) fn fatal_at(level: i64, message: &dyn Display, location: Location) -> ! {
    std::mem::forget(pending::take());
    show(&Report { level, message: Str::formatted(message), location });
    process::abort()
}

/// What PHP does with a report that no handler took.
pub(crate) fn show(report: &Report) {
    let is_same =
        |last: &Report| last.message == report.message && (IGNORE_SOURCE.is_on() || last.location == report.location);
    if IGNORE_REPEATED.is_on() && LAST.borrow().as_ref().is_some_and(is_same) {
        return;
    }
    LAST.replace(Some(report.clone()));
    let destination = DISPLAY_ERRORS.text().lowercase();
    let is_displayed = DISPLAY_ERRORS.is_on() || destination == *"stdout" || destination == *"stderr";
    if let Some(client) = process::client::client()
        && report.level & FATAL != 0
        && !is_displayed
    {
        client.note_failure();
    }
    if REPORTING.get() & report.level == 0 {
        return;
    }
    let Report { level, message, location: Location { file, line } } = report;
    let label = label(*level);
    if LOG_ERRORS.is_on() {
        let entry = Str::formatted(format_args!("PHP {label}:  {message} in {file} on line {line}"));
        log_with_priority(priority(*level), &entry);
    }
    if !is_displayed {
        return;
    }
    let (before, after) = (PREPEND.text(), APPEND.text());
    if XMLRPC_ERRORS.is_on() {
        let (code, message) = (XMLRPC_CODE.int(), escaped(message));
        output::print(format_args!(
            "<?xml version=\"1.0\"?><methodResponse><fault><value><struct>\
             <member><name>faultCode</name><value><int>{code}</int></value></member>\
             <member><name>faultString</name><value><string>{label}:{message} in {file} on line {line}</string>\
             </value></member></struct></value></fault></methodResponse>"
        ));
    } else if HTML_ERRORS.is_on() {
        // A built-in has escaped its own message.
        let message = if matches!(*level, E_ERROR | E_PARSE) { escaped(message) } else { Str::formatted(message) };
        output::print(format_args!(
            "{before}<br />\n<b>{label}</b>:  {message} in <b>{file}</b> on line <b>{line}</b><br />\n{after}"
        ));
    } else if destination == *"stderr" || destination == *"2" {
        output::write_error(&Str::formatted(format_args!("{label}: {message} in {file} on line {line}\n")));
    } else {
        output::print(format_args!("{before}\n{label}: {message} in {file} on line {line}\n{after}"));
    }
}

fn priority(level: i64) -> i64 {
    match level {
        _ if level & FATAL != 0 => LOG_ERR,
        E_NOTICE | E_USER_NOTICE => LOG_NOTICE,
        E_DEPRECATED | E_USER_DEPRECATED => LOG_INFO,
        _ => LOG_WARNING,
    }
}

fn label(level: i64) -> &'static str {
    match level {
        E_ERROR | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR => "Fatal error",
        E_RECOVERABLE_ERROR => "Recoverable fatal error",
        E_WARNING | E_CORE_WARNING | E_COMPILE_WARNING | E_USER_WARNING => "Warning",
        E_PARSE => "Parse error",
        E_NOTICE | E_USER_NOTICE => "Notice",
        E_DEPRECATED | E_USER_DEPRECATED => "Deprecated",
        _ => "Unknown error",
    }
}
