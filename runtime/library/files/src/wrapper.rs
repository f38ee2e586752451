//! Opening things by URL.

mod data;
mod php;
pub mod plain;
pub mod protocol;
pub mod registry;

use std::cell::Cell;
use std::rc::Rc;

use rustix::io::Errno;
use sengi_core::abi::declaration::{ClassKind, Modifiers};
use sengi_core::error::{E_WARNING, report_in_builtin, value_error, warning};
use sengi_core::setting::Setting;
use sengi_core::{Class, Global, Raw, Reference, Resource, Str, Throws, Value, basedir, constants, settings};

pub use self::php::standard_stream;
use self::protocol::Protocol;
use crate::device::SEEK_CUR;
use crate::device::listing::Listing;
use crate::device::memory::Memory;
use crate::device::user::{Handler, UserDirectory, UserStream};
use crate::{Stream, context, glob, path, reason};

constants! {
    pub const STREAM_USE_PATH: i64 = 1;
    const STREAM_IGNORE_URL: i64 = 2;
    pub const STREAM_REPORT_ERRORS: i64 = 8;
    const STREAM_MUST_SEEK: i64 = 16;
}

// Options that a program's wrapper gets, but has no constants for.
pub const FOR_INCLUDE: i64 = 1 << 7;
pub const IS_RESOLVED: i64 = 1 << 14;
pub const FOR_COMPILER: i64 = 1 << 16;

/// The reason that PHP gives when it has no better one.
const FAILED: &str = "operation failed";

settings! {
    ALLOW_URL_FOPEN = Setting::new("allow_url_fopen", "1").fixed();
    ALLOW_URL_INCLUDE = Setting::new("allow_url_include", "0").fixed();
}

/// While a program's own local wrapper opens something for `include`, whatever it opens counts as included.
static IS_SERVING_INCLUDE: Global<Cell<bool>> = Global::new(Cell::new(false));

#[derive(Clone, Copy, PartialEq)]
pub enum Wrapper {
    Plain,
    Php,
    Data,
    Glob,
    Protocol(&'static dyn Protocol),
    /// Stands for `Plain` once that is unregistered.
    Disabled,
    /// `file://` with a host.
    RemoteFile,
    /// Stands for a remote one under `allow_url_fopen=0`.
    Forbidden,
    User {
        class: Class,
        is_remote: bool,
    },
}

/// A stream, or why there is none.
pub type Opening = Result<Stream, String>;

/// A stream that is open, with the resource that keeps it so.
pub struct Opened {
    pub resource: Resource,
    pub stream: Rc<Stream>,
    /// What the wrapper says that it opened, where that is asked for.
    pub path: Option<Str>,
}

/// How something is to be opened.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub mode: &'a [u8],
    /// As a program's wrapper gets them.
    pub options: i64,
    pub context: Option<&'a Resource>,
}

impl Request<'_> {
    fn is_for_include(self) -> bool {
        self.options & FOR_INCLUDE != 0
    }

    /// Whether it may get what comes from outside the machine.
    fn admits_remote(self) -> bool {
        ALLOW_URL_INCLUDE.is_on() || !(self.is_for_include() || IS_SERVING_INCLUDE.get())
    }
}

impl Wrapper {
    pub fn label(self) -> &'static str {
        match self {
            Wrapper::Plain | Wrapper::Disabled | Wrapper::RemoteFile | Wrapper::Forbidden => "plainfile",
            Wrapper::Php => "PHP",
            Wrapper::Data => "RFC2397",
            Wrapper::Glob => "glob",
            Wrapper::Protocol(protocol) => protocol.label(),
            Wrapper::User { .. } => "user-space",
        }
    }

    pub fn is_remote(self) -> bool {
        match self {
            Wrapper::Protocol(protocol) => protocol.is_remote(),
            Wrapper::User { is_remote, .. } => is_remote,
            _ => matches!(self, Wrapper::Data | Wrapper::Forbidden),
        }
    }

    /// A new object of the wrapper's class, if it is the program's own and can have any.
    pub fn handler(self, context: Option<&Resource>) -> Throws<Option<Handler>> {
        let Wrapper::User { class, .. } = self else { return Ok(None) };
        if class.kind() != ClassKind::Class || class.modifiers().contains(Modifiers::ABSTRACT) {
            return Ok(None);
        }
        let handler = Handler(class.instantiate()?);
        handler.0.set(&"context".into(), context.cloned().into(), Some(class))?;
        if class.method(b"__construct").is_some() {
            handler.0.call_method("__construct", [])?;
        }
        Ok(Some(handler))
    }
}

/// Asks a handler to open something.
fn ask<const N: usize>(handler: &Handler, method: &str, arguments: [Value; N]) -> Throws<Result<(), String>> {
    let class = handler.0.class().name();
    Ok(match handler.try_call(method, arguments)? {
        Some(answer) if answer.is_truthy() => Ok(()),
        Some(_) => Err(format!("\"{class}::{method}\" call failed")),
        None => Err(format!("\"{class}::{method}\" is not implemented")),
    })
}

/// Warns of why a URL has no wrapper that may be used, and gives the reason that opening it fails.
fn explain_absence(wrapper: Wrapper, url: &Str) -> Throws<String> {
    let scheme = Raw(registry::scheme_of(url).unwrap_or_default());
    let disabled = "wrapper is disabled in the server configuration";
    match wrapper {
        Wrapper::RemoteFile => warning(format_args!("Remote host file access not supported, {url}"))?,
        Wrapper::Disabled => warning(format_args!("file:// {disabled}"))?,
        Wrapper::Forbidden => warning(format_args!("{scheme}:// {disabled} by allow_url_fopen=0"))?,
        _ => warning(format_args!("{scheme}:// {disabled} by allow_url_include=0"))?,
    }
    Ok("no suitable wrapper could be found".into())
}

fn register(mut stream: Stream, wrapper: Wrapper, path: Option<Str>) -> Opened {
    stream.wrapper = Some(wrapper.label());
    let (resource, stream) = stream.into_resource();
    // In PHP these two have another stream inside them.
    if matches!(stream.device.kind(), "TEMP" | Memory::DATA) {
        Resource::skip_id();
    }
    Opened { resource, stream, path }
}

fn or_warn(opened: Result<Opened, String>, url: &Str, noun: &str) -> Throws<Option<Opened>> {
    match opened {
        Ok(opened) => Ok(Some(opened)),
        Err(why) => report_in_builtin(E_WARNING, url, format_args!("Failed to open {noun}: {why}")).map(|()| None),
    }
}

/// Opens a stream as `fopen` does, or warns.
pub fn open(url: &Str, mode: &[u8], use_include_path: bool, context: Option<&Resource>) -> Throws<Option<Opened>> {
    let options = if use_include_path { STREAM_USE_PATH } else { 0 };
    open_as(url, Request { mode, options, context: Some(&context::or_default(context)?) })
}

/// Opens a stream, or warns.
pub fn open_as(url: &Str, mut request: Request) -> Throws<Option<Opened>> {
    if url.is_empty() {
        return Err(value_error("Path must not be empty"));
    }
    let resolved = if request.options & STREAM_USE_PATH == 0 { None } else { path::search_include_path(url)? };
    if resolved.is_some() {
        request.options = request.options & !STREAM_USE_PATH | IS_RESOLVED;
    }
    let url = resolved.as_ref().unwrap_or(url);
    let (wrapper, path) = registry::locate(url)?;
    let opened = match is_usable(wrapper, request) {
        true => try_open(wrapper, url, path, request)?,
        false => Err(explain_absence(wrapper, url)?),
    };
    or_warn(opened, url, "stream")
}

pub fn is_usable(wrapper: Wrapper, request: Request) -> bool {
    let is_absent = matches!(wrapper, Wrapper::Disabled | Wrapper::RemoteFile | Wrapper::Forbidden);
    !is_absent && (!wrapper.is_remote() || request.admits_remote())
}

/// `path` is the URL as its wrapper takes it.
pub fn try_open(wrapper: Wrapper, url: &Str, path: &[u8], request: Request) -> Throws<Result<Opened, String>> {
    let (mode, mut opened_path) = (request.mode, None);
    let opening = match (wrapper, wrapper.handler(request.context)?) {
        (_, Some(handler)) => {
            let answer = Reference::new(Value::NULL);
            let arguments = [url.into(), mode.into(), request.options.into(), answer.clone().into()];
            let was_serving = IS_SERVING_INCLUDE.get();
            IS_SERVING_INCLUDE.set(was_serving || request.is_for_include() && !wrapper.is_remote());
            let outcome = ask(&handler, "stream_open", arguments);
            IS_SERVING_INCLUDE.set(was_serving);
            opened_path = answer.get().into_str();
            outcome?.map(|()| Stream::new(UserStream::new(handler), mode))
        }
        (Wrapper::Plain, _) if !basedir::check(path)? => Err(reason(&Errno::PERM.into())),
        (Wrapper::Plain, _) if request.is_for_include() => {
            opened_path = path::resolve(path);
            let is_folder = crate::status::of_path(path, true).is_some_and(|status| status.is_directory());
            if is_folder { Err(reason(&Errno::NOENT.into())) } else { plain::open(path, mode) }
        }
        (Wrapper::Plain, _) => plain::open(path, mode),
        (Wrapper::Php, _) => match php::filter_specification(path) {
            Some(specification) => return php::open_filtered(url, specification, request),
            None => php::open(&path[b"php://".len()..], request)?,
        },
        (Wrapper::Data, _) => data::open(path, mode),
        (Wrapper::Protocol(protocol), _) => {
            opened_path = protocol.canonical(url);
            protocol.open(url, request)?
        }
        (Wrapper::User { .. }, None) => Err(FAILED.into()),
        _ => Err("wrapper does not support stream open".into()),
    };
    let stream = match opening {
        Ok(stream) => stream,
        Err(why) => return Ok(Err(why)),
    };
    stream.url.replace(Some(url.clone()));
    // Neither an inherited descriptor nor what is appended to need be at its start.
    if stream.device.is_seekable() && (mode.contains(&b'a') || wrapper == Wrapper::Php) {
        stream.adopt_position(stream.device.seek(0, SEEK_CUR)?);
    }
    Ok(Ok(register(stream, wrapper, opened_path)))
}

/// Opens a directory, or warns.
pub fn open_directory(url: &Str, context: Option<&Resource>) -> Throws<Option<Opened>> {
    let context = context::or_default(context)?;
    let (wrapper, path) = registry::locate(url)?;
    let opening = match (wrapper, wrapper.handler(Some(&context))?) {
        (_, Some(handler)) => {
            ask(&handler, "dir_opendir", [url.into(), 0.into()])?.map(|()| Stream::new(UserDirectory(handler), "r"))
        }
        (Wrapper::Plain, _) if !basedir::check(path)? => Err(reason(&Errno::PERM.into())),
        (Wrapper::Plain, _) => {
            Listing::of_directory(path).map(|listing| Stream::new(listing, "r")).map_err(|failure| reason(&failure))
        }
        (Wrapper::Glob, _) => {
            let matches = glob::expand(&path[b"glob://".len()..], 0);
            let names = matches.iter().filter(|path| basedir::allows(path)).map(|path| path::last_part(path).into());
            Ok(Stream::new(Listing::of_names("glob", names.collect()), "r"))
        }
        (Wrapper::Protocol(protocol), _) => protocol.open_directory(url, &context)?,
        (Wrapper::Php | Wrapper::Data, _) => Err("not implemented".into()),
        (Wrapper::User { .. }, None) => Err(FAILED.into()),
        _ => Err(explain_absence(wrapper, url)?),
    };
    or_warn(opening.map(|stream| register(stream, wrapper, None)), url, "directory")
}
