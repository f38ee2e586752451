//! Streams over a string: `php://memory`, `php://temp`, `data:` URLs and embedded files.

use std::cell::{Cell, RefCell};

use sengi_core::{Array, Str, Throws};

use super::{Device, Progress, SEEK_CUR, SEEK_END, SEEK_SET};
use crate::status::Status;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    Append,
}

pub struct Memory {
    kind: &'static str,
    access: Access,
    contents: RefCell<Str>,
    position: Cell<usize>,
    metadata: Option<Array>,
}

impl Memory {
    pub fn new(kind: &'static str, access: Access, contents: Str, metadata: Option<Array>) -> Memory {
        Memory { kind, access, contents: contents.into(), position: Cell::new(0), metadata }
    }

    fn resize(&self, size: usize) {
        let old = self.contents.take();
        let kept = size.min(old.len());
        self.contents.replace(Str::build(size, |bytes| bytes[..kept].copy_from_slice(&old[..kept])));
    }
}

impl Device for Memory {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        let contents = self.contents.borrow();
        let rest = contents.get(self.position.get()..).unwrap_or_default();
        let count = rest.len().min(limit);
        into.extend_from_slice(&rest[..count]);
        self.position.set(self.position.get() + count);
        Ok(Progress::new(count == 0))
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        let size = self.contents.borrow().len();
        let start = match self.access {
            Access::Read => return Ok(None),
            Access::Write => self.position.get(),
            Access::Append => size,
        };
        if start > size {
            self.resize(start);
        }
        let mut contents = self.contents.take();
        let (overwriting, appended) = bytes.split_at(bytes.len().min(contents.len() - start));
        if !overwriting.is_empty() {
            contents.make_mut()[start..][..overwriting.len()].copy_from_slice(overwriting);
        }
        contents.append(appended);
        self.contents.replace(contents);
        self.position.set(start + bytes.len());
        Ok(Some(bytes.len()))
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
            SEEK_CUR => self.position.get(),
            SEEK_END => self.contents.borrow().len(),
            _ => return Ok(None),
        };
        let target = offset.checked_add(base as i64).filter(|&target| target >= 0);
        Ok(target.inspect(|&target| self.position.set(target as usize)))
    }

    fn truncate(&self, size: u64) -> Throws<bool> {
        if self.access != Access::Read {
            self.resize(size as usize);
            self.position.set(self.position.get().min(size as usize));
        }
        Ok(self.access != Access::Read)
    }

    fn status(&self) -> Throws<Option<Status>> {
        let permissions = if self.access == Access::Read { 0o444 } else { 0o666 };
        Ok(Some(Status::in_memory(Status::FILE | permissions, self.contents.borrow().len())))
    }

    fn metadata(&self) -> Option<Array> {
        self.metadata.clone()
    }
}
