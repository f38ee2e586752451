//! The central directory, which is found from the records at the end of the file.

use super::Header;
use super::header::{LOCAL_MAGIC, OVERFLOW, short_length};
use crate::fault::{Code, Fallible};
use crate::source::{Fields, Section};

const END_MAGIC: &[u8] = b"PK\x05\x06";
const END64_MAGIC: &[u8] = b"PK\x06\x06";
const LOCATOR_MAGIC: &[u8] = b"PK\x06\x07";
const END_SIZE: u64 = 22;
const END64_SIZE: u64 = 56;
const LOCATOR_SIZE: u64 = 20;
/// Room for millions of entries. A file can claim any size, and all of it would be read into memory.
const LARGEST_DIRECTORY: u64 = 1 << 30;
/// A comment can hold what looks like end records, and trying one can cost a whole directory.
const MOST_CANDIDATES: usize = 16;

#[derive(Default)]
pub struct Directory {
    pub headers: Vec<Header>,
    pub comment: Vec<u8>,
    /// Where it lies in the file.
    pub offset: u64,
    pub size: u64,
    pub is_torrent: bool,
}

/// The comment by which a file in the canonical TorrentZip form vouches for its directory.
pub fn torrent_comment(directory: &[u8]) -> Vec<u8> {
    format!("TORRENTZIPPED-{:08X}", crc32fast::hash(directory)).into_bytes()
}

/// What an end record says.
struct End {
    is_on_one_disk: bool,
    count: u64,
    size: u64,
    offset: u64,
}

impl End {
    fn parse(mut fields: Fields<'_>) -> Option<(End, &[u8])> {
        let (disks, count_on_disk, count) = (fields.u32()?, fields.u16()?, fields.u16()?);
        let end = End {
            is_on_one_disk: disks == 0 && count_on_disk == count,
            count: count.into(),
            size: fields.u32()?.into(),
            offset: fields.u32()?.into(),
        };
        let length = fields.u16()?;
        Some((end, fields.bytes(length.into())?))
    }

    /// The zip64 record, if a locator stands before the ordinary one at `position`.
    fn wide(archive: &Section, position: u64) -> Option<End> {
        let locator = archive.bytes_at(position.checked_sub(LOCATOR_SIZE)?, LOCATOR_SIZE).ok()?;
        let offset = Fields(&locator.strip_prefix(LOCATOR_MAGIC)?[4..]).u64()?;
        let record = archive.bytes_at(offset, END64_SIZE).ok()?;
        let mut fields = Fields(&record.strip_prefix(END64_MAGIC)?[12..]);
        let (disks, _count_on_disk, count) = (fields.u64()?, fields.u64()?, fields.u64()?);
        Some(End { is_on_one_disk: disks == 0, count, size: fields.u64()?, offset: fields.u64()? })
    }
}

impl Directory {
    pub fn read(archive: &Section) -> Fallible<Directory> {
        let length = archive.length().min(END_SIZE + u64::from(u16::MAX));
        let start = archive.length() - length;
        let tail = archive.bytes_at(start, length)?;
        let looks_like_zip = archive.bytes_at(0, 4).is_ok_and(|magic| magic == LOCAL_MAGIC);
        let mut outcome = Err(if looks_like_zip { Code::Truncated } else { Code::NotZip }.into());
        let candidates = (0..tail.len()).rev().filter(|&index| tail[index..].starts_with(END_MAGIC));
        for index in candidates.take(MOST_CANDIDATES) {
            let Some((end, comment)) = End::parse(Fields(&tail[index + END_MAGIC.len()..])) else { continue };
            let position = start + index as u64;
            outcome = Directory::read_at(archive, End::wide(archive, position).unwrap_or(end), position, comment);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn read_at(archive: &Section, end: End, position: u64, comment: &[u8]) -> Fallible<Directory> {
        let End { is_on_one_disk, count, size, offset } = end;
        if !is_on_one_disk {
            return Err(Code::MultiDisk.into());
        }
        if offset.saturating_add(size) > position || size > LARGEST_DIRECTORY {
            return Err(Code::Inconsistent.into());
        }
        let bytes = archive.bytes_at(offset, size)?;
        let (mut fields, mut headers) = (Fields(&bytes), Vec::new());
        while !fields.0.is_empty() {
            let fault = if fields.0.starts_with(b"PK") { Code::Inconsistent } else { Code::NotZip };
            headers.push(Header::parse_central(&mut fields).ok_or(fault)?);
        }
        // Tools without zip64 let the count wrap around.
        if headers.len() as u16 != count as u16 {
            return Err(Code::Inconsistent.into());
        }
        let is_torrent = !comment.is_empty() && comment == torrent_comment(&bytes);
        Ok(Directory {
            headers,
            comment: if is_torrent { Vec::new() } else { comment.to_vec() },
            offset,
            size,
            is_torrent,
        })
    }
}

/// The records that follow a directory of `count` headers.
pub(super) fn end_records(count: u64, offset: u64, size: u64, comment: &[u8]) -> Fallible<Vec<u8>> {
    let mut bytes = Vec::new();
    let short_count = u16::try_from(count).ok();
    if short_count.is_none() || offset >= OVERFLOW || size >= OVERFLOW {
        bytes.extend([END64_MAGIC, &(END64_SIZE - 12).to_le_bytes(), &[45, 0, 45, 0]].concat());
        bytes.extend([0, count, count, size, offset].map(u64::to_le_bytes).as_flattened());
        bytes.extend([LOCATOR_MAGIC, &[0; 4], &(offset + size).to_le_bytes(), &1_u32.to_le_bytes()].concat());
    }
    let count = short_count.unwrap_or(u16::MAX);
    bytes.extend(END_MAGIC);
    bytes.extend([0, 0, count, count].map(u16::to_le_bytes).as_flattened());
    bytes.extend([size, offset].map(|number| (number.min(OVERFLOW) as u32).to_le_bytes()).as_flattened());
    bytes.extend(short_length(comment)?);
    bytes.extend(comment);
    Ok(bytes)
}
