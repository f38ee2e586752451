//! Where a writer's bytes go: to memory or to a stream.

use std::cell::RefCell;

use sengi_core::error::{argument_error, error, warning};
use sengi_core::{Class, Native, Object, OrFalse, Resource, Str, Throws, Value, builtin};
use sengi_ext_libxml::{resources, uri};
use sengi_files::Stream;

use crate::writer::Writer;

/// How much waits before it is written to a stream. Programs that mix in other output see this size.
const BUFFER_SIZE: usize = 4000;

#[derive(Default)]
struct Output {
    writer: RefCell<Writer>,
    stream: RefCell<Option<Resource>>,
}

impl Native for Output {}

impl Drop for Output {
    fn drop(&mut self) {
        // An exception from a wrapper stays pending.
        _ = self.flush();
    }
}

impl Output {
    fn take(&self) -> Vec<u8> {
        let mut writer = self.writer.borrow_mut();
        let text = std::mem::take(&mut writer.out);
        if let Some(encoding) = writer.encoding { encoding.encode(text) } else { text }
    }

    /// Gives how many bytes have gone to the stream, unless that has failed.
    fn flush(&self) -> Throws<Option<usize>> {
        let resource = self.stream.borrow().clone();
        let Some(resource) = resource else { return Ok(Some(0)) };
        match (self.take(), resource.state::<Stream>()) {
            (bytes, _) if bytes.is_empty() => Ok(Some(0)),
            (bytes, Some(stream)) => stream.write(&bytes),
            _ => Ok(None),
        }
    }
}

fn output(object: &Object) -> Throws<&Output> {
    object.native().ok_or_else(|| error("Invalid or uninitialized XMLWriter object"))
}

/// Says whether the step was allowed, and could be written.
pub fn write(object: &Object, step: impl FnOnce(&mut Writer) -> Option<()>) -> Throws<bool> {
    let output = output(object)?;
    let is_allowed = step(&mut output.writer.borrow_mut()).is_some();
    let is_full = output.writer.borrow().out.len() >= BUFFER_SIZE;
    Ok((!is_full || output.flush()?.is_some()) && is_allowed)
}

pub fn flush(object: &Object) -> Throws<Option<usize>> {
    output(object)?.flush()
}

fn attach(object: &Object, stream: Option<Resource>) -> Throws<Object> {
    let output = object.native_or(Output::default);
    output.flush()?;
    output.writer.take();
    output.stream.replace(stream);
    Ok(object.clone())
}

fn is_resolvable(url: &[u8]) -> Throws<bool> {
    if url.is_empty() || url.contains(&0) {
        return Err(argument_error(
            1,
            if url.is_empty() { "must not be empty" } else { "must not contain any null bytes" },
        ));
    }
    let path = url.strip_prefix(b"file://localhost").or(url.strip_prefix(b"file://")).unwrap_or(url);
    let directory = uri::directory(path);
    let exists = || directory.is_empty() || sengi_files::status::of_path(directory, true).is_some();
    Ok(uri::scheme(path).is_some() || (!matches!(path, b"" | b"/") && exists()))
}

fn open(url: &[u8]) -> Throws<Option<Resource>> {
    if !is_resolvable(url)? {
        return warning("Unable to resolve file path").map(|()| None);
    }
    Ok(resources::create(url)?.map(|opened| opened.resource))
}

#[builtin(returns = "XMLWriter|false")]
fn xmlwriter_open_uri(uri: &[u8]) -> Throws<OrFalse<Object>> {
    open(uri)?
        .map(|stream| attach(&Class::builtin("XMLWriter").instantiate_builtin(), Some(stream)))
        .transpose()
        .map(OrFalse)
}

#[builtin(returns = "XMLWriter|false")]
fn xmlwriter_open_memory() -> Throws<OrFalse<Object>> {
    attach(&Class::builtin("XMLWriter").instantiate_builtin(), None).map(OrFalse::some)
}

#[builtin(hidden)]
fn xmlwriter_attach_uri(object: &Object, uri: &[u8]) -> Throws<bool> {
    open(uri)?.map_or(Ok(false), |stream| attach(object, Some(stream)).map(|_| true))
}

#[builtin(hidden)]
fn xmlwriter_attach_memory(object: &Object) -> Throws<bool> {
    attach(object, None).map(|_| true)
}

#[builtin(hidden)]
fn xmlwriter_to_uri(object: &Object, uri: &[u8]) -> Throws<Object> {
    if !is_resolvable(uri)? {
        return Err(argument_error(1, "must resolve to a valid file path"));
    }
    attach(object, Some(open(uri)?.ok_or_else(|| error("Could not construct libxml writer"))?))
}

#[builtin(hidden)]
fn xmlwriter_to_memory(object: &Object) -> Throws<Object> {
    attach(object, None)
}

#[builtin(hidden)]
fn xmlwriter_to_stream(object: &Object, stream: &Value) -> Throws<Object> {
    let stream = stream.as_resource().ok_or_else(|| sengi_core::error::argument_mismatch(1, "resource", stream))?;
    Stream::supplied(stream)?;
    attach(object, Some(stream.clone()))
}

#[builtin]
fn xmlwriter_output_memory(#[php("XMLWriter")] writer: &Object, #[default(true)] flush: bool) -> Throws<Str> {
    let output = output(writer)?;
    if output.stream.borrow().is_some() {
        return Ok(Str::default());
    }
    let kept = if flush { Vec::new() } else { output.writer.borrow().out.clone() };
    let bytes = output.take();
    output.writer.borrow_mut().out = kept;
    Ok(bytes.into())
}

#[builtin(returns = "string|int")]
fn xmlwriter_flush(#[php("XMLWriter")] writer: &Object, #[default(true)] empty: bool) -> Throws<Value> {
    if output(writer)?.stream.borrow().is_none() {
        return xmlwriter_output_memory(writer, empty).map(Value::from);
    }
    Ok(flush(writer)?.map_or(-1, |written| written as i64).into())
}
