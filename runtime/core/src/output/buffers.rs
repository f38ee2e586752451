//! The stack of output buffers. Checking a buffer's flags, and the notices about them, is for the `ob_` functions.

use std::cell::{Cell, RefCell};

use crate::error::{deprecated, fatal, notice, pending, warning};
use crate::setting::Setting;
use crate::{Callable, Global, Str, Throws, Value, stack};

crate::constants! {
    pub const PHP_OUTPUT_HANDLER_START: i64 = 1;
    pub const PHP_OUTPUT_HANDLER_WRITE: i64 = 0;
    pub const PHP_OUTPUT_HANDLER_FLUSH: i64 = 4;
    pub const PHP_OUTPUT_HANDLER_CLEAN: i64 = 2;
    pub const PHP_OUTPUT_HANDLER_FINAL: i64 = 8;
    pub const PHP_OUTPUT_HANDLER_CONT: i64 = 0;
    pub const PHP_OUTPUT_HANDLER_END: i64 = 8;
    pub const PHP_OUTPUT_HANDLER_CLEANABLE: i64 = 16;
    pub const PHP_OUTPUT_HANDLER_FLUSHABLE: i64 = 32;
    pub const PHP_OUTPUT_HANDLER_REMOVABLE: i64 = 64;
    pub const PHP_OUTPUT_HANDLER_STDFLAGS: i64 = 112;
    pub const PHP_OUTPUT_HANDLER_STARTED: i64 = 4096;
    pub const PHP_OUTPUT_HANDLER_DISABLED: i64 = 8192;
    pub const PHP_OUTPUT_HANDLER_PROCESSED: i64 = 16384;
}

crate::settings! {
    OUTPUT_BUFFERING = Setting::new("output_buffering", "0").per_directory();
    OUTPUT_HANDLER = Setting::unset("output_handler").per_directory();
}

/// What a buffer's contents go through as they leave it.
#[derive(Clone)]
pub enum Handler {
    Unchanged,
    User(Callable),
    /// It gets the contents and the `PHP_OUTPUT_HANDLER_` flags of the operation.
    Native(fn(&Str, i64) -> Str),
}

#[derive(Clone)]
pub struct Buffer {
    pub contents: Str,
    pub handler: Handler,
    pub name: Str,
    pub chunk_size: usize,
    pub flags: i64,
}

static BUFFERS: Global<RefCell<Vec<Buffer>>> = Global::new(RefCell::new(Vec::new()));
static HANDLER_HAS_WRITTEN: Global<Cell<bool>> = Global::new(Cell::new(false));
static IN_HANDLER: Global<Cell<bool>> = Global::new(Cell::new(false));

#[inline]
pub fn level() -> usize {
    BUFFERS.borrow().len()
}

/// A copy of each buffer, outermost first.
pub fn all() -> Vec<Buffer> {
    BUFFERS.borrow().clone()
}

/// A copy of the innermost buffer.
pub fn top() -> Option<Buffer> {
    BUFFERS.borrow().last().cloned()
}

pub fn start(handler: Handler, name: Str, chunk_size: usize, flags: i64) {
    refuse_in_handler();
    BUFFERS.borrow_mut().push(Buffer { contents: Str::default(), handler, name, chunk_size, flags });
}

/// Starts a buffer whose handler is a callable or null, or says why it cannot.
pub fn start_with_callback(callback: &Value, chunk_size: usize, flags: i64) -> Throws<bool> {
    if callback.is_null() {
        start(Handler::Unchanged, "default output handler".into(), chunk_size, flags);
        return Ok(true);
    }
    match Callable::resolve(callback)? {
        Ok(handler) => start(Handler::User(handler), Callable::name_of(callback)?, chunk_size, flags),
        Err(why) => {
            warning(why)?;
            notice("Failed to create buffer")?;
            return Ok(false);
        }
    }
    Ok(true)
}

/// Starts the buffer that the settings ask for.
pub(crate) fn start_configured() -> Throws<()> {
    let (handler, size) = (OUTPUT_HANDLER.text(), OUTPUT_BUFFERING.int());
    if !handler.is_empty() {
        start_with_callback(&handler.into(), 0, PHP_OUTPUT_HANDLER_STDFLAGS)?;
    } else if size != 0 {
        // 1 only means "on".
        let chunk_size = if size > 1 { size as usize } else { 0 };
        start_with_callback(&Value::NULL, chunk_size, PHP_OUTPUT_HANDLER_STDFLAGS)?;
    }
    Ok(())
}

/// Passes the innermost buffer's contents on.
pub fn flush() {
    if let Some(index) = level().checked_sub(1) {
        write_below(index, &process(index, PHP_OUTPUT_HANDLER_FLUSH));
    }
}

/// Drops the innermost buffer's contents.
pub fn clean() {
    if let Some(index) = level().checked_sub(1) {
        process(index, PHP_OUTPUT_HANDLER_CLEAN);
    }
}

pub fn end_and_flush() {
    super::write(&end(PHP_OUTPUT_HANDLER_FINAL));
}

pub fn end_and_clean() {
    end(PHP_OUTPUT_HANDLER_FINAL | PHP_OUTPUT_HANDLER_CLEAN);
}

fn end(operation: i64) -> Str {
    let Some(index) = level().checked_sub(1) else { return Str::default() };
    let output = process(index, operation);
    let buffer = BUFFERS.borrow_mut().pop();
    drop(buffer);
    output
}

pub(super) fn write(bytes: &[u8]) {
    if !IN_HANDLER.get() {
        write_below(level(), bytes);
    } else if !bytes.is_empty() {
        HANDLER_HAS_WRITTEN.set(true);
    }
}

fn write_below(level: usize, bytes: &[u8]) {
    let mut buffers = BUFFERS.borrow_mut();
    let is_enabled = |buffer: &Buffer| buffer.flags & PHP_OUTPUT_HANDLER_DISABLED == 0;
    let Some(index) = buffers.iter().take(level).rposition(is_enabled) else {
        // A failure ends the program, which comes back for the buffers.
        drop(buffers);
        return super::send(bytes);
    };
    let mut contents = std::mem::take(&mut buffers[index].contents);
    // Growing can run out of memory, and the report comes through here.
    drop(buffers);
    contents.append(bytes);
    let mut buffers = BUFFERS.borrow_mut();
    let is_full = !bytes.is_empty() && (1..=contents.len()).contains(&buffers[index].chunk_size);
    buffers[index].contents = contents;
    drop(buffers);
    if is_full {
        write_below(index, &process(index, PHP_OUTPUT_HANDLER_WRITE));
    }
}

/// Empties a buffer through its handler, and gives what comes out.
fn process(index: usize, operation: i64) -> Str {
    refuse_in_handler();
    let Buffer { contents, handler, flags, name, .. } = BUFFERS.borrow()[index].clone();
    let operation = operation | if flags & PHP_OUTPUT_HANDLER_STARTED == 0 { PHP_OUTPUT_HANDLER_START } else { 0 };
    let output = match handler {
        _ if flags & PHP_OUTPUT_HANDLER_DISABLED != 0 => return contents,
        Handler::Unchanged => Some(contents.clone()),
        Handler::User(callback) => run(&callback, &contents, operation),
        Handler::Native(convert) => Some(convert(&contents, operation)),
    };
    if HANDLER_HAS_WRITTEN.take() {
        report_writing_handler(index, &name);
    }
    if let Some(buffer) = BUFFERS.borrow_mut().get_mut(index) {
        let outcome = if output.is_some() { PHP_OUTPUT_HANDLER_PROCESSED } else { PHP_OUTPUT_HANDLER_DISABLED };
        buffer.flags |= PHP_OUTPUT_HANDLER_STARTED | outcome;
        buffer.contents = Str::default();
    }
    output.unwrap_or(contents)
}

/// The report passes the buffer by, since it would only come to the same handler.
fn report_writing_handler(index: usize, name: &Str) {
    let toggle = || {
        if let Some(buffer) = BUFFERS.borrow_mut().get_mut(index) {
            buffer.flags ^= PHP_OUTPUT_HANDLER_DISABLED;
        }
    };
    toggle();
    // What an error handler throws stays pending.
    let message = format_args!("Producing output from user output handler {name} is deprecated");
    pending::suspended(|| deprecated(message).ok());
    toggle();
}

/// `None` if the handler fails.
fn run(handler: &Callable, contents: &Str, operation: i64) -> Option<Str> {
    IN_HANDLER.set(true);
    let result = pending::suspended(|| handler.call([contents.into(), Value::from(operation)]).ok());
    // A warning from converting the result is not the handler's doing.
    let has_written = HANDLER_HAS_WRITTEN.get();
    let output = result.and_then(|result| match result.as_bool() {
        Some(is_success) => is_success.then(Str::default),
        None => result.to_str().ok(),
    });
    HANDLER_HAS_WRITTEN.set(has_written);
    IN_HANDLER.set(false);
    output
}

/// Ends the program if an output handler is running.
pub fn refuse_in_handler() {
    if IN_HANDLER.get() {
        abandon_handler();
        fatal(format_args!(
            "{}(): Cannot use output buffering in output buffering display handlers",
            stack::running_name()
        ));
    }
}

/// After a fatal error in a handler, nothing goes through the buffers.
pub(crate) fn abandon_handler() {
    if IN_HANDLER.replace(false) {
        std::mem::forget(BUFFERS.take());
    }
}
