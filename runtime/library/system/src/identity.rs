//! The process's and the machine's names and numbers.

use std::ffi::CStr;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;

use sengi_core::error::argument_error;
use sengi_core::{Array, OrFalse, Str, Throws, builtin};

#[builtin]
fn getmypid() -> OrFalse<i64> {
    OrFalse::some(std::process::id().into())
}

/// The executable stands for the script, whose owner and age PHP tells.
fn of_executable(field: impl FnOnce(Metadata) -> i64) -> OrFalse<i64> {
    fs::metadata("/proc/self/exe").ok().map(field).into()
}

#[builtin]
fn getmyuid() -> OrFalse<i64> {
    of_executable(|file| file.uid().into())
}

#[builtin]
fn getmygid() -> OrFalse<i64> {
    of_executable(|file| file.gid().into())
}

#[builtin]
fn getmyinode() -> OrFalse<i64> {
    of_executable(|file| file.ino() as i64)
}

#[builtin]
fn getlastmod() -> OrFalse<i64> {
    of_executable(|file| file.mtime())
}

#[builtin]
fn get_current_user() -> Str {
    let (owner, table) = (getmyuid().0.map(|id| id.to_string()), fs::read_to_string("/etc/passwd").unwrap_or_default());
    let row = table.lines().find(|row| row.split(':').nth(2) == owner.as_deref());
    row.and_then(|row| row.split(':').next()).unwrap_or_default().into()
}

#[builtin]
fn gethostname() -> OrFalse<Str> {
    OrFalse::some(rustix::system::uname().nodename().to_bytes().into())
}

#[builtin]
pub fn php_uname(#[default("a")] mode: &[u8]) -> Throws<Vec<u8>> {
    let names = rustix::system::uname();
    let parts =
        [names.sysname(), names.nodename(), names.release(), names.version(), names.machine()].map(CStr::to_bytes);
    match mode {
        b"a" => Ok(parts.join(&b' ')),
        [letter] => match b"snrvm".iter().position(|known| known == letter) {
            Some(index) => Ok(parts[index].to_vec()),
            None => Err(argument_error(1, r#"must be one of "a", "m", "n", "r", "s", or "v""#)),
        },
        _ => Err(argument_error(1, "must be a single character")),
    }
}

#[builtin]
fn sys_getloadavg() -> OrFalse<Array> {
    let averages =
        |text: String| text.split(' ').take(3).map(|load| load.parse::<f64>().ok()).collect::<Option<Vec<_>>>();
    fs::read_to_string("/proc/loadavg").ok().and_then(averages).map(Array::list).into()
}
