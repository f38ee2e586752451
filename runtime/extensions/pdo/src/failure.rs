//! What goes wrong, and how a program hears of it.

use std::cell::RefCell;
use std::fmt::Display;

use sengi_core::error::{check_pending, new_exception, throw, throw_new, warning};
use sengi_core::{Array, Str, Thrown, Throws, Value};

pub const ERRMODE_SILENT: i64 = 0;
pub const ERRMODE_WARNING: i64 = 1;
pub const ERRMODE_EXCEPTION: i64 = 2;

const NO_ERROR: &str = "00000";
/// A line for each SQLSTATE that PDO has words for.
const STATES: &str = include_str!("states.txt");

/// An error of the database.
#[derive(Clone)]
pub struct Fault {
    pub state: Str,
    pub code: i64,
    pub message: Str,
}

pub enum Failure {
    Database(Fault),
    /// A mistake that PDO itself notices. It is not kept quiet in any mode.
    Misuse {
        state: &'static str,
        detail: Str,
    },
    /// A refusal without an SQLSTATE.
    Plain(&'static str),
    /// The method gives `false`, and says no more.
    Quiet,
    Thrown(Thrown),
}

pub type Outcome<T> = Result<T, Failure>;

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Failure {
        Failure::Thrown(thrown)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        Failure::Database(fault)
    }
}

fn exception(message: impl Display, code: Value, details: Array) -> Thrown {
    let exception = new_exception("PDOException", &message, 0);
    exception.set_field("code", code);
    exception.set_field("errorInfo", details);
    throw(exception)
}

/// "SQLSTATE[HY000]: General error".
fn heading(state: &Str) -> String {
    let mut lines = STATES.lines().filter_map(|line| line.split_once(' '));
    let meaning = lines.find(|(known, _)| *state == **known).map_or("<<Unknown error>>", |(_, meaning)| meaning);
    format!("SQLSTATE[{state}]: {meaning}")
}

impl Fault {
    fn details(&self) -> Array {
        Array::of([self.state.clone().into(), self.code.into(), self.message.clone().into()])
    }
}

impl Failure {
    pub fn misuse(state: &'static str, detail: impl Display) -> Failure {
        Failure::Misuse { state, detail: Str::formatted(detail) }
    }

    pub fn general(detail: impl Display) -> Failure {
        Failure::misuse("HY000", detail)
    }

    pub fn unsupported(detail: &str) -> Failure {
        Failure::misuse("IM001", detail)
    }

    /// Connecting throws whatever the error mode.
    pub(crate) fn while_connecting(self) -> Thrown {
        match self {
            Failure::Database(fault) => {
                let Fault { state, code, message } = &fault;
                exception(format_args!("SQLSTATE[{state}] [{code}] {message}"), (*code).into(), fault.details())
            }
            Failure::Misuse { state, detail } => misuse_exception(state, &detail),
            Failure::Plain(message) => throw_new("PDOException", message),
            Failure::Quiet => throw_new("PDOException", "Constructor failed"),
            Failure::Thrown(thrown) => thrown,
        }
    }
}

fn misuse_message(state: &str, detail: &Str) -> String {
    format!("{}{}{detail}", heading(&state.into()), if detail.is_empty() { "" } else { ": " })
}

fn misuse_exception(state: &str, detail: &Str) -> Thrown {
    exception(misuse_message(state, detail), state.into(), Array::of([state.into(), 0.into()]))
}

/// How the last operation of a connection or a statement went.
#[derive(Clone, Default)]
enum Last {
    #[default]
    Unused,
    Fine,
    Misuse(&'static str),
    Fault(Fault),
}

#[derive(Default)]
pub(crate) struct Status(RefCell<Last>);

impl Status {
    pub fn clear(&self) {
        self.0.replace(Last::Fine);
    }

    pub fn copy_from(&self, other: &Status) {
        self.0.replace(other.0.borrow().clone());
    }

    pub fn code(&self) -> Option<Str> {
        match &*self.0.borrow() {
            Last::Unused => None,
            Last::Fine => Some(NO_ERROR.into()),
            Last::Misuse(state) => Some((*state).into()),
            Last::Fault(fault) => Some(fault.state.clone()),
        }
    }

    pub fn details(&self) -> Array {
        match &*self.0.borrow() {
            Last::Fault(fault) => fault.details(),
            _ => Array::of([self.code().unwrap_or_default().into(), Value::NULL, Value::NULL]),
        }
    }

    /// Records and reports a failure, which gives `None`.
    #[inline]
    pub fn settle<T>(&self, mode: i64, outcome: Outcome<T>) -> Throws<Option<T>> {
        match outcome {
            Ok(result) => check_pending().map(|()| Some(result)),
            Err(failure) => self.report(mode, failure).map(|()| None),
        }
    }

    #[cold]
    fn report(&self, mode: i64, failure: Failure) -> Throws<()> {
        match failure {
            Failure::Thrown(thrown) => Err(thrown),
            Failure::Plain(message) if mode == ERRMODE_EXCEPTION => Err(throw_new("PDOException", message)),
            Failure::Plain(message) if mode == ERRMODE_WARNING => warning(message),
            Failure::Plain(_) | Failure::Quiet => Ok(()),
            Failure::Misuse { state, detail } => {
                self.0.replace(Last::Misuse(state));
                match mode {
                    ERRMODE_EXCEPTION => Err(misuse_exception(state, &detail)),
                    _ => warning(misuse_message(state, &detail)),
                }
            }
            Failure::Database(fault) => {
                self.0.replace(Last::Fault(fault.clone()));
                // What a callback has thrown is the cause.
                check_pending()?;
                let message = format!("{}: {} {}", heading(&fault.state), fault.code, fault.message);
                match mode {
                    ERRMODE_EXCEPTION => Err(exception(message, fault.state.clone().into(), fault.details())),
                    ERRMODE_WARNING => warning(message),
                    _ => Ok(()),
                }
            }
        }
    }
}
