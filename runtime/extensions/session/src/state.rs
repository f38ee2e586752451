//! The one session of a request.

use std::cell::{Cell, RefCell};

use sengi_core::error::warning;
use sengi_core::scope::Scope;
use sengi_core::stack::Location;
use sengi_core::{Array, Global, Reference, Str, Throws, Value, builtin, constants, output};

constants! {
    const PHP_SESSION_DISABLED: i64 = 0;
    const PHP_SESSION_NONE: i64 = 1;
    const PHP_SESSION_ACTIVE: i64 = 2;
}

pub enum Origin {
    /// By `session.auto_start`.
    Automatic,
    Program(Location),
}

pub struct Session {
    /// What started it, while it is active.
    pub origin: RefCell<Option<Origin>>,
    /// It outlasts the session's end, so that the next start resumes it.
    pub id: RefCell<Option<Str>>,
    /// What `$_SESSION` was bound to. Unsetting that name does not take the variables from the session.
    pub variables: RefCell<Option<Reference>>,
    /// The text that the store has, if writing the same again may be skipped.
    pub stored: RefCell<Option<Str>>,
    /// Whether the browser has yet to learn the id.
    pub owes_cookie: Cell<bool>,
    /// Whether the id may have to travel in URLs, as `SID`.
    pub needs_url: Cell<bool>,
}

pub static SESSION: Global<Session> = Global::new(Session {
    origin: RefCell::new(None),
    id: RefCell::new(None),
    variables: RefCell::new(None),
    stored: RefCell::new(None),
    owes_cookie: Cell::new(false),
    needs_url: Cell::new(false),
});

pub fn is_active() -> bool {
    SESSION.origin.borrow().is_some()
}

pub fn current_id() -> Str {
    SESSION.id.borrow().clone().unwrap_or_default()
}

/// The variables, unless the program has put something other than an array in their place.
pub fn variables() -> Option<Array> {
    SESSION.variables.borrow().as_ref()?.get().into_array()
}

/// Changes the variables, if they are an array. What `change` gives is dropped once they are back in place.
pub fn modify_variables<R>(change: impl FnOnce(&mut Array) -> R) -> Throws<()> {
    let reference = SESSION.variables.borrow().clone();
    let (Some(reference), Some(mut variables)) = (reference, variables()) else { return Ok(()) };
    let _displaced = change(&mut variables);
    reference.set(variables)
}

/// Makes `$_SESSION` a new variable.
pub fn bind_variables(value: Value) {
    let reference = Reference::new(value);
    let _earlier = SESSION.variables.replace(Some(reference.clone()));
    Scope::global().bind(&"_SESSION".into(), reference);
}

/// What follows a complaint that a session is active.
pub fn describe_origin() -> String {
    match &*SESSION.origin.borrow() {
        Some(Origin::Program(start)) => format!("(started from {} on line {})", start.file, start.line),
        _ => "(session started automatically)".to_owned(),
    }
}

/// Says whether headers can still be sent, and otherwise warns that this "cannot be …" now.
pub fn is_before_output(complaint: impl std::fmt::Display) -> Throws<bool> {
    let Some(Location { file, line }) = output::start() else { return Ok(true) };
    warning(format_args!("{complaint} after headers have already been sent (sent from {file} on line {line})"))?;
    Ok(false)
}

/// Says whether no session is active, and otherwise warns that `subject` cannot be changed.
pub fn is_idle(subject: &str) -> Throws<bool> {
    if !is_active() {
        return Ok(true);
    }
    warning(format_args!("Session {subject} cannot be changed when a session is active {}", describe_origin()))?;
    Ok(false)
}

/// Warns if it is too late to change `subject`.
pub fn may_change(subject: &str) -> Throws<bool> {
    Ok(is_idle(subject)? && is_before_output(format_args!("Session {subject} cannot be changed"))?)
}

#[builtin]
fn session_status() -> i64 {
    if is_active() { PHP_SESSION_ACTIVE } else { PHP_SESSION_NONE }
}

#[builtin]
fn session_unset() -> Throws<bool> {
    if !is_active() {
        return Ok(false);
    }
    modify_variables(std::mem::take).map(|()| true)
}
