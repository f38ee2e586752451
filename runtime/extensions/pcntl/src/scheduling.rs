//! Priorities, processors and namespaces.

use std::io;

use sengi_core::error::{argument_error, argument_type_error, warning};
use sengi_core::process::rewind::retire;
use sengi_core::{Array, OrFalse, Throws, Value, View, builtin, prelude};
use sengi_unix::{checked, limit, process};

use crate::constants::PRIO_PROCESS;
use crate::failure::note;

prelude!("qos_class.php");

/// Warns of a failure. `mode` is the number of that argument.
fn report_priority(failure: io::Error, mode: usize) -> Throws<()> {
    let code = note(failure);
    let cause = match code {
        libc::EINVAL => return Err(argument_error(mode, "must be one of PRIO_PGRP, PRIO_USER, or PRIO_PROCESS")),
        libc::ESRCH => "No process was located using the given parameters",
        libc::EPERM => {
            "A process was located, but neither its effective nor real user ID matched the effective user ID of the caller"
        }
        libc::EACCES => "Only a super user may attempt to increase the process priority",
        _ => return warning(format_args!("Unknown error {code} has occurred")),
    };
    warning(format_args!("Error {code}: {cause}"))
}

#[builtin]
fn pcntl_getpriority(
    #[default(null)] process_id: Option<i64>,
    #[default(PRIO_PROCESS)] mode: i64,
) -> Throws<OrFalse<i64>> {
    match process::priority(mode as u32, process_id.unwrap_or(0) as u32) {
        Ok(priority) => Ok(OrFalse::some(priority.into())),
        Err(failure) => report_priority(failure, 2).map(|()| OrFalse::FALSE),
    }
}

#[builtin]
fn pcntl_setpriority(
    priority: i64,
    #[default(null)] process_id: Option<i64>,
    #[default(PRIO_PROCESS)] mode: i64,
) -> Throws<bool> {
    retire();
    match checked(process::setpriority(mode as u32, process_id.unwrap_or(0) as u32, priority as i32)) {
        Ok(_) => Ok(true),
        Err(failure) => report_priority(failure, 3).map(|()| false),
    }
}

#[builtin]
fn pcntl_unshare(flags: i64) -> Throws<bool> {
    retire();
    let Err(code) = checked(process::unshare(flags as i32)).map_err(note) else { return Ok(true) };
    let cause = match code {
        libc::EINVAL => {
            let rule = "must be a combination of CLONE_* flags, or at least one flag is unsupported by the kernel";
            return Err(argument_error(1, rule));
        }
        libc::ENOMEM => "Insufficient memory for unshare",
        libc::EPERM => "No privilege to use these flags",
        libc::ENOSPC => "Reached the maximum nesting limit for one of the specified namespaces",
        libc::EUSERS => "Reached the maximum nesting limit for the user namespace",
        _ => return warning(format_args!("Unknown error {code} has occurred")).map(|()| false),
    };
    warning(format_args!("Error {code}: {cause}")).map(|()| false)
}

fn report_affinity(failure: io::Error, process_id: i64) -> Throws<()> {
    match note(failure) {
        libc::ESRCH => Err(argument_error(1, format_args!("invalid process ({process_id})"))),
        libc::EINVAL => Err(argument_error(2, "invalid cpu affinity mask size or unmapped cpu id(s)")),
        libc::EPERM => warning("Calling process not having the proper privileges"),
        code => warning(format_args!("Error {code}")),
    }
}

#[builtin]
fn pcntl_getcpuaffinity(#[default(null)] process_id: Option<i64>) -> Throws<OrFalse<Array>> {
    let process_id = process_id.unwrap_or(0);
    match process::affinity(process_id as i32) {
        Ok(processors) => Ok(OrFalse::some(Array::list(processors))),
        Err(failure) => report_affinity(failure, process_id).map(|()| OrFalse::FALSE),
    }
}

fn processor_named(value: Value) -> Throws<usize> {
    let id = match value.view() {
        View::Int(id) => id,
        View::String(text) => {
            let id = text.as_utf8().and_then(|text| text.parse().ok());
            id.ok_or_else(|| argument_error(2, format_args!("cpu id invalid value ({text})")))?
        }
        _ => {
            let given = value.value_name();
            return Err(argument_type_error(2, format_args!("value must be of type int|string, {given} given")));
        }
    };
    let count = limit::sysconf(libc::_SC_NPROCESSORS_CONF);
    if !(0..count).contains(&id) {
        return Err(argument_error(2, format_args!("cpu id must be between 0 and {count} ({id})")));
    }
    Ok(id as usize)
}

#[builtin]
fn pcntl_setcpuaffinity(#[default(null)] process_id: Option<i64>, #[default([])] cpu_ids: &Array) -> Throws<bool> {
    if cpu_ids.is_empty() {
        return Err(argument_error(2, "must not be empty"));
    }
    let (process_id, processors) =
        (process_id.unwrap_or(0), cpu_ids.values().map(processor_named).collect::<Throws<Vec<_>>>()?);
    retire();
    match process::set_affinity(process_id as i32, &processors) {
        Ok(()) => Ok(true),
        Err(failure) => report_affinity(failure, process_id).map(|()| false),
    }
}

#[builtin]
fn pcntl_getcpu() -> i64 {
    process::sched_getcpu().into()
}
