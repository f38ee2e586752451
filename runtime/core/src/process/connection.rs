//! Whether anybody still reads the program's output, and whether the program has run out of time.

use std::cell::Cell;

use crate::setting::Setting;
use crate::{Global, Str, Throws, builtin};

crate::constants! {
    const CONNECTION_NORMAL: i64 = 0;
    const CONNECTION_ABORTED: i64 = 1;
    const CONNECTION_TIMEOUT: i64 = 2;
}

crate::settings! {
    IGNORE_USER_ABORT = Setting::new("ignore_user_abort", "0");
}

static STATUS: Global<Cell<i64>> = Global::new(Cell::new(CONNECTION_NORMAL));

/// From then on, output is dropped.
#[inline]
pub fn is_lost() -> bool {
    STATUS.get() & CONNECTION_ABORTED != 0
}

/// A write has met a closed pipe or a full disk. That ends the program, unless it has asked to go on.
#[cold]
pub(crate) fn lose() {
    STATUS.set(STATUS.get() | CONNECTION_ABORTED);
    super::STATUS.set(255);
    if !IGNORE_USER_ABORT.is_on() {
        super::abandon();
    }
}

pub(super) fn note_timeout() {
    STATUS.set(STATUS.get() | CONNECTION_TIMEOUT);
}

#[builtin(extension = "standard")]
fn connection_status() -> i64 {
    STATUS.get()
}

#[builtin(extension = "standard")]
fn connection_aborted() -> i64 {
    is_lost().into()
}

#[builtin(extension = "standard")]
fn ignore_user_abort(#[default(null)] enable: Option<bool>) -> Throws<i64> {
    let was_on = IGNORE_USER_ABORT.is_on();
    if let Some(enable) = enable {
        IGNORE_USER_ABORT.set(Str::from_int(enable.into()))?;
    }
    Ok(was_on.into())
}
