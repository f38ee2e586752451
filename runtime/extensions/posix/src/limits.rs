//! The limits of the process and of the system.

use sengi_core::error::argument_error;
use sengi_core::process::rewind::retire;
use sengi_core::{Array, OrFalse, Throws, Value, builtin};
use sengi_unix::limit;

use crate::constants::POSIX_RLIMIT_INFINITY;
use crate::failure::noted;

const LISTED: [(&str, u32); 10] = [
    ("core", libc::RLIMIT_CORE),
    ("data", libc::RLIMIT_DATA),
    ("stack", libc::RLIMIT_STACK),
    ("totalmem", libc::RLIMIT_AS),
    ("rss", libc::RLIMIT_RSS),
    ("maxproc", libc::RLIMIT_NPROC),
    ("memlock", libc::RLIMIT_MEMLOCK),
    ("cpu", libc::RLIMIT_CPU),
    ("filesize", libc::RLIMIT_FSIZE),
    ("openfiles", libc::RLIMIT_NOFILE),
];

/// The soft limit and the hard one.
fn limits_of(resource: u32) -> Option<[Value; 2]> {
    let limits = noted(limit::get(resource))?;
    let describe =
        |limit: u64| if limit == libc::RLIM_INFINITY { "unlimited".into() } else { limit.cast_signed().into() };
    Some([limits.rlim_cur, limits.rlim_max].map(describe))
}

fn all_limits() -> Option<Array> {
    let mut all = Array::new();
    for (name, resource) in LISTED {
        for (kind, limit) in ["soft", "hard"].into_iter().zip(limits_of(resource)?) {
            all.insert(format!("{kind} {name}").as_str(), limit);
        }
    }
    Some(all)
}

#[builtin]
fn posix_getrlimit(#[default(null)] resource: Option<i64>) -> OrFalse<Array> {
    resource.map_or_else(all_limits, |resource| limits_of(resource as u32).map(Array::of)).into()
}

#[builtin]
fn posix_setrlimit(resource: i64, soft_limit: i64, hard_limit: i64) -> Throws<bool> {
    for (argument, limit) in [(2, soft_limit), (3, hard_limit)] {
        if limit < POSIX_RLIMIT_INFINITY {
            return Err(argument_error(argument, "must be greater or equal to -1"));
        }
    }
    if hard_limit != POSIX_RLIMIT_INFINITY && soft_limit > hard_limit {
        return Err(argument_error(2, format_args!("must be lower or equal to {hard_limit}")));
    }
    retire();
    let limits = libc::rlimit { rlim_cur: soft_limit.cast_unsigned(), rlim_max: hard_limit.cast_unsigned() };
    Ok(noted(limit::set(resource as u32, limits)).is_some())
}

#[builtin]
fn posix_sysconf(conf_id: i64) -> i64 {
    limit::sysconf(conf_id as i32)
}
