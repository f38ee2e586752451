//! The bytes of an executable, as pieces. Most are parts of the runtime's image, which need no copy until they are written.

use std::borrow::Cow;
use std::io::{self, Write};

/// A compiled program.
#[derive(Default)]
pub struct Executable {
    pieces: Vec<Cow<'static, [u8]>>,
    size: usize,
}

impl Executable {
    /// In bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Its bytes in order.
    pub fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        self.pieces.iter().map(|piece| &**piece)
    }

    /// Writes all of it.
    pub fn write_to(&self, mut file: impl Write) -> io::Result<()> {
        self.pieces().try_for_each(|piece| file.write_all(piece))
    }

    /// All of it in one piece.
    pub fn to_vec(&self) -> Vec<u8> {
        self.pieces.concat()
    }

    pub(super) fn push(&mut self, piece: impl Into<Cow<'static, [u8]>>) {
        let piece = piece.into();
        self.size += piece.len();
        self.pieces.push(piece);
    }

    /// Replaces bytes that lie in one piece, which is copied for that.
    pub(super) fn patch(&mut self, mut offset: usize, bytes: &[u8]) {
        for piece in &mut self.pieces {
            match offset.checked_sub(piece.len()) {
                Some(rest) => offset = rest,
                None => return piece.to_mut()[offset..][..bytes.len()].copy_from_slice(bytes),
            }
        }
    }
}
