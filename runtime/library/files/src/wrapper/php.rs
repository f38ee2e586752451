//! `php://`, and the three standard streams.

use std::os::fd::RawFd;
use std::rc::Rc;

use rustix::process::{Resource as Limit, getrlimit};
use sengi_core::error::{argument_error, check_pending, error, warning};
use sengi_core::process::client::client;
use sengi_core::process::system;
use sengi_core::value::numeric;
use sengi_core::{Resource, Str, Throws, Value};
use sengi_url::percent::urldecode;

use super::{FAILED, Opened, Opening, Request, Wrapper, is_usable, registry, try_open};
use crate::device::descriptor::Descriptor;
use crate::device::memory::{Access, Memory};
use crate::device::temporary::Temporary;
use crate::device::{Output, SEEK_CUR};
use crate::filter::{self, End, STREAM_FILTER_READ, STREAM_FILTER_WRITE};
use crate::{Stream, reason};

/// A constant's stream has the descriptor itself, so closing the one frees the other for the next file.
pub fn standard_stream(number: usize, url: &str, mode: &str) -> Value {
    let Some(descriptor) = system::take_standard(number) else { return Value::NULL };
    let mut stream = Stream::new(Descriptor::standard(descriptor), mode);
    stream.wrapper = Some(Wrapper::Php.label());
    stream.url.replace(Some(url.into()));
    stream.adopt_position(stream.device.seek(0, SEEK_CUR).unwrap_or_default());
    Resource::with_id(number as i64 + 1, Rc::new(stream)).into()
}

fn duplicate(number: RawFd, mode: &[u8]) -> Opening {
    system::duplicate(number).map(|copy| Stream::new(Descriptor::new(copy), mode)).map_err(|failure| {
        let (errno, why) = (failure.raw_os_error().unwrap_or(0), reason(&failure));
        format!("Error duping file descriptor {number}; possibly it doesn't exist: [{errno}]: {why}")
    })
}

fn by_number(digits: &[u8], mode: &[u8]) -> Opening {
    let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse::<i128>().ok());
    let number = number.ok_or("php://fd/ stream must be specified in the form php://fd/<orig fd>")?;
    let limit = getrlimit(Limit::Nofile).current.map_or(RawFd::MAX, |limit| limit.try_into().unwrap_or(RawFd::MAX));
    if !(0..limit.into()).contains(&number) {
        return Err(format!("The file descriptors must be non-negative numbers smaller than {limit}"));
    }
    duplicate(number as RawFd, mode)
}

/// What a mode allows in memory, and the mode that the stream then shows.
fn access_of(mode: &[u8]) -> (Access, &'static str) {
    match mode {
        _ if mode.contains(&b'a') => (Access::Append, "a+b"),
        _ if mode.iter().any(|letter| b"w+".contains(letter)) => (Access::Write, "w+b"),
        _ => (Access::Read, "rb"),
    }
}

/// Of `php://filter/read=a|b/resource=URL`, what starts with the slash after `filter`.
pub fn filter_specification(url: &[u8]) -> Option<&[u8]> {
    const START: &[u8] = b"php://filter/";
    url.get(..START.len())?.eq_ignore_ascii_case(START).then(|| &url[START.len() - 1..])
}

pub fn open_filtered(url: &Str, specification: &[u8], request: Request) -> Throws<Result<Opened, String>> {
    const MARK: &[u8] = b"/resource=";
    let end = memchr::memmem::find(specification, MARK).ok_or_else(|| error("No URL resource specified"))?;
    let inner = Str::new(&specification[end + MARK.len()..]);
    let (wrapper, path) = registry::locate(&inner)?;
    if !is_usable(wrapper, request) {
        return Ok(Err(FAILED.into()));
    }
    let Ok(opened) = try_open(wrapper, &inner, path, request)? else { return Ok(Err(FAILED.into())) };
    opened.stream.url.replace(Some(url.clone()));
    // With nothing before the resource, PHP takes its parts for the names of filters.
    let fields = if end == 0 { specification } else { &specification[..end] };
    for field in fields.split(|&byte| byte == b'/').map(urldecode) {
        let (directions, names) = match (field.strip_prefix(b"read="), field.strip_prefix(b"write=")) {
            (Some(names), _) => (STREAM_FILTER_READ, names),
            (_, Some(names)) => (STREAM_FILTER_WRITE, names),
            _ => (0, &field[..]),
        };
        for name in names.split(|&byte| byte == b'|').filter(|name| !name.is_empty()).map(Str::new) {
            // The warning comes even while what a filter's class has thrown is pending.
            if !matches!(filter::attach(&opened.resource, &name, directions, None, End::Back), Ok(Some(_))) {
                warning(format_args!("Unable to create filter ({name})"))?;
            }
        }
    }
    check_pending().map(|()| Ok(opened))
}

pub fn open(name: &[u8], request: Request) -> Throws<Opening> {
    let (name, mode) = (name.to_ascii_lowercase(), request.mode);
    let (access, shown_mode) = access_of(mode);
    Ok(match &name[..] {
        b"stdin" | b"input" | [b'f', b'd', b'/', ..] if !request.admits_remote() => Err(FAILED.into()),
        b"stdin" => duplicate(0, mode).map_err(|_| FAILED.into()),
        b"stdout" => duplicate(1, mode).map_err(|_| FAILED.into()),
        b"stderr" => duplicate(2, mode).map_err(|_| FAILED.into()),
        b"output" => Ok(Stream::new(Output, "wb")),
        b"input" => Ok(Stream::new(
            Memory::new("Input", Access::Read, client().map_or(&[][..], |client| client.body()).to_vec(), None),
            "rb",
        )),
        b"memory" => Ok(Stream::new(Memory::new("MEMORY", access, Vec::new(), None), shown_mode)),
        [b't', b'e', b'm', b'p', rest @ ..] => {
            let limit = rest.strip_prefix(b"/maxmemory:").map(numeric::leading_int);
            let limit = limit.map_or(Ok(Temporary::USUAL_LIMIT), usize::try_from);
            let limit = limit.map_err(|_| argument_error(2, "must be greater than or equal to 0"))?;
            Ok(Stream::new(Temporary::new(access, limit), shown_mode))
        }
        [b'f', b'd', b'/', ..] if client().is_some() => {
            Err("Direct access to file descriptors is only available from command-line PHP".into())
        }
        [b'f', b'd', b'/', digits @ ..] => by_number(digits, mode),
        _ => warning("Invalid php:// URL specified").map(|()| Err(FAILED.into()))?,
    })
}
