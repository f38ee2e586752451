//! A safe binding to the C library's calls for processes, signals and terminals.
//!
//! PHP passes a program's numbers to the system as they are: real-time signals, flags, limits and descriptors that it does
//! not own. The usual wrappers have enums for these, which cannot hold every number.

#![expect(unsafe_code, reason = "a binding to C")]

pub mod file;
pub mod identity;
pub mod limit;
pub mod process;
pub mod signal;
pub mod terminal;

use std::io;

/// Turns C's -1 into the error that goes with it.
pub fn checked<T: PartialEq + From<i8>>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// The same for a call of which -1 can also be the answer.
fn checked_by_errno<T: PartialEq + From<i8>>(call: impl FnOnce() -> T) -> io::Result<T> {
    // SAFETY: the location is this thread's own.
    unsafe { libc::__errno_location().write(0) };
    checked(call()).or_else(|failure| if code(&failure) == 0 { Ok(T::from(-1)) } else { Err(failure) })
}

/// An error's `errno`.
pub fn code(failure: &io::Error) -> i32 {
    failure.raw_os_error().unwrap_or(libc::EIO)
}

/// The text in a buffer, up to its NUL.
fn text_in(buffer: &[libc::c_char]) -> Vec<u8> {
    buffer.iter().map(|byte| byte.to_ne_bytes()[0]).take_while(|&byte| byte != 0).collect()
}

/// `strerror`.
pub fn describe_error(code: i32) -> Vec<u8> {
    let mut buffer = [0; 128];
    // SAFETY: the pointer and the length come from an array.
    unsafe { libc::strerror_r(code, buffer.as_mut_ptr(), buffer.len()) };
    text_in(&buffer)
}
