//! `php://`, and the three standard streams.

use std::rc::Rc;

use sengi_core::error::{error, warning};
use sengi_core::{Array, Resource, Str, Throws, Value, computed_constant};
use sengi_url::percent::urldecode;

use super::{Opened, Opening, Wrapper, plain};
use crate::device::Output;
use crate::device::descriptor::{Descriptor, Standard};
use crate::device::memory::{Access, Memory};
use crate::filter::{self, End, STREAM_FILTER_READ, STREAM_FILTER_WRITE};
use crate::{Stream, reason};

computed_constant!("STDIN", || constant(1, Standard::Input, "php://stdin", "rb"));
computed_constant!("STDOUT", || constant(2, Standard::Output, "php://stdout", "wb"));
computed_constant!("STDERR", || constant(3, Standard::Error, "php://stderr", "wb"));

fn constant(id: i64, which: Standard, url: &str, mode: &str) -> Value {
    // A descriptor that the program was started without reads as empty.
    let mut stream = standard(which, mode.as_bytes()).unwrap_or_else(|_| memory("STDIO", b"r"));
    (stream.wrapper, stream.url) = (Some(Wrapper::Php.label()), Some(url.into()));
    Resource::with_id(id, Rc::new(stream)).into()
}

fn standard(which: Standard, mode: &[u8]) -> Opening {
    Descriptor::standard(which).map(|device| Stream::new(device, mode)).map_err(|failure| reason(&failure))
}

fn memory(kind: &'static str, mode: &[u8]) -> Stream {
    let (access, mode) = match mode {
        _ if mode.contains(&b'a') => (Access::Append, "a+b"),
        _ if mode.iter().any(|letter| b"wxc+".contains(letter)) => (Access::Write, "w+b"),
        _ => (Access::Read, "rb"),
    };
    Stream::new(Memory::new(kind, access, Str::default(), (kind == "TEMP").then(Array::new)), mode)
}

/// `php://filter/read=a|b/resource=URL`, from the slash after `filter`.
pub fn open_filtered(specification: &[u8], mode: &[u8], context: &Resource) -> Throws<Option<Opened>> {
    const MARK: &[u8] = b"/resource=";
    let end = memchr::memmem::find(specification, MARK).ok_or_else(|| error("No URL resource specified"))?;
    let opened = super::open(&specification[end + MARK.len()..].into(), mode, false, Some(context))?;
    let Some(Opened { resource, .. }) = &opened else { return Ok(None) };
    for field in specification[..end].split(|&byte| byte == b'/').map(urldecode) {
        let (directions, names) = match (field.strip_prefix(b"read="), field.strip_prefix(b"write=")) {
            (Some(names), _) => (STREAM_FILTER_READ, names),
            (_, Some(names)) => (STREAM_FILTER_WRITE, names),
            _ => (0, &field[..]),
        };
        for name in names.split(|&byte| byte == b'|').filter(|name| !name.is_empty()).map(Str::new) {
            if filter::attach(resource, &name, directions, None, End::Back)?.is_none() {
                warning(format_args!("Unable to create filter ({name})"))?;
            }
        }
    }
    Ok(opened)
}

pub fn open(name: &[u8], mode: &[u8]) -> Throws<Opening> {
    Ok(match &name.to_ascii_lowercase()[..] {
        b"stdin" | b"fd/0" => standard(Standard::Input, mode),
        b"stdout" | b"fd/1" => standard(Standard::Output, mode),
        b"stderr" | b"fd/2" => standard(Standard::Error, mode),
        b"output" => Ok(Stream::new(Output, "wb")),
        b"input" => Ok(memory("Input", b"r")),
        b"memory" => Ok(memory("MEMORY", mode)),
        [b't', b'e', b'm', b'p', ..] => Ok(memory("TEMP", mode)),
        [b'f', b'd', b'/', number @ ..] if !number.is_empty() && number.iter().all(u8::is_ascii_digit) => {
            // The descriptor is open already, so it must not be truncated again.
            plain::open(&[b"/dev/fd/", number].concat(), if mode.starts_with(b"r") { mode } else { b"a" })
        }
        [b'f', b'd', b'/', ..] => Err("php://fd/ stream must be specified in the form php://fd/<orig fd>".into()),
        _ => warning("Invalid php:// URL specified").map(|()| Err("operation failed".into()))?,
    })
}
