//! The `ob_` functions, over the core's stack of output buffers.

mod rewriter;

use sengi_core::error::{check_pending, notice};
use sengi_core::output::buffers::{
    self, Buffer, Handler, PHP_OUTPUT_HANDLER_CLEANABLE, PHP_OUTPUT_HANDLER_FLUSHABLE, PHP_OUTPUT_HANDLER_REMOVABLE,
    PHP_OUTPUT_HANDLER_STDFLAGS,
};
use sengi_core::{Array, OrFalse, Str, Throws, Value, builtin};

/// Something to do to the innermost buffer, with the words for when it cannot be done.
struct Operation {
    run: fn(),
    permission: i64,
    without_buffer: &'static str,
    verb: &'static str,
}

const FLUSH: Operation = Operation {
    run: buffers::flush,
    permission: PHP_OUTPUT_HANDLER_FLUSHABLE,
    without_buffer: "Failed to flush buffer. No buffer to flush",
    verb: "flush",
};

const CLEAN: Operation = Operation {
    run: buffers::clean,
    permission: PHP_OUTPUT_HANDLER_CLEANABLE,
    without_buffer: "Failed to delete buffer. No buffer to delete",
    verb: "delete",
};

const SEND: Operation = Operation {
    run: buffers::end_and_flush,
    permission: PHP_OUTPUT_HANDLER_REMOVABLE,
    without_buffer: "Failed to delete and flush buffer. No buffer to delete or flush",
    verb: "send",
};

const DISCARD: Operation =
    Operation { run: buffers::end_and_clean, permission: PHP_OUTPUT_HANDLER_REMOVABLE, verb: "discard", ..CLEAN };

fn refuse(verb: &str, buffer: &Buffer) -> Throws<()> {
    notice(format_args!("Failed to {verb} buffer of {} ({})", buffer.name, buffers::level() - 1))
}

impl Operation {
    fn perform(&self) -> Throws<bool> {
        match buffers::top() {
            None => return notice(self.without_buffer).map(|()| false),
            Some(buffer) if buffer.flags & self.permission == 0 => return refuse(self.verb, &buffer).map(|()| false),
            Some(buffer) => drop(buffer),
        }
        (self.run)();
        check_pending().map(|()| true)
    }

    /// Ends the buffer and gives what it held.
    fn perform_and_get(&self) -> Throws<OrFalse<Str>> {
        let buffer = buffers::top();
        if let (false, Some(buffer)) = (self.perform()?, &buffer) {
            refuse("delete", buffer)?;
        }
        Ok(buffer.map(|buffer| buffer.contents).into())
    }
}

#[builtin(reads_caller)]
fn ob_start(
    #[default(null)]
    #[shown("")]
    callback: &Value,
    #[default(0)] chunk_size: i64,
    #[default(PHP_OUTPUT_HANDLER_STDFLAGS)] flags: i64,
) -> Throws<bool> {
    buffers::start_with_callback(callback, chunk_size.max(0) as usize, flags & !0xF00F)
}

#[builtin]
fn ob_flush() -> Throws<bool> {
    FLUSH.perform()
}

#[builtin]
fn ob_clean() -> Throws<bool> {
    CLEAN.perform()
}

#[builtin]
fn ob_end_flush() -> Throws<bool> {
    SEND.perform()
}

#[builtin]
fn ob_end_clean() -> Throws<bool> {
    DISCARD.perform()
}

#[builtin]
fn ob_get_flush() -> Throws<OrFalse<Str>> {
    SEND.perform_and_get()
}

#[builtin]
fn ob_get_clean() -> Throws<OrFalse<Str>> {
    if buffers::level() == 0 { Ok(OrFalse::FALSE) } else { DISCARD.perform_and_get() }
}

#[builtin]
fn ob_get_contents() -> OrFalse<Str> {
    buffers::top().map(|buffer| buffer.contents).into()
}

#[builtin]
fn ob_get_length() -> OrFalse<usize> {
    buffers::top().map(|buffer| buffer.contents.len()).into()
}

#[builtin]
fn ob_get_level() -> usize {
    buffers::level()
}

#[builtin]
fn ob_list_handlers() -> Array {
    Array::list(buffers::all().into_iter().map(|buffer| buffer.name))
}

fn describe((level, buffer): (usize, Buffer)) -> Array {
    let is_user = i64::from(matches!(buffer.handler, Handler::User(_)));
    let step = if buffer.chunk_size > 0 { buffer.chunk_size.next_multiple_of(4096) } else { 16384 };
    let is_disabled = buffer.flags & buffers::PHP_OUTPUT_HANDLER_DISABLED != 0;
    let size = if is_disabled { 0 } else { (buffer.contents.len() + 1).next_multiple_of(step) };
    let fields: [(_, Value); 7] = [
        ("name", buffer.name.into()),
        ("type", is_user.into()),
        ("flags", (buffer.flags | is_user).into()),
        ("level", level.into()),
        ("chunk_size", buffer.chunk_size.into()),
        ("buffer_size", size.into()),
        ("buffer_used", buffer.contents.len().into()),
    ];
    fields.into_iter().collect()
}

#[builtin]
fn ob_get_status(#[default(false)] full_status: bool) -> Array {
    let mut statuses = buffers::all().into_iter().enumerate().map(describe);
    if full_status { Array::list(statuses) } else { statuses.next_back().unwrap_or_default() }
}

/// What has left the buffers has reached the system already, so there is nothing to switch.
#[builtin]
fn ob_implicit_flush(#[default(true)] _enable: bool) {}

/// Nor is there anything to flush.
#[builtin]
fn flush() {
    sengi_core::output::flush();
}
