//! Who a process is, and on which machine.

use std::{io, mem, ptr};

use crate::{checked, text_in};

// SAFETY: these take and give only numbers.
unsafe extern "C" {
    pub safe fn getpid() -> i32;
    pub safe fn getppid() -> i32;
    pub safe fn getuid() -> u32;
    pub safe fn geteuid() -> u32;
    pub safe fn getgid() -> u32;
    pub safe fn getegid() -> u32;
    pub safe fn setuid(user: u32) -> i32;
    pub safe fn seteuid(user: u32) -> i32;
    pub safe fn setgid(group: u32) -> i32;
    pub safe fn setegid(group: u32) -> i32;
    pub safe fn getpgrp() -> i32;
    pub safe fn getpgid(process: i32) -> i32;
    pub safe fn setpgid(process: i32, group: i32) -> i32;
    pub safe fn getsid(process: i32) -> i32;
    pub safe fn setsid() -> i32;
}

/// The supplementary groups.
pub fn groups() -> io::Result<Vec<u32>> {
    // SAFETY: with no room the call only counts, and then it gets room for that many.
    unsafe {
        let count = checked(libc::getgroups(0, ptr::null_mut()))?;
        let mut groups = vec![0; count as usize];
        checked(libc::getgroups(count, groups.as_mut_ptr())).map(|_| groups)
    }
}

pub fn set_groups(groups: &[u32]) -> io::Result<()> {
    // SAFETY: the pointer and the length come from a slice.
    checked(unsafe { libc::setgroups(groups.len(), groups.as_ptr()) }).map(drop)
}

/// The fields of `uname`, in order.
pub fn machine_names() -> io::Result<[Vec<u8>; 6]> {
    // SAFETY: zeroes make a valid record, which the call fills.
    let names = unsafe {
        let mut names = mem::zeroed();
        checked(libc::uname(&mut names))?;
        names
    };
    let libc::utsname { sysname, nodename, release, version, machine, domainname } = names;
    Ok([sysname, nodename, release, version, machine, domainname].map(|name| text_in(&name)))
}
