//! Runs one request after another in a process, each from the same state.
//!
//! No part of the runtime resets itself. Instead the process takes a *checkpoint* of all its writable memory, and after
//! a request it puts back the pages that have changed. So every global is fresh, in the core, in each extension and in
//! the C libraries, without any of them taking part. What the system holds for the process is put back here too: its
//! descriptors, mappings, children and file mode mask. Whoever changes anything else there must [`retire`] the process.
//!
//! Only the stack of [`repeat`] is not rewound. What is worth keeping passes through it as [lessons](super::lessons).

mod checkpoint;
mod mappings;

use std::cell::Cell;
use std::io;
use std::os::fd::{FromRawFd, IntoRawFd, OwnedFd, RawFd};
use std::time::Instant;

use corosensei::stack::{DefaultStack, Stack};

use self::checkpoint::Checkpoint;
use super::foresight::Route;
use super::lessons::Journal;
use crate::{Global, heap, include, late};

/// Learning takes at most one part in so many of a worker's time, should requests never run out of new things.
const LEARNING_SHARE: u32 = 8;
/// A worker that has kept this many bytes starts anew. Only files that keep changing take it there.
const MOST_KEPT: usize = 512 << 20;

static IS_RETIRED: Global<Cell<bool>> = Global::new(Cell::new(false));

/// Says that the process has changed in a way that cannot be rewound, so that this request is its last.
pub fn retire() {
    IS_RETIRED.set(true);
}

pub fn is_retired() -> bool {
    IS_RETIRED.get()
}

/// So many zeroed items that are not rewound, since a checkpoint leaves shared memory alone.
///
/// # Safety
/// Zeroes make a `T`.
pub(super) unsafe fn lasting<T>(count: usize) -> io::Result<&'static [T]> {
    let rights = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the caller's promise. A new mapping aliases nothing, and this one is never unmapped.
    unsafe {
        match libc::mmap(std::ptr::null_mut(), count * size_of::<T>(), rights, flags, -1, 0) {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(std::slice::from_raw_parts(start.cast(), count)),
        }
    }
}

/// A flag that is not rewound.
pub(crate) fn lasting_flag() -> io::Result<&'static Cell<bool>> {
    // SAFETY: zero is `false`.
    Ok(&unsafe { lasting(1) }?[0])
}

/// What follows a round.
pub enum Next {
    /// Another, which gets this descriptor.
    Again(Option<OwnedFd>),
    Stop,
}

/// Calls `round` again and again, and gives a reason if that has to end before `round` says so.
///
/// The caller must then end the process, and drop nothing that it has allocated.
pub fn repeat(round: &dyn Fn(Option<OwnedFd>) -> Next) -> io::Result<()> {
    heap::keep_in_one_piece();
    late::reserve_memory();
    include::sightings::start();
    super::fault::catch_stack_overflow();
    let mut stack = DefaultStack::new(super::STACK_SIZES[0])?;
    let (mut journal, mut checkpoint) = (Journal::new(), Checkpoint::new(stack.limit().get()..stack.base().get())?);
    let (process, mask) = (std::process::id(), file_mode_mask());
    let (mut carried, mut next_lesson): (Option<RawFd>, _) = (None, Instant::now());
    let (route, mut requests) = (Route::new()?, 0_u32);
    heap::settle_books();
    checkpoint.take()?;
    loop {
        heap::chunks::set_gaps_aside();
        route.prepare(requests);
        requests = requests.wrapping_add(1);
        // SAFETY: the last round gave the descriptor up, and it was kept open.
        let given = carried.map(|descriptor| unsafe { OwnedFd::from_raw_fd(descriptor) });
        let Next::Again(kept) = journal.during(|| corosensei::on_stack(&mut stack, || round(given))) else {
            return Ok(());
        };
        carried = kept.map(IntoRawFd::into_raw_fd);
        // A program that forks comes back here twice.
        if IS_RETIRED.get() || std::process::id() != process {
            return Ok(());
        }
        tidy_up(mask);
        let learns = !journal.is_empty() && Instant::now() >= next_lesson;
        // SAFETY: the round has returned, and what is on this stack owns no memory that is younger than the checkpoint.
        unsafe { checkpoint.rewind(carried, learns)? };
        if learns {
            let started = Instant::now();
            corosensei::on_stack(&mut stack, || heap::without_limit(|| journal.learn()));
            late::finish();
            if heap::settle_books() > MOST_KEPT {
                return Ok(());
            }
            checkpoint.take()?;
            requests = 0;
            next_lesson = started + started.elapsed() * LEARNING_SHARE;
        }
    }
}

fn file_mode_mask() -> libc::mode_t {
    // SAFETY: the calls only set a number, and put it back.
    unsafe {
        let mask = libc::umask(0);
        libc::umask(mask);
        mask
    }
}

/// Undoes what a request may leave outside the process's memory and descriptors.
fn tidy_up(mask: libc::mode_t) {
    // SAFETY: no memory is involved.
    unsafe {
        libc::umask(mask);
        while libc::waitpid(-1, std::ptr::null_mut(), libc::WNOHANG) > 0 {}
    }
}
