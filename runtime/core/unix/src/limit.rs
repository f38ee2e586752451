//! The limits of a process and of the system.

use std::io;

use crate::checked;

// SAFETY: it takes and gives only numbers.
unsafe extern "C" {
    pub safe fn sysconf(name: i32) -> i64;
}

pub fn get(resource: u32) -> io::Result<libc::rlimit> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the record is valid.
    checked(unsafe { libc::getrlimit(resource, &mut limit) }).map(|_| limit)
}

pub fn set(resource: u32, limit: libc::rlimit) -> io::Result<()> {
    // SAFETY: the record is valid.
    checked(unsafe { libc::setrlimit(resource, &limit) }).map(drop)
}
