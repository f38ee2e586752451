//! The program's output, through its [output buffers](buffers) to a buffered standard output.

pub mod buffers;

use std::cell::{OnceCell, RefCell};
use std::fmt::Display;
use std::io::{self, IsTerminal};

use crate::stack::{self, Location};
use crate::{Global, Str};

const CAPACITY: usize = 32 << 10;

static WAITING: Global<RefCell<Vec<u8>>> = Global::new(RefCell::new(Vec::new()));
static IS_TERMINAL: Global<OnceCell<bool>> = Global::new(OnceCell::new());
static START: Global<OnceCell<Location>> = Global::new(OnceCell::new());

/// `echo`. An output handler may throw, which [`check_pending`](crate::error::check_pending) tells.
#[inline]
pub fn write(bytes: &[u8]) {
    if buffers::level() == 0 { write_stdout(bytes) } else { buffers::write(bytes) }
}

/// Writes what something displays as; see [`Str::formatted`].
pub fn print(text: impl Display) {
    write(&Str::formatted(text));
}

/// Writes past the output buffers, as `STDOUT` does.
#[inline]
pub fn write_stdout(bytes: &[u8]) {
    let mut waiting = WAITING.borrow_mut();
    if bytes.len() < waiting.capacity() - waiting.len() {
        waiting.extend_from_slice(bytes);
    } else {
        drop(waiting);
        write_past_buffer(bytes);
    }
}

/// A terminal never gets a buffer, so that all its output comes here.
#[cold]
fn write_past_buffer(bytes: &[u8]) {
    if !bytes.is_empty() {
        START.get_or_init(stack::location);
    }
    flush();
    if bytes.len() >= CAPACITY || bytes.is_empty() || *IS_TERMINAL.get_or_init(|| io::stdout().is_terminal()) {
        return send(bytes);
    }
    let mut buffer = WAITING.take();
    buffer.reserve(CAPACITY);
    buffer.extend_from_slice(bytes);
    WAITING.replace(buffer);
}

/// Whether anything has been written, after which PHP says that the headers were sent.
pub fn has_started() -> bool {
    START.get().is_some()
}

/// Where the program wrote its first byte.
pub fn start() -> Option<Location> {
    START.get().cloned()
}

/// Hands waiting output to the system. Call it before anything that waits, or that another writer could overtake.
pub fn flush() {
    let mut waiting = WAITING.take();
    send(&waiting);
    waiting.clear();
    WAITING.replace(waiting);
}

/// Writes to standard error, after what is waiting for standard output.
pub fn write_error(bytes: &[u8]) {
    flush();
    // There is nowhere left to report a failure.
    let _ = write_all(libc::STDERR_FILENO, bytes);
}

/// Nobody is listening to a closed pipe or a full disk, so the program ends.
fn send(bytes: &[u8]) {
    if write_all(libc::STDOUT_FILENO, bytes).is_err() {
        std::process::exit(255);
    }
}

fn write_all(descriptor: i32, mut bytes: &[u8]) -> io::Result<()> {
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
