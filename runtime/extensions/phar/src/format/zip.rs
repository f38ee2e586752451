//! Zip files as phar archives. Comments hold the metadata.

use std::fs::File;
use std::io::{self, Read};

use sengi_core::Str;
use sengi_ext_zip::format::{Directory, Encryption, Header, Writer, time};
use sengi_ext_zip::source::{Fields, Section};

use super::{magic, written};
use crate::Fallible;
use crate::archive::{Archive, Compression, Entry, Format, Kind, PERMISSION_BITS};

/// The extra field in which PHP keeps the permissions, after a checksum of them.
const PERMISSIONS_FIELD: u16 = 0x756e;
/// How far into a central header the name starts.
const NAME_OFFSET: usize = 46;

fn permissions(header: &Header) -> u32 {
    let mut extra = Fields(&header.extra);
    while let (Some(id), Some(length)) = (extra.u16(), extra.u16()) {
        if let (PERMISSIONS_FIELD, Some(&[_, _, _, _, low, high, ..])) = (id, extra.bytes(length.into())) {
            return u32::from(u16::from_le_bytes([low, high])) & PERMISSION_BITS;
        }
    }
    match header.attributes >> 16 & PERMISSION_BITS {
        0 => PERMISSION_BITS,
        permissions => permissions,
    }
}

fn describe(header: &Header, file: &Section) -> Fallible<Entry> {
    if header.encryption != Encryption::None {
        return Err("Cannot process encrypted zip files".to_owned());
    }
    let compression = Compression::ALL.into_iter().find(|compression| compression.zip_method() == header.method);
    Ok(Entry {
        kind: if header.name.ends_with(b"/") { Kind::Folder } else { Kind::File },
        compression: compression
            .ok_or_else(|| format!("unsupported compression method ({}) used in this zip", header.method))?,
        size: header.size,
        checksum: Some(header.checksum),
        permissions: permissions(header),
        modified: time::from_dos(header.dos_time),
        metadata: (!header.comment.is_empty()).then(|| Str::new(&header.comment)),
        ..Entry::file(header.data_in(file).map_err(|fault| fault.to_string())?)
    })
}

/// A signature covers the entries before it, their part of the directory, and the comment.
fn signed(file: &Section, directory: &Directory, signature: &Header) -> Option<impl Read + use<>> {
    let mut listing = file.bytes_at(directory.offset, directory.size).ok()?;
    listing.truncate(memchr::memmem::rfind(&listing, magic::SIGNATURE)?.checked_sub(NAME_OFFSET)?);
    listing.extend(&directory.comment);
    Some(file.part(0, signature.offset)?.chain(io::Cursor::new(listing)))
}

pub fn read(path: &Str, file: &Section) -> Fallible<Archive> {
    let failed = |why: &str| format!("phar error: {why} in zip-based phar \"{path}\"");
    let directory = Directory::read(file).map_err(|_| failed("end of central directory not found"))?;
    let mut archive = Archive::new(path.clone(), Format::Zip, true);
    archive.metadata = (!directory.comment.is_empty()).then(|| Str::new(&directory.comment));
    for header in &directory.headers {
        if archive.signature.is_some() {
            return Err(failed("entries exist after signature, invalid phar"));
        }
        let entry = describe(header, file).map_err(|why| failed(&why))?;
        if header.name == magic::SIGNATURE {
            let mut signed = signed(file, &directory, header).ok_or_else(|| failed("signature cannot be read"))?;
            magic::verify(&mut archive, &entry, &mut signed)?;
        } else {
            archive.insert(&header.name, entry);
        }
    }
    magic::absorb(&mut archive).map(|()| archive)
}

fn write_entry(writer: &mut Writer, name: &[u8], entry: &Entry) -> io::Result<()> {
    let (kind, slash): (_, &[u8]) = if entry.kind == Kind::Folder { (0o040_000, b"/") } else { (0o100_000, b"") };
    let mode = (entry.permissions as u16).to_le_bytes();
    let checked = Entry::of_bytes(&mode).computed_checksum()?.to_le_bytes();
    let header = Header {
        comment: entry.metadata.as_deref().unwrap_or_default().to_vec(),
        method: entry.compression.zip_method(),
        checksum: entry.computed_checksum()?,
        packed_size: entry.data.length(),
        size: entry.size,
        extra: [&PERMISSIONS_FIELD.to_le_bytes()[..], &[14, 0], &checked, &mode, &[0; 8]].concat(),
        ..Header::new([name, slash].concat(), kind | entry.permissions, entry.modified)
    };
    writer.copy(header, entry.data.clone()).map_err(io::Error::other)
}

pub fn write(archive: &mut Archive, file: &File) -> io::Result<()> {
    let (mut writer, comment) = (Writer::new(file), archive.metadata.clone().unwrap_or_default());
    for (name, entry) in archive.in_order() {
        write_entry(&mut writer, name, entry)?;
    }
    for (name, entry) in magic::stub_and_alias(archive) {
        write_entry(&mut writer, &name, &entry)?;
    }
    if let Some(signature) = &mut archive.signature {
        let listing = writer.directory_so_far().map_err(io::Error::other)?;
        signature.sign(&mut written(file)?.chain(listing).chain(&comment[..]))?;
        write_entry(&mut writer, magic::SIGNATURE, &magic::signature(signature))?;
    }
    writer.finish(&comment).map_err(io::Error::other)
}
