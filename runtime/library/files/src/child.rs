//! A process that this one has started.

use std::cell::Cell;
use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitOptions, WaitStatus, waitpid};
use sengi_core::process::system::{self, c_string};
use sengi_system::environment;

use crate::device::descriptor::Descriptor;

pub struct Child {
    pub id: i32,
    /// Once it has been waited for, its id may be another process's.
    end: Cell<Option<WaitStatus>>,
}

/// Which way a pipe to a shell goes.
#[derive(Clone, Copy)]
pub enum Direction {
    FromChild,
    ToChild,
}

/// The program's environment as a child gets it.
pub fn inherited_environment() -> Vec<CString> {
    environment::all().iter().map(|(name, value)| c_string(&[name.as_bytes(), value].join(&b'='))).collect()
}

impl Child {
    pub fn new(id: i32) -> Child {
        Child { id, end: None.into() }
    }

    /// Runs a command line, and gives the pipe to it. Closing that waits for the child.
    pub fn shell(line: &[u8], direction: Direction) -> io::Result<Descriptor> {
        let (reader, writer) = io::pipe()?;
        let (ours, theirs, number): (OwnedFd, OwnedFd, _) = match direction {
            Direction::FromChild => (reader.into(), writer.into(), 1),
            Direction::ToChild => (writer.into(), reader.into(), 0),
        };
        let id = system::spawn_shell(line, &inherited_environment(), theirs.as_fd(), number)?;
        Ok(Descriptor::of_child(ours, Rc::new(Child::new(id))))
    }

    fn status(&self, options: WaitOptions) -> Option<WaitStatus> {
        if self.end.get().is_some() {
            return self.end.get();
        }
        let (_, status) = retry_on_intr(|| waitpid(Pid::from_raw(self.id), options)).ok()??;
        if !status.stopped() {
            self.end.set(Some(status));
        }
        Some(status)
    }

    /// How it has ended or stopped, if it has.
    pub fn poll(&self) -> Option<WaitStatus> {
        self.status(WaitOptions::NOHANG | WaitOptions::UNTRACED)
    }

    /// The exit code, or else the status as the system gave it.
    pub fn wait(&self) -> i64 {
        self.status(WaitOptions::empty()).map_or(-1, |status| status.exit_status().unwrap_or(status.as_raw()).into())
    }

    pub fn has_been_waited_for(&self) -> bool {
        self.end.get().is_some()
    }
}
