//! Opening things by URL.

mod data;
mod php;
pub mod plain;
pub mod registry;

use std::rc::Rc;

use sengi_core::error::{E_WARNING, report_in_builtin, value_error, warning};
use sengi_core::{Class, Reference, Resource, Str, Throws, Value, constants};

use crate::device::listing::Listing;
use crate::device::user::{Handler, UserDirectory, UserStream};
use crate::{Stream, context, glob, path, reason};

constants! {
    const STREAM_USE_PATH: i64 = 1;
    const STREAM_IGNORE_URL: i64 = 2;
    pub const STREAM_REPORT_ERRORS: i64 = 8;
    const STREAM_MUST_SEEK: i64 = 16;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wrapper {
    Plain,
    Php,
    Data,
    Glob,
    /// Stands for `Plain` once that is unregistered.
    Disabled,
    /// `file://` with a host.
    RemoteFile,
    User {
        class: Class,
        is_remote: bool,
    },
}

/// A stream, or why there is none.
type Opening = Result<Stream, String>;

/// A stream that is open, with the resource that keeps it so.
pub struct Opened {
    pub resource: Resource,
    pub stream: Rc<Stream>,
}

impl Wrapper {
    pub fn label(self) -> &'static str {
        match self {
            Wrapper::Plain | Wrapper::Disabled | Wrapper::RemoteFile => "plainfile",
            Wrapper::Php => "PHP",
            Wrapper::Data => "RFC2397",
            Wrapper::Glob => "glob",
            Wrapper::User { .. } => "user-space",
        }
    }

    /// A new object of the wrapper's class, if it is the program's own.
    pub fn handler(self, context: Option<&Resource>) -> Throws<Option<Handler>> {
        let Wrapper::User { class, .. } = self else { return Ok(None) };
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

fn explain_absence(wrapper: Wrapper, url: &Str) -> Throws<String> {
    match wrapper {
        Wrapper::RemoteFile => warning(format_args!("Remote host file access not supported, {url}"))?,
        _ => warning("file:// wrapper is disabled in the server configuration")?,
    }
    Ok("no suitable wrapper could be found".into())
}

fn finish(opening: Opening, wrapper: Wrapper, url: &Str, noun: &str) -> Throws<Option<Opened>> {
    let mut stream = match opening {
        Ok(stream) => stream,
        Err(why) => {
            return report_in_builtin(E_WARNING, url, format_args!("Failed to open {noun}: {why}")).map(|()| None);
        }
    };
    stream.wrapper = Some(wrapper.label());
    let resource = Resource::new(stream);
    Ok(resource.state().map(|stream| Opened { resource, stream }))
}

/// Opens a stream, or warns.
pub fn open(url: &Str, mode: &[u8], use_include_path: bool, context: Option<&Resource>) -> Throws<Option<Opened>> {
    if url.is_empty() {
        return Err(value_error("Path must not be empty"));
    }
    let context = context::or_default(context)?;
    let resolved = use_include_path.then(|| path::search_include_path(url)).flatten();
    let url = resolved.as_ref().unwrap_or(url);
    let (wrapper, path) = registry::locate(url)?;
    let opening = match (wrapper, wrapper.handler(Some(&context))?) {
        (_, Some(handler)) => {
            let options = if use_include_path { STREAM_USE_PATH } else { 0 };
            let arguments = [url.into(), mode.into(), options.into(), Reference::new(Value::NULL).into()];
            ask(&handler, "stream_open", arguments)?.map(|()| Stream::new(UserStream::new(handler), mode))
        }
        (Wrapper::Plain, _) => plain::open(path, mode),
        (Wrapper::Php, _) if path.starts_with(b"php://filter/") => {
            return php::open_filtered(&path[b"php://filter".len()..], mode, &context);
        }
        (Wrapper::Php, _) => php::open(&path[b"php://".len()..], mode)?,
        (Wrapper::Data, _) => data::open(path, mode),
        (Wrapper::Glob, _) => Err("wrapper does not support stream open".into()),
        _ => Err(explain_absence(wrapper, url)?),
    };
    let opening = opening.map(|mut stream| {
        (stream.url, stream.context) = (Some(url.clone()), Some(context).into());
        stream
    });
    finish(opening, wrapper, url, "stream")
}

/// Opens a directory, or warns.
pub fn open_directory(url: &Str, context: Option<&Resource>) -> Throws<Option<Opened>> {
    let context = context::or_default(context)?;
    let (wrapper, path) = registry::locate(url)?;
    let opening = match (wrapper, wrapper.handler(Some(&context))?) {
        (_, Some(handler)) => {
            ask(&handler, "dir_opendir", [url.into(), 0.into()])?.map(|()| Stream::new(UserDirectory(handler), "rb"))
        }
        (Wrapper::Plain, _) => {
            Listing::of_directory(path).map(|listing| Stream::new(listing, "r")).map_err(|failure| reason(&failure))
        }
        (Wrapper::Glob, _) => {
            let matches = glob::expand(&path[b"glob://".len()..], 0);
            Ok(Stream::new(Listing::of_names(matches.iter().map(|it| path::last_part(it).into()).collect()), "r"))
        }
        (Wrapper::Php | Wrapper::Data, _) => Err("not implemented".into()),
        _ => Err(explain_absence(wrapper, url)?),
    };
    finish(opening, wrapper, url, "directory")
}
