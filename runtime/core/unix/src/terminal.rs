//! Terminals, by their descriptors.

use std::{io, mem};

use crate::{checked, text_in};

/// A terminal's settings.
#[derive(Clone, Copy)]
pub struct Mode(libc::termios);

impl Mode {
    /// Fails for what is not a terminal.
    pub fn of(descriptor: i32) -> io::Result<Mode> {
        // SAFETY: zeroes make a valid record, which the call fills.
        unsafe {
            let mut mode = mem::zeroed();
            checked(libc::tcgetattr(descriptor, &mut mode)).map(|_| Mode(mode))
        }
    }

    /// The same, but each key is passed on at once and not shown.
    pub fn by_key(mut self) -> Mode {
        self.0.c_lflag &= !(libc::ICANON | libc::ECHO);
        self.0.c_cc[libc::VMIN] = 1;
        self.0.c_cc[libc::VTIME] = 0;
        self
    }

    pub fn apply(&self, descriptor: i32) -> io::Result<()> {
        // SAFETY: the record is valid.
        checked(unsafe { libc::tcsetattr(descriptor, libc::TCSADRAIN, &self.0) }).map(drop)
    }
}

pub fn name(descriptor: i32) -> io::Result<Vec<u8>> {
    let mut buffer = [0; libc::PATH_MAX as usize];
    // SAFETY: the pointer and the length come from an array.
    match unsafe { libc::ttyname_r(descriptor, buffer.as_mut_ptr(), buffer.len()) } {
        0 => Ok(text_in(&buffer)),
        code => Err(io::Error::from_raw_os_error(code)),
    }
}

/// Whether a read would not have to wait.
pub fn is_readable(descriptor: i32) -> bool {
    // SAFETY: one valid record is passed.
    unsafe { libc::poll(&mut libc::pollfd { fd: descriptor, events: libc::POLLIN, revents: 0 }, 1, 0) == 1 }
}

/// Reads one byte and no more, so that the rest is there for other readers.
pub fn read_byte(descriptor: i32) -> io::Result<Option<u8>> {
    let mut byte = 0_u8;
    // SAFETY: there is room for one byte.
    checked(unsafe { libc::read(descriptor, (&raw mut byte).cast(), 1) }).map(|count| (count == 1).then_some(byte))
}
