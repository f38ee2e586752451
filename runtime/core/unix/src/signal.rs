//! Catching, blocking and awaiting signals.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, AtomicUsize};
use std::{array, io, mem, ptr};

use crate::checked;

pub const HIGHEST: i32 = 64;
/// Past so many caught signals that nobody has taken, further ones are dropped.
const QUEUE_LENGTH: usize = 256;

// SAFETY: these take and give only numbers.
unsafe extern "C" {
    pub safe fn alarm(seconds: u32) -> u32;
    pub safe fn kill(process: i32, signal: i32) -> i32;
}

/// What comes with a signal. The fields after the third share their place, and the signal says which of them count.
#[derive(Clone, Copy)]
pub struct Details {
    pub signal: i64,
    pub errno: i64,
    pub code: i64,
    pub process: i64,
    pub user: i64,
    pub status: i64,
    pub user_time: i64,
    pub system_time: i64,
    /// Of a fault, or else the band of an event on a descriptor.
    pub address: i64,
}

type Words = [i64; 9];

impl Details {
    fn words(info: &libc::siginfo_t) -> Words {
        let (signal, errno, code) = (info.si_signo.into(), info.si_errno.into(), info.si_code.into());
        // SAFETY: the record is initialised in full, and any bits make a number.
        unsafe {
            let (process, user, status) = (info.si_pid().into(), info.si_uid().into(), info.si_status().into());
            [signal, errno, code, process, user, status, info.si_utime(), info.si_stime(), info.si_addr() as i64]
        }
    }

    fn from_words([signal, errno, code, process, user, status, user_time, system_time, address]: Words) -> Details {
        Details { signal, errno, code, process, user, status, user_time, system_time, address }
    }

    pub(crate) fn of(info: &libc::siginfo_t) -> Details {
        Details::from_words(Details::words(info))
    }
}

// A ring with one writer, as the handler runs with all signals blocked, and one reader.
static QUEUE: [[AtomicI64; 9]; QUEUE_LENGTH] = [const { [const { AtomicI64::new(0) }; 9] }; QUEUE_LENGTH];
static CAUGHT: AtomicUsize = AtomicUsize::new(0);
static TAKEN: AtomicUsize = AtomicUsize::new(0);
static ANNOUNCE: OnceLock<fn()> = OnceLock::new();

extern "C" fn enqueue(_: i32, info: &libc::siginfo_t, _: *mut libc::c_void) {
    let caught = CAUGHT.load(Relaxed);
    if caught - TAKEN.load(Acquire) < QUEUE_LENGTH {
        for (cell, word) in QUEUE[caught % QUEUE_LENGTH].iter().zip(Details::words(info)) {
            cell.store(word, Relaxed);
        }
        CAUGHT.store(caught + 1, Release);
    }
    if let Some(announce) = ANNOUNCE.get() {
        announce();
    }
}

pub fn has_caught() -> bool {
    TAKEN.load(Relaxed) != CAUGHT.load(Acquire)
}

/// The earliest caught signal that has not been taken.
pub fn take_caught() -> Option<Details> {
    let taken = has_caught().then(|| TAKEN.load(Relaxed))?;
    let words = array::from_fn(|index| QUEUE[taken % QUEUE_LENGTH][index].load(Relaxed));
    TAKEN.store(taken + 1, Release);
    Some(Details::from_words(words))
}

#[derive(Clone, Copy)]
pub enum Action {
    Default,
    Ignore,
    /// Queues it for [`take_caught`]. `announce` runs in the signal's handler, so it may only set a flag.
    Catch {
        announce: fn(),
        restarts_calls: bool,
    },
}

pub fn set_action(signal: i32, action: Action) -> io::Result<()> {
    let (sa_sigaction, sa_flags) = match action {
        Action::Default => (libc::SIG_DFL, 0),
        Action::Ignore => (libc::SIG_IGN, 0),
        Action::Catch { announce, restarts_calls } => {
            ANNOUNCE.get_or_init(|| announce);
            let restart = if restarts_calls { libc::SA_RESTART } else { 0 };
            (enqueue as *const () as usize, libc::SA_SIGINFO | restart)
        }
    };
    let action = libc::sigaction { sa_sigaction, sa_flags, sa_mask: Set::all().0, sa_restorer: None };
    // SAFETY: the handler has the signature that its flags say, and touches only atomics.
    checked(unsafe { libc::sigaction(signal, &action, ptr::null_mut()) }).map(drop)
}

pub struct Set(libc::sigset_t);

impl Set {
    pub fn empty() -> Set {
        // SAFETY: zeroes make the empty set.
        Set(unsafe { mem::zeroed() })
    }

    pub fn all() -> Set {
        let mut set = Set::empty();
        // SAFETY: the set is valid.
        unsafe { libc::sigfillset(&mut set.0) };
        set
    }

    pub fn add(&mut self, signal: i32) -> io::Result<()> {
        // SAFETY: the set is valid, and the call checks the number.
        checked(unsafe { libc::sigaddset(&mut self.0, signal) }).map(drop)
    }

    pub fn without(mut self, signal: i32) -> Set {
        // SAFETY: the same.
        unsafe { libc::sigdelset(&mut self.0, signal) };
        self
    }

    pub fn members(&self) -> impl Iterator<Item = i32> {
        // SAFETY: the same.
        (1..=HIGHEST).filter(|&signal| unsafe { libc::sigismember(&self.0, signal) } == 1)
    }

    /// `sigprocmask`. Gives the signals that were blocked.
    pub fn apply(&self, mode: i32) -> io::Result<Set> {
        let mut earlier = Set::empty();
        // SAFETY: both sets are valid.
        checked(unsafe { libc::sigprocmask(mode, &self.0, &mut earlier.0) }).map(|_| earlier)
    }

    /// Takes one of these signals as soon as it is pending.
    pub fn wait(&self, limit: Option<libc::timespec>) -> io::Result<Details> {
        // SAFETY: zeroes make a valid record, and the limit may be null.
        unsafe {
            let mut info = mem::zeroed();
            checked(libc::sigtimedwait(&self.0, &mut info, limit.as_ref().map_or(ptr::null(), ptr::from_ref)))?;
            Ok(Details::of(&info))
        }
    }
}
