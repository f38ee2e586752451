//! Packets, and the integers and strings of varying length in them.

use std::cell::Cell;

use sengi_link::{LONGEST_MESSAGE, Link, Reader};

use crate::{Error, Result};

pub const OK: u8 = 0x00;
pub const NULL: u8 = 0xfb;
pub const END: u8 = 0xfe;
pub const ERROR: u8 = 0xff;

/// A packet of this size is continued by the next.
const FULL: usize = 0xff_ffff;

pub struct Packets {
    pub link: Link,
    sequence: Cell<u8>,
}

impl Packets {
    pub fn new(link: Link) -> Packets {
        Packets { link, sequence: Cell::new(0) }
    }

    fn next_number(&self) -> u8 {
        self.sequence.replace(self.sequence.get().wrapping_add(1))
    }

    pub fn start_exchange(&self) {
        self.sequence.set(0);
    }

    pub fn send(&self, payload: &[u8]) -> Result<()> {
        let mut framed = Vec::with_capacity(payload.len() + 4);
        let closing = payload.len().is_multiple_of(FULL).then_some([].as_slice());
        for piece in payload.chunks(FULL).chain(closing) {
            framed.extend_from_slice(&piece.len().to_le_bytes()[..3]);
            framed.push(self.next_number());
            framed.extend_from_slice(piece);
        }
        self.link.send(&framed).map_err(|_| Error::gone())
    }

    /// Appends a payload. One that is an error comes as that.
    pub fn receive_into(&self, buffer: &mut Vec<u8>) -> Result<()> {
        let (start, mut is_in_order) = (buffer.len(), true);
        loop {
            let [low, middle, high, number] = self.link.receive_header().map_err(|_| Error::gone())?;
            let length = u32::from_le_bytes([low, middle, high, 0]) as usize;
            is_in_order &= number == self.next_number();
            if buffer.len() - start + length > LONGEST_MESSAGE {
                self.link.sever();
                return Err(Error::new(Error::TOO_LARGE, "Got packet bigger than 1 GiB"));
            }
            self.link.receive(length, buffer).map_err(|_| Error::gone())?;
            if length < FULL {
                break;
            }
        }
        match &buffer[start..] {
            // A server that closes an idle connection says why, out of turn.
            [ERROR, body @ ..] => Err(Error::parse(body).unwrap_or_else(|| self.malformed())),
            [_, ..] if is_in_order => Ok(()),
            _ => Err(self.malformed()),
        }
    }

    /// A payload of at least one byte.
    pub fn receive(&self) -> Result<Vec<u8>> {
        let mut payload = Vec::new();
        self.receive_into(&mut payload).map(|()| payload)
    }

    pub fn malformed(&self) -> Error {
        self.link.sever();
        Error::new(Error::MALFORMED, "Malformed packet")
    }
}

/// Whether a payload ends a list of rows or fields. A row that starts with the same byte is longer.
pub fn is_end(payload: &[u8]) -> bool {
    payload.first() == Some(&END) && payload.len() < 9
}

pub fn integer(reader: &mut Reader) -> Option<u64> {
    match reader.byte()? {
        0xfc => reader.little_endian(2),
        0xfd => reader.little_endian(3),
        0xfe => reader.little_endian(8),
        NULL | ERROR => None,
        small => Some(small.into()),
    }
}

pub fn string<'a>(reader: &mut Reader<'a>) -> Option<&'a [u8]> {
    let length = integer(reader)?;
    reader.bytes(length.try_into().ok()?)
}

pub fn put_string(payload: &mut Vec<u8>, text: &[u8]) {
    match u8::try_from(text.len()) {
        Ok(small @ ..NULL) => payload.push(small),
        _ => payload.extend([0xfe].into_iter().chain((text.len() as u64).to_le_bytes())),
    }
    payload.extend_from_slice(text);
}
