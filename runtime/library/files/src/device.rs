//! What a stream reads from and writes to.

pub mod descriptor;
pub mod listing;
pub mod memory;
pub mod temporary;
pub mod user;

use std::any::Any;
use std::fs::File;
use std::time::Duration;

use sengi_core::error::{check_pending, notice};
use sengi_core::{Array, Throws, constants, output};

use crate::refuse;
use crate::status::Status;

constants! {
    pub const SEEK_SET: i64 = 0;
    pub const SEEK_CUR: i64 = 1;
    pub const SEEK_END: i64 = 2;
}

/// How a read went.
#[derive(Clone, Copy)]
pub struct Progress {
    pub has_failed: bool,
    pub is_at_end: bool,
}

impl Progress {
    pub fn new(is_at_end: bool) -> Progress {
        Progress { has_failed: false, is_at_end }
    }

    pub fn failed(is_at_end: bool) -> Progress {
        Progress { has_failed: true, is_at_end }
    }
}

fn not_writable() -> Throws<Option<usize>> {
    notice("Stream is not writable").map(|()| None)
}

/// Methods take `&self`, because any of them may warn and so run PHP code that uses the same stream.
pub trait Device: Any {
    /// The `stream_type` of `stream_get_meta_data`.
    fn kind(&self) -> &'static str;

    /// Appends up to `limit` bytes.
    fn read(&self, _into: &mut Vec<u8>, _limit: usize) -> Throws<Progress> {
        Ok(Progress::failed(true))
    }

    /// How many of the bytes were taken.
    fn write(&self, _bytes: &[u8]) -> Throws<Option<usize>> {
        not_writable()
    }

    /// Whether a short read is followed by another, which only suits what never makes a reader wait.
    fn fills_reads(&self) -> bool {
        false
    }

    /// Whether it is worth reading more than was asked for.
    fn reads_ahead(&self) -> bool {
        true
    }

    /// Asks about the end, where a device can tell without reading.
    fn is_at_end(&self) -> Throws<bool> {
        Ok(false)
    }

    fn is_seekable(&self) -> bool {
        false
    }

    /// The new position.
    fn seek(&self, _offset: i64, _whence: i64) -> Throws<Option<i64>> {
        Ok(None)
    }

    fn flush(&self) -> Throws<bool> {
        Ok(true)
    }

    fn truncate(&self, _size: u64) -> Throws<bool> {
        refuse("Can't truncate this stream!")
    }

    fn status(&self) -> Throws<Option<Status>> {
        Ok(None)
    }

    fn file(&self) -> Option<&File> {
        None
    }

    fn is_lockable(&self) -> bool {
        self.file().is_some()
    }

    /// Whether it holds bytes that waiting on its [`file`](Device::file) would not show.
    fn has_pending(&self) -> bool {
        false
    }

    /// Limits how long a read or a write may wait, and says whether the device has such a limit.
    fn set_timeout(&self, _limit: Option<Duration>) -> bool {
        false
    }

    /// Moves the contents to a [`file`](Device::file), if the device can do that.
    fn become_file(&self) -> Throws<()> {
        Ok(())
    }

    /// What `stream_get_meta_data` starts with, if that is not the usual.
    fn metadata(&self) -> Option<Array> {
        None
    }
}

/// `php://output`.
pub struct Output;

impl Device for Output {
    fn kind(&self) -> &'static str {
        "Output"
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        output::write(bytes);
        check_pending().map(|()| Some(bytes.len()))
    }
}
