//! The methods that add, find, copy and remove single entries.

use std::io::{self, Write};

use sengi_core::error::{argument_mismatch, check_pending, throw_new};
use sengi_core::{Array, Class, Object, Path, Raw, Str, Throws, True, Value, View, builtin};
use sengi_ext_zip::extraction::confined;
use sengi_files::wrapper::{self, Opened, Request, registry};
use sengi_files::{Stream, reason};

use super::{WRITING_IS_DISABLED, bad_call, check_writable, edit, phar_error, shared, unexpected, view};
use crate::archive::{Entry, Kind, PERMISSION_BITS, checked_name, is_magic};

/// Opens a file without a warning.
pub fn open_quietly(url: &Str) -> Throws<Option<Opened>> {
    let request = Request { mode: b"rb", options: 0, context: None };
    let (wrapper, path) = registry::locate(url)?;
    if url.is_empty() || !wrapper::is_usable(wrapper, request) {
        return Ok(None);
    }
    Ok(wrapper::try_open(wrapper, url, path, request)?.ok())
}

/// An entry with what is left in a stream, and with its permissions.
pub fn entry_from(this: &Object, stream: &Stream) -> Throws<Entry> {
    let copy = |sink: &mut dyn Write| {
        let mut outcome = Ok(());
        let drained = stream.drain(usize::MAX, |piece| {
            outcome = sink.write_all(piece);
            Ok(outcome.is_ok())
        });
        outcome?;
        drained.ok().flatten().ok_or_else(|| io::Error::other("the source could not be read"))
    };
    let kept = view(this, |archive| archive.spool.clone())?.keep(copy);
    check_pending()?;
    let (data, _) =
        kept.map_err(|failure| phar_error(format_args!("phar error: unable to add a file: {}", reason(&failure))))?;
    let mut entry = Entry::file(data);
    if let Some(status) = stream.device.status()?
        && stream.device.file().is_some()
    {
        entry.permissions = status.field("mode") as u32 & PERMISSION_BITS;
    }
    Ok(entry)
}

fn add(this: &Object, name: &[u8], entry: Entry) -> Throws<()> {
    if is_magic(&confined(name)) {
        return Err(bad_call("Cannot create any files in magic \".phar\" directory"));
    }
    let kind = if entry.kind == Kind::Folder { "Directory" } else { "Entry" };
    let failed =
        |why: String| bad_call(format_args!("{kind} {} does not exist and cannot be created: {why}", Raw(name)));
    if !view(this, |archive| archive.is_writable())? {
        let (name, path) = (Raw(name), shared(this)?.path());
        let why = "cannot be opened for writing, disabled by ini setting";
        return Err(failed(format!("phar error: file \"{name}\" in phar \"{path}\" {why}")));
    }
    let name = checked_name(name).map_err(failed)?;
    edit(this, |archive| archive.write(&name, entry)).map(drop)
}

#[builtin(name = "Phar::addEmptyDir", alias = "PharData::addEmptyDir")]
fn add_folder(this: &Object, directory: Path) -> Throws<()> {
    if is_magic(&confined(&directory)) {
        return Err(bad_call("Cannot create a directory in magic \".phar\" directory"));
    }
    add(this, &directory, Entry::folder())
}

#[builtin(name = "Phar::addFile", alias = "PharData::addFile")]
fn add_file(
    this: &Object,
    filename: Path,
    #[default(null)]
    #[name("localName")]
    name: Option<&Str>,
) -> Throws<()> {
    shared(this)?;
    let unreadable = || format!("phar error: unable to open file \"{}\" to add to phar archive", filename.0);
    let opened = open_quietly(filename.0)?.ok_or_else(|| throw_new("RuntimeException", unreadable()))?;
    add(this, name.unwrap_or(filename.0), entry_from(this, &opened.stream)?)
}

#[builtin(name = "Phar::addFromString", alias = "PharData::addFromString")]
fn add_string(this: &Object, #[name("localName")] name: Path, contents: &[u8]) -> Throws<()> {
    add(this, &name, Entry::of_bytes(contents))
}

#[builtin(name = "Phar::offsetExists", alias = "PharData::offsetExists")]
fn offset_exists(
    this: &Object,
    #[shown("")]
    #[name("localName")]
    name: Path,
) -> Throws<bool> {
    let name = confined(&name);
    view(this, |archive| {
        !name.is_empty() && !is_magic(&name) && (archive.get(&name).is_some() || archive.has_folder(&name))
    })
}

#[builtin(name = "Phar::offsetGet", alias = "PharData::offsetGet", returns = "SplFileInfo")]
fn offset_get(
    this: &Object,
    #[shown("")]
    #[name("localName")]
    name: Path,
) -> Throws<Object> {
    if !offset_exists(this, name)? {
        return Err(bad_call(format_args!("Entry {} does not exist", name.0)));
    }
    Class::named(&this.field("__infoClass").to_str()?)?.construct(Array::of([shared(this)?.url_of(&name).into()]))
}

#[builtin(name = "Phar::offsetSet", alias = "PharData::offsetSet")]
fn offset_set(
    this: &Object,
    #[shown("")]
    #[name("localName")]
    name: Path,
    #[shown("")] value: &Value,
) -> Throws<()> {
    check_writable(this, bad_call, WRITING_IS_DISABLED)?;
    if is_magic(&confined(&name)) {
        return Err(bad_call("Cannot set any files or directories in magic \".phar\" directory"));
    }
    let entry = match value.view() {
        View::Resource(stream) => entry_from(this, &*Stream::of(stream, 2)?)?,
        View::Array(_) => return Err(argument_mismatch(2, "string", value)),
        _ => Entry::of_bytes(&value.to_str()?),
    };
    add(this, &name, entry)
}

/// Says whether there was such an entry.
fn remove(this: &Object, name: &[u8]) -> Throws<bool> {
    let name = confined(name);
    Ok(view(this, |archive| archive.get(&name).is_some())?
        && edit(this, |archive| drop(archive.remove(&name))).map(|_| true)?)
}

#[builtin(name = "Phar::offsetUnset", alias = "PharData::offsetUnset")]
fn offset_unset(
    this: &Object,
    #[shown("")]
    #[name("localName")]
    name: Path,
) -> Throws<()> {
    check_writable(this, bad_call, WRITING_IS_DISABLED)?;
    remove(this, &name).map(drop)
}

#[builtin(name = "Phar::delete", alias = "PharData::delete")]
fn delete(this: &Object, #[name("localName")] name: Path) -> Throws<True> {
    check_writable(this, unexpected, "Cannot write out phar archive, phar is read-only")?;
    match remove(this, &name)? {
        true => Ok(True),
        false => Err(bad_call(format_args!("Entry {} does not exist and cannot be deleted", name.0))),
    }
}

#[builtin(name = "Phar::copy", alias = "PharData::copy")]
fn copy(this: &Object, from: Path, to: Path) -> Throws<True> {
    let (Path(from), Path(to), path) = (from, to, shared(this)?.path());
    check_writable(this, unexpected, &format!("Cannot copy \"{from}\" to \"{to}\", phar is read-only"))?;
    let failed =
        |why: &str| unexpected(format_args!("file \"{from}\" cannot be copied to file \"{to}\", {why} {path}"));
    if is_magic(&confined(from)) {
        return Err(failed("cannot copy Phar meta-file in"));
    }
    if is_magic(&confined(to)) {
        return Err(failed("cannot copy to Phar meta-file in"));
    }
    let entry =
        view(this, |archive| archive.get(&confined(from)).cloned())?.ok_or_else(|| failed("file does not exist in"))?;
    let name = checked_name(to).map_err(unexpected)?;
    if view(this, |archive| archive.get(&name).is_some())? {
        return Err(failed("file must not already exist in phar"));
    }
    edit(this, |archive| archive.insert(&name, entry))
}
