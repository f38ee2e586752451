//! Files, directories, streams and child processes.
//!
//! A [`Stream`] adds a read buffer and a position to a [`Device`](device::Device). A [`Wrapper`](wrapper::Wrapper)
//! opens devices by URL. The other modules are the built-ins, by subject.

mod attributes;
mod child;
pub mod context;
mod csv;
pub mod device;
mod directory;
mod embedded;
mod entries;
pub mod filter;
mod glob;
mod handle;
mod include;
mod ini;
mod log;
pub mod mail;
mod meta_tags;
pub mod path;
mod process;
mod settings;
mod shell;
pub mod status;
mod stream;
pub mod uploads;
mod whole_file;
pub mod wildcard;
pub mod wrapper;

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;

use sengi_core::error::{E_WARNING, report_in_builtin};
use sengi_core::{OrFalse, Throws};

pub use crate::entries::{create_unique, sys_get_temp_dir};
pub use crate::stream::Stream;
pub use crate::whole_file::read_file;
pub use crate::wrapper::open;

pub fn os_path(bytes: &[u8]) -> &std::path::Path {
    OsStr::from_bytes(bytes).as_ref()
}

/// An error in the words of `strerror`.
pub fn reason(failure: &io::Error) -> String {
    let text = failure.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

/// Warns of a failure as "f(`subject`): reason".
pub fn or_warn<T, E: Into<io::Error>>(result: Result<T, E>, subject: &[u8]) -> Throws<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(failure) => report_in_builtin(E_WARNING, subject, reason(&failure.into())).map(|()| None),
    }
}

/// Warns, and gives what stands for failure.
pub fn refuse<T: Default>(message: impl std::fmt::Display) -> Throws<T> {
    sengi_core::error::warning(message).map(|()| T::default())
}

/// Warns, and gives `false`.
pub fn decline<T>(message: impl std::fmt::Display) -> Throws<OrFalse<T>> {
    refuse(message).map(OrFalse)
}
