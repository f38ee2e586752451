//! `dechunk`, which undoes HTTP's chunked transfer coding.

use super::built_in::{Converter, Malformed};

#[derive(Clone, Copy, Default)]
pub enum Dechunker {
    #[default]
    BeforeSize,
    InSize(usize),
    /// In the rest of the size's line.
    AfterSize(usize),
    /// With so many bytes to come.
    InChunk(usize),
    AfterChunk,
    /// After the last chunk.
    InTrailer,
    /// From a mistake on, bytes go through unchanged.
    Lost,
}

impl Dechunker {
    fn after(self, byte: u8) -> Dechunker {
        use Dechunker::*;
        let digit = char::from(byte).to_digit(16).map(|digit| digit as usize);
        match (self, byte, digit) {
            (BeforeSize, _, Some(digit)) => InSize(digit),
            (InSize(size), _, Some(digit)) => size.checked_mul(16).map_or(Lost, |size| InSize(size + digit)),
            (InSize(0) | AfterSize(0), b'\n', _) | (InTrailer, ..) => InTrailer,
            (InSize(size) | AfterSize(size), b'\n', _) => InChunk(size),
            (InSize(size) | AfterSize(size), ..) => AfterSize(size),
            (InChunk(1), ..) | (AfterChunk, b'\r', _) => AfterChunk,
            (InChunk(left), ..) => InChunk(left - 1),
            (AfterChunk, b'\n', _) => BeforeSize,
            (BeforeSize | AfterChunk | Lost, ..) => Lost,
        }
    }
}

impl Converter for Dechunker {
    fn convert(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Malformed> {
        for &byte in input {
            let is_data = matches!(self, Dechunker::InChunk(_));
            *self = self.after(byte);
            if is_data || matches!(self, Dechunker::Lost) {
                output.push(byte);
            }
        }
        Ok(())
    }
}
