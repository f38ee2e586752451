//! Compresses a program's output for a client that accepts that.

use std::cell::{Cell, RefCell};

use sengi_core::output::buffers::{
    self, Handler, PHP_OUTPUT_HANDLER_CLEAN, PHP_OUTPUT_HANDLER_FINAL, PHP_OUTPUT_HANDLER_FLUSH,
    PHP_OUTPUT_HANDLER_START, PHP_OUTPUT_HANDLER_STDFLAGS,
};
use sengi_core::setting::{self, Setting};
use sengi_core::{Global, OrFalse, Str, Throws, Value, builtin, output, scope, settings};
use sengi_files::refuse;
use sengi_libz::{Deflater, Flush, Tuning, window};

use crate::call;

const BUFFER_NAME: &str = "zlib output compression";
const DEFAULT_CHUNK_SIZE: usize = 0x4000;

settings! {
    COMPRESSION = Setting::new("zlib.output_compression", "0").validated(switch);
    LEVEL = Setting::new("zlib.output_compression_level", "-1");
    HANDLER = Setting::new("zlib.output_handler", "").validated(|_| may_change("zlib.output_handler"));
}

#[derive(Clone, Copy)]
struct Coding {
    name: &'static str,
    window: i32,
}

/// What the client was found to accept.
static CODING: Global<Cell<Option<Coding>>> = Global::new(Cell::new(None));
static DEFLATER: Global<RefCell<Option<Deflater>>> = Global::new(RefCell::new(None));

fn negotiate() -> Option<Coding> {
    if CODING.get().is_none() {
        let accepted = scope::read_superglobal("_SERVER").as_array()?.get("HTTP_ACCEPT_ENCODING")?.into_str()?;
        let codings = [Coding { name: "gzip", window: window::GZIP }, Coding { name: "deflate", window: window::ZLIB }];
        CODING.set(codings.into_iter().find(|coding| String::from_utf8_lossy(&accepted).contains(coding.name)));
    }
    CODING.get()
}

fn may_change(setting: &str) -> Throws<bool> {
    if output::has_started() {
        refuse(format_args!("Cannot change {setting} - headers already sent"))
    } else {
        Ok(true)
    }
}

fn has_buffer() -> bool {
    buffers::all().iter().any(|buffer| buffer.name == *BUFFER_NAME)
}

/// The value is a switch, or else the size of the buffer.
fn switch(value: &[u8]) -> Throws<bool> {
    if !may_change("zlib.output_compression")? {
        return Ok(false);
    }
    let size = setting::quantity(value);
    if (size != 0 || setting::is_on(value)) && !has_buffer() && negotiate().is_some() {
        let chunk_size = if size > 1 { size as usize } else { DEFAULT_CHUNK_SIZE };
        buffers::start(Handler::Native(handle), BUFFER_NAME.into(), chunk_size, PHP_OUTPUT_HANDLER_STDFLAGS);
        if !HANDLER.text().is_empty() {
            buffers::start_with_callback(&HANDLER.text().into(), chunk_size, PHP_OUTPUT_HANDLER_STDFLAGS)?;
        }
    }
    Ok(true)
}

fn handle(contents: &Str, operation: i64) -> Str {
    if operation & PHP_OUTPUT_HANDLER_START != 0 && !COMPRESSION.is_on() {
        return contents.clone();
    }
    // What an error handler throws stays pending.
    compress(contents, operation).ok().flatten().map_or_else(|| contents.clone(), Str::from)
}

/// `None` if the output is to stay as it is.
fn compress(data: &[u8], operation: i64) -> Throws<Option<Vec<u8>>> {
    let Some(coding) = negotiate() else { return Ok(None) };
    let has = |flag: i64| operation & flag != 0;
    if has(PHP_OUTPUT_HANDLER_START) {
        let is_discarded = has(PHP_OUTPUT_HANDLER_CLEAN) && has(PHP_OUTPUT_HANDLER_FINAL);
        if is_discarded || output::has_started() {
            return Ok(None);
        }
        DEFLATER.replace(Deflater::new(Tuning::new(LEVEL.int() as i32, coding.window)));
        if DEFLATER.borrow().is_some() {
            call("header", [format!("Content-Encoding: {}", coding.name).into()])?;
            call("header", ["Vary: Accept-Encoding".into(), Value::FALSE])?;
        }
    }
    let Some(mut deflater) = DEFLATER.take() else { return Ok(None) };
    let mut output = Vec::new();
    if !has(PHP_OUTPUT_HANDLER_CLEAN) {
        let flush = if has(PHP_OUTPUT_HANDLER_FLUSH) { Flush::Full } else { Flush::Sync };
        deflater.deflate(data, if has(PHP_OUTPUT_HANDLER_FINAL) { Flush::Finish } else { flush }, &mut output);
    }
    DEFLATER.replace((!has(PHP_OUTPUT_HANDLER_FINAL)).then_some(deflater));
    Ok(Some(output))
}

#[builtin]
fn ob_gzhandler(data: &[u8], flags: i64) -> Throws<OrFalse<Vec<u8>>> {
    // A client would only undo one of two compressions.
    if has_buffer() && COMPRESSION.is_on() { Ok(OrFalse::FALSE) } else { compress(data, flags).map(OrFalse) }
}

#[builtin]
fn zlib_get_coding_type() -> OrFalse<&'static str> {
    CODING.get().map(|coding| coding.name).into()
}
