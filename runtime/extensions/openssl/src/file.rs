//! The files that arguments name. They are never URLs, apart from `file://` in place of a key or a certificate.

use sengi_core::error::argument_error;
use sengi_core::{Raw, Reference, Str, Throws, Value, basedir};
use sengi_files::wrapper::plain;
use sengi_files::{Stream, refuse};

use crate::errors::record;

/// The codes that OpenSSL queues when it cannot open a file.
const NO_SUCH_FILE: [u64; 2] = [0x8000_0002, 0x1000_0080];

fn open(path: &[u8], mode: &[u8], argument: usize) -> Throws<Option<Stream>> {
    if path.contains(&0) {
        return match argument {
            0 => refuse("Path must not contain any null bytes"),
            _ => Err(argument_error(argument, "must not contain any null bytes")),
        };
    }
    if !basedir::check(path)? {
        return Ok(None);
    }
    let stream = plain::open(path, mode).ok();
    if stream.is_none() {
        for failure in NO_SUCH_FILE {
            record(failure);
        }
    }
    Ok(stream)
}

/// `argument` is the number of the argument that has the path, or 0 for an option.
pub fn read(path: &[u8], argument: usize) -> Throws<Option<Str>> {
    open(path, b"rb", argument)?.map(|stream| stream.read_all(usize::MAX)).transpose()
}

pub fn write(path: &[u8], contents: &[u8], argument: usize) -> Throws<bool> {
    let Some(stream) = open(path, b"wb", argument)? else { return Ok(false) };
    Ok(stream.write(contents)? == Some(contents.len()))
}

/// Writes to the file that the second argument names, or warns.
pub fn export(path: &[u8], contents: Option<Vec<u8>>) -> Throws<bool> {
    let Some(contents) = contents else { return Ok(false) };
    Ok(write(path, &contents, 2)? || refuse::<bool>(format_args!("Error opening file {}", Raw(path)))?)
}

/// The text itself, or that of the file that it names.
pub fn text_or_contents(text: Str, argument: usize) -> Throws<Option<Str>> {
    match text.strip_prefix(b"file://") {
        Some(path @ [_, ..]) => read(path, argument),
        _ => Ok(Some(text)),
    }
}

/// Refuses a NUL in a path that is only a `part` of an argument, such as "array item".
pub fn check_part(value: &Value, argument: usize, part: &str) -> Throws<()> {
    if value.as_str().is_some_and(|text| text.contains(&0)) {
        return Err(argument_error(argument, format_args!("{part} must not contain any null bytes")));
    }
    Ok(())
}

/// Stores a result in an argument, and says whether there was one.
pub fn deliver(output: &Reference, result: Option<impl Into<Value>>) -> Throws<bool> {
    Ok(result.map(|result| output.set(result)).transpose()?.is_some())
}
