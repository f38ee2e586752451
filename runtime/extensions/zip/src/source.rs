//! Stretches of bytes in a file or in memory, which are read without a shared position.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use sengi_files::os_path;
use sengi_files::wrapper::plain;

#[derive(Clone)]
enum Store {
    File(Rc<File>),
    Memory(Rc<[u8]>),
}

/// Reading takes from its front.
#[derive(Clone)]
pub struct Section {
    store: Store,
    start: u64,
    length: u64,
}

impl Section {
    pub fn of_bytes(bytes: &[u8]) -> Section {
        Section { store: Store::Memory(bytes.into()), start: 0, length: bytes.len() as u64 }
    }

    pub fn of_file(file: Rc<File>, start: u64, length: u64) -> Section {
        Section { store: Store::File(file), start, length }
    }

    /// All of a file, which may be embedded in the program.
    pub fn open(path: &[u8]) -> io::Result<Section> {
        match File::open(os_path(path)) {
            Ok(file) => {
                let length = file.metadata()?.len();
                Ok(Section::of_file(file.into(), 0, length))
            }
            Err(failure) => {
                let embedded = plain::open(path, b"rb").ok().and_then(|stream| stream.read_all(usize::MAX).ok());
                embedded.map(|contents| Section::of_bytes(&contents)).ok_or(failure)
            }
        }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// `None` if that would reach past the end.
    pub fn part(&self, offset: u64, length: u64) -> Option<Section> {
        let fits = offset.checked_add(length)? <= self.length;
        fits.then(|| Section { store: self.store.clone(), start: self.start + offset, length })
    }

    pub fn bytes_at(&self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut part = self.part(offset, length).ok_or(io::ErrorKind::UnexpectedEof)?;
        let mut bytes = vec![0; length as usize];
        part.read_exact(&mut bytes).map(|()| bytes)
    }
}

impl Read for Section {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.min(into.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let count = match &self.store {
            Store::File(file) => file.read_at(&mut into[..wanted], self.start)?,
            Store::Memory(bytes) => (&bytes[self.start as usize..]).read(&mut into[..wanted])?,
        };
        if count == 0 {
            // The file has shrunk since it was measured.
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.start += count as u64;
        self.length -= count as u64;
        Ok(count)
    }
}

/// Takes little-endian fields from the front of some bytes. Each gives `None` past the end.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn u16(&mut self) -> Option<u16> {
        Some(u16::from_le_bytes(self.bytes(2)?.try_into().ok()?))
    }

    pub fn u32(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.bytes(4)?.try_into().ok()?))
    }

    pub fn u64(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.bytes(8)?.try_into().ok()?))
    }
}
