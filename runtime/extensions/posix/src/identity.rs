//! A process's ids, and the machine's names.

use sengi_core::error::argument_error;
use sengi_core::process::rewind::retire;
use sengi_core::{Array, OrFalse, Throws, builtin};
use sengi_unix::identity::{
    getegid, geteuid, getgid, getpgid, getpgrp, getpid, getppid, getsid, getuid, groups, machine_names, setegid,
    seteuid, setgid, setpgid, setsid, setuid,
};
use sengi_unix::{checked, process, signal};

use crate::failure::{note, noted};

/// Whether a call that changes this process has worked.
fn has_changed(result: i32) -> bool {
    let outcome = noted(checked(result));
    retire();
    outcome.is_some()
}

/// Cutting a number short could make it another user's id, even root's.
fn change_id(change: extern "C" fn(u32) -> i32, id: i64) -> bool {
    let Ok(id) = id.try_into() else {
        note(libc::EINVAL);
        return false;
    };
    has_changed(change(id))
}

fn process_number(id: i64, argument: usize) -> Throws<i32> {
    let id = i32::try_from(id).ok().filter(|&id| id >= 0);
    id.ok_or_else(|| argument_error(argument, format_args!("must be between 0 and {}", i32::MAX)))
}

#[builtin]
fn posix_kill(process_id: i64, signal: i64) -> Throws<bool> {
    // PHP prints the lower bound without its sign.
    let out_of_range =
        |_| argument_error(1, format_args!("must be between {} and {}", i32::MIN.unsigned_abs(), i32::MAX));
    let process = process_id.try_into().map_err(out_of_range)?;
    Ok(noted(checked(signal::kill(process, signal.try_into().unwrap_or(i32::MAX)))).is_some())
}

#[builtin]
fn posix_getpid() -> i64 {
    getpid().into()
}

#[builtin]
fn posix_getppid() -> i64 {
    getppid().into()
}

#[builtin]
fn posix_getuid() -> i64 {
    getuid().into()
}

#[builtin]
fn posix_geteuid() -> i64 {
    geteuid().into()
}

#[builtin]
fn posix_getgid() -> i64 {
    getgid().into()
}

#[builtin]
fn posix_getegid() -> i64 {
    getegid().into()
}

#[builtin]
fn posix_getpgrp() -> i64 {
    getpgrp().into()
}

#[builtin]
fn posix_setuid(user_id: i64) -> bool {
    change_id(setuid, user_id)
}

#[builtin]
fn posix_seteuid(user_id: i64) -> bool {
    change_id(seteuid, user_id)
}

#[builtin]
fn posix_setgid(group_id: i64) -> bool {
    change_id(setgid, group_id)
}

#[builtin]
fn posix_setegid(group_id: i64) -> bool {
    change_id(setegid, group_id)
}

#[builtin]
fn posix_getgroups() -> OrFalse<Array> {
    noted(groups()).map(|groups| Array::list(groups.into_iter().map(i64::from))).into()
}

#[builtin]
fn posix_setsid() -> i64 {
    retire();
    noted(checked(setsid())).map_or(-1, i64::from)
}

#[builtin]
fn posix_setpgid(process_id: i64, process_group_id: i64) -> Throws<bool> {
    Ok(has_changed(setpgid(process_number(process_id, 1)?, process_number(process_group_id, 2)?)))
}

#[builtin]
fn posix_getpgid(process_id: i64) -> OrFalse<i64> {
    noted(checked(getpgid(process_id.try_into().unwrap_or(-1)))).map(i64::from).into()
}

#[builtin]
fn posix_getsid(process_id: i64) -> Throws<OrFalse<i64>> {
    Ok(noted(checked(getsid(process_number(process_id, 1)?))).map(i64::from).into())
}

#[builtin]
fn posix_uname() -> OrFalse<Array> {
    let labels = ["sysname", "nodename", "release", "version", "machine", "domainname"];
    OrFalse(noted(machine_names()).map(|names| labels.into_iter().zip(names).collect()))
}

#[builtin]
fn posix_times() -> OrFalse<Array> {
    OrFalse(noted(process::times()).map(|(ticks, used)| {
        Array::from_iter([
            ("ticks", ticks),
            ("utime", used.tms_utime),
            ("stime", used.tms_stime),
            ("cutime", used.tms_cutime),
            ("cstime", used.tms_cstime),
        ])
    }))
}
