//! Where the program's signal handlers get to run.
//!
//! A signal may find the runtime halfway through changing its heap, so its handler in C only [announces](announce) it. The
//! program's handler runs at the next point where any PHP code may: when a built-in that is not pure returns, at a tick,
//! and in each round of a loop that may be waiting for it.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Global, Throws, error};

/// Calls the program's handlers for the signals that have come.
pub type Dispatch = fn() -> Throws<()>;

static HAS_COME: AtomicBool = AtomicBool::new(false);
static DISPATCH: Global<Cell<Option<Dispatch>>> = Global::new(Cell::new(None));
static IS_ASYNCHRONOUS: Global<Cell<bool>> = Global::new(Cell::new(false));

/// A handler in C may call this.
pub fn announce() {
    HAS_COME.store(true, Ordering::Relaxed);
}

pub fn dispatch_by(dispatch: Dispatch) {
    DISPATCH.set(Some(dispatch));
}

pub fn is_asynchronous() -> bool {
    IS_ASYNCHRONOUS.get()
}

/// Without that, handlers run only at ticks and when the program asks.
pub fn set_asynchronous(is_asynchronous: bool) {
    IS_ASYNCHRONOUS.set(is_asynchronous);
}

/// What a handler throws stays pending.
#[inline(always)]
pub fn poll() {
    if HAS_COME.load(Ordering::Relaxed) && is_asynchronous() {
        deliver();
    }
}

#[cold]
pub(crate) fn deliver() {
    if !error::is_pending()
        && HAS_COME.swap(false, Ordering::Relaxed)
        && let Some(dispatch) = DISPATCH.get()
    {
        dispatch().ok();
    }
}
