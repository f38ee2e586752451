//! A device with a read buffer, a position and an end-of-file flag.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::error::{argument_type_error, is_pending, notice};
use sengi_core::{Resource, ResourceState, Str, Throws};

use crate::device::{Device, SEEK_CUR, SEEK_SET};
use crate::filter::Chain;
use crate::refuse;

const CHUNK_SIZE: usize = 8192;

/// Bytes that were read from the device, of which those before `start` have been handed out.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    start: usize,
}

pub struct Stream {
    pub(crate) device: Box<dyn Device>,
    pub(crate) mode: Str,
    /// The wrapper's label and the URL, if it was opened by one.
    pub(crate) wrapper: Option<&'static str>,
    pub(crate) url: Option<Str>,
    pub(crate) context: RefCell<Option<Resource>>,
    pub(crate) chunk_size: Cell<usize>,
    pub(crate) read_filters: Chain,
    pub(crate) write_filters: Chain,
    buffer: RefCell<Buffer>,
    position: Cell<i64>,
    has_ended: Cell<bool>,
}

impl ResourceState for Stream {
    fn type_name(&self) -> &'static str {
        "stream"
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !self.write_filters.is_empty() && !is_pending() {
            // What is thrown here stays pending.
            self.write_filters
                .pass(Vec::new(), true)
                .and_then(|held| self.write_unfiltered(&held.unwrap_or_default()))
                .ok();
        }
    }
}

impl Stream {
    pub(crate) fn new(device: impl Device, mode: impl Into<Str>) -> Stream {
        Stream {
            device: Box::new(device),
            mode: mode.into(),
            wrapper: None,
            url: None,
            context: None.into(),
            chunk_size: CHUNK_SIZE.into(),
            read_filters: Chain::default(),
            write_filters: Chain::default(),
            buffer: RefCell::default(),
            position: 0.into(),
            has_ended: false.into(),
        }
    }

    /// The stream behind the argument of that number.
    pub fn of(resource: &Resource, argument: usize) -> Throws<Rc<Stream>> {
        resource.state().ok_or_else(|| argument_type_error(argument, "must be an open stream resource"))
    }

    pub(crate) fn device_as<T: Device>(&self) -> Option<&T> {
        (&*self.device as &dyn Any).downcast_ref()
    }

    pub(crate) fn position(&self) -> i64 {
        self.position.get()
    }

    pub(crate) fn buffered(&self) -> usize {
        self.peek(<[u8]>::len)
    }

    fn peek<R>(&self, look: impl FnOnce(&[u8]) -> R) -> R {
        let buffer = self.buffer.borrow();
        look(&buffer.bytes[buffer.start..])
    }

    pub(crate) fn is_at_end(&self) -> Throws<bool> {
        if self.buffered() == 0 && !self.has_ended.get() {
            self.has_ended.set(self.device.is_at_end()?);
        }
        Ok(self.buffered() == 0 && self.has_ended.get())
    }

    /// Reads from the device once, and says how much came, or `None` for a failure.
    fn fill(&self, limit: usize) -> Throws<Option<usize>> {
        if !self.read_filters.is_empty() {
            return self.fill_through_filters();
        }
        let Buffer { mut bytes, start } = self.buffer.take();
        bytes.drain(..start);
        let before = bytes.len();
        let progress = self.device.read(&mut bytes, limit);
        let count = bytes.len() - before;
        self.buffer.replace(Buffer { bytes, start: 0 });
        let progress = progress?;
        self.has_ended.set(progress.is_at_end);
        Ok((!progress.has_failed).then_some(count))
    }

    /// Reads until the filters give something, or the device has no more.
    fn fill_through_filters(&self) -> Throws<Option<usize>> {
        while !self.has_ended.get() {
            let mut bytes = Vec::new();
            let progress = self.device.read(&mut bytes, self.chunk_size.get())?;
            let is_starved = bytes.is_empty();
            let filtered =
                if progress.has_failed { None } else { self.read_filters.pass(bytes, progress.is_at_end)? };
            self.has_ended.set(progress.is_at_end || filtered.is_none());
            let Some(filtered) = filtered else { return Ok(None) };
            self.supply(&filtered);
            if !filtered.is_empty() || is_starved {
                return Ok(Some(filtered.len()));
            }
        }
        Ok(Some(0))
    }

    /// Adds to the bytes that are ready to be read.
    pub(crate) fn supply(&self, bytes: &[u8]) {
        let mut buffer = self.buffer.borrow_mut();
        let start = std::mem::take(&mut buffer.start);
        buffer.bytes.drain(..start);
        buffer.bytes.extend_from_slice(bytes);
    }

    /// Takes the bytes that are ready, without counting them as read.
    pub(crate) fn withdraw_buffered(&self) -> Vec<u8> {
        let Buffer { mut bytes, start } = self.buffer.take();
        bytes.split_off(start)
    }

    fn skip(&self, count: usize) {
        self.buffer.borrow_mut().start += count;
        self.position.set(self.position.get() + count as i64);
    }

    fn take(&self, limit: usize) -> Str {
        let bytes = self.peek(|bytes| Str::new(&bytes[..limit.min(bytes.len())]));
        self.skip(bytes.len());
        bytes
    }

    /// A large read from a file goes to the device in large pieces.
    fn step_towards(&self, wanted: usize) -> usize {
        let chunk_size = self.chunk_size.get();
        if self.device.fills_reads() { wanted.min(self.buffered()).max(chunk_size) } else { chunk_size }
    }

    /// Up to `limit` bytes. Only a file is sure to give all that it has.
    pub(crate) fn read(&self, limit: usize) -> Throws<Option<Str>> {
        let is_patient = self.device.fills_reads();
        while self.buffered() < limit {
            if self.buffered() > 0 && !is_patient && self.device.file().is_some() {
                break;
            }
            match self.fill(self.step_towards(limit - self.buffered()))? {
                None if self.buffered() == 0 => return Ok(None),
                Some(1..) if is_patient => {}
                _ => break,
            }
        }
        Ok(Some(self.take(limit)))
    }

    /// Everything up to the end, or `limit` bytes of it.
    pub fn read_all(&self, limit: usize) -> Throws<Str> {
        while self.buffered() < limit && matches!(self.fill(self.step_towards(limit))?, Some(1..)) {}
        Ok(self.take(limit))
    }

    /// Buffers bytes until `ending` lies within the first `limit` of them, and says where it starts.
    fn find(&self, ending: &[u8], limit: usize) -> Throws<Option<usize>> {
        let mut searched = 0;
        loop {
            let found = self.peek(|bytes| {
                let window = bytes.get(searched..limit.min(bytes.len()))?;
                match ending {
                    [] => None,
                    [byte] => memchr::memchr(*byte, window),
                    _ => memchr::memmem::find(window, ending),
                }
            });
            if let Some(offset) = found {
                return Ok(Some(searched + offset));
            }
            searched = self.buffered().saturating_sub(ending.len());
            let is_over = self.buffered() >= limit || self.has_ended.get() && !self.device.fills_reads();
            if is_over || !matches!(self.fill(self.chunk_size.get())?, Some(1..)) {
                return Ok(None);
            }
        }
    }

    /// A line with its ending, or `limit` bytes of it.
    pub(crate) fn read_line(&self, limit: usize) -> Throws<Option<Str>> {
        let length = self.find(b"\n", limit)?.map_or(limit, |offset| offset + 1);
        Ok(Some(self.take(length)).filter(|line| !line.is_empty()))
    }

    /// The bytes before `ending`, which is skipped, or `limit` of them.
    pub(crate) fn read_record(&self, ending: &[u8], limit: usize) -> Throws<Option<Str>> {
        if let Some(length) = self.find(ending, limit)? {
            let record = self.take(length);
            self.skip(ending.len());
            return Ok(Some(record));
        }
        let is_complete = self.buffered() >= limit || self.has_ended.get() && self.buffered() > 0;
        Ok(is_complete.then(|| self.take(limit)))
    }

    /// How many bytes were written, or `None` if not even one could be.
    pub fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        if self.write_filters.is_empty() || bytes.is_empty() {
            return self.write_unfiltered(bytes);
        }
        let Some(filtered) = self.write_filters.pass(bytes.to_vec(), false)? else { return Ok(None) };
        Ok(self.write_unfiltered(&filtered)?.map(|_| bytes.len()))
    }

    pub(crate) fn write_unfiltered(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        if bytes.is_empty() {
            return Ok(Some(0));
        }
        if self.mode.as_bytes() == b"r" && self.device.kind() == "RFC2397" {
            return notice("Stream is not writable").map(|()| None);
        }
        if self.device.is_seekable() {
            if self.buffered() > 0 {
                self.device.seek(self.position(), SEEK_SET)?;
            }
            self.discard_buffer();
        }
        let mut written = 0;
        while written < bytes.len() {
            match self.device.write(&bytes[written..])? {
                Some(count @ 1..) => written += count,
                None if written == 0 => return Ok(None),
                _ => break,
            }
        }
        self.position.set(self.position() + written as i64);
        Ok(Some(written))
    }

    fn discard_buffer(&self) {
        let mut buffer = self.buffer.borrow_mut();
        buffer.bytes.clear();
        buffer.start = 0;
    }

    pub(crate) fn seek(&self, offset: i64, whence: i64) -> Throws<bool> {
        let (offset, whence) =
            if whence == SEEK_CUR { (offset.saturating_add(self.position()), SEEK_SET) } else { (offset, whence) };
        let ahead = usize::try_from(offset.saturating_sub(self.position())).ok().filter(|_| whence == SEEK_SET);
        if let Some(ahead) = ahead.filter(|ahead| (1..=self.buffered()).contains(ahead)) {
            self.skip(ahead);
            self.has_ended.set(false);
            return Ok(true);
        }
        if self.device.is_seekable()
            && let Some(position) = self.device.seek(offset, whence)?
        {
            self.discard_buffer();
            self.position.set(position);
            self.has_ended.set(false);
            return Ok(true);
        }
        match ahead {
            _ if self.device.is_seekable() => Ok(false),
            Some(ahead @ 1..) if self.mode.contains(&b'r') && self.device.file().is_some() => {
                Ok(self.read_all(ahead)?.len() == ahead)
            }
            _ => refuse("Stream does not support seeking"),
        }
    }

    /// Moves what is left, or `limit` bytes of it, piece by piece. `None` if `sink` fails.
    pub(crate) fn drain(&self, limit: usize, mut sink: impl FnMut(&[u8]) -> Throws<bool>) -> Throws<Option<usize>> {
        let mut total = 0;
        while total < limit {
            match self.read((limit - total).min(8 * CHUNK_SIZE))? {
                Some(piece) if piece.is_empty() => break,
                Some(piece) if sink(&piece)? => total += piece.len(),
                _ => return Ok(None),
            }
        }
        Ok(Some(total))
    }

    pub(crate) fn copy_to(&self, target: &Stream, limit: usize) -> Throws<Option<usize>> {
        self.drain(limit, |piece| Ok(target.write(piece)? == Some(piece.len())))
    }
}
