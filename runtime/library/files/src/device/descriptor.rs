//! Files, pipes and terminals.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;
use std::rc::Rc;

use rustix::buffer::spare_capacity;
use rustix::io::{Errno, retry_on_intr};
use sengi_core::error::notice;
use sengi_core::{Throws, output};

use super::{Device, Progress, SEEK_CUR, SEEK_END, SEEK_SET};
use crate::process::Child;
use crate::reason;
use crate::status::{self, Status};

#[derive(Clone, Copy, PartialEq)]
pub enum Standard {
    Input,
    Output,
    Error,
}

struct Awaited(Rc<Child>);

impl Drop for Awaited {
    fn drop(&mut self) {
        self.0.wait();
    }
}

pub struct Descriptor {
    file: File,
    standard: Option<Standard>,
    is_regular: bool,
    is_seekable: bool,
    /// A path to remove on closing.
    temporary: Option<PathBuf>,
    /// The process at the other end. It comes after the file, so that the pipe is closed before the wait.
    child: Option<Awaited>,
}

impl Descriptor {
    pub fn new(descriptor: impl Into<OwnedFd>) -> Descriptor {
        let file = File::from(descriptor.into());
        let kind = file.metadata().map(|metadata| metadata.file_type()).ok();
        let is_regular = kind.is_some_and(|kind| kind.is_file());
        let is_seekable = is_regular || kind.is_some_and(|kind| !kind.is_fifo()) && (&file).stream_position().is_ok();
        Descriptor { file, standard: None, is_regular, is_seekable, temporary: None, child: None }
    }

    pub fn standard(standard: Standard) -> io::Result<Descriptor> {
        let mut descriptor = Descriptor::new(match standard {
            Standard::Input => io::stdin().as_fd().try_clone_to_owned()?,
            Standard::Output => io::stdout().as_fd().try_clone_to_owned()?,
            Standard::Error => io::stderr().as_fd().try_clone_to_owned()?,
        });
        descriptor.standard = Some(standard);
        Ok(descriptor)
    }

    pub fn temporary(file: File, path: PathBuf) -> Descriptor {
        let mut descriptor = Descriptor::new(file);
        descriptor.temporary = Some(path);
        descriptor
    }

    pub fn attached_to(mut self, child: Rc<Child>) -> Descriptor {
        self.child = Some(Awaited(child));
        self
    }

    pub fn child(&self) -> Option<Rc<Child>> {
        self.child.as_ref().map(|child| child.0.clone())
    }

    /// Whoever is at the other end of a pipe or a terminal may be waiting for what was echoed.
    fn prepare(&self) {
        status::forget_cached();
        if !self.is_regular || self.standard == Some(Standard::Error) {
            output::flush();
        }
    }
}

fn report_failure(action: &str, size: usize, failure: &io::Error) -> Throws<()> {
    let number = failure.raw_os_error().unwrap_or(0);
    notice(format_args!("{action} of {size} bytes failed with errno={number} {}", reason(failure)))
}

impl Device for Descriptor {
    fn kind(&self) -> &'static str {
        "STDIO"
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        self.prepare();
        into.reserve(limit);
        match retry_on_intr(|| rustix::io::read(&self.file, spare_capacity(into))) {
            Ok(count) => Ok(Progress::new(count == 0)),
            Err(Errno::AGAIN) => Ok(Progress::new(false)),
            Err(errno) => report_failure("Read", limit, &errno.into()).map(|()| Progress::failed(errno != Errno::BADF)),
        }
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        if self.standard == Some(Standard::Output) {
            output::write_stdout(bytes);
            return Ok(Some(bytes.len()));
        }
        self.prepare();
        match (&self.file).write(bytes) {
            Ok(count) => Ok(Some(count)),
            Err(failure) if matches!(failure.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => Ok(Some(0)),
            Err(failure) => report_failure("Write", bytes.len(), &failure).map(|()| None),
        }
    }

    fn fills_reads(&self) -> bool {
        self.is_regular
    }

    fn is_seekable(&self) -> bool {
        self.is_seekable
    }

    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        self.flush()?;
        let target = match whence {
            SEEK_SET if offset >= 0 => SeekFrom::Start(offset as u64),
            SEEK_CUR => SeekFrom::Current(offset),
            SEEK_END => SeekFrom::End(offset),
            _ => return Ok(None),
        };
        Ok((&self.file).seek(target).ok().map(|position| position as i64))
    }

    fn flush(&self) -> Throws<bool> {
        if self.standard == Some(Standard::Output) {
            output::flush();
        }
        Ok(true)
    }

    fn truncate(&self, size: u64) -> Throws<bool> {
        self.prepare();
        Ok(self.file.set_len(size).is_ok())
    }

    fn status(&self) -> Throws<Option<Status>> {
        self.flush()?;
        Ok(self.file.metadata().ok().map(Status::from))
    }

    fn file(&self) -> Option<&File> {
        Some(&self.file)
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if let Some(path) = &self.temporary {
            // The program may have removed it already.
            fs::remove_file(path).ok();
        }
    }
}
