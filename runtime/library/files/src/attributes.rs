//! Changing a file's permissions, owner and times.

use std::fs::{self, File};
use std::io;

use rustix::fs::{AtFlags, CWD, Gid, Mode, Timespec, Timestamps, UTIME_NOW, Uid};
use sengi_core::error::argument_error;
use sengi_core::{Array, IntOrString, Path, Raw, Throws, Value, basedir, builtin, constants, stack};

use crate::wrapper::{self, Request, Wrapper, registry};
use crate::{or_warn, os_path, reason, refuse, status};

constants! {
    const STREAM_META_TOUCH: i64 = 1;
    const STREAM_META_OWNER_NAME: i64 = 2;
    const STREAM_META_OWNER: i64 = 3;
    const STREAM_META_GROUP_NAME: i64 = 4;
    const STREAM_META_GROUP: i64 = 5;
    const STREAM_META_ACCESS: i64 = 6;
}

/// Changes a file with `change`, or tells the program's wrapper the `option` and its `value`.
fn update(url: Path, option: i64, value: Value, change: impl FnOnce(&[u8]) -> Throws<bool>) -> Throws<bool> {
    let (wrapper, path) = registry::locate(&url)?;
    status::forget_cached();
    match wrapper.handler(None)? {
        Some(handler) => handler.confirms("stream_metadata", [url.0.into(), option.into(), value]),
        None if wrapper == Wrapper::Plain => Ok(basedir::check(path)? && change(path)?),
        None => refuse(format_args!("Cannot call {}() for a non-standard stream", stack::running_name())),
    }
}

#[builtin]
fn chmod(filename: Path, permissions: i64) -> Throws<bool> {
    update(filename, STREAM_META_ACCESS, permissions.into(), |path| {
        Ok(or_warn(rustix::fs::chmod(os_path(path), Mode::from_raw_mode(permissions as u32)), b"")?.is_some())
    })
}

#[builtin]
fn umask(#[default(null)] mask: Option<i64>) -> i64 {
    let previous = rustix::process::umask(Mode::from_raw_mode(mask.unwrap_or(0o77) as u32 & 0o777));
    if mask.is_none() {
        rustix::process::umask(previous);
    }
    previous.as_raw_mode().into()
}

#[builtin]
fn touch(filename: Path, #[default(null)] mtime: Option<i64>, #[default(null)] atime: Option<i64>) -> Throws<bool> {
    if filename.is_empty() {
        return Ok(false);
    }
    if mtime.is_none() && atime.is_some() {
        return Err(argument_error(2, "cannot be null when argument #3 ($atime) is an integer"));
    }
    let is_built_in = |scheme: &[u8]| matches!(scheme, b"php" | b"data" | b"glob");
    if mtime.is_none()
        && registry::scheme_of(&filename).is_some_and(is_built_in)
        && !matches!(registry::locate(&filename)?.0, Wrapper::Plain | Wrapper::User { .. })
    {
        return Ok(wrapper::open_as(&filename, Request { mode: b"c", options: 0, context: None })?.is_some());
    }
    let times = [mtime, atime.or(mtime)];
    update(filename, STREAM_META_TOUCH, Array::list(times.into_iter().flatten()).into(), |path| {
        if !os_path(path).exists()
            && let Err(failure) = File::create(os_path(path))
        {
            return refuse(format_args!("Unable to create file {} because {}", Raw(path), reason(&failure)));
        }
        let [last_modification, last_access] =
            times.map(|time| Timespec { tv_sec: time.unwrap_or(0), tv_nsec: time.map_or(UTIME_NOW, |_| 0) });
        rustix::fs::utimensat(CWD, os_path(path), &Timestamps { last_access, last_modification }, AtFlags::empty())
            .map(|()| true)
            .or_else(|errno| refuse(format_args!("Utime failed: {}", reason(&io::Error::from(errno)))))
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Holder {
    User,
    Group,
}

/// A static executable cannot load the system's name services, so the files are read.
fn id_named(holder: Holder, name: &[u8]) -> Option<u32> {
    let table = fs::read_to_string(if holder == Holder::User { "/etc/passwd" } else { "/etc/group" }).ok()?;
    let mut rows = table.lines().map(|line| line.split(':').collect::<Vec<_>>());
    rows.find(|row| row[0].as_bytes() == name)?.get(2)?.parse().ok()
}

fn give(url: Path, holder: Holder, recipient: IntOrString, flags: AtFlags) -> Throws<bool> {
    let (option, value) = match (holder, recipient) {
        (Holder::User, IntOrString::Int(id)) => (STREAM_META_OWNER, id.into()),
        (Holder::User, IntOrString::String(name)) => (STREAM_META_OWNER_NAME, name.into()),
        (Holder::Group, IntOrString::Int(id)) => (STREAM_META_GROUP, id.into()),
        (Holder::Group, IntOrString::String(name)) => (STREAM_META_GROUP_NAME, name.into()),
    };
    update(url, option, value, |path| {
        let id = match recipient {
            IntOrString::Int(id) => id as u32,
            IntOrString::String(name) => match id_named(holder, name) {
                Some(id) => id,
                None if holder == Holder::User => return refuse(format_args!("Unable to find uid for {name}")),
                None => return refuse(format_args!("Unable to find gid for {name}")),
            },
        };
        let id_for = |wanted| (holder == wanted && id != u32::MAX).then_some(id);
        let (user, group) = (id_for(Holder::User).map(Uid::from_raw), id_for(Holder::Group).map(Gid::from_raw));
        Ok(or_warn(rustix::fs::chownat(CWD, os_path(path), user, group, flags), b"")?.is_some())
    })
}

#[builtin]
fn chown(filename: Path, user: IntOrString) -> Throws<bool> {
    give(filename, Holder::User, user, AtFlags::empty())
}

#[builtin]
fn lchown(filename: Path, user: IntOrString) -> Throws<bool> {
    give(filename, Holder::User, user, AtFlags::SYMLINK_NOFOLLOW)
}

#[builtin]
fn chgrp(filename: Path, group: IntOrString) -> Throws<bool> {
    give(filename, Holder::Group, group, AtFlags::empty())
}

#[builtin]
fn lchgrp(filename: Path, group: IntOrString) -> Throws<bool> {
    give(filename, Holder::Group, group, AtFlags::SYMLINK_NOFOLLOW)
}
