//! Forking, becoming another program, and waiting for children.

use std::ffi::CString;

use sengi_core::error::{argument_error, warning};
use sengi_core::process::rewind::retire;
use sengi_core::process::system::c_string;
use sengi_core::{Array, OrFalse, Path, Reference, Throws, Value, builtin};
use sengi_system::environment;
use sengi_system::usage::describe_usage;
use sengi_unix::{checked, process};

use crate::constants::{P_ALL, WEXITED};
use crate::failure::{note, pcntl_strerror};
use crate::handlers::describe;

const ANY_CHILD: i64 = -1;

#[builtin]
fn pcntl_fork() -> Throws<i64> {
    retire();
    let code = match checked(process::fork()).map_err(note) {
        Ok(child) => return Ok(child.into()),
        Err(code) => code,
    };
    let cause = match code {
        libc::EAGAIN => ": Reached the maximum limit of number of processes",
        libc::ENOMEM => ": Insufficient memory",
        _ => "",
    };
    warning(format_args!("Error {code}{cause}")).map(|()| -1)
}

fn without_nul(text: &[u8], argument: usize, subject: &str) -> Throws<CString> {
    CString::new(text).map_err(|_| argument_error(argument, format_args!("{subject} must not contain null bytes")))
}

#[builtin(returns = "false")]
fn pcntl_exec(
    path: Path,
    #[default([])] args: &Array,
    #[optional]
    #[default([])]
    env_vars: Option<&Array>,
) -> Throws<bool> {
    let mut words = vec![c_string(&path)];
    for word in args.values() {
        words.push(without_nul(&word.to_str()?, 2, "individual argument")?);
    }
    let mut variables = Vec::new();
    for (name, value) in env_vars.cloned().unwrap_or_else(|| environment::all().into_iter().collect()).iter() {
        let value = without_nul(&value.to_str()?, 3, "value for environment variable")?;
        let name = without_nul(&name.to_str(), 3, "name for environment variable")?;
        variables.push(c_string(&[name.as_bytes(), value.as_bytes()].join(&b'=')));
    }
    let code = note(process::execute(&words[0], &words, &variables));
    warning(format_args!("Error has occurred: (errno {code}) {}", pcntl_strerror(code.into()))).map(|()| false)
}

#[builtin]
fn pcntl_waitpid(
    process_id: i64,
    status: &Reference,
    #[default(0)] flags: i64,
    #[optional]
    #[default([])]
    resource_usage: Option<&Reference>,
) -> Throws<i64> {
    let outcome = process::wait(process_id as i32, flags as i32).map_err(note);
    let changed = outcome.as_ref().ok().filter(|waited| waited.child > 0);
    if let Some(resource_usage) = resource_usage {
        resource_usage.set(changed.map_or_else(Array::new, |waited| describe_usage(&waited.usage)))?;
    }
    status.set(changed.map_or_else(|| status.get().to_int(), |waited| Ok(waited.status.into()))?)?;
    Ok(outcome.map_or(-1, |waited| waited.child.into()))
}

#[builtin]
fn pcntl_wait(
    status: &Reference,
    #[default(0)] flags: i64,
    #[optional]
    #[default([])]
    resource_usage: Option<&Reference>,
) -> Throws<i64> {
    pcntl_waitpid(ANY_CHILD, status, flags, resource_usage)
}

#[builtin]
fn pcntl_waitid(
    #[default(P_ALL)] idtype: i64,
    #[default(null)] id: Option<i64>,
    #[optional]
    #[default([])]
    info: Option<&Reference>,
    #[default(WEXITED)] flags: i64,
    #[optional]
    #[default([])]
    resource_usage: Option<&Reference>,
) -> Throws<bool> {
    let outcome = process::wait_for_details(idtype as u32, id.unwrap_or(0) as u32, flags as i32).map_err(note);
    if let Some(resource_usage) = resource_usage {
        resource_usage.set(outcome.as_ref().map_or_else(|_| Array::new(), |(_, usage)| describe_usage(usage)))?;
    }
    if let (Some(info), Ok((details, _))) = (info, &outcome) {
        info.set(Value::from(describe(details)))?;
    }
    Ok(outcome.is_ok())
}

#[builtin(pure)]
fn pcntl_wifexited(status: i64) -> bool {
    libc::WIFEXITED(status as i32)
}

#[builtin(pure)]
fn pcntl_wifstopped(status: i64) -> bool {
    libc::WIFSTOPPED(status as i32)
}

#[builtin(pure)]
fn pcntl_wifcontinued(status: i64) -> bool {
    libc::WIFCONTINUED(status as i32)
}

#[builtin(pure)]
fn pcntl_wifsignaled(status: i64) -> bool {
    libc::WIFSIGNALED(status as i32)
}

#[builtin(pure)]
fn pcntl_wexitstatus(status: i64) -> OrFalse<i64> {
    OrFalse::some(libc::WEXITSTATUS(status as i32).into())
}

#[builtin(pure)]
fn pcntl_wtermsig(status: i64) -> OrFalse<i64> {
    OrFalse::some(libc::WTERMSIG(status as i32).into())
}

#[builtin(pure)]
fn pcntl_wstopsig(status: i64) -> OrFalse<i64> {
    OrFalse::some(libc::WSTOPSIG(status as i32).into())
}
