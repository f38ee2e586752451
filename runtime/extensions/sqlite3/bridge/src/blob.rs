//! The stream that `openBlob` gives.

use std::cell::Cell;

use sengi_core::{Resource, Throws};
use sengi_files::device::{Device, Progress, SEEK_CUR, SEEK_END};
use sengi_files::status::Status;
use sengi_files::{Stream, refuse};
use sengi_libsqlite::{Blob, Result};

use crate::{Database, OPEN_READWRITE};

struct BlobDevice {
    blob: Blob,
    kind: &'static str,
    is_writable: bool,
    position: Cell<usize>,
}

impl Device for BlobDevice {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        let (start, position) = (into.len(), self.position.get());
        let left = self.blob.size().saturating_sub(position);
        let count = limit.min(left);
        into.resize(start + count, 0);
        if !self.blob.read(position, &mut into[start..]) {
            into.truncate(start);
            return Ok(Progress::failed(true));
        }
        self.position.set(position + count);
        Ok(Progress::new(count == left))
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        let position = self.position.get();
        if !self.is_writable {
            return refuse("Can't write to blob stream: is open as read only");
        }
        if position + bytes.len() > self.blob.size() {
            return refuse("It is not possible to increase the size of a BLOB");
        }
        if !self.blob.write(position, bytes) {
            return Ok(None);
        }
        self.position.set(position + bytes.len());
        Ok(Some(bytes.len()))
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        let size = self.blob.size() as i64;
        let wanted = offset.saturating_add(match whence {
            SEEK_CUR => self.position.get() as i64,
            SEEK_END => size,
            _ => 0,
        });
        self.position.set(wanted.clamp(0, size) as usize);
        Ok((0..=size).contains(&wanted).then_some(wanted))
    }

    fn status(&self) -> Throws<Option<Status>> {
        Status::from_array(&[("size", self.blob.size())].into_iter().collect()).map(Some)
    }
}

impl Database {
    /// The names are of the database, the table and the column. `kind` is the stream's type.
    pub fn open_blob(&self, names: [&[u8]; 3], row: i64, flags: i64, kind: &'static str) -> Result<Resource> {
        let is_writable = flags & OPEN_READWRITE != 0;
        let blob = Blob::open(&self.connection, names, row, is_writable)?;
        let device = BlobDevice { blob, kind, is_writable, position: Cell::new(0) };
        Ok(Stream::new(device, if is_writable { "r+b" } else { "rb" }).into_resource().0)
    }
}
