//! Whoever has asked a server for this run of the program. On the command line there is nobody.

use std::cell::Cell;

use crate::{Array, Global};

/// One of the arrays that describe a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Get,
    Post,
    Cookie,
    Files,
    Server,
}

pub trait Client {
    /// What `PHP_SAPI` is.
    fn interface(&self) -> &'static str;

    /// The path of the script to run.
    fn script(&self) -> &[u8];

    /// The array as it was before the program could change it.
    fn input(&self, which: Input) -> Array;

    /// What `php://input` gives.
    fn body(&self) -> &[u8];

    /// Adds to the response, whose headers are settled by the first call. Says whether anyone still listens.
    fn send(&self, bytes: &[u8]) -> bool;

    /// Passes on what has been sent, and says the same.
    fn flush(&self) -> bool;

    /// Completes the response.
    fn finish(&self);

    /// The program has met a fatal error, and does not show it.
    fn note_failure(&self);

    /// Writes an entry of the error log.
    fn log(&self, message: &[u8]);
}

pub(super) static CLIENT: Global<Cell<Option<&'static dyn Client>>> = Global::new(Cell::new(None));

#[inline]
pub fn client() -> Option<&'static dyn Client> {
    CLIENT.get()
}
