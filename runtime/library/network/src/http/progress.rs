//! Telling a context's `notification` callback how a transfer goes.

use std::cell::Cell;

use sengi_core::value::numeric::leading_int;
use sengi_core::{Callable, Resource, Throws, Value};
use sengi_files::context;

use super::response::{Response, split};
use crate::constants::*;

const FORBIDDEN: i64 = 403;

pub struct Observer {
    callback: Option<Value>,
    received: Cell<usize>,
    expected: Cell<i64>,
}

impl Observer {
    pub(super) fn of(context: Option<&Resource>) -> Observer {
        Observer { callback: context::notification(context), received: 0.into(), expected: 0.into() }
    }

    fn call(&self, event: i64, severity: i64, message: Option<&[u8]>, code: i64, expected: i64) -> Throws<()> {
        let Some(callback) = &self.callback else { return Ok(()) };
        if let Ok(callback) = Callable::resolve(callback)? {
            callback.call([
                event.into(),
                severity.into(),
                message.into(),
                code.into(),
                self.received.get().into(),
                expected.into(),
            ])?;
        }
        Ok(())
    }

    pub(super) fn tell(&self, event: i64, message: Option<&[u8]>) -> Throws<()> {
        let is_about_size =
            matches!(event, STREAM_NOTIFY_FILE_SIZE_IS | STREAM_NOTIFY_PROGRESS | STREAM_NOTIFY_COMPLETED);
        self.call(event, STREAM_NOTIFY_SEVERITY_INFO, message, 0, if is_about_size { self.expected.get() } else { 0 })
    }

    pub(super) fn announce(&self, response: &Response) -> Throws<()> {
        if !response.is_success() {
            let event = if response.code == FORBIDDEN { STREAM_NOTIFY_AUTH_RESULT } else { STREAM_NOTIFY_FAILURE };
            self.call(event, STREAM_NOTIFY_SEVERITY_ERR, Some(&response.status_line), response.code, 0)?;
        }
        for line in &response.lines {
            let Some((name, value)) = split(line) else { continue };
            if name.eq_ignore_ascii_case(b"content-type") {
                self.tell(STREAM_NOTIFY_MIME_TYPE_IS, Some(value))?;
            } else if name.eq_ignore_ascii_case(b"content-length") {
                self.expected.set(leading_int(value));
                self.tell(STREAM_NOTIFY_FILE_SIZE_IS, Some(line))?;
            }
        }
        Ok(())
    }

    /// The body begins, and so much of it came with the headers.
    pub(super) fn start(&self, count: usize) -> Throws<()> {
        self.tell(STREAM_NOTIFY_PROGRESS, None)?;
        self.advance(count)
    }

    pub fn advance(&self, count: usize) -> Throws<()> {
        self.received.set(self.received.get() + count);
        if count > 0 { self.tell(STREAM_NOTIFY_PROGRESS, None) } else { Ok(()) }
    }

    pub fn complete(&self) -> Throws<()> {
        self.tell(STREAM_NOTIFY_COMPLETED, None)
    }
}
