//! `php://temp`, which starts in memory and moves to a file when it grows.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};

use sengi_core::error::warning;
use sengi_core::{Array, Resource, Throws};

use super::descriptor::Descriptor;
use super::memory::{Access, Memory};
use super::{Device, Progress, SEEK_END};
use crate::entries;
use crate::status::Status;

pub struct Temporary {
    memory: Memory,
    /// The size at which it leaves memory.
    limit: usize,
    file: OnceCell<Descriptor>,
}

impl Temporary {
    pub const USUAL_LIMIT: usize = 2 << 20;

    pub fn new(access: Access, limit: usize) -> Temporary {
        Temporary { memory: Memory::new("TEMP", access, Vec::new(), None), limit, file: OnceCell::new() }
    }

    fn current(&self) -> &dyn Device {
        self.file.get().map_or(&self.memory, |file| file)
    }

    /// The contents stay in memory unless all of them have reached the file.
    fn spill(&self) -> Option<Descriptor> {
        let (descriptor, _) = entries::temporary_file()?;
        let mut file = descriptor.file()?;
        self.memory.inspect(|contents| file.write_all(contents)).ok()?;
        file.seek(SeekFrom::Start(self.memory.clear() as u64)).ok()?;
        Resource::skip_id();
        Some(descriptor)
    }
}

impl Device for Temporary {
    fn kind(&self) -> &'static str {
        "TEMP"
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        // Unlike the two that it is made of, it knows that a short read has met the end.
        let before = into.len();
        let progress = self.current().read(into, limit)?;
        Ok(Progress { is_at_end: into.len() - before < limit, ..progress })
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        if self.memory.access == Access::Read {
            return Ok(None);
        }
        if self.file.get().is_none() && self.memory.write_position().saturating_add(bytes.len()) >= self.limit {
            self.become_file()?;
            if self.file.get().is_none() {
                return Ok(Some(0));
            }
        }
        if self.memory.access == Access::Append {
            self.current().seek(0, SEEK_END)?;
        }
        self.current().write(bytes)
    }

    fn fills_reads(&self) -> bool {
        true
    }

    fn reads_ahead(&self) -> bool {
        self.current().reads_ahead()
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        self.current().seek(offset, whence)
    }

    fn truncate(&self, size: u64) -> Throws<bool> {
        self.current().truncate(size)
    }

    fn status(&self) -> Throws<Option<Status>> {
        self.current().status()
    }

    fn file(&self) -> Option<&File> {
        self.current().file()
    }

    fn become_file(&self) -> Throws<()> {
        if self.file.get().is_none() {
            match self.spill() {
                Some(file) => _ = self.file.set(file),
                None => warning("Unable to create temporary file, Check permissions in temporary files directory.")?,
            }
        }
        Ok(())
    }

    fn metadata(&self) -> Option<Array> {
        Some(Array::new())
    }
}
