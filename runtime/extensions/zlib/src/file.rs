//! The `gz` functions on files, and the `compress.zlib://` wrapper.

use sengi_core::error::{argument_error, check_pending};
use sengi_core::{Array, OrFalse, Path, Resource, Str, Throws, builtin, output, register};
use sengi_files::device::SEEK_SET;
use sengi_files::wrapper::protocol::{PROTOCOLS, Protocol};
use sengi_files::wrapper::{self, Opened, Opening, Request, registry};
use sengi_files::{Stream, context, refuse};
use sengi_libz::{Deflater, Tuning, window};

use crate::device::{Reader, Writer};

const SCHEME: &str = "compress.zlib";

/// A mode has the letters of `fopen`, and may go on with a level and a strategy, as in `wb9f`.
fn layer(inner: Opened, mode: &[u8], level: Option<i64>) -> Option<Stream> {
    if mode.starts_with(b"r") {
        return Reader::new(inner).map(|reader| Stream::new(reader, mode));
    }
    if !mode.starts_with(b"w") && !mode.starts_with(b"a") {
        return None;
    }
    let mut tuning = Tuning { memory: 8, ..Tuning::new(-1, window::GZIP) };
    for letter in mode {
        if letter.is_ascii_digit() {
            tuning.level = (letter - b'0').into();
        } else if let Some(index) = b"fhRF".iter().position(|strategy| strategy == letter) {
            tuning.strategy = index as i32 + 1;
        }
    }
    if let Some(level @ -1..=9) = level {
        tuning.level = level as i32;
    }
    let deflater = if mode.contains(&b'T') { None } else { Some(Deflater::new(tuning)?) };
    Some(Stream::new(Writer::new(inner, deflater), mode))
}

fn without_scheme(url: &Str) -> Str {
    match registry::scheme_of(url) {
        Some(scheme) if scheme.eq_ignore_ascii_case(SCHEME.as_bytes()) => url.slice(scheme.len() + "://".len()..),
        _ => url.clone(),
    }
}

struct Gzip;

register!(PROTOCOLS, &dyn Protocol, &Gzip);

impl Protocol for Gzip {
    fn scheme(&self) -> &'static str {
        SCHEME
    }

    fn label(&self) -> &'static str {
        "ZLIB"
    }

    fn open(&self, url: &Str, request: Request) -> Throws<Opening> {
        let failed = || "operation failed".to_owned();
        let url = without_scheme(url);
        let (wrapper, path) = registry::locate(&url)?;
        if request.mode.contains(&b'+') || !wrapper::is_usable(wrapper, request) {
            return Ok(Err(failed()));
        }
        let level = context::options(request.context, "zlib").get("level").map(|level| level.to_int()).transpose()?;
        let inner = wrapper::try_open(wrapper, &url, path, request)?.ok();
        Ok(inner.and_then(|inner| layer(inner, request.mode, level)).ok_or_else(failed))
    }
}

fn open(filename: &Str, mode: &[u8], use_include_path: bool) -> Throws<Option<Stream>> {
    if mode.contains(&b'+') {
        return refuse("Cannot open a zlib stream for reading and writing at the same time!");
    }
    let options = if use_include_path { wrapper::STREAM_USE_PATH } else { 0 };
    let Some(inner) = wrapper::open_as(&without_scheme(filename), Request { mode, options, context: None })? else {
        return Ok(None);
    };
    layer(inner, mode, None).map_or_else(|| refuse("gzopen failed"), |stream| Ok(Some(stream)))
}

#[builtin(returns = "", returns_resource)]
fn gzopen(filename: Path, mode: &[u8], #[default(false)] use_include_path: bool) -> Throws<OrFalse<Resource>> {
    Ok(open(filename.0, mode, use_include_path)?.map(Resource::new).into())
}

#[builtin]
fn gzfile(filename: Path, #[default(false)] use_include_path: bool) -> Throws<OrFalse<Array>> {
    let Some(stream) = open(filename.0, b"rb", use_include_path)? else { return Ok(OrFalse::FALSE) };
    // PHP reads the lines through a buffer, as C strings, and so breaks longer ones.
    const LONGEST_LINE: usize = 8190;
    let mut lines = Array::new();
    while let Some(line) = stream.read_line(LONGEST_LINE)? {
        lines.push(line.up_to_nul());
    }
    Ok(OrFalse::some(lines))
}

fn pass_through(stream: &Stream) -> Throws<i64> {
    let echo = |piece: &[u8]| {
        output::write(piece);
        check_pending().map(|()| true)
    };
    Ok(stream.drain(usize::MAX, echo)?.map_or(-1, |count| count as i64))
}

#[builtin]
fn readgzfile(filename: Path, #[default(false)] use_include_path: bool) -> Throws<OrFalse<i64>> {
    open(filename.0, b"rb", use_include_path)?.map(|stream| pass_through(&stream)).transpose().map(OrFalse)
}

#[builtin(alias = "gzputs")]
fn gzwrite(stream: &Resource, data: &[u8], #[default(null)] length: Option<i64>) -> Throws<OrFalse<usize>> {
    let length = length.map_or(data.len(), |length| data.len().min(length.max(0) as usize));
    Ok(Stream::of(stream, 1)?.write(&data[..length])?.into())
}

#[builtin]
fn gzrewind(stream: &Resource) -> Throws<bool> {
    Stream::of(stream, 1)?.seek(0, SEEK_SET)
}

#[builtin]
fn gzclose(stream: &Resource) -> Throws<bool> {
    crate::call("fclose", [Stream::of(stream, 1).map(|_| stream.into())?]).map(|is_closed| is_closed.is_truthy())
}

#[builtin]
fn gzeof(stream: &Resource) -> Throws<bool> {
    Stream::of(stream, 1)?.is_at_end()
}

#[builtin]
fn gzgetc(stream: &Resource) -> Throws<OrFalse<Str>> {
    Ok(Stream::of(stream, 1)?.read(1)?.filter(|byte| !byte.is_empty()).into())
}

#[builtin]
fn gzpassthru(stream: &Resource) -> Throws<i64> {
    pass_through(&*Stream::of(stream, 1)?)
}

#[builtin]
fn gzseek(stream: &Resource, offset: i64, #[default(SEEK_SET)] whence: i64) -> Throws<i64> {
    Ok(if Stream::of(stream, 1)?.seek(offset, whence)? { 0 } else { -1 })
}

#[builtin]
fn gztell(stream: &Resource) -> Throws<OrFalse<i64>> {
    Ok(OrFalse::some(Stream::of(stream, 1)?.position()))
}

fn positive_length(length: i64) -> Throws<usize> {
    if length > 0 { Ok(length as usize) } else { Err(argument_error(2, "must be greater than 0")) }
}

#[builtin]
fn gzread(stream: &Resource, length: i64) -> Throws<OrFalse<Str>> {
    Ok(Stream::of(stream, 1)?.read(positive_length(length)?)?.into())
}

#[builtin]
fn gzgets(stream: &Resource, #[default(null)] length: Option<i64>) -> Throws<OrFalse<Str>> {
    Ok(Stream::of(stream, 1)?.read_line(length.map_or(Ok(usize::MAX), positive_length)? - 1)?.into())
}
