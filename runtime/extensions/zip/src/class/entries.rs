//! The methods that look at or change one entry, which most of them take by name or by index.

use sengi_core::{Array, Object, OrFalse, Path, Reference, Str, Throws, Value, builtin};

use super::{attempt, check_comment, compression_method, not_empty, session};
use crate::archive::{Archive, Flags};
use crate::fault::{Code, Fallible};
use crate::format::{Encryption, time};

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Name(&'a [u8], Flags),
    Index(i64),
}

/// The name in a method's first argument.
pub fn named(name: &[u8], flags: i64) -> Throws<Target<'_>> {
    not_empty(name, 1).map(|()| Target::Name(name, Flags(flags)))
}

pub fn with_entry<T>(
    this: &Object,
    target: Target,
    action: impl FnOnce(&mut Archive, usize) -> Fallible<T>,
) -> Throws<Option<T>> {
    attempt(this, |archive| {
        let index = match target {
            Target::Name(name, flags) => archive.locate(name, flags)?,
            Target::Index(index) => usize::try_from(index).map_err(|_| Code::Invalid)?,
        };
        action(archive, index)
    })
}

fn edit(this: &Object, target: Target, action: impl FnOnce(&mut Archive, usize) -> Fallible<()>) -> Throws<bool> {
    Ok(with_entry(this, target, action)?.is_some())
}

/// Some methods fail on a negative index or an empty name without setting the status.
fn edit_if_plausible(
    this: &Object,
    target: Target,
    action: impl FnOnce(&mut Archive, usize) -> Fallible<()>,
) -> Throws<bool> {
    match target {
        Target::Index(..0) | Target::Name([], _) => session(this).map(|_| false),
        _ => edit(this, target, action),
    }
}

pub fn modified(archive: &Archive, index: usize, flags: Flags) -> Fallible<i64> {
    let modified = archive.entry(index)?.modified();
    let exact = if flags.has(Flags::UNCHANGED) { None } else { modified };
    archive.header(index, flags).map(|header| exact.unwrap_or_else(|| time::from_dos(header.dos_time)))
}

fn stat(this: &Object, target: Target, flags: Flags) -> Throws<OrFalse<Array>> {
    let fields = with_entry(this, target, |archive, index| {
        let header = archive.header(index, flags)?;
        let planned =
            Some(archive.entry(index)?).filter(|entry| entry.addition.is_none() && !flags.has(Flags::UNCHANGED));
        let method = planned.and_then(|entry| entry.compression?.0).unwrap_or(header.method);
        let encryption = planned.and_then(|entry| entry.encryption.as_ref()).map_or(header.encryption, |(new, _)| *new);
        let fields: [(_, Value); 8] = [
            ("name", archive.name(index, flags)?.into()),
            ("index", index.into()),
            ("crc", i64::from(header.checksum).into()),
            ("size", (header.size as i64).into()),
            ("mtime", modified(archive, index, flags)?.into()),
            ("comp_size", (header.packed_size as i64).into()),
            ("comp_method", i64::from(method).into()),
            ("encryption_method", encryption.number().into()),
        ];
        Ok(fields.into_iter().collect())
    });
    fields.map(OrFalse)
}

#[builtin(name = "ZipArchive::statName")]
fn stat_name(this: &Object, name: Path, #[default(0)] flags: i64) -> Throws<OrFalse<Array>> {
    stat(this, named(&name, flags)?, Flags(flags))
}

#[builtin(name = "ZipArchive::statIndex")]
fn stat_index(this: &Object, index: i64, #[default(0)] flags: i64) -> Throws<OrFalse<Array>> {
    stat(this, Target::Index(index), Flags(flags))
}

#[builtin(name = "ZipArchive::locateName")]
fn locate_name(this: &Object, name: Path, #[default(0)] flags: i64) -> Throws<OrFalse<usize>> {
    if name.is_empty() {
        return Ok(OrFalse::FALSE);
    }
    attempt(this, |archive| archive.locate(&name, Flags(flags))).map(OrFalse)
}

#[builtin(name = "ZipArchive::getNameIndex")]
fn name_at(this: &Object, index: i64, #[default(0)] flags: i64) -> Throws<OrFalse<Str>> {
    with_entry(this, Target::Index(index), |archive, index| archive.name(index, Flags(flags))).map(OrFalse)
}

fn rename(this: &Object, target: Target, new_name: &[u8]) -> Throws<bool> {
    not_empty(new_name, 2)?;
    edit_if_plausible(this, target, |archive, index| archive.rename(index, new_name))
}

#[builtin(name = "ZipArchive::renameIndex")]
fn rename_index(this: &Object, index: i64, new_name: &[u8]) -> Throws<bool> {
    rename(this, Target::Index(index), new_name)
}

#[builtin(name = "ZipArchive::renameName")]
fn rename_name(this: &Object, name: &[u8], new_name: &[u8]) -> Throws<bool> {
    rename(this, named(name, 0)?, new_name)
}

#[builtin(name = "ZipArchive::deleteIndex")]
fn delete_index(this: &Object, index: i64) -> Throws<bool> {
    edit_if_plausible(this, Target::Index(index), Archive::delete)
}

#[builtin(name = "ZipArchive::deleteName")]
fn delete_name(this: &Object, name: &[u8]) -> Throws<bool> {
    edit_if_plausible(this, Target::Name(name, Flags::default()), Archive::delete)
}

#[builtin(name = "ZipArchive::unchangeIndex")]
fn unchange_index(this: &Object, index: i64) -> Throws<bool> {
    edit_if_plausible(this, Target::Index(index), Archive::revert)
}

#[builtin(name = "ZipArchive::unchangeName")]
fn unchange_name(this: &Object, name: &[u8]) -> Throws<bool> {
    edit_if_plausible(this, Target::Name(name, Flags::default()), Archive::revert)
}

fn set_comment(this: &Object, target: Target, comment: &[u8]) -> Throws<bool> {
    check_comment(comment, 2)?;
    edit(this, target, |archive, index| archive.header_mut(index).map(|header| header.comment = comment.to_vec()))
}

#[builtin(name = "ZipArchive::setCommentIndex")]
fn set_comment_index(this: &Object, index: i64, comment: &[u8]) -> Throws<bool> {
    set_comment(this, Target::Index(index), comment)
}

#[builtin(name = "ZipArchive::setCommentName")]
fn set_comment_name(this: &Object, name: &[u8], comment: &[u8]) -> Throws<bool> {
    set_comment(this, named(name, 0)?, comment)
}

fn comment(this: &Object, target: Target, flags: Flags) -> Throws<OrFalse<Str>> {
    let comment = with_entry(this, target, |archive, index| {
        archive.header(index, flags).map(|header| flags.decode(&header.comment, header.says_utf8()))
    });
    comment.map(OrFalse)
}

#[builtin(name = "ZipArchive::getCommentIndex")]
fn comment_index(this: &Object, index: i64, #[default(0)] flags: i64) -> Throws<OrFalse<Str>> {
    comment(this, Target::Index(index), Flags(flags))
}

#[builtin(name = "ZipArchive::getCommentName")]
fn comment_name(this: &Object, name: &[u8], #[default(0)] flags: i64) -> Throws<OrFalse<Str>> {
    comment(this, named(name, 0)?, Flags(flags))
}

fn set_modified(this: &Object, target: Target, timestamp: i64) -> Throws<bool> {
    edit(this, target, |archive, index| {
        // The traditional cipher may check the password against the time.
        if archive.header_mut(index)?.encryption == Encryption::Traditional {
            return Err(Code::Unsupported.into());
        }
        archive.entry_mut(index).map(|entry| entry.set_modified(timestamp))
    })
}

#[builtin(name = "ZipArchive::setMtimeIndex")]
fn set_modified_index(this: &Object, index: i64, timestamp: i64, #[default(0)] _flags: i64) -> Throws<bool> {
    set_modified(this, Target::Index(index), timestamp)
}

#[builtin(name = "ZipArchive::setMtimeName")]
fn set_modified_name(this: &Object, name: &[u8], timestamp: i64, #[default(0)] _flags: i64) -> Throws<bool> {
    set_modified(this, named(name, 0)?, timestamp)
}

fn set_attributes(this: &Object, target: Target, system: i64, attributes: i64) -> Throws<bool> {
    edit(this, target, |archive, index| {
        let header = archive.header_mut(index)?;
        (header.system, header.attributes) = (system as u8, attributes as u32);
        Ok(())
    })
}

#[builtin(name = "ZipArchive::setExternalAttributesName")]
fn set_attributes_name(this: &Object, name: &[u8], opsys: i64, attr: i64, #[default(0)] _flags: i64) -> Throws<bool> {
    set_attributes(this, named(name, 0)?, opsys, attr)
}

#[builtin(name = "ZipArchive::setExternalAttributesIndex")]
fn set_attributes_index(this: &Object, index: i64, opsys: i64, attr: i64, #[default(0)] _flags: i64) -> Throws<bool> {
    set_attributes(this, Target::Index(index), opsys, attr)
}

fn tell_attributes(this: &Object, target: Target, opsys: &Reference, attr: &Reference, flags: Flags) -> Throws<bool> {
    let found = with_entry(this, target, |archive, index| {
        archive.header(index, flags).map(|header| (header.system, header.attributes))
    });
    let Some((system, attributes)) = found? else { return Ok(false) };
    opsys.set(i64::from(system))?;
    attr.set(i64::from(attributes)).map(|()| true)
}

#[builtin(name = "ZipArchive::getExternalAttributesName")]
fn attributes_name(
    this: &Object,
    name: &[u8],
    opsys: &Reference,
    attr: &Reference,
    #[default(0)] flags: i64,
) -> Throws<bool> {
    tell_attributes(this, named(name, 0)?, opsys, attr, Flags(flags))
}

#[builtin(name = "ZipArchive::getExternalAttributesIndex")]
fn attributes_index(
    this: &Object,
    index: i64,
    opsys: &Reference,
    attr: &Reference,
    #[default(0)] flags: i64,
) -> Throws<bool> {
    tell_attributes(this, Target::Index(index), opsys, attr, Flags(flags))
}

pub fn set_compression(this: &Object, target: Target, method: i64, level: i64) -> Throws<bool> {
    edit(this, target, |archive, index| {
        let entry = archive.entry_mut(index)?;
        entry.compression = Some((compression_method(method).ok_or(Code::Compression)?, level as u32));
        Ok(())
    })
}

#[builtin(name = "ZipArchive::setCompressionName")]
fn set_compression_name(this: &Object, name: &[u8], method: i64, #[default(0)] compflags: i64) -> Throws<bool> {
    set_compression(this, named(name, 0)?, method, compflags)
}

#[builtin(name = "ZipArchive::setCompressionIndex")]
fn set_compression_index(this: &Object, index: i64, method: i64, #[default(0)] compflags: i64) -> Throws<bool> {
    set_compression(this, Target::Index(index), method, compflags)
}

pub fn set_encryption(this: &Object, target: Target, method: i64, password: Option<&[u8]>) -> Throws<bool> {
    edit(this, target, |archive, index| match (archive.entry_mut(index)?, Encryption::numbered(method)) {
        (_, Encryption::Unknown) => Err(Code::Encryption.into()),
        (entry, encryption) => {
            entry.encryption = Some((encryption, password.filter(|it| !it.is_empty()).map(<[u8]>::to_vec)));
            Ok(())
        }
    })
}

#[builtin(name = "ZipArchive::setEncryptionName")]
fn set_encryption_name(
    this: &Object,
    name: &[u8],
    method: i64,
    #[default(null)] password: Option<&[u8]>,
) -> Throws<bool> {
    set_encryption(this, named(name, 0)?, method, password)
}

#[builtin(name = "ZipArchive::setEncryptionIndex")]
fn set_encryption_index(
    this: &Object,
    index: i64,
    method: i64,
    #[default(null)] password: Option<&[u8]>,
) -> Throws<bool> {
    set_encryption(this, Target::Index(index), method, password)
}
