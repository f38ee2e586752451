//! A queue of bytes that moves to a temporary file when it gets long.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use bytes::Bytes;

/// With a thousand slow clients, this keeps the front within a quarter of a gigabyte.
const MOST_IN_MEMORY: usize = 256 << 10;
pub const PIECE: usize = 60 << 10;

/// What is in memory comes before what is in the file.
#[derive(Default)]
pub struct Spool {
    pieces: VecDeque<Bytes>,
    in_memory: usize,
    file: Option<File>,
    read: u64,
    written: u64,
}

impl Spool {
    pub fn len(&self) -> u64 {
        self.in_memory as u64 + self.written - self.read
    }

    pub fn push(&mut self, piece: Bytes) -> io::Result<()> {
        if self.read == self.written && self.in_memory + piece.len() <= MOST_IN_MEMORY {
            (self.read, self.written) = (0, 0);
            self.in_memory += piece.len();
            // A copy, since a small piece may hold on to a large buffer.
            self.pieces.extend((!piece.is_empty()).then(|| Bytes::copy_from_slice(&piece)));
            return Ok(());
        }
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        file.write_all_at(&piece, self.written)?;
        self.written += piece.len() as u64;
        Ok(())
    }

    pub fn pop(&mut self) -> io::Result<Option<Bytes>> {
        if let Some(piece) = self.pieces.pop_front() {
            self.in_memory -= piece.len();
            return Ok(Some(piece));
        }
        if self.read >= self.written {
            return Ok(None);
        }
        let Some(file) = &self.file else { return Ok(None) };
        let piece = read_piece(file, self.read..self.written)?;
        self.read += piece.len() as u64;
        Ok(Some(piece))
    }
}

/// The start of a part of a file.
pub fn read_piece(file: &File, range: std::ops::Range<u64>) -> io::Result<Bytes> {
    let mut piece = vec![0; (range.end - range.start).min(PIECE as u64) as usize];
    file.read_exact_at(&mut piece, range.start)?;
    Ok(piece.into())
}
