//! Reading and writing what documents name, through streams or the program's own loader.

use std::cell::{Cell, RefCell};

use sengi_core::error::{type_error, warning};
use sengi_core::{Array, Callable, Global, Resource, Str, Throws, True, Value, View, builtin};
use sengi_files::Stream;
use sengi_files::wrapper::Opened;

use crate::diagnostics::{Diagnostic, Level};
use crate::options::{LIBXML_NONET, Options};
use crate::uri;

static CONTEXT: Global<RefCell<Option<Resource>>> = Global::new(RefCell::new(None));
static LOADER: Global<RefCell<Option<Callable>>> = Global::new(RefCell::new(None));
static IS_LOADING_DISABLED: Global<Cell<bool>> = Global::new(Cell::new(false));

/// The name by which streams know a URI. Only a URI with the scheme `file`, or none, has escapes.
fn stream_name(url: &[u8]) -> Throws<Option<Str>> {
    if memchr::memmem::find(url, b"%00").is_some() {
        return warning("URI must not contain percent-encoded NUL bytes").map(|()| None);
    }
    let url = url.strip_prefix(b"file://localhost").unwrap_or(url);
    let is_local = uri::scheme(url).is_none_or(|scheme| scheme == b"file");
    Ok(Some(if is_local && uri::is_valid(url) { uri::unescape(url).into() } else { url.into() }))
}

/// Opens something to read. A missing file is not worth a warning here.
pub fn open(url: &[u8]) -> Throws<Option<Opened>> {
    let Some(name) = stream_name(url)?.filter(|name| !name.is_empty() && !IS_LOADING_DISABLED.get()) else {
        return Ok(None);
    };
    let is_file = uri::scheme(&name).is_none_or(|scheme| scheme == b"file");
    let is_forbidden = || !sengi_core::basedir::allows(name.strip_prefix(b"file://").unwrap_or(&name));
    if is_file && (is_forbidden() || sengi_files::status::quietly(&name)?.is_none()) {
        return Ok(None);
    }
    let context = CONTEXT.borrow().clone();
    sengi_files::open(&name, b"rb", false, context.as_ref())
}

pub fn create(url: &[u8]) -> Throws<Option<Opened>> {
    let Some(name) = stream_name(url)? else { return Ok(None) };
    let name = if uri::scheme(url).is_none() { url.into() } else { name };
    let context = CONTEXT.borrow().clone();
    sengi_files::open(&name, b"wb", false, context.as_ref())
}

/// Gives how many bytes it wrote.
pub fn write(url: &[u8], bytes: &[u8]) -> Throws<Option<usize>> {
    let Some(opened) = create(url)? else { return Ok(None) };
    let written = opened.stream.write(bytes)?;
    opened.stream.flush()?;
    Ok(written.filter(|&written| written == bytes.len()))
}

/// All of a file, or nothing and no complaint.
pub fn read_quietly(url: &[u8]) -> Throws<Option<Str>> {
    open(url)?.map(|opened| opened.stream.read_all(usize::MAX)).transpose()
}

fn report_unreadable(url: &[u8]) -> Throws<()> {
    let url = Str::from(url);
    let message = format_args!("failed to load \"{url}\": No such file or directory");
    let diagnostic = Diagnostic::new(Level::Warning, 1524, message);
    if diagnostic.record() { Ok(()) } else { warning(format_args!("I/O warning : {}", diagnostic.message)) }
}

/// What the program's loader is told of the document that asks.
#[derive(Default)]
pub struct Request {
    pub public_id: Option<Str>,
    pub directory: Option<Str>,
    pub doctype: Option<Str>,
    pub subset_system_id: Option<Str>,
    pub subset_public_id: Option<Str>,
    pub options: Options,
    /// The document and the line that ask, while one is being parsed.
    pub place: Option<(Option<Str>, u32)>,
}

/// A document, an entity, a DTD or a schema.
pub fn load(url: &Str, request: Request) -> Throws<Option<Str>> {
    let loader = LOADER.borrow().clone();
    let Some(loader) = loader else { return load_directly(url, request.options) };
    let mut context = Array::new();
    context.insert("directory", request.directory);
    context.insert("intSubName", request.doctype);
    context.insert("extSubURI", request.subset_system_id);
    context.insert("extSubSystem", request.subset_public_id);
    let answer = loader.call([request.public_id.clone().into(), url.into(), context.into()])?;
    match answer.view() {
        View::Resource(resource) => match resource.state::<Stream>() {
            Some(stream) => stream.read_all(usize::MAX).map(Some),
            None => Err(type_error(format_args!(
                "The user entity loader callback \"{}\" has returned a resource, but it is not a stream",
                loader.function().qualified_name()
            ))),
        },
        View::Null => {
            let message = match request.public_id {
                Some(id) => format!("Failed to load external entity \"{id}\""),
                None => "Failed to load external entity because the resolver function returned null".into(),
            };
            let diagnostic = Diagnostic::new(Level::Error, 1, message);
            match request.place {
                Some((file, line)) => Diagnostic { file, line, ..diagnostic }.report_briefly(request.options)?,
                None => diagnostic.report()?,
            }
            Ok(None)
        }
        _ => load_directly(&answer.to_str()?, request.options),
    }
}

fn load_directly(url: &Str, options: Options) -> Throws<Option<Str>> {
    let is_remote = |scheme: &[u8]| matches!(&scheme.to_ascii_lowercase()[..], b"http" | b"https" | b"ftp" | b"ftps");
    if options.has(LIBXML_NONET) && uri::scheme(url).is_some_and(is_remote) {
        let message = format_args!("failed to load \"{url}\": Attempt to load network entity");
        return Diagnostic::new(Level::Error, 1543, message).report().map(|()| None);
    }
    let bytes = read_quietly(url)?;
    if bytes.is_none() {
        report_unreadable(url)?;
    }
    Ok(bytes)
}

#[builtin]
fn libxml_set_streams_context(context: &Resource) -> Throws<()> {
    if context.type_name() != "stream-context" {
        return Err(type_error(
            "libxml_set_streams_context(): supplied resource is not a valid Stream-Context resource",
        ));
    }
    CONTEXT.replace(Some(context.clone()));
    Ok(())
}

#[builtin(deprecated = "since 8.0, as external entity loading is disabled by default")]
fn libxml_disable_entity_loader(#[default(true)] disable: bool) -> bool {
    IS_LOADING_DISABLED.replace(disable)
}

#[builtin]
fn libxml_set_external_entity_loader(resolver_function: Option<&Callable>) -> True {
    LOADER.replace(resolver_function.cloned());
    True
}

#[builtin(returns = "?callable")]
fn libxml_get_external_entity_loader() -> Value {
    LOADER.borrow().as_ref().map(Callable::to_value).into()
}
