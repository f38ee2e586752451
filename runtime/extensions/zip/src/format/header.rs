//! What an archive says about one entry, before its data and again in the central directory.

use super::{Encryption, text, time};
use crate::fault::{Code, Fallible};
use crate::source::{Fields, Section};

pub mod method {
    pub const STORE: u16 = 0;
    pub const DEFLATE: u16 = 8;
    pub const BZIP2: u16 = 12;
    /// Says that the real method is in the AES field.
    pub(super) const AES: u16 = 99;
}

pub(super) mod flag {
    pub const ENCRYPTED: u16 = 1;
    pub const BEST_COMPRESSION: u16 = 2;
    pub const FAST_COMPRESSION: u16 = 4;
    /// The checksum and the sizes follow the data.
    pub const DESCRIPTOR: u16 = 8;
    pub const STRONG_ENCRYPTION: u16 = 0x40;
    pub const UTF_8: u16 = 0x800;
}

const ZIP64_FIELD: u16 = 1;
const UNICODE_COMMENT_FIELD: u16 = 0x6375;
const UNICODE_NAME_FIELD: u16 = 0x7075;
const AES_FIELD: u16 = 0x9901;

pub(super) const LOCAL_MAGIC: &[u8] = b"PK\x03\x04";
const CENTRAL_MAGIC: &[u8] = b"PK\x01\x02";
const LOCAL_SIZE: u64 = 30;
/// Stands for a number that is in the zip64 field.
pub(super) const OVERFLOW: u64 = u32::MAX as u64;
const UNIX: u8 = 3;
const OWN_VERSION: u8 = 63;
/// Christmas Eve 1996.
const TORRENT_TIME: u32 = 0x2198_bc00;

#[derive(Clone, PartialEq)]
pub struct Header {
    pub name: Vec<u8>,
    pub comment: Vec<u8>,
    pub system: u8,
    pub made_by: u8,
    pub attributes: u32,
    pub flags: u16,
    pub method: u16,
    pub encryption: Encryption,
    /// The second version of AES entries has no checksum, which would tell too much about short contents.
    pub has_checksum: bool,
    pub dos_time: u32,
    pub checksum: u32,
    pub packed_size: u64,
    pub size: u64,
    /// Of the local header.
    pub offset: u64,
    /// The extra fields that mean nothing here, which are kept.
    pub extra: Vec<u8>,
}

impl Header {
    pub fn new(name: Vec<u8>, mode: u32, modified: i64) -> Header {
        Header {
            name,
            comment: Vec::new(),
            system: UNIX,
            made_by: OWN_VERSION,
            attributes: mode << 16,
            flags: 0,
            method: method::STORE,
            encryption: Encryption::None,
            has_checksum: true,
            dos_time: time::to_dos(modified),
            checksum: 0,
            packed_size: 0,
            size: 0,
            offset: 0,
            extra: Vec::new(),
        }
    }

    /// Without all that differs from one maker of an archive to the next.
    pub fn for_torrent(self) -> Header {
        Header { system: 0, made_by: 0, dos_time: TORRENT_TIME, size: self.size, ..Header::new(self.name, 0, 0) }
    }

    pub fn says_utf8(&self) -> bool {
        self.flags & flag::UTF_8 != 0
    }

    pub(super) fn parse_central(fields: &mut Fields) -> Option<Header> {
        (fields.bytes(4)? == CENTRAL_MAGIC).then_some(())?;
        let ([made_by, system], _needed_version) = (fields.u16()?.to_le_bytes(), fields.u16()?);
        let (flags, method, dos_time, checksum) = (fields.u16()?, fields.u16()?, fields.u32()?, fields.u32()?);
        let (packed_size, size) = (fields.u32()?.into(), fields.u32()?.into());
        let (name_length, extra_length, comment_length) = (fields.u16()?, fields.u16()?, fields.u16()?);
        let _disk_and_internal_attributes = fields.u32()?;
        let (attributes, offset) = (fields.u32()?, fields.u32()?.into());
        let name = fields.bytes(name_length.into())?.to_vec();
        let mut extra = Fields(fields.bytes(extra_length.into())?);
        let encryption = match (flags & flag::ENCRYPTED, flags & flag::STRONG_ENCRYPTION) {
            (0, _) => Encryption::None,
            (_, 0) => Encryption::Traditional,
            _ => Encryption::Unknown,
        };
        let mut header = Header {
            name,
            comment: fields.bytes(comment_length.into())?.to_vec(),
            system,
            made_by,
            attributes,
            flags,
            method,
            encryption,
            has_checksum: true,
            dos_time,
            checksum,
            packed_size,
            size,
            offset,
            extra: Vec::new(),
        };
        // Some tools align data with a few bytes of padding here.
        while let (Some(id), Some(length)) = (extra.u16(), extra.u16()) {
            header.absorb(id, Fields(extra.bytes(length.into())?))?;
        }
        Some(header)
    }

    fn absorb(&mut self, id: u16, mut field: Fields) -> Option<()> {
        match id {
            ZIP64_FIELD => {
                for number in [&mut self.size, &mut self.packed_size, &mut self.offset] {
                    if *number == OVERFLOW {
                        *number = field.u64().filter(|&number| i64::try_from(number).is_ok())?;
                    }
                }
            }
            UNICODE_NAME_FIELD | UNICODE_COMMENT_FIELD => {
                let text = if id == UNICODE_NAME_FIELD { &mut self.name } else { &mut self.comment };
                if field.bytes(1) == Some(&[1]) && field.u32() == Some(crc32fast::hash(text)) {
                    *text = field.0.to_vec();
                }
            }
            AES_FIELD if self.method == method::AES => {
                self.has_checksum = field.u16()? == 1;
                self.encryption = Encryption::of_strength(field.bytes(3)?[2]);
                self.method = field.u16()?;
            }
            _ => append_field(&mut self.extra, id, field.0),
        }
        Some(())
    }

    /// The entry's bytes as they are stored in the archive.
    pub fn data_in(&self, archive: &Section) -> Fallible<Section> {
        let local = archive.bytes_at(self.offset, LOCAL_SIZE)?;
        if !local.starts_with(LOCAL_MAGIC) {
            return Err(Code::NotZip.into());
        }
        let length_at = |index: usize| u64::from(u16::from_le_bytes([local[index], local[index + 1]]));
        let start = self.offset + LOCAL_SIZE + length_at(26) + length_at(28);
        Ok(archive.part(start, self.packed_size).ok_or(Code::Inconsistent)?)
    }

    /// The fields that both headers have, from the needed version to the extra field's length, and that field.
    fn shared_fields(&self, overflowing: &[u64], sizes: [u64; 2]) -> Fallible<(Vec<u8>, Vec<u8>)> {
        let mut extra = Vec::new();
        if !overflowing.is_empty() {
            let numbers: Vec<_> = overflowing.iter().flat_map(|number| number.to_le_bytes()).collect();
            append_field(&mut extra, ZIP64_FIELD, &numbers);
        }
        let mut method = self.method;
        if let Encryption::Aes { strength } = self.encryption {
            let [low, high] = std::mem::replace(&mut method, method::AES).to_le_bytes();
            append_field(&mut extra, AES_FIELD, &[2 - u8::from(self.has_checksum), 0, b'A', b'E', strength, low, high]);
        }
        extra.extend(&self.extra);
        let needed_version = match method {
            method::AES => 51,
            method::BZIP2 => 46,
            _ if !overflowing.is_empty() => 45,
            _ => 20,
        };
        let texts = [&self.name, &self.comment];
        let is_utf8 =
            texts.iter().any(|text| text::needs_flag(text)) && texts.iter().all(|text| str::from_utf8(text).is_ok());
        let flags = self.flags & !flag::UTF_8 | if is_utf8 { flag::UTF_8 } else { 0 };
        let mut bytes = Vec::new();
        bytes.extend([needed_version, flags, method].map(u16::to_le_bytes).as_flattened());
        let checksum = if self.has_checksum { self.checksum } else { 0 };
        bytes.extend([self.dos_time, checksum].map(u32::to_le_bytes).as_flattened());
        bytes.extend(sizes.map(|size| (size.min(OVERFLOW) as u32).to_le_bytes()).as_flattened());
        bytes.extend([short_length(&self.name)?, short_length(&extra)?].as_flattened());
        Ok((bytes, extra))
    }

    /// Its length does not depend on the sizes, so it can be written again once they are known.
    pub(super) fn local(&self, is_large: bool) -> Fallible<Vec<u8>> {
        let (fields, extra) = match is_large {
            true => self.shared_fields(&[self.size, self.packed_size], [OVERFLOW; 2])?,
            false => self.shared_fields(&[], [self.packed_size, self.size])?,
        };
        Ok([LOCAL_MAGIC, &fields, &self.name, &extra].concat())
    }

    pub(super) fn central(&self) -> Fallible<Vec<u8>> {
        let numbers = [self.size, self.packed_size, self.offset];
        let overflowing: Vec<_> = numbers.into_iter().filter(|&number| number >= OVERFLOW).collect();
        let (fields, extra) = self.shared_fields(&overflowing, [self.packed_size, self.size])?;
        let rest = [0, self.attributes, self.offset.min(OVERFLOW) as u32].map(u32::to_le_bytes);
        let (made_by, comment_length) = ([self.made_by, self.system], short_length(&self.comment)?);
        Ok([CENTRAL_MAGIC, &made_by, &fields, &comment_length, rest.as_flattened(), &self.name, &extra, &self.comment]
            .concat())
    }
}

pub(super) fn short_length(bytes: &[u8]) -> Fallible<[u8; 2]> {
    Ok(u16::try_from(bytes.len()).map_err(|_| Code::Invalid)?.to_le_bytes())
}

fn append_field(extra: &mut Vec<u8>, id: u16, data: &[u8]) {
    extra.extend([id, data.len() as u16].map(u16::to_le_bytes).as_flattened());
    extra.extend(data);
}
