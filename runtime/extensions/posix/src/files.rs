//! Special files, access rights and terminals.

use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;

use sengi_core::error::{E_WARNING, argument_error, argument_label, argument_mismatch, deprecated, report, warning};
use sengi_core::process::system::c_string;
use sengi_core::{OrFalse, Path, Throws, Value, View, basedir, builtin};
use sengi_files::{Stream, refuse};
use sengi_unix::file;
use sengi_unix::terminal::{self, Mode};

use crate::failure::{note, noted};

/// What a function does about an argument that is neither a stream nor a number.
#[derive(Clone, Copy, PartialEq)]
enum Mismatch {
    Warns,
    Throws,
}

fn number_in(value: &Value) -> Throws<Option<i64>> {
    match value.view() {
        View::Null => {
            deprecated("Passing null to parameter #1 ($file_descriptor) of type int is deprecated").map(|()| Some(0))
        }
        View::Bool(_) | View::Int(_) | View::Float(_) => value.to_int().map(Some),
        View::String(text) => Ok(text.as_utf8().and_then(|text| text.trim().parse().ok())),
        _ => Ok(None),
    }
}

/// The descriptor that the first argument is or has. Gives `None` after a warning.
fn descriptor_of(value: &Value, mismatch: Mismatch) -> Throws<Option<i32>> {
    if let View::Resource(resource) = value.view() {
        let stream = Stream::supplied(resource)?;
        return match stream.device.file() {
            Some(file) => Ok(Some(file.as_raw_fd())),
            None => refuse(format_args!("Could not use stream of type '{}'", stream.device.kind())),
        };
    }
    let Some(number) = number_in(value)? else {
        if mismatch == Mismatch::Throws {
            return Err(argument_mismatch(1, "int|resource", value));
        }
        let (label, given) = (argument_label(1), value.value_name());
        return report(E_WARNING, format_args!("{label} must be of type int|resource, {given} given")).map(|()| None);
    };
    let descriptor = i32::try_from(number).ok().filter(|&descriptor| descriptor >= 0);
    if descriptor.is_none() {
        note(libc::EBADF);
        warning(format_args!("Argument #1 ($file_descriptor) must be between 0 and {}", i32::MAX))?;
    }
    Ok(descriptor)
}

#[builtin]
fn posix_isatty(#[shown("")] file_descriptor: &Value) -> Throws<bool> {
    Ok(descriptor_of(file_descriptor, Mismatch::Warns)?.is_some_and(|descriptor| noted(Mode::of(descriptor)).is_some()))
}

#[builtin]
fn posix_ttyname(#[shown("")] file_descriptor: &Value) -> Throws<OrFalse<Vec<u8>>> {
    Ok(descriptor_of(file_descriptor, Mismatch::Warns)?.and_then(|descriptor| noted(terminal::name(descriptor))).into())
}

/// On Linux this name always leads to the controlling terminal.
#[builtin]
fn posix_ctermid() -> OrFalse<Vec<u8>> {
    OrFalse::some(b"/dev/tty".to_vec())
}

#[builtin]
fn posix_getcwd() -> OrFalse<Vec<u8>> {
    noted(std::env::current_dir()).map(|path| path.into_os_string().into_vec()).into()
}

fn make_node(path: &[u8], mode: u32, device: u64) -> bool {
    sengi_files::status::forget_cached();
    noted(file::make_node(&c_string(path), mode, device)).is_some()
}

#[builtin]
fn posix_mkfifo(filename: Path, permissions: i64) -> bool {
    basedir::allows(&filename) && make_node(&filename, permissions as u32 | libc::S_IFIFO, 0)
}

#[builtin]
fn posix_mknod(filename: Path, flags: i64, #[default(0)] major: i64, #[default(0)] minor: i64) -> Throws<bool> {
    if !basedir::allows(&filename) {
        return Ok(false);
    }
    // As in PHP, any type that shares a bit with a device's counts as one.
    let is_device = flags as u32 & (libc::S_IFCHR | libc::S_IFBLK) != 0;
    if is_device && major == 0 {
        return Err(argument_error(3, "cannot be 0 for the POSIX_S_IFCHR and POSIX_S_IFBLK modes"));
    }
    Ok(make_node(&filename, flags as u32, if is_device { libc::makedev(major as u32, minor as u32) } else { 0 }))
}

fn has_access(path: &[u8], mode: i64, flags: i32) -> bool {
    if path.is_empty() || !basedir::allows(path) {
        note(if path.is_empty() { libc::EIO } else { libc::EPERM });
        return false;
    }
    noted(file::access(&c_string(path), mode as i32, flags)).is_some()
}

fn require_filled(path: &[u8]) -> Throws<()> {
    if path.is_empty() { Err(argument_error(1, "must not be empty")) } else { Ok(()) }
}

#[builtin]
fn posix_access(filename: Path, #[default(0)] flags: i64) -> bool {
    has_access(&filename, flags, 0)
}

#[builtin]
fn posix_eaccess(filename: Path, #[default(0)] flags: i64) -> Throws<bool> {
    require_filled(&filename).map(|()| has_access(&filename, flags, libc::AT_EACCESS))
}

#[builtin]
fn posix_pathconf(path: Path, name: i64) -> Throws<OrFalse<i64>> {
    require_filled(&path)?;
    if !basedir::check(&path)? {
        return warning(format_args!("Invalid path supplied: {}", path.0)).map(|()| OrFalse::FALSE);
    }
    Ok(noted(file::limit_at(&c_string(&path), name as i32)).into())
}

#[builtin]
fn posix_fpathconf(#[shown("")] file_descriptor: &Value, name: i64) -> Throws<OrFalse<i64>> {
    let descriptor = descriptor_of(file_descriptor, Mismatch::Throws)?;
    Ok(descriptor.and_then(|descriptor| noted(file::limit_of(descriptor, name as i32))).into())
}
