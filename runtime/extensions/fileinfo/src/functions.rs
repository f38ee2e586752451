//! The `finfo` class and its functions.

use std::cell::Cell;

use sengi_core::error::{argument_error, argument_mismatch, argument_type_error, deprecated, error};
use sengi_core::{
    Class, Native, Object, OrFalse, Path, Resource, Str, Throws, True, Value, View, builtin, constants, prelude,
};
use sengi_files::{Stream, status};

use crate::encoding::Text;
use crate::{binary, json, kind, text};

prelude!("finfo.php");

constants! {
    const FILEINFO_NONE: i64 = 0;
    const FILEINFO_SYMLINK: i64 = 2;
    const FILEINFO_MIME: i64 = FILEINFO_MIME_TYPE | FILEINFO_MIME_ENCODING;
    const FILEINFO_MIME_TYPE: i64 = 16;
    const FILEINFO_MIME_ENCODING: i64 = 1024;
    const FILEINFO_DEVICES: i64 = 8;
    const FILEINFO_CONTINUE: i64 = 32;
    const FILEINFO_PRESERVE_ATIME: i64 = 128;
    const FILEINFO_RAW: i64 = 256;
    const FILEINFO_APPLE: i64 = 2048;
    const FILEINFO_EXTENSION: i64 = 1 << 24;
}

/// How much of a file is looked at, as in libmagic. Longer JSON is plain text.
const SAMPLE: usize = 7 << 20;
/// How much of that decides whether it is text.
const TEXT_SAMPLE: usize = 64 << 10;
const SEEK_SET: i64 = 0;

struct Flags(Cell<i64>);

impl Native for Flags {}

fn identify(bytes: &[u8], flags: i64) -> Throws<String> {
    if flags & (FILEINFO_APPLE | FILEINFO_CONTINUE) != 0 {
        return Err(error("Sengi does not support FILEINFO_APPLE or FILEINFO_CONTINUE"));
    }
    let bytes = &bytes[..bytes.len().min(SAMPLE)];
    let text = if bytes.len() > 1 { Text::of(&bytes[..bytes.len().min(TEXT_SAMPLE)]) } else { None };
    let kind = match bytes {
        [] => kind::EMPTY,
        [_] => kind::ONE_BYTE,
        _ => json::recognize(bytes)
            .or_else(|| binary::recognize(bytes))
            .unwrap_or_else(|| text.as_ref().map_or(kind::DATA, |text| text::recognize(&text.bytes))),
    };
    let charset = text.as_ref().map_or("binary", |text| text.charset);
    Ok(match (flags & FILEINFO_MIME, text) {
        (FILEINFO_MIME, _) => format!("{}; charset={charset}", kind.mime_type),
        (FILEINFO_MIME_TYPE, _) => kind.mime_type.into(),
        (FILEINFO_MIME_ENCODING, _) => charset.into(),
        _ if flags & FILEINFO_EXTENSION != 0 => if kind.extensions.is_empty() { "???" } else { kind.extensions }.into(),
        (_, Some(text)) if kind.description.contains('%') => text.describe(kind.description),
        _ => kind.description.to_owned() + &binary::details(kind, bytes).unwrap_or_default(),
    })
}

fn identify_file(path: &Str, flags: i64, context: Option<&Resource>) -> Throws<OrFalse<String>> {
    if status::is_dir(path)? {
        return Ok(OrFalse::some("directory".into()));
    }
    let Some(file) = sengi_files::open(path, b"rb", false, context)? else { return Ok(OrFalse::FALSE) };
    identify(&file.stream.read_all(SAMPLE)?, flags).map(OrFalse::some)
}

fn flags_of(finfo: &Object) -> Throws<&Cell<i64>> {
    finfo.native::<Flags>().map(|flags| &flags.0).ok_or_else(|| error("Invalid finfo object"))
}

/// The flags of a call, or else of the object.
fn chosen(finfo: &Object, flags: i64) -> Throws<i64> {
    let own = flags_of(finfo)?.get();
    Ok(if flags == FILEINFO_NONE { own } else { flags })
}

#[builtin(name = "finfo::__construct", returns = "")]
fn construct(
    this: &Object,
    #[default(FILEINFO_NONE)] flags: i64,
    #[default(null)] magic_database: Option<Path>,
) -> Throws<()> {
    if magic_database.is_some_and(|path| !path.is_empty()) {
        return Err(error("Sengi does not support a magic database other than the built-in one"));
    }
    this.native_or(|| Flags(Cell::default())).0.set(flags);
    Ok(())
}

#[builtin(returns = "finfo|false")]
fn finfo_open(#[default(FILEINFO_NONE)] flags: i64, #[default(null)] magic_database: Option<Path>) -> Throws<Object> {
    let finfo = Class::builtin("finfo").instantiate_builtin();
    construct(&finfo, flags, magic_database).map(|()| finfo)
}

#[builtin(deprecated = "since 8.5, as finfo objects are freed automatically")]
fn finfo_close(
    #[php("finfo")]
    #[name("finfo")]
    _finfo: &Object,
) -> True {
    True
}

#[builtin(name = "finfo::set_flags")]
fn set_flags(this: &Object, flags: i64) -> Throws<True> {
    flags_of(this)?.set(flags);
    Ok(True)
}

#[builtin]
fn finfo_set_flags(#[php("finfo")] finfo: &Object, flags: i64) -> Throws<True> {
    set_flags(finfo, flags)
}

#[builtin(name = "finfo::file")]
fn file(
    this: &Object,
    filename: Path,
    #[default(FILEINFO_NONE)] flags: i64,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<String>> {
    finfo_file(this, filename, flags, context)
}

#[builtin]
fn finfo_file(
    #[php("finfo")] finfo: &Object,
    filename: Path,
    #[default(FILEINFO_NONE)] flags: i64,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<String>> {
    let flags = chosen(finfo, flags)?;
    if filename.is_empty() {
        return Err(argument_error(2, "must not be empty"));
    }
    identify_file(&filename, flags, context)
}

#[builtin(name = "finfo::buffer")]
fn buffer(
    this: &Object,
    string: &[u8],
    #[default(FILEINFO_NONE)] flags: i64,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<String>> {
    finfo_buffer(this, string, flags, context)
}

#[builtin]
fn finfo_buffer(
    #[php("finfo")] finfo: &Object,
    string: &[u8],
    #[default(FILEINFO_NONE)] flags: i64,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<String>> {
    if context.is_some() {
        deprecated("The $context parameter has no effect for finfo_buffer()")?;
    }
    identify(string, chosen(finfo, flags)?).map(OrFalse::some)
}

#[builtin]
fn mime_content_type(#[shown("")] filename: &Value) -> Throws<OrFalse<String>> {
    match filename.view() {
        View::String(path) if path.is_empty() => Err(argument_error(1, "must not be empty")),
        View::String(path) if path.contains(&0) => Err(argument_type_error(1, "must not contain any null bytes")),
        View::String(path) => identify_file(path, FILEINFO_MIME_TYPE, None),
        View::Resource(resource) => {
            let stream = Stream::supplied(resource)?;
            let position = stream.position();
            stream.seek(0, SEEK_SET)?;
            let sample = stream.read_all(SAMPLE)?;
            stream.seek(position, SEEK_SET)?;
            identify(&sample, FILEINFO_MIME_TYPE).map(OrFalse::some)
        }
        _ => Err(argument_mismatch(1, "resource|string", filename)),
    }
}
