//! Streams over an entry of an archive.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

use sengi_core::Throws;
use sengi_ext_zip::source::Section;
use sengi_files::device::memory::{Access, Memory};
use sengi_files::device::{Device, Progress, SEEK_END, SEEK_SET};
use sengi_files::refuse;
use sengi_files::status::Status;

use crate::archive::{Compression, Entry, Kind};
use crate::catalog::Shared;
use crate::spool::Spool;

const KIND: &str = "phar-stream";
/// Larger contents are expanded into a temporary file, which costs a descriptor but no memory.
const LARGEST_IN_MEMORY: u64 = 2 << 20;

pub fn status_of(entry: &Entry) -> Status {
    let kind = if entry.kind == Kind::Folder { Status::DIRECTORY } else { Status::FILE };
    let status = Status::in_memory(kind | i64::from(entry.permissions), entry.size as usize);
    ["atime", "mtime", "ctime"].iter().fold(status, |status, time| status.with(time, entry.modified))
}

pub struct Reader {
    contents: Section,
    position: Cell<u64>,
    status: Status,
    /// An archive with open streams counts as in use.
    _shared: Rc<Shared>,
}

impl Reader {
    /// Checks the contents before any of them are given out.
    pub fn new(shared: Rc<Shared>, entry: &Entry) -> io::Result<Reader> {
        let contents = if entry.size <= LARGEST_IN_MEMORY {
            Section::of_bytes(&entry.bytes()?)
        } else if entry.compression == Compression::None {
            io::copy(&mut entry.contents()?, &mut io::sink())?;
            entry.data.clone()
        } else {
            Spool::default().keep(|sink| io::copy(&mut entry.contents()?, sink))?.0
        };
        Ok(Reader { contents, position: 0.into(), status: status_of(entry), _shared: shared })
    }
}

impl Device for Reader {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        let (position, length) = (self.position.get(), self.contents.length());
        let part = self.contents.part(position, (length - position).min(limit as u64));
        let Some(Ok(count)) = part.map(|mut part| part.read_to_end(into)) else { return Ok(Progress::failed(true)) };
        self.position.set(position + count as u64);
        Ok(Progress::new(self.position.get() == length))
    }

    fn fills_reads(&self) -> bool {
        true
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        let base = match whence {
            SEEK_SET => 0,
            SEEK_END => self.contents.length(),
            _ => self.position.get(),
        };
        let Some(target) = base.checked_add_signed(offset).filter(|&target| target <= self.contents.length()) else {
            return Ok(None);
        };
        self.position.set(target);
        Ok(Some(target as i64))
    }

    fn status(&self) -> Throws<Option<Status>> {
        Ok(Some(self.status))
    }
}

/// The contents are in memory, and go into the archive when the stream is flushed or closed.
pub struct Writer {
    shared: Rc<Shared>,
    name: Vec<u8>,
    contents: Memory,
    is_saved: Cell<bool>,
}

impl Writer {
    pub fn new(shared: Rc<Shared>, name: Vec<u8>, contents: Vec<u8>) -> Writer {
        let is_saved = (!contents.is_empty()).into();
        Writer { shared, name, contents: Memory::new(KIND, Access::Write, contents, None), is_saved }
    }
}

impl Device for Writer {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        self.contents.read(into, limit)
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        self.is_saved.set(false);
        self.contents.write(bytes)
    }

    fn fills_reads(&self) -> bool {
        true
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        self.contents.seek(offset, whence)
    }

    fn flush(&self) -> Throws<bool> {
        if self.is_saved.replace(true) {
            return Ok(true);
        }
        let entry = self.contents.inspect(Entry::of_bytes);
        self.shared.edit(|archive| archive.write(&self.name, entry)).map_or_else(refuse, |()| Ok(true))
    }

    fn status(&self) -> Throws<Option<Status>> {
        self.contents.status()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // What an error handler throws stays pending.
        self.flush().ok();
    }
}
