//! Streams over bytes in memory: `php://memory`, `data:` URLs and embedded files.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use sengi_core::error::warning;
use sengi_core::{Array, Throws, heap};

use super::{Device, Progress, SEEK_CUR, SEEK_END, SEEK_SET};
use crate::embedded::{self, Data};
use crate::status::Status;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    Append,
}

pub struct Memory {
    kind: &'static str,
    pub access: Access,
    /// The positions before the contents, which cannot be read.
    withheld: usize,
    contents: RefCell<Cow<'static, [u8]>>,
    position: Cell<usize>,
    metadata: Option<Array>,
}

impl Memory {
    /// The kind of a `data:` URL's stream.
    pub const DATA: &str = "RFC2397";

    pub fn new(kind: &'static str, access: Access, contents: Vec<u8>, metadata: Option<Array>) -> Memory {
        Memory {
            kind,
            access,
            withheld: 0,
            contents: Cow::<[u8]>::Owned(contents).into(),
            position: 0.into(),
            metadata,
        }
    }

    pub fn embedded(Data { withheld, contents }: Data) -> Memory {
        let empty = Memory::new("STDIO", Access::Read, Vec::new(), None);
        Memory { withheld, contents: Cow::Borrowed(contents).into(), ..empty }
    }

    fn size(&self) -> usize {
        self.withheld + self.contents.borrow().len()
    }

    /// Where the next write starts.
    pub fn write_position(&self) -> usize {
        if self.access == Access::Append { self.size() } else { self.position.get() }
    }

    pub fn inspect<R>(&self, look: impl FnOnce(&[u8]) -> R) -> R {
        look(&self.contents.borrow())
    }

    /// Drops the contents, and says where in them it was.
    pub fn clear(&self) -> usize {
        self.contents.take();
        self.position.take()
    }

    /// The contents are out of their cell meanwhile, since running out of memory runs shutdown functions.
    fn change(&self, change: impl FnOnce(&mut Vec<u8>)) {
        let mut contents = self.contents.take();
        change(contents.to_mut());
        self.contents.replace(contents);
    }
}

impl Device for Memory {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        let Some(start) = self.position.get().checked_sub(self.withheld) else {
            return warning(embedded::NO_TEXT).map(|()| Progress::failed(true));
        };
        let contents = self.contents.borrow();
        let rest = contents.get(start..).unwrap_or_default();
        let count = rest.len().min(limit);
        into.extend_from_slice(&rest[..count]);
        self.position.set(self.position.get() + count);
        Ok(Progress::new(count == 0 || self.kind == Memory::DATA && count < limit))
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        if self.kind == Memory::DATA {
            return super::not_writable();
        }
        if self.access == Access::Read {
            return Ok(None);
        }
        let start = self.write_position();
        let end = heap::checked_size(start, 1, bytes.len());
        self.change(|contents| {
            contents.resize(end.max(contents.len()), 0);
            contents[start..end].copy_from_slice(bytes);
        });
        self.position.set(end);
        Ok(Some(bytes.len()))
    }

    fn fills_reads(&self) -> bool {
        true
    }

    fn reads_ahead(&self) -> bool {
        false
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        let base = match whence {
            SEEK_SET => 0,
            SEEK_CUR => self.position.get(),
            SEEK_END => self.size(),
            _ => return Ok(None),
        };
        let target = offset.checked_add(base as i64).filter(|&target| target >= 0);
        Ok(target.inspect(|&target| self.position.set(target as usize)))
    }

    fn truncate(&self, size: u64) -> Throws<bool> {
        if self.access == Access::Read {
            return Ok(false);
        }
        let size = heap::checked_size(size as usize, 1, 0);
        self.change(|contents| contents.resize(size, 0));
        self.position.set(self.position.get().min(size));
        Ok(true)
    }

    fn status(&self) -> Throws<Option<Status>> {
        let permissions = if self.access == Access::Read { 0o444 } else { 0o666 };
        Ok(Some(Status::in_memory(Status::FILE | permissions, self.size())))
    }

    fn metadata(&self) -> Option<Array> {
        self.metadata.clone()
    }
}
