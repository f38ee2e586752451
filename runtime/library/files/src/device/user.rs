//! Streams and directories that an object of the program's own implements.

use std::cell::Cell;

use sengi_core::error::{is_pending, warning};
use sengi_core::{Object, Str, Throws, Value};

use super::{Device, Progress};
use crate::refuse;
use crate::status::Status;

/// An object of a class that was registered as a stream wrapper.
pub struct Handler(pub Object);

impl Handler {
    pub fn has(&self, method: &str) -> bool {
        self.0.class().method(method.as_bytes()).or(self.0.class().method(b"__call")).is_some()
    }

    /// `None` if the class has no such method.
    pub fn try_call<const N: usize>(&self, method: &str, arguments: [Value; N]) -> Throws<Option<Value>> {
        self.has(method).then(|| self.0.call_method(method, arguments)).transpose()
    }

    /// Warns if the class has no such method.
    pub fn call<const N: usize>(&self, method: &str, arguments: [Value; N]) -> Throws<Option<Value>> {
        match self.try_call(method, arguments)? {
            None => refuse(format_args!("{}::{method} is not implemented!", self.0.class().name())),
            result => Ok(result),
        }
    }

    /// Whether the method answers `true`.
    pub fn confirms<const N: usize>(&self, method: &str, arguments: [Value; N]) -> Throws<bool> {
        Ok(self.call(method, arguments)?.and_then(|answer| answer.as_bool()) == Some(true))
    }

    pub fn status<const N: usize>(&self, method: &str, arguments: [Value; N]) -> Throws<Option<Status>> {
        self.call(method, arguments)?.and_then(Value::into_array).map(|fields| Status::from_array(&fields)).transpose()
    }

    /// Calls a method from a `Drop`. What it throws stays pending.
    fn finish(&self, method: &str) {
        if !is_pending() {
            self.try_call(method, []).ok();
        }
    }
}

pub struct UserStream {
    pub handler: Handler,
    is_seekable: Cell<bool>,
    is_unflushed: Cell<bool>,
}

impl UserStream {
    pub fn new(handler: Handler) -> UserStream {
        UserStream { handler, is_seekable: true.into(), is_unflushed: false.into() }
    }
}

impl Device for UserStream {
    fn kind(&self) -> &'static str {
        "user-space"
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        let result = self.handler.try_call("stream_read", [limit.into()])?;
        let Some(result) = result.filter(|result| result.as_bool() != Some(false)) else {
            return Ok(Progress::failed(false));
        };
        let bytes = result.to_str()?;
        if bytes.len() > limit {
            let (class, read, excess) = (self.handler.0.class().name(), bytes.len(), bytes.len() - limit);
            warning(format_args!(
                "{class}::stream_read - read {excess} bytes more data than requested ({read} read, {limit} max) \
                 - excess data will be lost"
            ))?;
        }
        into.extend_from_slice(&bytes[..bytes.len().min(limit)]);
        Ok(Progress::new(self.is_at_end()?))
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        self.is_unflushed.set(true);
        let result = self.handler.call("stream_write", [bytes.into()])?;
        let Some(result) = result.filter(|result| result.as_bool() != Some(false)) else { return Ok(None) };
        let (written, limit) = (usize::try_from(result.to_int()?).ok(), bytes.len());
        if let Some(written) = written.filter(|&written| written > limit) {
            let (class, excess) = (self.handler.0.class().name(), written - limit);
            warning(format_args!(
                "{class}::stream_write wrote {excess} bytes more data than requested ({written} written, {limit} max)"
            ))?;
        }
        Ok(written.map(|written| written.min(limit)))
    }

    fn is_at_end(&self) -> Throws<bool> {
        let class = self.handler.0.class().name();
        match self.handler.try_call("stream_eof", [])? {
            Some(answer) => answer.to_bool(),
            None => warning(format_args!("{class}::stream_eof is not implemented! Assuming EOF")).map(|()| true),
        }
    }

    fn is_seekable(&self) -> bool {
        self.is_seekable.get()
    }

    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        let answer = self.handler.try_call("stream_seek", [offset.into(), whence.into()])?;
        self.is_seekable.set(answer.is_some());
        if !answer.is_some_and(|answer| answer.is_truthy()) {
            return Ok(None);
        }
        Ok(self.handler.call("stream_tell", [])?.and_then(|position| position.as_int()))
    }

    fn flush(&self) -> Throws<bool> {
        self.is_unflushed.set(false);
        Ok(self.handler.try_call("stream_flush", [])?.is_some_and(|answer| answer.is_truthy()))
    }

    fn truncate(&self, size: u64) -> Throws<bool> {
        let class = self.handler.0.class().name();
        match self.handler.try_call("stream_truncate", [(size as i64).into()])?.map(|answer| answer.as_bool()) {
            None => refuse("Can't truncate this stream!"),
            Some(None) => refuse(format_args!("{class}::stream_truncate did not return a boolean!")),
            Some(Some(answer)) => Ok(answer),
        }
    }

    fn status(&self) -> Throws<Option<Status>> {
        self.handler.status("stream_stat", [])
    }
}

impl Drop for UserStream {
    fn drop(&mut self) {
        if self.is_unflushed.get() {
            self.handler.finish("stream_flush");
        }
        self.handler.finish("stream_close");
    }
}

pub struct UserDirectory(pub Handler);

impl UserDirectory {
    pub fn next_name(&self) -> Throws<Option<Str>> {
        let name = self.0.call("dir_readdir", [])?.filter(|name| name.as_bool().is_none());
        name.map(|name| name.to_str()).transpose()
    }
}

impl Device for UserDirectory {
    fn kind(&self) -> &'static str {
        "user-space-dir"
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, _offset: i64, _whence: i64) -> Throws<Option<i64>> {
        self.0.try_call("dir_rewinddir", []).map(|_| Some(0))
    }
}

impl Drop for UserDirectory {
    fn drop(&mut self) {
        self.0.finish("dir_closedir");
    }
}
