//! Compressing an archive's entries, and copying an archive into another format or compression.

use std::io;

use sengi_core::{Array, Class, Object, Str, Throws, True, basedir, builtin};
use sengi_ext_zip::extraction::folder_of;
use sengi_files::{path, reason, status};

use super::{bad_call, check_writable, edit, shared, unexpected, view};
use crate::archive::{Archive, Compression, Entry, Format, Kind};
use crate::{READ_ONLY, catalog, format};

/// What a new extension replaces. The longest come first.
const KNOWN_EXTENSIONS: [&str; 12] = [
    ".phar.tar.bz2",
    ".phar.tar.gz",
    ".phar.php",
    ".phar.bz2",
    ".phar.zip",
    ".phar.tar",
    ".phar.gz",
    ".tar.bz2",
    ".tar.gz",
    ".phar",
    ".tar",
    ".zip",
];
/// Stands for the format or the compression that the archive has, like null.
const SAME: i64 = 9021976;

fn checked_compression(number: i64) -> Throws<Compression> {
    let unknown = "Unknown compression specified, please pass one of Phar::GZ or Phar::BZ2";
    Compression::numbered(number).ok_or_else(|| bad_call(unknown))
}

fn recompress(archive: &mut Archive, compression: Compression) -> io::Result<()> {
    let spool = archive.spool.clone();
    archive.entries_mut().try_for_each(|entry| entry.recompress(compression, &spool))
}

fn recompress_all(this: &Object, compression: Compression) -> Throws<True> {
    let mut copy = view(this, Archive::clone)?;
    recompress(&mut copy, compression)
        .map_err(|failure| bad_call(format_args!("Cannot change compression: {}", reason(&failure))))?;
    edit(this, |archive| *archive = copy)
}

#[builtin(name = "Phar::compressFiles", alias = "PharData::compressFiles")]
fn compress_files(this: &Object, compression: i64) -> Throws<()> {
    check_writable(this, bad_call, "Phar is readonly, cannot change compression")?;
    let compression = checked_compression(if compression == 0 { -1 } else { compression })?;
    if view(this, |archive| archive.format)? == Format::Tar {
        return Err(bad_call(
            "Cannot compress with Gzip compression, tar archives cannot compress individual files, use compress() to \
             compress the whole archive",
        ));
    }
    recompress_all(this, compression).map(drop)
}

#[builtin(name = "Phar::decompressFiles", alias = "PharData::decompressFiles")]
fn decompress_files(this: &Object) -> Throws<True> {
    check_writable(this, bad_call, "Phar is readonly, cannot change compression")?;
    recompress_all(this, Compression::None)
}

fn usual_extension(archive: &Archive) -> String {
    let executable = (!archive.is_data).then_some("phar");
    let format = (archive.format != Format::Phar).then(|| archive.format.name());
    let compression = match archive.compression {
        Compression::None => None,
        Compression::Gzip => Some("gz"),
        Compression::Bzip2 => Some("bz2"),
    };
    [executable, format, compression].into_iter().flatten().collect::<Vec<_>>().join(".")
}

fn renamed(path: &[u8], extension: &[u8]) -> Str {
    let name = path::last_part(path);
    let known = KNOWN_EXTENSIONS.iter().find_map(|known| name.strip_suffix(known.as_bytes()));
    let stem = known.unwrap_or_else(|| &name[..memchr::memrchr(b'.', name).unwrap_or(name.len())]);
    catalog::full_path(&[folder_of(path), b"/", stem, b".", extension.strip_prefix(b".").unwrap_or(extension)].concat())
}

/// Only tar files have links, so elsewhere each becomes a copy of its file.
fn replace_links(archive: &mut Archive) {
    let links = archive.in_order().into_iter().filter(|(_, entry)| matches!(entry.kind, Kind::Link { .. }));
    let copies: Vec<_> = links.map(|(name, _)| (name.to_vec(), archive.file(name).cloned())).collect();
    for (name, copy) in copies {
        archive.insert(&name, copy.unwrap_or_else(|| Entry::of_bytes(b"")));
    }
}

fn convert(
    this: &Object,
    is_data: bool,
    format: Format,
    compression: Compression,
    extension: Option<&Str>,
) -> Throws<Option<Object>> {
    let mut copy = view(this, Archive::clone)?;
    let (old_path, kind) = (copy.path.clone(), if is_data { "data phar" } else { "phar" });
    (copy.is_data, copy.format, copy.compression) = (is_data, format, compression);
    copy.signature = copy.signature.take().filter(|signature| !is_data && signature.algorithm.digest_size().is_some());
    let extension = extension.cloned().unwrap_or_else(|| usual_extension(&copy).into());
    let path = renamed(&old_path, &extension);
    if extension.contains(&b'/') || !catalog::is_fit_name(&path, is_data) {
        return Err(bad_call(format_args!("{kind} converted from \"{old_path}\" has invalid extension {extension}")));
    }
    if !basedir::allows(&path) {
        return Err(bad_call(format_args!("open_basedir restriction in effect, unable to write phar \"{path}\"")));
    }
    if status::of_path(&path, false).is_some() {
        return Err(bad_call(format_args!("phar \"{path}\" exists and must be unlinked prior to conversion")));
    }
    copy.path = path.clone();
    if format == Format::Tar {
        recompress(&mut copy, Compression::None).map_err(|failure| unexpected(reason(&failure)))?;
    } else {
        replace_links(&mut copy);
    }
    if is_data {
        (copy.stub, copy.alias) = (None, None);
    }
    format::write(&mut copy).map_err(bad_call)?;
    // Registered and not read back, since the original may be using the alias that the file has.
    let _registered = catalog::register(copy);
    Class::builtin(if is_data { "PharData" } else { "Phar" }).construct(Array::of([path.into()])).map(Some)
}

fn convert_whole(this: &Object, verb: &str, compression: i64, extension: Option<&Str>) -> Throws<Option<Object>> {
    check_writable(this, unexpected, &format!("Cannot {verb} phar archive, phar is read-only"))?;
    let (is_data, format) = view(this, |archive| (archive.is_data, archive.format))?;
    if format == Format::Zip {
        return Err(unexpected(format_args!("Cannot {verb} zip-based archives with whole-archive compression")));
    }
    convert(this, is_data, format, checked_compression(compression)?, extension)
}

#[builtin(name = "Phar::compress", returns = "?Phar")]
fn compress(this: &Object, compression: i64, #[default(null)] extension: Option<&Str>) -> Throws<Option<Object>> {
    convert_whole(this, "compress", compression, extension)
}

#[builtin(name = "PharData::compress", returns = "?PharData")]
fn compress_data(this: &Object, compression: i64, #[default(null)] extension: Option<&Str>) -> Throws<Option<Object>> {
    compress(this, compression, extension)
}

#[builtin(name = "Phar::decompress", returns = "?Phar")]
fn decompress(this: &Object, #[default(null)] extension: Option<&Str>) -> Throws<Option<Object>> {
    convert_whole(this, "decompress", Compression::None as i64, extension)
}

#[builtin(name = "PharData::decompress", returns = "?PharData")]
fn decompress_data(this: &Object, #[default(null)] extension: Option<&Str>) -> Throws<Option<Object>> {
    decompress(this, extension)
}

fn convert_as_asked(
    this: &Object,
    is_data: bool,
    format: Option<i64>,
    compression: Option<i64>,
    extension: Option<&Str>,
) -> Throws<Option<Object>> {
    let (own_format, own_compression) = view(this, |archive| (archive.format, archive.compression))?;
    let format = match format.filter(|&number| number != SAME && number != 0).map_or(Some(own_format), Format::numbered)
    {
        Some(Format::Phar) if is_data => {
            return Err(unexpected("Cannot write out data phar archive, use Phar::TAR or Phar::ZIP"));
        }
        Some(format) => format,
        None => {
            let choices = if is_data { "Phar::TAR or Phar::ZIP" } else { "Phar::PHAR, Phar::TAR or Phar::ZIP" };
            return Err(bad_call(format_args!("Unknown file format specified, please pass one of {choices}")));
        }
    };
    let compression = match (compression.filter(|&number| number != SAME).map(checked_compression).transpose()?, format)
    {
        (None | Some(Compression::None), Format::Zip) => Compression::None,
        (Some(compression), Format::Zip) => {
            let name = if compression == Compression::Gzip { "gzip" } else { "bz2" };
            let problem = "zip archives do not support whole-archive compression";
            return Err(bad_call(format_args!("Cannot compress entire archive with {name}, {problem}")));
        }
        (compression, _) => compression.unwrap_or(own_compression),
    };
    convert(this, is_data, format, compression, extension)
}

#[builtin(name = "Phar::convertToExecutable", alias = "PharData::convertToExecutable", returns = "?Phar")]
fn to_executable(
    this: &Object,
    #[default(null)] format: Option<i64>,
    #[default(null)] compression: Option<i64>,
    #[default(null)] extension: Option<&Str>,
) -> Throws<Option<Object>> {
    shared(this)?;
    if READ_ONLY.is_on() {
        return Err(unexpected("Cannot write out executable phar archive, phar is read-only"));
    }
    convert_as_asked(this, false, format, compression, extension)
}

#[builtin(name = "Phar::convertToData", alias = "PharData::convertToData", returns = "?PharData")]
fn to_data(
    this: &Object,
    #[default(null)] format: Option<i64>,
    #[default(null)] compression: Option<i64>,
    #[default(null)] extension: Option<&Str>,
) -> Throws<Option<Object>> {
    convert_as_asked(this, true, format, compression, extension)
}
