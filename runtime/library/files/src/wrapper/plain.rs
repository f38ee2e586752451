//! Opening files.

use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use sengi_core::{Raw, basedir};

use super::Opening;
use crate::device::descriptor::Descriptor;
use crate::device::memory::Memory;
use crate::embedded::{self, Data, Embedded};
use crate::{Stream, os_path, reason, status};

pub fn open(path: &[u8], mode: &[u8]) -> Opening {
    let creation = match mode.first() {
        Some(b'r') => OFlags::empty(),
        Some(b'w') => OFlags::CREATE | OFlags::TRUNC,
        Some(b'a') => OFlags::CREATE | OFlags::APPEND,
        Some(b'x') => OFlags::CREATE | OFlags::EXCL,
        Some(b'c') => OFlags::CREATE,
        _ => return Err(format!("`{}' is not a valid mode for fopen", Raw(mode))),
    };
    let access = match mode.contains(&b'+') {
        true => OFlags::RDWR,
        false if creation.is_empty() => OFlags::RDONLY,
        false => OFlags::WRONLY,
    };
    if access != OFlags::RDONLY {
        sengi_core::include::note_write();
    }
    let mut flags = creation | access;
    flags.set(OFlags::NONBLOCK, mode.contains(&b'n'));
    flags.set(OFlags::CLOEXEC, mode.contains(&b'e'));
    status::forget_cached();

    let stand_in = match embedded::find(path) {
        Some(_) if os_path(path).exists() => None,
        found => found,
    };
    match stand_in {
        Some(_) if flags.contains(OFlags::EXCL) => return Err(reason(&Errno::EXIST.into())),
        Some(_) if flags.contains(OFlags::TRUNC) => {}
        Some(Embedded::Data(data)) if access == OFlags::RDONLY => return Ok(Stream::new(Memory::embedded(data), mode)),
        Some(Embedded::Data(Data { withheld: 0, contents })) => restore(path, contents).map_err(|it| reason(&it))?,
        Some(Embedded::Code | Embedded::Data(_)) => return Err(embedded::NO_TEXT.into()),
        Some(Embedded::Directory) | None => {}
    }
    let descriptor = open_descriptor(path, flags).map_err(|errno| reason(&errno.into()))?;
    Ok(Stream::new(Descriptor::new(descriptor), mode))
}

/// Puts an embedded file on the disk, where it can be changed.
fn restore(path: &[u8], contents: &[u8]) -> io::Result<()> {
    let mut file = std::fs::File::create_new(os_path(path))?;
    file.write_all(contents).inspect_err(|_| _ = std::fs::remove_file(os_path(path)))
}

fn open_descriptor(path: &[u8], flags: OFlags) -> Result<OwnedFd, Errno> {
    let open = |path: &[u8]| rustix::fs::open(os_path(path), flags, Mode::from_raw_mode(0o666));
    match open(path) {
        // PHP lets `..` leave a directory that is not there.
        Err(Errno::NOENT) if path.split(|&byte| byte == b'/').any(|part| part == b"..") => {
            open(&basedir::destination(path).ok_or(Errno::NOENT)?.into_os_string().into_vec())
        }
        // It resolves the path first, and has its own words for what stops that.
        Err(Errno::NOTDIR | Errno::LOOP) => Err(Errno::NOENT),
        Err(Errno::NAMETOOLONG) if path.len() >= crate::glob::MAX_PATH - 1 => Err(Errno::INVAL),
        result => result,
    }
}
