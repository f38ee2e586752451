//! From an entry's stored bytes to its contents.

use std::io::{self, BufReader, Read};

use bzip2::read::BzDecoder;
use sengi_libz::{Inflating, window};

use super::{Header, cipher, method};
use crate::fault::{Code, Fallible};
use crate::source::Section;

pub type Contents = Box<dyn Read>;

/// Decrypted, and still compressed.
pub fn compressed(archive: &Section, header: &Header, password: Option<&[u8]>) -> Fallible<Contents> {
    cipher::decrypting(header.data_in(archive)?, header, password)
}

pub fn expanded(data: Contents, method: u16) -> Fallible<Contents> {
    match method {
        method::STORE => Ok(data),
        method::DEFLATE => Ok(Box::new(Inflating::new(BufReader::new(data), window::RAW)?)),
        method::BZIP2 => Ok(Box::new(BzDecoder::new(data))),
        _ => Err(Code::Compression.into()),
    }
}

/// Never gives more than was declared, and fails at the end if the length or the checksum is wrong.
pub struct Verified {
    contents: Contents,
    remaining: u64,
    expected: Option<u32>,
    hasher: crc32fast::Hasher,
}

impl Verified {
    pub fn new(contents: Contents, size: u64, checksum: Option<u32>) -> Verified {
        Verified { contents, remaining: size, expected: checksum, hasher: crc32fast::Hasher::new() }
    }
}

impl Read for Verified {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let room = self.remaining.max(1).min(into.len() as u64) as usize;
        let count = self.contents.read(&mut into[..room])?;
        self.remaining = self.remaining.checked_sub(count as u64).ok_or(Code::Length)?;
        self.hasher.update(&into[..count]);
        if count == 0 && room > 0 {
            if self.expected.is_some_and(|expected| expected != self.hasher.clone().finalize()) {
                return Err(Code::Checksum.into());
            }
            if self.remaining > 0 {
                return Err(Code::Length.into());
            }
        }
        Ok(count)
    }
}
