//! Tar files. Long names are read in the forms of ustar, GNU and pax, and written in that of ustar.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use sengi_core::{Raw, Str};
use sengi_ext_zip::source::Section;
use sengi_files::path::last_part;

use super::{magic, written};
use crate::Fallible;
use crate::archive::{Archive, Entry, Format, Kind, PERMISSION_BITS};

const BLOCK: u64 = 512;
const NAME: Range<usize> = 0..100;
const MODE: Range<usize> = 100..108;
const SIZE: Range<usize> = 124..136;
const MODIFIED: Range<usize> = 136..148;
const CHECKSUM: Range<usize> = 148..156;
const TYPE: usize = 156;
const TARGET: Range<usize> = 157..257;
const MAGIC: Range<usize> = 257..265;
const PREFIX: Range<usize> = 345..500;
const USTAR: &[u8] = b"ustar\x0000";
/// A header that describes the next entry is read into memory.
const LARGEST_EXTENSION: u64 = 1 << 20;

fn text(field: &[u8]) -> &[u8] {
    &field[..memchr::memchr(0, field).unwrap_or(field.len())]
}

/// In octal, or in binary after a first byte of 0x80.
fn number(field: &[u8]) -> u64 {
    if let [0x80, bytes @ ..] = field {
        return bytes.iter().fold(0, |number: u64, &byte| number.saturating_mul(256).saturating_add(byte.into()));
    }
    let digits = field.trim_ascii_start().iter().take_while(|digit| (b'0'..=b'7').contains(digit));
    digits.fold(0, |number, digit| number * 8 + u64::from(digit - b'0'))
}

fn checksum(header: &[u8]) -> u64 {
    header.iter().enumerate().map(|(index, &byte)| u64::from(if CHECKSUM.contains(&index) { b' ' } else { byte })).sum()
}

/// A file with such a name counts as a damaged tar file, unless it starts with a stub.
pub fn is_one(path: &[u8], file: &Section) -> bool {
    let is_named_so = last_part(path).split(|&byte| byte == b'.').skip(1).any(|extension| extension == b"tar");
    let is_header = |header: &[u8]| is_named_so || number(&header[CHECKSUM]) == checksum(header);
    file.bytes_at(0, BLOCK).is_ok_and(|header| !header.starts_with(b"<?php") && is_header(&header))
}

/// What earlier headers have said about the next entry.
#[derive(Default)]
struct Overrides {
    name: Option<Vec<u8>>,
    target: Option<Vec<u8>>,
}

impl Overrides {
    /// Each record is "LENGTH key=value\n".
    fn absorb_pax(&mut self, mut records: &[u8]) -> Option<()> {
        while !records.is_empty() {
            let space = memchr::memchr(b' ', records)?;
            let record = records.split_off(..str::from_utf8(&records[..space]).ok()?.parse::<usize>().ok()?)?;
            let pair = record.get(space + 1..)?.strip_suffix(b"\n")?;
            if let Some(name) = pair.strip_prefix(b"path=") {
                self.name = Some(name.to_vec());
            } else if let Some(target) = pair.strip_prefix(b"linkpath=") {
                self.target = Some(target.to_vec());
            }
        }
        Some(())
    }
}

fn describe(header: &[u8], data: Section, overrides: Overrides) -> (Vec<u8>, Entry) {
    let prefix = if &header[MAGIC] == USTAR { text(&header[PREFIX]) } else { b"" };
    let own_name =
        || if prefix.is_empty() { text(&header[NAME]).to_vec() } else { [prefix, text(&header[NAME])].join(&b'/') };
    let name = overrides.name.unwrap_or_else(own_name);
    let target = overrides.target.unwrap_or_else(|| text(&header[TARGET]).to_vec());
    let kind = match header[TYPE] {
        b'1' | b'2' => Kind::Link { target, is_symbolic: header[TYPE] == b'2' },
        flag if flag == b'5' || name.ends_with(b"/") => Kind::Folder,
        _ => Kind::File,
    };
    let permissions = number(&header[MODE]) as u32 & PERMISSION_BITS;
    (name, Entry { kind, permissions, modified: number(&header[MODIFIED]) as i64, ..Entry::file(data) })
}

pub fn read(path: &Str, file: &Section) -> Fallible<Archive> {
    let corrupt = |why: &str| format!("phar error: \"{path}\" is a corrupted tar file ({why})");
    let mut archive = Archive::new(path.clone(), Format::Tar, true);
    let (mut offset, mut overrides) = (0, Overrides::default());
    while offset < file.length() {
        let header = file.bytes_at(offset, BLOCK).map_err(|_| corrupt("truncated"))?;
        if header.iter().all(|&byte| byte == 0) {
            break;
        }
        if number(&header[CHECKSUM]) != checksum(&header) {
            return Err(corrupt(&format!("checksum mismatch of file \"{}\"", Raw(text(&header[NAME])))));
        }
        if archive.signature.is_some() {
            return Err(format!("phar error: \"{path}\" has entries after signature, invalid phar"));
        }
        let size = if matches!(header[TYPE], b'1' | b'2' | b'5') { 0 } else { number(&header[SIZE]) };
        let data = file.part(offset + BLOCK, size).ok_or_else(|| corrupt("truncated"))?;
        let extension = || match size {
            ..=LARGEST_EXTENSION => data.bytes_at(0, size).map_err(|_| corrupt("truncated")),
            _ => Err(corrupt("an extended header is larger than 1 MiB")),
        };
        match header[TYPE] {
            b'L' => overrides.name = Some(text(&extension()?).to_vec()),
            b'K' => overrides.target = Some(text(&extension()?).to_vec()),
            b'x' => overrides.absorb_pax(&extension()?).ok_or_else(|| corrupt("invalid extended header"))?,
            b'g' => {}
            _ => match describe(&header, data, std::mem::take(&mut overrides)) {
                (name, entry) if name == magic::SIGNATURE => {
                    magic::verify(&mut archive, &entry, &mut file.part(0, offset).ok_or_else(|| corrupt("truncated"))?)?
                }
                (name, entry) => archive.insert(&name, entry),
            },
        }
        offset += BLOCK + size.next_multiple_of(BLOCK);
    }
    magic::absorb(&mut archive).map(|()| archive)
}

/// `None` if something does not fit its field.
fn header(name: &[u8], entry: &Entry) -> Option<Vec<u8>> {
    let mut header = vec![0; BLOCK as usize];
    let mut put = |field: Range<usize>, bytes: &[u8]| {
        header[field].get_mut(..bytes.len()).map(|room| room.copy_from_slice(bytes))
    };
    if name.len() <= NAME.len() {
        put(NAME, name)?;
    } else {
        let earliest = name.len() - NAME.len() - 1;
        let slash = earliest + memchr::memchr(b'/', &name[earliest..])?;
        put(PREFIX, &name[..slash])?;
        put(NAME, &name[slash + 1..])?;
    }
    put(MODE, format!("{:07o}\0", entry.permissions).as_bytes())?;
    put(SIZE, format!("{:011o}\0", entry.size).as_bytes())?;
    put(MODIFIED, format!("{:011o}\0", entry.modified.max(0)).as_bytes())?;
    put(MAGIC, USTAR)?;
    header[TYPE] = match &entry.kind {
        Kind::File => b'0',
        Kind::Folder => b'5',
        Kind::Link { target, is_symbolic } => put(TARGET, target).map(|()| if *is_symbolic { b'2' } else { b'1' })?,
    };
    let sum = format!("{:07o} ", checksum(&header));
    header[CHECKSUM].copy_from_slice(sum.as_bytes());
    Some(header)
}

fn write_entry(sink: &mut impl Write, name: &[u8], entry: &Entry) -> io::Result<()> {
    let unfit = || io::Error::other(format!("filename \"{}\" or its file is too long for tar file format", Raw(name)));
    sink.write_all(&header(name, entry).ok_or_else(unfit)?)?;
    let size = io::copy(&mut entry.contents()?, sink)?;
    sink.write_all(&[0; BLOCK as usize][..(size.next_multiple_of(BLOCK) - size) as usize])
}

pub fn write(archive: &mut Archive, file: &File) -> io::Result<()> {
    let mut sink = BufWriter::new(file);
    for (name, entry) in archive.in_order() {
        write_entry(&mut sink, name, entry)?;
    }
    for (name, entry) in magic::stub_and_alias(archive).into_iter().chain(magic::metadata(archive)) {
        write_entry(&mut sink, &name, &entry)?;
    }
    if let Some(signature) = &mut archive.signature {
        sink.flush()?;
        signature.sign(&mut written(file)?)?;
        write_entry(&mut sink, magic::SIGNATURE, &magic::signature(signature))?;
    }
    sink.write_all(&[0; 2 * BLOCK as usize])?;
    sink.flush()
}
