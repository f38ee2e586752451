//! What is unwinding: an exception, an `exit`, or the destruction of a generator or a fiber.

use std::cell::Cell;

use super::{Thrown, Throws, exception};
use crate::{Global, Object, Value};

pub(crate) enum Pending {
    Exception(Object),
    Exit,
    /// Runs `finally` blocks and no `catch` blocks.
    Destruction,
}

/// Compiled code tests this after every call.
pub(crate) static FLAG: Global<Cell<bool>> = Global::new(Cell::new(false));
static PENDING: Global<Cell<Option<Pending>>> = Global::new(Cell::new(None));

impl Pending {
    pub fn into_value(self) -> Value {
        match self {
            Pending::Exception(exception) => exception.into(),
            Pending::Destruction => 0.into(),
            Pending::Exit => 1.into(),
        }
    }

    pub fn from_value(value: Value) -> Option<Pending> {
        match value.as_int() {
            Some(0) => Some(Pending::Destruction),
            Some(_) => Some(Pending::Exit),
            None => value.into_object().map(Pending::Exception),
        }
    }
}

#[inline(always)]
pub fn is_pending() -> bool {
    FLAG.get()
}

/// Notices an exception that came without a result, as from a destructor or an output handler.
#[inline(always)]
pub fn check_pending() -> Throws<()> {
    if is_pending() { Err(Thrown(())) } else { Ok(()) }
}

pub(crate) fn take() -> Option<Pending> {
    FLAG.set(false);
    PENDING.take()
}

pub(crate) fn inspect<R>(look: impl FnOnce(Option<&Pending>) -> R) -> R {
    let pending = PENDING.take();
    let result = look(pending.as_ref());
    PENDING.set(pending);
    result
}

pub(crate) fn is_exit() -> bool {
    inspect(|pending| matches!(pending, Some(Pending::Exit)))
}

/// Makes something pending. What was pending before becomes its previous exception.
pub(crate) fn raise(later: Pending) -> Thrown {
    let pending = match (take(), later) {
        (Some(Pending::Exit), _) => Pending::Exit,
        (Some(Pending::Exception(earlier)), Pending::Exception(later)) => {
            exception::chain(&later, earlier);
            Pending::Exception(later)
        }

        (_, later) => later,
    };
    FLAG.set(true);
    PENDING.set(Some(pending));
    Thrown(())
}

/// Puts back what was taken, behind anything that has been thrown since.
pub(crate) fn restore(earlier: Pending) {
    let later = take();
    raise(earlier);
    later.map(raise);
}

/// Runs PHP code in the middle of unwinding.
#[inline]
pub(crate) fn suspended<R>(run: impl FnOnce() -> R) -> R {
    let earlier = if is_pending() { take() } else { None };
    let result = run();
    if let Some(earlier) = earlier {
        restore(earlier);
    }
    result
}

/// Throws a `Throwable`.
pub fn throw(exception: Object) -> Thrown {
    // A call whose arguments are refused never gets to ask.
    crate::call::is_result_discarded();
    raise(Pending::Exception(exception))
}

/// Stops an exception and gives it. An `exit` cannot be stopped.
pub fn catch(thrown: Thrown) -> Throws<Object> {
    match take() {
        Some(Pending::Exception(exception)) => Ok(exception),
        other => Err(other.map_or(thrown, raise)),
    }
}
