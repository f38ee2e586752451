//! Waiting for a socket, for a limited time.

use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use sengi_core::setting::Setting;

#[derive(Clone, Copy)]
pub enum Readiness {
    Readable,
    Writable,
}

/// A negative number of seconds is no limit.
pub fn limit_of(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok()
}

/// `default_socket_timeout`.
pub fn default_limit() -> Option<Duration> {
    limit_of(Setting::named(b"default_socket_timeout")?.int() as f64)
}

#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(limit: Option<Duration>) -> Deadline {
        Deadline(limit.and_then(|limit| Instant::now().checked_add(limit)))
    }

    /// Fails with `TIMEDOUT`, or with `INTR` when a signal comes.
    pub fn wait_for_signal_or(self, socket: impl AsFd, readiness: Readiness) -> Result<(), Errno> {
        let flags = match readiness {
            Readiness::Readable => PollFlags::IN,
            Readiness::Writable => PollFlags::OUT,
        };
        let left = self.0.and_then(|end| Timespec::try_from(end.saturating_duration_since(Instant::now())).ok());
        match poll(&mut [PollFd::new(&socket, flags)], left.as_ref())? {
            0 => Err(Errno::TIMEDOUT),
            _ => Ok(()),
        }
    }

    pub fn wait(self, socket: impl AsFd, readiness: Readiness) -> Result<(), Errno> {
        retry_on_intr(|| self.wait_for_signal_or(&socket, readiness))
    }
}
