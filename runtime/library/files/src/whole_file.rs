//! Reading and writing a file in one call.

use sengi_core::error::{argument_error, warning};
use sengi_core::{Array, OrFalse, Path, Resource, Str, Throws, Value, View, builtin, computed_constant, constants};

use crate::device::{SEEK_END, SEEK_SET};
use crate::handle::{LOCK_EX, flock, fpassthru, seek_to};
use crate::settings::stream_supports_lock;
use crate::stream::{DETECTS_LINE_ENDS, detect_line_end};
use crate::wrapper::{self, registry};
use crate::{Stream, refuse};

constants! {
    const FILE_USE_INCLUDE_PATH: i64 = 1;
    const FILE_IGNORE_NEW_LINES: i64 = 2;
    const FILE_SKIP_EMPTY_LINES: i64 = 4;
    const FILE_APPEND: i64 = 8;
    const FILE_NO_DEFAULT_CONTEXT: i64 = 16;
}

computed_constant!("FILE_TEXT", || 0.into(), deprecated = "since 8.1, as the constant has no effect");
computed_constant!("FILE_BINARY", || 0.into(), deprecated = "since 8.1, as the constant has no effect");

/// The contents of a file or URL, or `None` after a warning.
pub fn read_file(url: &Str, use_include_path: bool) -> Throws<Option<Str>> {
    Ok(file_get_contents(Path(url), use_include_path, None, 0, None)?.0)
}

#[builtin]
fn file_get_contents(
    filename: Path,
    #[default(false)] use_include_path: bool,
    #[default(null)] context: Option<&Resource>,
    #[default(0)] offset: i64,
    #[default(null)] length: Option<i64>,
) -> Throws<OrFalse<Str>> {
    let limit = length.map_or(Ok(usize::MAX), usize::try_from);
    let limit = limit.map_err(|_| argument_error(5, "must be greater than or equal to 0"))?;
    let Some(file) = wrapper::open(&filename, b"rb", use_include_path, context)? else { return Ok(OrFalse::FALSE) };
    if offset != 0 && !seek_to(&file.stream, offset, if offset < 0 { SEEK_END } else { SEEK_SET })? {
        return Ok(OrFalse::FALSE);
    }
    Ok(OrFalse::some(file.stream.read_all(limit)?))
}

#[builtin]
fn file(
    filename: Path,
    #[default(0)] flags: i64,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<Array>> {
    if flags & !(FILE_USE_INCLUDE_PATH | FILE_IGNORE_NEW_LINES | FILE_SKIP_EMPTY_LINES | FILE_NO_DEFAULT_CONTEXT) != 0 {
        return Err(argument_error(2, "must be a valid flag value"));
    }
    let split = |contents: Str| {
        let end = DETECTS_LINE_ENDS.is_on().then(|| detect_line_end(&contents)).flatten().unwrap_or(b'\n');
        let lines = contents.split_inclusive(|&byte| byte == end).map(|line| match line {
            _ if flags & FILE_IGNORE_NEW_LINES == 0 => line,
            [text @ .., b'\r', b'\n'] => text,
            _ => line.strip_suffix(&[end]).unwrap_or(line),
        });
        Array::list(lines.filter(|line| !line.is_empty() || flags & FILE_SKIP_EMPTY_LINES == 0))
    };
    Ok(file_get_contents(filename, flags & FILE_USE_INCLUDE_PATH != 0, context, 0, None)?.0.map(split).into())
}

#[builtin]
fn readfile(
    filename: Path,
    #[default(false)] use_include_path: bool,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<i64>> {
    let file = wrapper::open(&filename, b"rb", use_include_path, context)?;
    Ok(file.map(|file| fpassthru(&file.resource)).transpose()?.into())
}

fn write_all(stream: &Stream, bytes: &[u8]) -> Throws<Option<usize>> {
    let (written, wanted) = (stream.write(bytes)?, bytes.len());
    if let Some(written) = written.filter(|&written| written < wanted) {
        warning(format_args!("Only {written} of {wanted} bytes written, possibly out of free disk space"))?;
    }
    Ok(written.filter(|&written| written == wanted))
}

#[builtin]
fn file_put_contents(
    filename: Path,
    data: &Value,
    #[default(0)] flags: i64,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<usize>> {
    let source = data.as_resource().map(Stream::supplied).transpose()?;
    let (appends, locks) = (flags & FILE_APPEND != 0, flags & LOCK_EX != 0);
    if locks && !appends && registry::scheme_of(&filename).is_some_and(|scheme| scheme != b"file") {
        return refuse("Exclusive locks may only be set for regular files").map(OrFalse);
    }
    // What others may be reading is only emptied once it is locked.
    let mode = [[b"wb", b"cb"], [b"ab", b"ab"]][usize::from(appends)][usize::from(locks)];
    let use_include_path = flags & FILE_USE_INCLUDE_PATH != 0;
    let Some(file) = wrapper::open(&filename, mode, use_include_path, context)? else { return Ok(OrFalse::FALSE) };
    if locks && !(stream_supports_lock(&file.resource)? && flock(&file.resource, LOCK_EX, None)?) {
        return refuse("Exclusive locks are not supported for this stream").map(OrFalse);
    }
    if locks && !appends {
        file.stream.device.truncate(0)?;
    }
    Ok(OrFalse(match (source, data.view()) {
        (Some(source), _) => source.copy_to(&file.stream, usize::MAX)?,
        (_, View::Array(parts)) => {
            let mut total = 0;
            for part in parts.values() {
                let part = part.to_str()?;
                let Some(written) = file.stream.write(&part)?.filter(|&written| written == part.len()) else {
                    return refuse(format_args!("Failed to write {} bytes to {}", part.len(), filename.0)).map(OrFalse);
                };
                total += written;
            }
            Some(total)
        }
        (_, View::Object(object)) if object.class().method(b"__tostring").is_none() => None,
        _ => write_all(&file.stream, &data.to_str()?)?,
    }))
}
