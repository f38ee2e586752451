//! Streams over an entry's contents, and the `zip://archive#entry` wrapper.

use std::cell::{Cell, RefCell};
use std::io::{self, Read};
use std::rc::Rc;

use sengi_core::error::warning;
use sengi_core::{Str, Throws, register};
use sengi_files::device::{Device, Progress, SEEK_END, SEEK_SET};
use sengi_files::status::Status;
use sengi_files::wrapper::protocol::{PROTOCOLS, Protocol};
use sengi_files::wrapper::{Opening, Request};
use sengi_files::{Stream, context};

use crate::archive::{Archive, Flags, mode};
use crate::class::{Session, permitted};
use crate::fault::{Fallible, Fault};
use crate::format::{Contents, Encryption, method, time};

pub enum Owner {
    /// A `ZipArchive`, which can be closed while the stream is open.
    Object(Rc<Session>),
    Stream(Rc<Archive>),
}

pub struct EntryDevice {
    owner: Owner,
    index: usize,
    flags: Flags,
    contents: RefCell<Contents>,
    position: Cell<u64>,
    size: u64,
    modified: i64,
    /// For `stat`.
    kind: i64,
    is_seekable: bool,
}

impl EntryDevice {
    pub fn new(archive: &Archive, index: usize, flags: Flags, owner: Owner) -> Fallible<EntryDevice> {
        let header = archive.header(index, flags)?;
        Ok(EntryDevice {
            owner,
            index,
            flags,
            contents: archive.contents(index, flags)?.into(),
            position: 0.into(),
            size: header.size,
            modified: time::from_dos(header.dos_time),
            kind: if header.name.ends_with(b"/") { Status::DIRECTORY } else { Status::FILE },
            is_seekable: header.method == method::STORE && header.encryption == Encryption::None,
        })
    }

    fn fill(&self, into: &mut Vec<u8>, limit: usize) -> Fallible<usize> {
        if let Owner::Object(session) = &self.owner {
            session.check_open()?;
        }
        let count = self.contents.borrow_mut().by_ref().take(limit as u64).read_to_end(into)?;
        self.position.set(self.position.get() + count as u64);
        Ok(count)
    }

    fn go_to(&self, target: u64) -> Fallible<()> {
        if target < self.position.get() {
            self.contents.replace(match &self.owner {
                Owner::Object(session) => session.contents(self.index, self.flags)?,
                Owner::Stream(archive) => archive.contents(self.index, self.flags)?,
            });
            self.position.set(0);
        }
        let ahead = target - self.position.replace(target);
        io::copy(&mut self.contents.borrow_mut().by_ref().take(ahead), &mut io::sink()).map(drop).map_err(Fault::from)
    }
}

impl Device for EntryDevice {
    fn kind(&self) -> &'static str {
        "zip"
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        match self.fill(into, limit) {
            Ok(count) => Ok(Progress::new(count < limit)),
            Err(fault) => warning(format_args!("Zip stream error: {fault}")).map(|()| Progress::failed(true)),
        }
    }

    fn write(&self, _bytes: &[u8]) -> Throws<Option<usize>> {
        Ok(None)
    }

    fn is_seekable(&self) -> bool {
        self.is_seekable
    }

    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        let base = match whence {
            SEEK_SET => 0,
            SEEK_END => self.size,
            _ => self.position.get(),
        };
        let target = base.checked_add_signed(offset).filter(|&target| target <= self.size);
        Ok(target.filter(|&target| self.go_to(target).is_ok()).map(|target| target as i64))
    }

    fn status(&self) -> Throws<Option<Status>> {
        let status = Status::in_memory(self.kind, self.size as usize).with("dev", 0).with("ino", -1);
        let status = ["atime", "mtime", "ctime"].iter().fold(status, |status, time| status.with(time, self.modified));
        Ok(matches!(self.owner, Owner::Stream(_)).then_some(status))
    }
}

struct Zip;

register!(PROTOCOLS, &dyn Protocol, &Zip);

fn open_entry(path: Str, name: &[u8], password: Option<Str>) -> Fallible<EntryDevice> {
    let mut archive = Archive::open(path, mode::READ_ONLY)?;
    archive.password = password.map(|password| password.to_vec());
    let (archive, flags) = (Rc::new(archive), Flags::default());
    EntryDevice::new(&archive, archive.locate(name, flags)?, flags, Owner::Stream(archive.clone()))
}

impl Protocol for Zip {
    fn scheme(&self) -> &'static str {
        "zip"
    }

    fn label(&self) -> &'static str {
        "zip wrapper"
    }

    fn open(&self, url: &Str, request: Request) -> Throws<Opening> {
        let failed = || "operation failed".to_owned();
        let mut parts = url["zip://".len()..].splitn(2, |&byte| byte == b'#');
        let (Some(path), Some(name), [b'r', ..]) = (parts.next(), parts.next(), request.mode) else {
            return Ok(Err(failed()));
        };
        let Some(path) = permitted(path)? else { return Ok(Err(failed())) };
        let password = context::options(request.context, "zip").get("password");
        if password.as_ref().is_some_and(|password| password.as_str().is_none()) {
            warning("Can't set zip password")?;
        }
        let device = open_entry(path, name, password.and_then(|password| password.into_str()));
        Ok(device.map(|device| Stream::new(device, request.mode)).map_err(|_| failed()))
    }
}
