//! How long the program has run, not counting the time that it has spent in the chain.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::Global;

/// The program's start, moved forward by each pause.
static ORIGIN: Global<Cell<Option<Instant>>> = Global::new(Cell::new(None));

pub(super) fn start() {
    ORIGIN.set(Some(Instant::now()));
}

/// While the chain is at work, it includes that work so far.
pub fn running_time() -> Duration {
    ORIGIN.get().map_or(Duration::ZERO, |origin| origin.elapsed())
}

pub(super) fn paused<R>(work: impl FnOnce() -> R) -> R {
    let (started, result) = (Instant::now(), work());
    ORIGIN.set(ORIGIN.get().map(|origin| origin + started.elapsed()));
    result
}
