//! The files that a request has brought.

use std::cell::RefCell;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use rustix::fs::Mode;
use sengi_core::{Global, Path, Str, Throws, basedir, builtin, constants};

use crate::{entries, os_path, refuse, wrapper};

constants! {
    pub const UPLOAD_ERR_OK: i64 = 0;
    pub const UPLOAD_ERR_INI_SIZE: i64 = 1;
    pub const UPLOAD_ERR_FORM_SIZE: i64 = 2;
    pub const UPLOAD_ERR_PARTIAL: i64 = 3;
    pub const UPLOAD_ERR_NO_FILE: i64 = 4;
    pub const UPLOAD_ERR_NO_TMP_DIR: i64 = 6;
    pub const UPLOAD_ERR_CANT_WRITE: i64 = 7;
    const UPLOAD_ERR_EXTENSION: i64 = 8;
}

/// Those that have not been moved.
static UPLOADS: Global<RefCell<Vec<Str>>> = Global::new(RefCell::new(Vec::new()));

pub fn add(path: Str) {
    UPLOADS.borrow_mut().push(path);
}

pub fn remove_all() {
    for path in UPLOADS.take() {
        // The program may have moved it by other means.
        fs::remove_file(os_path(&path)).ok();
    }
}

#[builtin]
fn is_uploaded_file(filename: Path) -> bool {
    UPLOADS.borrow().contains(filename.0)
}

#[builtin]
fn move_uploaded_file(from: &Str, to: Path) -> Throws<bool> {
    if !UPLOADS.borrow().contains(from) || !basedir::check(&to)? {
        return Ok(false);
    }
    if fs::rename(os_path(from), os_path(&to)).is_ok() {
        // It was private while it was temporary.
        let mask = rustix::process::umask(Mode::empty());
        rustix::process::umask(mask);
        fs::set_permissions(os_path(&to), Permissions::from_mode(0o666 & !mask.bits())).ok();
    } else if copy(from, to.0)? {
        fs::remove_file(os_path(from)).ok();
    } else {
        return refuse(format_args!("Unable to move \"{from}\" to \"{}\"", to.0));
    }
    UPLOADS.borrow_mut().retain(|path| path != from);
    entries::changed(Ok(()), b"")
}

/// The target may be any URL.
fn copy(from: &Str, to: &Str) -> Throws<bool> {
    let (Ok(contents), Some(target)) = (fs::read(os_path(from)), wrapper::open(to, b"wb", false, None)?) else {
        return Ok(false);
    };
    Ok(target.stream.write(&contents)? == Some(contents.len()))
}
