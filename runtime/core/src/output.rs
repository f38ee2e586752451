//! The program's output, through its [output buffers](buffers) to standard output or a server's client.
//!
//! Past those, nothing is held back from standard output: a signal would lose it, and other writers to the same file would overtake it.

pub mod buffers;

use std::cell::{OnceCell, RefCell};
use std::fmt::Display;
use std::io;

use crate::error::pending;
use crate::process::client::client;
use crate::process::connection;
use crate::stack::{self, Location};
use crate::{Callable, Global, Str};

static START: Global<OnceCell<Location>> = Global::new(OnceCell::new());
static BEFORE_START: Global<RefCell<Option<Callable>>> = Global::new(RefCell::new(None));

/// `echo`. An output handler may throw, which [`check_pending`](crate::error::check_pending) tells.
#[inline]
pub fn write(bytes: &[u8]) {
    if buffers::level() == 0 { send(bytes) } else { buffers::write(bytes) }
}

/// Writes what something displays as; see [`Str::formatted`].
pub fn print(text: impl Display) {
    write(&Str::formatted(text));
}

/// Writes past the output buffers.
fn send(bytes: &[u8]) {
    if bytes.is_empty() || connection::is_lost() {
        return;
    }
    begin();
    let is_heard = client().map_or_else(|| write_all(libc::STDOUT_FILENO, bytes).is_ok(), |client| client.send(bytes));
    if !is_heard {
        connection::lose();
    }
}

/// Counts the output as started, so that the headers are settled.
#[inline]
pub fn begin() {
    if !has_started() {
        announce_start();
        START.get_or_init(stack::location);
    }
}

/// Has a server pass on the headers and all that has left the output buffers.
pub fn flush() {
    let Some(client) = client() else { return };
    if connection::is_lost() {
        return;
    }
    begin();
    if !client.flush() {
        connection::lose();
    }
}

/// Has `callback` called before the first byte is written, or else as the program ends.
pub fn call_before_start(callback: Callable) {
    BEFORE_START.replace(Some(callback));
}

pub(crate) fn announce_start() {
    if let Some(callback) = BEFORE_START.take() {
        // What it throws stays pending.
        pending::suspended(|| drop(callback.call([])));
    }
}

/// Whether anything has been written, after which PHP says that the headers were sent.
pub fn has_started() -> bool {
    START.get().is_some()
}

/// Where the program wrote its first byte.
pub fn start() -> Option<Location> {
    START.get().cloned()
}

pub fn write_error(bytes: &[u8]) {
    // There is nowhere left to report a failure.
    let _ = write_all(libc::STDERR_FILENO, bytes);
}

pub(crate) fn write_all(descriptor: i32, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and the length come from a slice.
        let written = unsafe { libc::write(descriptor, bytes.as_ptr().cast(), bytes.len()) };
        match usize::try_from(written).map_err(|_| io::Error::last_os_error()) {
            Ok(written) => bytes = &bytes[written..],
            Err(failure) if failure.kind() == io::ErrorKind::Interrupted => {}
            Err(failure) if failure.kind() == io::ErrorKind::WouldBlock => {
                // SAFETY: one valid record is passed.
                unsafe { libc::poll(&mut libc::pollfd { fd: descriptor, events: libc::POLLOUT, revents: 0 }, 1, -1) };
            }
            Err(failure) => return Err(failure),
        }
    }
    Ok(())
}
