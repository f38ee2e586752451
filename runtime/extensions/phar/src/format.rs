//! Reading and writing whole archives: tells the formats apart, and undoes or applies compression of the whole file.

mod magic;
mod phar;
mod tar;
mod zip;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::rc::Rc;

use bzip2::read::MultiBzDecoder;
use sengi_core::Str;
use sengi_ext_zip::format::compressing;
use sengi_ext_zip::replacement::Replacement;
use sengi_ext_zip::source::Section;
use sengi_files::reason;
use sengi_libz::{Inflating, window};

use crate::archive::{Archive, Compression, Format, tuning};
use crate::signature::{Algorithm, Signature};
use crate::spool::Spool;
use crate::{Fallible, REQUIRES_HASH, stub};

pub const API_VERSION: &str = "1.1.1";
/// A compressed archive is expanded into a temporary file, and a small one can expand to fill any disk.
const LARGEST_EXPANSION: u64 = 8 << 30;

fn expand(file: Section, path: &Str) -> Fallible<(Section, Compression)> {
    let failed = |failure: io::Error| {
        format!("unable to decompress phar archive \"{path}\" to temporary file: {}", reason(&failure))
    };
    let (compression, contents): (_, Box<dyn Read>) = match file.bytes_at(0, 3).as_deref() {
        Ok(b"\x1f\x8b\x08") => {
            (Compression::Gzip, Box::new(Inflating::new(BufReader::new(file), window::GZIP).map_err(failed)?))
        }
        Ok(b"BZh") => (Compression::Bzip2, Box::new(MultiBzDecoder::new(file))),
        _ => return Ok((file, Compression::None)),
    };
    let (plain, size) =
        Spool::default().keep(|sink| io::copy(&mut contents.take(LARGEST_EXPANSION + 1), sink)).map_err(failed)?;
    if size > LARGEST_EXPANSION {
        return Err(failed(io::Error::other(format!("it is larger than {} GiB", LARGEST_EXPANSION >> 30))));
    }
    Ok((plain, compression))
}

pub fn read(path: &Str, file: Section) -> Fallible<Archive> {
    let (file, compression) = expand(file, path)?;
    let archive = if file.bytes_at(0, 4).is_ok_and(|magic| magic == b"PK\x03\x04" || magic == b"PK\x05\x06") {
        zip::read(path, &file)?
    } else if tar::is_one(path, &file) {
        tar::read(path, &file)?
    } else {
        phar::read(path, &file)?
    };
    if !archive.is_data && archive.signature.is_none() && REQUIRES_HASH.is_on() {
        let kind =
            if archive.format == Format::Phar { String::new() } else { format!("{}-based ", archive.format.name()) };
        return Err(format!("{kind}phar \"{path}\" does not have a signature"));
    }
    let mut archive = archive;
    archive.compression = compression;
    Ok(archive)
}

/// All that has been written to a file.
fn written(mut file: &File) -> io::Result<Section> {
    Ok(Section::of_file(Rc::new(file.try_clone()?), 0, file.stream_position()?))
}

fn write_plain(archive: &mut Archive, file: &File) -> io::Result<()> {
    match archive.format {
        Format::Phar => phar::write(archive, file),
        Format::Tar => tar::write(archive, file),
        Format::Zip => zip::write(archive, file),
    }
}

fn write_into(archive: &mut Archive, mut file: &File) -> io::Result<()> {
    if archive.compression == Compression::None {
        return write_plain(archive, file);
    }
    let plain = tempfile::tempfile()?;
    write_plain(archive, &plain)?;
    compressing(&mut written(&plain)?, &mut file, archive.compression.zip_method(), tuning(window::GZIP)).map(drop)
}

/// The old file stays until the new one is whole.
pub fn write(archive: &mut Archive) -> Fallible<()> {
    if !archive.is_data {
        archive.stub.get_or_insert_with(|| stub::starting(stub::DEFAULT_INDEX, stub::DEFAULT_INDEX));
        archive.signature.get_or_insert_with(|| Signature::new(Algorithm::Sha256, Vec::new()));
    }
    let path = archive.path.clone();
    let replacement =
        Replacement::begin(&path).map_err(|_| format!("unable to open new phar \"{path}\" for writing"))?;
    let outcome = write_into(archive, replacement.file()).and_then(|()| replacement.commit());
    outcome.map_err(|failure| format!("unable to write phar \"{path}\": {}", reason(&failure)))
}
