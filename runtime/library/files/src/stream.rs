//! A device with a read buffer, a position and an end-of-file flag.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::fs::File;
use std::rc::Rc;

use sengi_core::error::{E_DEPRECATED, argument_type_error, is_pending, report, type_error};
use sengi_core::setting::{self, Setting};
use sengi_core::{Resource, ResourceState, Str, StrBuilder, Throws, Value, settings, stack};

use crate::device::user::UserStream;
use crate::device::{Device, SEEK_CUR, SEEK_SET};
use crate::filter::{Chain, Flush, Verdict};
use crate::refuse;

const CHUNK_SIZE: usize = 8192;
/// Past this, larger reads save next to no calls, and no longer fit the processor's cache.
const LARGEST_STEP: usize = 256 << 10;

settings! {
    pub DETECTS_LINE_ENDS = Setting::new("auto_detect_line_endings", "0").validated(|value| {
        if setting::is_on(value) {
            report(E_DEPRECATED, "auto_detect_line_endings is deprecated")?;
        }
        Ok(true)
    });
}

/// The byte that ends lines in a text, going by its first line, if that is whole.
pub fn detect_line_end(text: &[u8]) -> Option<u8> {
    let first = memchr::memchr2(b'\r', b'\n', text)?;
    Some(if text[first..].starts_with(b"\r\n") { b'\n' } else { text[first] })
}

/// Bytes that were read from the device, of which those before `start` have been handed out.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    start: usize,
}

/// Where a line or a record ends.
enum Ending {
    At(usize),
    Missing,
    /// A filter has failed before it, so what there is must not pass for the last line.
    Unreadable,
}

pub struct Stream {
    pub device: Box<dyn Device>,
    pub mode: Str,
    /// The wrapper's label and the URL, if it was opened by one.
    pub wrapper: Option<&'static str>,
    pub url: RefCell<Option<Str>>,
    pub context: OnceCell<Resource>,
    /// What the wrapper adds to the metadata.
    pub wrapper_data: Option<Value>,
    pub is_persistent: bool,
    pub(crate) chunk_size: Cell<usize>,
    pub(crate) read_filters: Chain,
    pub(crate) write_filters: Chain,
    /// Whether a read of so many bytes may take more from the device.
    pub(crate) reads_ahead: Cell<bool>,
    /// `None` until it has been detected.
    line_end: Cell<Option<u8>>,
    is_finished: Cell<bool>,
    buffer: RefCell<Buffer>,
    position: Cell<i64>,
    has_ended: Cell<bool>,
}

impl ResourceState for Stream {
    fn type_name(&self) -> &'static str {
        if self.is_persistent { "persistent stream" } else { "stream" }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !is_pending() {
            // What is thrown here stays pending.
            self.finish().ok();
        }
    }
}

impl Stream {
    pub fn new(device: impl Device, mode: impl Into<Str>) -> Stream {
        Stream {
            device: Box::new(device),
            mode: mode.into(),
            wrapper: None,
            url: None.into(),
            context: OnceCell::new(),
            wrapper_data: None,
            is_persistent: false,
            chunk_size: CHUNK_SIZE.into(),
            read_filters: Chain::default(),
            write_filters: Chain::default(),
            reads_ahead: true.into(),
            line_end: (!DETECTS_LINE_ENDS.is_on()).then_some(b'\n').into(),
            is_finished: false.into(),
            buffer: RefCell::default(),
            position: 0.into(),
            has_ended: false.into(),
        }
    }

    pub fn into_resource(self) -> (Resource, Rc<Stream>) {
        let resource = Resource::new(self);
        let stream = resource.state().expect("the resource was just made of a stream");
        (resource, stream)
    }

    /// The stream behind the argument of that number.
    pub fn of(resource: &Resource, argument: usize) -> Throws<Rc<Stream>> {
        resource.state().ok_or_else(|| argument_type_error(argument, "must be an open stream resource"))
    }

    /// The same, for the functions whose error does not name the argument.
    pub fn supplied(resource: &Resource) -> Throws<Rc<Stream>> {
        let complaint = "supplied resource is not a valid stream resource";
        resource.state().ok_or_else(|| type_error(format_args!("{}(): {complaint}", stack::running_name())))
    }

    pub fn device_as<T: Device>(&self) -> Option<&T> {
        (&*self.device as &dyn Any).downcast_ref()
    }

    pub fn position(&self) -> i64 {
        self.position.get()
    }

    /// Takes the device's word for where it is.
    pub fn adopt_position(&self, position: Option<i64>) {
        self.position.set(position.unwrap_or(0));
    }

    /// The open file, at the position that the program has reached, for another process to go on from.
    pub(crate) fn share_file(&self) -> Throws<Option<&File>> {
        self.device.become_file()?;
        if self.device.file().is_some() {
            self.give_back_buffered()?;
        }
        Ok(self.device.file())
    }

    fn give_back_buffered(&self) -> Throws<()> {
        if self.device.is_seekable() {
            if self.buffered() > 0 {
                self.device.seek(self.position(), SEEK_SET)?;
            }
            self.discard_buffer();
        }
        Ok(())
    }

    /// Leaves what has not been asked for in the device, where something else may read it.
    pub fn stop_reading_ahead(&self) {
        self.reads_ahead.set(false);
    }

    pub fn buffered(&self) -> usize {
        self.peek(<[u8]>::len)
    }

    fn peek<R>(&self, look: impl FnOnce(&[u8]) -> R) -> R {
        let buffer = self.buffer.borrow();
        look(&buffer.bytes[buffer.start..])
    }

    pub fn is_at_end(&self) -> Throws<bool> {
        if self.buffered() == 0 && !self.has_ended.get() {
            self.has_ended.set(self.device.is_at_end()?);
        }
        Ok(self.buffered() == 0 && self.has_ended.get())
    }

    /// Reads from the device once, and says how much came, or `None` for a failure.
    fn fill(&self, limit: usize) -> Throws<Option<usize>> {
        if !self.read_filters.is_empty() {
            return self.fill_through_filters(limit);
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

    /// Reads until the filters have given what is wanted, or the device has no more.
    fn fill_through_filters(&self, wanted: usize) -> Throws<Option<usize>> {
        let before = self.buffered();
        while !self.has_ended.get() {
            let mut bytes = Vec::new();
            let progress = self.device.read(&mut bytes, self.chunk_size.get())?;
            self.has_ended.set(progress.is_at_end);
            if progress.has_failed {
                return Ok(None);
            }
            let is_starved = bytes.is_empty();
            let flush = match (progress.is_at_end, is_starved) {
                (true, _) => Flush::Final,
                (false, true) => Flush::Partial,
                (false, false) => Flush::No,
            };
            match self.read_filters.pass(&bytes, flush)?.0 {
                Verdict::PassOn(buckets) => {
                    for bucket in buckets.iter() {
                        self.supply(bucket);
                    }
                }
                Verdict::FeedMe => {}
                Verdict::Fatal => {
                    self.has_ended.set(true);
                    return Ok(None);
                }
            }
            // Asking a pipe for more could wait for long, while the program has something to go on with.
            let gained = self.buffered().saturating_sub(before);
            if is_starved || gained >= wanted.min(self.chunk_size.get()) || gained > 0 && self.may_wait() {
                break;
            }
        }
        Ok(Some(self.buffered().saturating_sub(before)))
    }

    fn may_wait(&self) -> bool {
        !self.device.fills_reads() && self.device.file().is_some()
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

    /// How much to ask the device for, when so much has been read and so much more is wanted.
    fn step_towards(&self, done: usize, wanted: usize) -> usize {
        // A large read from a file goes in growing pieces, since the file may be far shorter.
        let chunk_size = self.chunk_size.get();
        let is_direct = self.device.fills_reads() || chunk_size == 1;
        let most = if is_direct { done.clamp(CHUNK_SIZE, LARGEST_STEP) } else { chunk_size };
        let reads_ahead = self.reads_ahead.get() && self.device.reads_ahead() && self.read_filters.is_empty();
        wanted.min(most).max(if reads_ahead { chunk_size } else { 1 })
    }

    /// Up to `limit` bytes. Only a file is sure to give all that it has.
    pub fn read(&self, limit: usize) -> Throws<Option<Str>> {
        let is_patient = self.device.fills_reads();
        while self.buffered() < limit {
            if self.buffered() > 0 && self.may_wait() {
                break;
            }
            match self.fill(self.step_towards(self.buffered(), limit - self.buffered()))? {
                None if self.buffered() == 0 => return Ok(None),
                Some(1..) if is_patient => {}
                _ => break,
            }
        }
        Ok(Some(self.take(limit)))
    }

    /// Everything up to the end, or `limit` bytes of it.
    pub fn read_all(&self, limit: usize) -> Throws<Str> {
        // A program's wrapper sees PHP ask for the size, or else for the end before each read.
        let user = self.device_as::<UserStream>();
        let is_asked = if user.is_some() { limit == usize::MAX } else { self.device.fills_reads() };
        let size = if is_asked { self.device.status()?.map_or(0, |status| status.field("size")) } else { 0 };
        // Room for just what is there keeps a large file from needing half as much again.
        let left = if user.is_some() { 0 } else { size.saturating_sub(self.position()).max(0) as usize };
        let mut contents = StrBuilder::with_capacity(left.min(limit));
        let mut length = 0;
        loop {
            let count = self.buffered().min(limit - length);
            self.peek(|bytes| contents.append(&bytes[..count]));
            self.skip(count);
            length += count;
            let is_over = length == limit || user.is_some() && limit != usize::MAX && self.is_at_end()?;
            if is_over || !matches!(self.fill(self.step_towards(length, limit - length))?, Some(1..)) {
                return Ok(contents.finish());
            }
        }
    }

    /// Buffers bytes until `ending` lies within the first `limit` of them.
    fn find(&self, ending: &[u8], limit: usize) -> Throws<Ending> {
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
                return Ok(Ending::At(searched + offset));
            }
            searched = self.buffered().saturating_sub(ending.len());
            let is_over = self.buffered() >= limit || self.has_ended.get() && !self.device.fills_reads();
            if is_over {
                return Ok(Ending::Missing);
            }
            match self.fill(self.chunk_size.get())? {
                Some(1..) => {}
                None if self.has_ended.get() && !self.read_filters.is_empty() => return Ok(Ending::Unreadable),
                _ => return Ok(Ending::Missing),
            }
        }
    }

    /// A line with its ending, or `limit` bytes of it.
    pub fn read_line(&self, limit: usize) -> Throws<Option<Str>> {
        while self.line_end.get().is_none() {
            self.line_end.set(self.peek(detect_line_end));
            if self.line_end.get().is_none() && !matches!(self.fill(self.chunk_size.get())?, Some(1..)) {
                break;
            }
        }
        let length = match self.find(&[self.line_end.get().unwrap_or(b'\n')], limit)? {
            Ending::At(offset) => offset + 1,
            Ending::Missing => limit,
            Ending::Unreadable => {
                self.skip(self.buffered());
                return Ok(None);
            }
        };
        Ok(Some(self.take(length)).filter(|line| !line.is_empty()))
    }

    /// The bytes before `ending`, which is skipped, or `limit` of them.
    pub(crate) fn read_record(&self, ending: &[u8], limit: usize) -> Throws<Option<Str>> {
        Ok(match self.find(ending, limit)? {
            Ending::At(length) => Some(self.take(length)).inspect(|_| self.skip(ending.len())),
            Ending::Missing => {
                let is_complete = self.buffered() >= limit || self.has_ended.get() && self.buffered() > 0;
                is_complete.then(|| self.take(limit))
            }
            Ending::Unreadable => None,
        })
    }

    /// How many bytes were written, or `None` if not even one could be.
    pub fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        if self.write_filters.is_empty() || bytes.is_empty() {
            return self.write_unfiltered(bytes);
        }
        self.write_through_filters(bytes, Flush::No)
    }

    /// Says how many of the bytes the first filter took.
    fn write_through_filters(&self, bytes: &[u8], flush: Flush) -> Throws<Option<usize>> {
        let (verdict, consumed) = self.write_filters.pass(bytes, flush)?;
        Ok(self.write_verdict(verdict)?.then_some(consumed))
    }

    /// Writes what has come out of the filters, and says whether all went well.
    pub(crate) fn write_verdict(&self, verdict: Verdict) -> Throws<bool> {
        let Verdict::PassOn(buckets) = verdict else { return Ok(matches!(verdict, Verdict::FeedMe)) };
        let mut is_written = true;
        for bucket in buckets {
            is_written &= self.write_unfiltered(&bucket)?.is_some();
        }
        Ok(is_written)
    }

    pub fn flush(&self) -> Throws<bool> {
        if !self.write_filters.is_empty() {
            self.write_through_filters(b"", Flush::Partial)?;
        }
        self.device.flush()
    }

    /// Writes what the filters still hold, before closing.
    pub fn finish(&self) -> Throws<()> {
        if !self.write_filters.is_empty() && !self.is_finished.replace(true) {
            self.write_through_filters(b"", Flush::Final)?;
        }
        Ok(())
    }

    fn write_unfiltered(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        if bytes.is_empty() {
            return Ok(Some(0));
        }
        self.give_back_buffered()?;
        let most = if self.device_as::<UserStream>().is_some() { self.chunk_size.get() } else { usize::MAX };
        let mut written = 0;
        while written < bytes.len() {
            let rest = &bytes[written..];
            match self.device.write(&rest[..rest.len().min(most)])? {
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

    pub fn seek(&self, offset: i64, whence: i64) -> Throws<bool> {
        let (offset, whence) =
            if whence == SEEK_CUR { (offset.saturating_add(self.position()), SEEK_SET) } else { (offset, whence) };
        let ahead =
            if whence == SEEK_SET { usize::try_from(offset.saturating_sub(self.position())).ok() } else { None };
        if let Some(ahead) = ahead.filter(|ahead| (1..=self.buffered()).contains(ahead)) {
            self.skip(ahead);
            self.has_ended.set(false);
            return Ok(true);
        }
        if self.device.is_seekable() && !self.write_filters.is_empty() {
            self.flush()?;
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
    pub fn drain(&self, limit: usize, mut sink: impl FnMut(&[u8]) -> Throws<bool>) -> Throws<Option<usize>> {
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

    pub fn copy_to(&self, target: &Stream, limit: usize) -> Throws<Option<usize>> {
        self.drain(limit, |piece| Ok(target.write(piece)? == Some(piece.len())))
    }
}
