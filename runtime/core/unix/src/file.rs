//! Special files, and what a file allows.

use std::ffi::CStr;
use std::io;

use crate::{checked, checked_by_errno};

// SAFETY: it takes and gives only numbers.
unsafe extern "C" {
    safe fn fpathconf(descriptor: i32, name: i32) -> i64;
}

/// `mknod`.
pub fn make_node(path: &CStr, mode: u32, device: u64) -> io::Result<()> {
    // SAFETY: the path ends in NUL.
    checked(unsafe { libc::mknod(path.as_ptr(), mode, device) }).map(drop)
}

/// `faccessat`, from the working directory.
pub fn access(path: &CStr, mode: i32, flags: i32) -> io::Result<()> {
    // SAFETY: the path ends in NUL.
    checked(unsafe { libc::faccessat(libc::AT_FDCWD, path.as_ptr(), mode, flags) }).map(drop)
}

/// `pathconf`, where -1 is no limit.
pub fn limit_at(path: &CStr, name: i32) -> io::Result<i64> {
    // SAFETY: the path ends in NUL.
    checked_by_errno(|| unsafe { libc::pathconf(path.as_ptr(), name) })
}

pub fn limit_of(descriptor: i32, name: i32) -> io::Result<i64> {
    checked_by_errno(|| fpathconf(descriptor, name))
}
