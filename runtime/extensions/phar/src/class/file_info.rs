//! `PharFileInfo`, which stands for one entry.

use sengi_core::error::throw_new;
use sengi_core::{Array, Native, Object, Raw, Str, Throws, True, Value, builtin};
use sengi_files::{reason, status};

use super::{WRITING_IS_DISABLED, bad_call, phar_error, serialized, unserialized};
use crate::archive::{Compression, Entry, Format, Kind, PERMISSION_BITS};
use crate::catalog::{self, Place};

impl Native for Place {}

fn place(this: &Object) -> Throws<&Place> {
    this.native().ok_or_else(|| bad_call("Cannot call method on an uninitialized PharFileInfo object"))
}

/// A folder need not have an entry of its own.
fn entry(this: &Object) -> Throws<Entry> {
    let Place { shared, name, .. } = place(this)?;
    let archive = shared.archive.borrow();
    let found = archive.get(name).cloned().or_else(|| archive.has_folder(name).then(Entry::folder));
    found.ok_or_else(|| bad_call(format_args!("Entry {} does not exist", Raw(name))))
}

/// `refusal` is the message for an archive that is read-only.
fn edit(this: &Object, refusal: &str, change: impl FnOnce(&mut Entry) -> Throws<()>) -> Throws<True> {
    let Place { shared, name, .. } = place(this)?;
    if !shared.archive.borrow().is_writable() {
        return Err(bad_call(refusal));
    }
    let own = shared.archive.borrow().get(name).cloned();
    let temporary = "Phar entry is a temporary directory (not an actual entry in the archive), cannot change it";
    let mut entry = own.ok_or_else(|| bad_call(temporary))?;
    change(&mut entry)?;
    shared.edit(|archive| archive.insert(name, entry)).map(|()| True).map_err(phar_error)
}

#[builtin(name = "PharFileInfo::__attach", hidden, private)]
fn attach(this: &Object, filename: &Str) -> Throws<()> {
    if this.native::<Place>().is_some() {
        return Err(bad_call("Cannot call constructor twice"));
    }
    let failed = |message: String| throw_new("RuntimeException", message);
    if catalog::without_scheme(filename).is_none() {
        return Err(failed(format!(
            "'{filename}' is not a valid phar archive URL (must have at least phar://filename.phar)"
        )));
    }
    let found = Place::of(filename).map_err(|why| failed(format!("Cannot open phar file '{filename}': {why}")))?;
    let place = found.ok_or_else(|| failed(format!("Cannot open phar file '{filename}'")))?;
    if status::uncached(filename, status::STREAM_URL_STAT_QUIET)?.is_none() {
        return Err(failed(format!(
            "Cannot access phar file entry '/{}' in archive '{}'",
            Raw(&place.name),
            place.filename
        )));
    }
    this.native_or(|| place);
    Ok(())
}

#[builtin(name = "PharFileInfo::chmod")]
fn chmod(this: &Object, perms: i64) -> Throws<()> {
    let Place { shared, name, .. } = place(this)?;
    let (name, path) = (Raw(name), shared.path());
    if !shared.archive.borrow().is_writable() {
        let problem = "write operations are prohibited";
        return Err(phar_error(format_args!(
            "Cannot modify permissions for file \"{name}\" in phar \"{path}\", {problem}"
        )));
    }
    let change = |entry: &mut Entry| {
        entry.permissions = perms as u32 & PERMISSION_BITS;
        Ok(())
    };
    edit(this, WRITING_IS_DISABLED, change).map(drop)
}

fn recompress(this: &Object, compression: Compression, refusal: &str) -> Throws<True> {
    if entry(this)?.kind == Kind::Folder {
        return Err(bad_call("Phar entry is a directory, cannot set compression"));
    }
    if entry(this)?.compression == compression {
        return Ok(True);
    }
    let spool = place(this)?.shared.archive.borrow().spool.clone();
    edit(this, refusal, |entry| entry.recompress(compression, &spool).map_err(|failure| bad_call(reason(&failure))))
}

fn named_compression(number: i64) -> Throws<Compression> {
    let known = Compression::numbered(number).filter(|&compression| compression != Compression::None);
    known.ok_or_else(|| bad_call("Unknown compression type specified"))
}

#[builtin(name = "PharFileInfo::compress")]
fn compress(this: &Object, compression: i64) -> Throws<True> {
    if place(this)?.shared.archive.borrow().format == Format::Tar {
        return Err(bad_call("Cannot compress with Gzip compression, not possible with tar-based phar archives"));
    }
    recompress(this, named_compression(compression)?, "Phar is readonly, cannot change compression")
}

#[builtin(name = "PharFileInfo::decompress")]
fn decompress(this: &Object) -> Throws<True> {
    recompress(this, Compression::None, "Phar is readonly, cannot decompress")
}

#[builtin(name = "PharFileInfo::isCompressed")]
fn is_compressed(this: &Object, #[default(null)] compression: Option<i64>) -> Throws<bool> {
    let own = entry(this)?.compression;
    compression.map_or(Ok(own != Compression::None), |number| Ok(own == named_compression(number)?))
}

#[builtin(name = "PharFileInfo::getCompressedSize")]
fn compressed_size(this: &Object) -> Throws<i64> {
    Ok(entry(this)?.data.length() as i64)
}

#[builtin(name = "PharFileInfo::getCRC32")]
fn checksum(this: &Object) -> Throws<i64> {
    let entry = entry(this)?;
    if entry.kind == Kind::Folder {
        return Err(bad_call("Phar entry is a directory, does not have a CRC"));
    }
    entry.computed_checksum().map(i64::from).map_err(|_| bad_call("Phar entry was not CRC checked"))
}

/// Checks it now.
#[builtin(name = "PharFileInfo::isCRCChecked")]
fn is_checked(this: &Object) -> Throws<bool> {
    Ok(entry(this)?.contents().and_then(|mut contents| std::io::copy(&mut contents, &mut std::io::sink())).is_ok())
}

#[builtin(name = "PharFileInfo::getContent")]
fn content(this: &Object) -> Throws<Vec<u8>> {
    let Place { shared, name, .. } = place(this)?;
    let archive = shared.archive.borrow();
    let failed = |why: &str| {
        let (name, path) = (Raw(name), &archive.path);
        bad_call(format_args!("phar error: Cannot retrieve contents, \"{name}\" in phar \"{path}\"{why}"))
    };
    let entry = archive
        .file(name)
        .ok_or_else(|| failed(if archive.has_folder(name) { " is a directory" } else { " is not a file" }))?;
    entry.bytes().map_err(|failure| failed(&format!(": {}", archive.damage(name, failure))))
}

/// The flags beyond permissions and compression, of which there are none.
#[builtin(name = "PharFileInfo::getPharFlags")]
fn flags(this: &Object) -> Throws<i64> {
    place(this).map(|_| 0)
}

#[builtin(name = "PharFileInfo::getMetadata")]
fn metadata(
    this: &Object,
    #[default([])]
    #[name("unserializeOptions")]
    options: &Array,
) -> Throws<Value> {
    unserialized(entry(this)?.metadata, options)
}

#[builtin(name = "PharFileInfo::hasMetadata")]
fn has_metadata(this: &Object) -> Throws<bool> {
    Ok(entry(this)?.metadata.is_some())
}

fn store_metadata(this: &Object, metadata: Option<Str>) -> Throws<True> {
    edit(this, WRITING_IS_DISABLED, |entry| {
        entry.metadata = metadata;
        Ok(())
    })
}

#[builtin(name = "PharFileInfo::setMetadata")]
fn set_metadata(this: &Object, metadata: &Value) -> Throws<()> {
    store_metadata(this, serialized(metadata)?).map(drop)
}

#[builtin(name = "PharFileInfo::delMetadata")]
fn delete_metadata(this: &Object) -> Throws<True> {
    store_metadata(this, None)
}
