//! Files, pipes and terminals.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;
use std::rc::Rc;

use rustix::io::{Errno, retry_on_intr};
use sengi_core::error::notice;
use sengi_core::{Global, Throws, process};

use super::{Device, Progress, SEEK_CUR, SEEK_END, SEEK_SET};
use crate::child::Child;
use crate::reason;
use crate::status::{self, Status};

/// What closing the descriptor also does.
enum Duty {
    Remove(PathBuf),
    Await(Rc<Child>),
    /// The runtime may still write to a standard descriptor after the program's resources are closed.
    OutliveProgram(Rc<File>),
}

impl Drop for Duty {
    fn drop(&mut self) {
        match self {
            // The program may have removed it already.
            Duty::Remove(path) => _ = fs::remove_file(path),
            Duty::Await(child) => _ = child.wait(),
            Duty::OutliveProgram(file) if process::is_closing_resources() => KEPT.borrow_mut().push(file.clone()),
            Duty::OutliveProgram(_) => {}
        }
    }
}

static KEPT: Global<RefCell<Vec<Rc<File>>>> = Global::new(RefCell::new(Vec::new()));

pub struct Descriptor {
    file: Rc<File>,
    is_regular: bool,
    is_seekable: bool,
    is_socket: bool,
    /// It comes after the file, so that a pipe is closed before the wait for its other end.
    duty: Option<Duty>,
}

impl Descriptor {
    pub fn new(descriptor: impl Into<OwnedFd>) -> Descriptor {
        let file = File::from(descriptor.into());
        let kind = file.metadata().map(|metadata| metadata.file_type()).ok();
        let is_regular = kind.is_some_and(|kind| kind.is_file());
        let is_seekable = is_regular || kind.is_some_and(|kind| !kind.is_fifo()) && (&file).stream_position().is_ok();
        let is_socket = kind.is_some_and(|kind| kind.is_socket());
        Descriptor { file: Rc::new(file), is_regular, is_seekable, is_socket, duty: None }
    }

    /// Descriptor 0, 1 or 2 itself.
    pub fn standard(descriptor: OwnedFd) -> Descriptor {
        let device = Descriptor::new(descriptor);
        Descriptor { duty: Some(Duty::OutliveProgram(device.file.clone())), ..device }
    }

    pub fn temporary(file: File, path: PathBuf) -> Descriptor {
        Descriptor { duty: Some(Duty::Remove(path)), ..Descriptor::new(file) }
    }

    pub fn of_child(pipe: OwnedFd, child: Rc<Child>) -> Descriptor {
        Descriptor { duty: Some(Duty::Await(child)), ..Descriptor::new(pipe) }
    }

    pub fn child(&self) -> Option<Rc<Child>> {
        match &self.duty {
            Some(Duty::Await(child)) => Some(child.clone()),
            _ => None,
        }
    }
}

fn report_failure(action: &str, size: usize, failure: &io::Error) -> Throws<()> {
    let number = failure.raw_os_error().unwrap_or(0);
    notice(format_args!("{action} of {size} bytes failed with errno={number} {}", reason(failure)))
}

impl Device for Descriptor {
    fn kind(&self) -> &'static str {
        if self.is_socket { "generic_socket" } else { "STDIO" }
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        status::forget_cached();
        // No more than was asked for: another process may be meant to read the rest.
        let start = into.len();
        into.resize(start + limit, 0);
        let result = retry_on_intr(|| rustix::io::read(&*self.file, &mut into[start..]));
        into.truncate(start + result.unwrap_or(0));
        match result {
            Ok(count) => Ok(Progress::new(count == 0)),
            Err(Errno::AGAIN) => Ok(Progress::new(false)),
            Err(errno) => report_failure("Read", limit, &errno.into()).map(|()| Progress::failed(errno != Errno::BADF)),
        }
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        status::forget_cached();
        match (&*self.file).write(bytes) {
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
        let target = match whence {
            SEEK_SET if offset >= 0 => SeekFrom::Start(offset as u64),
            SEEK_CUR => SeekFrom::Current(offset),
            SEEK_END => SeekFrom::End(offset),
            _ => return Ok(None),
        };
        Ok((&*self.file).seek(target).ok().map(|position| position as i64))
    }

    fn truncate(&self, size: u64) -> Throws<bool> {
        Ok(self.file.set_len(size).is_ok())
    }

    fn status(&self) -> Throws<Option<Status>> {
        Ok(self.file.metadata().ok().map(Status::from))
    }

    fn file(&self) -> Option<&File> {
        Some(&self.file)
    }
}
