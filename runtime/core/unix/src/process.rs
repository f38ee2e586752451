//! Making processes, waiting for them, and scheduling them.

use std::ffi::{CStr, CString};
use std::{io, mem, ptr};

use crate::signal::Details;
use crate::{checked, checked_by_errno};

// SAFETY: these take and give only numbers. After `fork` the copy is whole, as the runtime has one thread.
unsafe extern "C" {
    pub safe fn fork() -> i32;
    pub safe fn unshare(flags: i32) -> i32;
    pub safe fn sched_getcpu() -> i32;
    pub safe fn setpriority(kind: u32, id: u32, priority: i32) -> i32;
    safe fn getpriority(kind: u32, id: u32) -> i32;
}

pub fn priority(kind: u32, id: u32) -> io::Result<i32> {
    checked_by_errno(|| getpriority(kind, id))
}

/// Becomes another program, or says why it cannot.
pub fn execute(program: &CStr, words: &[CString], environment: &[CString]) -> io::Error {
    let pointers = |texts: &[CString]| texts.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect::<Vec<_>>();
    let (words, environment) = (pointers(words), pointers(environment));
    // SAFETY: both lists are of live strings and end in null.
    unsafe { libc::execve(program.as_ptr(), words.as_ptr(), environment.as_ptr()) };
    io::Error::last_os_error()
}

pub struct Waited {
    /// Zero if no child has changed yet.
    pub child: i32,
    pub status: i32,
    pub usage: libc::rusage,
}

/// `wait4`.
pub fn wait(child: i32, flags: i32) -> io::Result<Waited> {
    // SAFETY: zeroes make valid records, which the call fills.
    unsafe {
        let (mut status, mut usage) = mem::zeroed();
        let child = checked(libc::wait4(child, &mut status, flags, &mut usage))?;
        Ok(Waited { child, status, usage })
    }
}

/// `waitid`, in the system's own form, which also tells what the child has used.
pub fn wait_for_details(kind: u32, id: u32, flags: i32) -> io::Result<(Details, libc::rusage)> {
    // SAFETY: zeroes make valid records, which the call fills.
    unsafe {
        let (mut info, mut usage): (libc::siginfo_t, libc::rusage) = mem::zeroed();
        checked(libc::syscall(libc::SYS_waitid, kind, id, &raw mut info, flags, &raw mut usage))?;
        Ok((Details::of(&info), usage))
    }
}

/// A bit for each processor.
type Mask = [u64; 16];

/// The processors that a process may run on.
pub fn affinity(process: i32) -> io::Result<Vec<usize>> {
    let mut mask = Mask::default();
    // SAFETY: the pointer and the size come from an array.
    checked(unsafe { libc::sched_getaffinity(process, size_of::<Mask>(), mask.as_mut_ptr().cast()) })?;
    Ok((0..mask.len() * 64).filter(|processor| mask[processor / 64] >> (processor % 64) & 1 == 1).collect())
}

pub fn set_affinity(process: i32, processors: &[usize]) -> io::Result<()> {
    let mut mask = Mask::default();
    for processor in processors {
        *mask.get_mut(processor / 64).ok_or(io::Error::from_raw_os_error(libc::EINVAL))? |= 1 << (processor % 64);
    }
    // SAFETY: the pointer and the size come from an array.
    checked(unsafe { libc::sched_setaffinity(process, size_of::<Mask>(), mask.as_ptr().cast()) }).map(drop)
}

/// The clock's ticks since some time past, and those that this process and its children have used.
pub fn times() -> io::Result<(i64, libc::tms)> {
    let mut used = libc::tms { tms_utime: 0, tms_stime: 0, tms_cutime: 0, tms_cstime: 0 };
    // SAFETY: the record is valid.
    checked(unsafe { libc::times(&mut used) }).map(|ticks| (ticks, used))
}
