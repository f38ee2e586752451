//! The phar format: a stub, a manifest, the entries' data and a signature.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use sengi_core::Str;
use sengi_ext_zip::source::{Fields, Section};

use super::{magic, written};
use crate::Fallible;
use crate::archive::{Archive, Compression, Entry, Format, Kind, PERMISSION_BITS};
use crate::signature::{Algorithm, Signature};
use crate::stub::HALT;

const HAS_SIGNATURE: u32 = 0x10000;
const COMPRESSION_BITS: u32 = 0xf000;
const SIGNATURE_MAGIC: &[u8] = b"GBMB";
const SEARCH_STEP: u64 = 64 << 10;

/// Where the manifest starts.
fn end_of_stub(file: &Section) -> Option<u64> {
    let look = |offset: u64, most: u64| file.bytes_at(offset, most.min(file.length() - offset)).ok();
    let find = |offset: u64| {
        let index = memchr::memmem::find(&look(offset, SEARCH_STEP + HALT.len() as u64)?.to_ascii_uppercase(), HALT)?;
        Some(offset + (index + HALT.len()) as u64)
    };
    let end = (0..file.length().min(magic::LARGEST)).step_by(SEARCH_STEP as usize).find_map(find)?;
    Some(
        end + match look(end, 5)?[..] {
            [b' ' | b'\n', b'?', b'>', b'\r', b'\n'] => 5,
            [b' ' | b'\n', b'?', b'>', b'\n', ..] => 4,
            [b' ' | b'\n', b'?', b'>', ..] => 3,
            _ => 0,
        },
    )
}

fn counted<'a>(fields: &mut Fields<'a>) -> Option<&'a [u8]> {
    let length = fields.u32()?;
    fields.bytes(length as usize)
}

fn optional(fields: &mut Fields) -> Option<Option<Str>> {
    counted(fields).map(|bytes| (!bytes.is_empty()).then(|| bytes.into()))
}

/// Takes the entry's data from the front of `data`.
fn read_entry<'a>(fields: &mut Fields<'a>, data: &mut Section) -> Option<(&'a [u8], Entry)> {
    let name = counted(fields)?;
    let (size, modified, packed_size) = (fields.u32()?.into(), fields.u32()?.into(), fields.u32()?.into());
    let (checksum, flags) = (fields.u32()?, fields.u32()?);
    let entry = Entry {
        kind: if name.ends_with(b"/") { Kind::Folder } else { Kind::File },
        compression: Compression::numbered((flags & COMPRESSION_BITS).into())?,
        size,
        checksum: Some(checksum),
        permissions: flags & PERMISSION_BITS,
        modified,
        metadata: optional(fields)?,
        ..Entry::file(data.part(0, packed_size)?)
    };
    *data = data.part(packed_size, data.length() - packed_size)?;
    Some((name, entry))
}

/// The signature, and all that comes before it.
fn split_signature(file: &Section) -> Option<(Signature, Section)> {
    let mut end = file.length();
    let mut take = |length: u64| {
        end = end.checked_sub(length)?;
        file.bytes_at(end, length).ok()
    };
    take(4).filter(|magic| magic == SIGNATURE_MAGIC)?;
    let algorithm = Algorithm::numbered(Fields(&take(4)?).u32()?.into())?;
    let length = algorithm.digest_size().or_else(|| Fields(&take(4)?).u32().map(u64::from))?;
    let signature = Signature::new(algorithm, take(length)?);
    Some((signature, file.part(0, end)?))
}

pub fn read(path: &Str, file: &Section) -> Fallible<Archive> {
    let corrupt = |why: &str| format!("internal corruption of phar \"{path}\" ({why})");
    let start = end_of_stub(file).ok_or_else(|| corrupt("__HALT_COMPILER(); not found"))?;
    let length = file.bytes_at(start, 4).ok().and_then(|bytes| Fields(&bytes).u32());
    let length = u64::from(length.ok_or_else(|| corrupt("truncated manifest at manifest length"))?);
    if length > magic::LARGEST {
        return Err(format!("manifest cannot be larger than 100 MB in phar \"{path}\""));
    }
    let truncated = || corrupt("truncated manifest header");
    let manifest = file.bytes_at(start + 4, length).map_err(|_| truncated())?;
    let mut fields = Fields(&manifest);
    let count = fields.u32().ok_or_else(truncated)?;
    let version = fields.u16().ok_or_else(truncated)?.swap_bytes();
    let flags = fields.u32().ok_or_else(truncated)?;

    let mut archive = Archive::new(path.clone(), Format::Phar, false);
    archive.version = format!("{}.{}.{}", version >> 12, version >> 8 & 0xf, version >> 4 & 0xf);
    if version >> 12 == 0 {
        return Err(format!("phar \"{path}\" is API version {}, and cannot be processed", archive.version));
    }
    let mut signed = file.clone();
    if flags & HAS_SIGNATURE != 0 {
        let signature;
        (signature, signed) = split_signature(file).ok_or_else(|| format!("phar \"{path}\" has a broken signature"))?;
        let name = if signature.algorithm.digest_size().is_some() {
            signature.algorithm.name().replace('-', "")
        } else {
            "openssl".to_owned()
        };
        let failed = |why| format!("phar \"{path}\" {name} signature could not be verified: {why}");
        signature.verify(&mut signed.clone(), path).map_err(failed)?;
        archive.signature = Some(signature);
    }
    archive.stub = Some(file.bytes_at(0, start).map_err(|_| truncated())?.into());
    archive.alias = optional(&mut fields).ok_or_else(|| corrupt("buffer overrun"))?;
    archive.metadata = optional(&mut fields).ok_or_else(|| corrupt("trying to read past manifest metadata length"))?;
    let data_start = start + 4 + length;
    let mut data = signed.part(data_start, signed.length().saturating_sub(data_start)).ok_or_else(truncated)?;
    for _ in 0..count {
        let (name, entry) = read_entry(&mut fields, &mut data).ok_or_else(|| corrupt("truncated manifest entry"))?;
        archive.insert(name, entry);
    }
    Ok(archive)
}

fn narrow(number: u64) -> io::Result<[u8; 4]> {
    let number =
        u32::try_from(number).map_err(|_| io::Error::other("the phar format holds no file of 4 GiB or more"))?;
    Ok(number.to_le_bytes())
}

fn append_counted(manifest: &mut Vec<u8>, bytes: &[u8]) -> io::Result<()> {
    manifest.extend(narrow(bytes.len() as u64)?);
    manifest.write_all(bytes)
}

fn manifest(archive: &Archive, entries: &[(&[u8], &Entry)]) -> io::Result<Vec<u8>> {
    let mut manifest = narrow(entries.len() as u64)?.to_vec();
    // Folders came with version 1.1.1.
    let has_folders = entries.iter().any(|(_, entry)| entry.kind == Kind::Folder);
    manifest.extend([0x11, if has_folders { 0x10 } else { 0 }]);
    manifest
        .extend(entries.iter().fold(HAS_SIGNATURE, |flags, (_, entry)| flags | entry.compression as u32).to_le_bytes());
    append_counted(&mut manifest, archive.alias.as_deref().unwrap_or_default())?;
    append_counted(&mut manifest, archive.metadata.as_deref().unwrap_or_default())?;
    for &(name, entry) in entries {
        append_counted(&mut manifest, &[name, if entry.kind == Kind::Folder { b"/" } else { b"" }].concat())?;
        manifest.extend(
            [narrow(entry.size)?, (entry.modified as u32).to_le_bytes(), narrow(entry.data.length())?].as_flattened(),
        );
        manifest.extend(
            [entry.computed_checksum()?, entry.permissions | entry.compression as u32]
                .map(u32::to_le_bytes)
                .as_flattened(),
        );
        append_counted(&mut manifest, entry.metadata.as_deref().unwrap_or_default())?;
    }
    Ok(manifest)
}

pub fn write(archive: &mut Archive, file: &File) -> io::Result<()> {
    let (mut sink, entries) = (BufWriter::new(file), archive.in_order());
    let mut head = archive.stub.as_deref().unwrap_or_default().to_vec();
    append_counted(&mut head, &manifest(archive, &entries)?)?;
    sink.write_all(&head)?;
    for (_, entry) in entries {
        io::copy(&mut entry.data.clone(), &mut sink)?;
    }
    sink.flush()?;
    if let Some(signature) = &mut archive.signature {
        signature.sign(&mut written(file)?)?;
        sink.write_all(&signature.bytes)?;
        if signature.algorithm.digest_size().is_none() {
            sink.write_all(&narrow(signature.bytes.len() as u64)?)?;
        }
        sink.write_all(&[&(signature.algorithm as u32).to_le_bytes(), SIGNATURE_MAGIC].concat())?;
    }
    sink.flush()
}
