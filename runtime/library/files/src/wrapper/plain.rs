//! Opening files.

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use sengi_core::{Raw, include};

use super::Opening;
use crate::device::descriptor::Descriptor;
use crate::device::memory::{Access, Memory};
use crate::embedded::{self, Embedded};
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
    let embedded = embedded::find(path).filter(|_| access == OFlags::RDONLY);
    if let Some(Embedded::Data(contents)) = embedded {
        return Ok(Stream::new(Memory::new("STDIO", Access::Read, contents.into(), None), mode));
    }
    status::forget_cached();
    let waiting = if mode.contains(&b'n') { OFlags::NONBLOCK } else { OFlags::empty() };
    let flags = creation | access | waiting | OFlags::CLOEXEC;
    let open = |path: &[u8]| rustix::fs::open(os_path(path), flags, Mode::from_raw_mode(0o666));
    // PHP lets `..` leave a directory that is not there.
    let has_dots = || path.split(|&byte| byte == b'/').any(|part| part == b"..");
    let without_dots = |errno| (errno == Errno::NOENT && has_dots()).then(|| include::absolute(path));
    let descriptor =
        open(path).or_else(|errno| without_dots(errno).map_or(Err(errno), |path| open(&path))).map_err(|errno| {
            match embedded {
                Some(Embedded::Code) => "The file is compiled into this program, which does not hold its text".into(),
                _ => reason(&errno.into()),
            }
        })?;
    Ok(Stream::new(Descriptor::new(descriptor), mode))
}
