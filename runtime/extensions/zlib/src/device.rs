//! A gzip file that is being read or written, on top of another stream.

use std::cell::{Cell, RefCell};

use sengi_core::Throws;
use sengi_files::device::{Device, Progress, SEEK_CUR, SEEK_END, SEEK_SET};
use sengi_files::refuse;
use sengi_files::wrapper::Opened;
use sengi_libz::{Deflater, Flush, Inflater, Status, window};

const KIND: &str = "ZLIB";
const MAGIC: &[u8] = b"\x1f\x8b";
/// How much is fetched, skipped or padded at a time.
const PIECE_SIZE: usize = 64 << 10;

/// The position in the plain bytes that a seek aims at.
fn target(position: i64, offset: i64, whence: i64) -> Throws<Option<i64>> {
    match whence {
        SEEK_SET => Ok(Some(offset)),
        SEEK_CUR => Ok(position.checked_add(offset)),
        SEEK_END => refuse("SEEK_END is not supported"),
        _ => Ok(None),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Start,
    /// The file is no gzip file, and is read as it is.
    Plain,
    InMember,
    AfterMember,
    Over,
    Damaged,
}

pub struct Reader {
    source: Opened,
    inflater: RefCell<Inflater>,
    /// Bytes from the source, and how many of them are used up.
    input: RefCell<(Vec<u8>, usize)>,
    phase: Cell<Phase>,
    position: Cell<i64>,
    /// A seek only notes how much the next read has to skip, so it succeeds even past the end.
    to_skip: Cell<usize>,
}

impl Reader {
    pub fn new(source: Opened) -> Option<Reader> {
        Some(Reader {
            source,
            inflater: Inflater::new(window::GZIP)?.into(),
            input: RefCell::default(),
            phase: Phase::Start.into(),
            position: 0.into(),
            to_skip: 0.into(),
        })
    }

    fn unused(&self) -> usize {
        let (bytes, used) = &*self.input.borrow();
        bytes.len() - used
    }

    /// Fetches until there is enough to tell a header by, or the source ends.
    fn fetch(&self) -> Throws<()> {
        while self.unused() < MAGIC.len() {
            let Some(piece) = self.source.stream.read(PIECE_SIZE)? else {
                self.phase.set(Phase::Damaged);
                break;
            };
            if piece.is_empty() {
                break;
            }
            let (bytes, used) = &mut *self.input.borrow_mut();
            bytes.drain(..std::mem::take(used));
            bytes.extend_from_slice(&piece);
        }
        Ok(())
    }

    /// Makes what it can of the fetched bytes.
    fn advance(&self, into: &mut Vec<u8>, limit: usize) -> Phase {
        let (bytes, used) = &mut *self.input.borrow_mut();
        let mut rest = &bytes[*used..];
        match self.phase.get() {
            Phase::Start | Phase::AfterMember if rest.starts_with(MAGIC) => {
                self.inflater.borrow_mut().reset();
                Phase::InMember
            }
            Phase::Start => Phase::Plain,
            Phase::Plain if !rest.is_empty() => {
                let count = rest.len().min(limit);
                into.extend_from_slice(&rest[..count]);
                *used += count;
                Phase::Plain
            }
            Phase::InMember => {
                let (is_starved, before) = (rest.is_empty(), into.len());
                let status = self.inflater.borrow_mut().inflate(&mut rest, Flush::None, into, limit);
                *used = bytes.len() - rest.len();
                match status {
                    Status::END => Phase::AfterMember,
                    _ if !status.can_go_on() => Phase::Damaged,
                    _ if is_starved && into.len() == before => Phase::Over,
                    _ => Phase::InMember,
                }
            }
            Phase::Damaged => Phase::Damaged,
            _ => Phase::Over,
        }
    }

    /// Says how many bytes it has appended.
    fn produce(&self, into: &mut Vec<u8>, limit: usize) -> Throws<usize> {
        let (start, mut count) = (into.len(), 0);
        while count < limit && !matches!(self.phase.get(), Phase::Over | Phase::Damaged) {
            self.fetch()?;
            self.phase.set(self.advance(into, limit - count));
            count = into.len() - start;
        }
        Ok(count)
    }
}

impl Device for Reader {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        let mut to_skip = self.to_skip.take();
        while let skipped @ 1.. = self.produce(&mut Vec::new(), to_skip.min(PIECE_SIZE))? {
            to_skip -= skipped;
        }
        let count = self.produce(into, limit)?;
        self.position.set(self.position.get().saturating_add(count as i64));
        Ok(Progress { has_failed: count == 0 && self.phase.get() == Phase::Damaged, is_at_end: count < limit })
    }

    fn write(&self, _bytes: &[u8]) -> Throws<Option<usize>> {
        Ok(Some(0))
    }

    fn fills_reads(&self) -> bool {
        true
    }

    fn reads_ahead(&self) -> bool {
        false
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        let Some(target @ 0..) = target(self.position.get(), offset, whence)? else { return Ok(None) };
        if target < self.position.get() {
            if !self.source.stream.seek(0, SEEK_SET)? {
                return Ok(None);
            }
            self.input.take();
            self.phase.set(Phase::Start);
            self.position.set(0);
            self.to_skip.set(0);
        }
        self.to_skip.set(self.to_skip.get() + (target - self.position.replace(target)) as usize);
        Ok(Some(target))
    }

    fn flush(&self) -> Throws<bool> {
        Ok(false)
    }
}

pub struct Writer {
    sink: Opened,
    /// `None` for the mode `T`, which writes the bytes as they are.
    deflater: Option<RefCell<Deflater>>,
    position: Cell<i64>,
    is_flushed: Cell<bool>,
}

impl Writer {
    pub fn new(sink: Opened, deflater: Option<Deflater>) -> Writer {
        Writer { sink, deflater: deflater.map(RefCell::new), position: 0.into(), is_flushed: true.into() }
    }

    fn send(&self, bytes: &[u8], flush: Flush) -> Throws<bool> {
        let mut output = Vec::new();
        let output = match &self.deflater {
            Some(deflater) => {
                deflater.borrow_mut().deflate(bytes, flush, &mut output);
                &output[..]
            }
            None => bytes,
        };
        self.position.set(self.position.get() + bytes.len() as i64);
        Ok(self.sink.stream.write(output)? == Some(output.len()))
    }
}

impl Device for Writer {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn read(&self, _into: &mut Vec<u8>, _limit: usize) -> Throws<Progress> {
        Ok(Progress::failed(false))
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        self.is_flushed.set(false);
        Ok(self.send(bytes, Flush::None)?.then_some(bytes.len()))
    }

    fn is_seekable(&self) -> bool {
        true
    }

    /// Only forwards, over zeroes.
    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        let Some(target) = target(self.position.get(), offset, whence)? else { return Ok(None) };
        while self.position.get() < target {
            let count = PIECE_SIZE.min((target - self.position.get()) as usize);
            if !self.send(&vec![0; count], Flush::None)? {
                return Ok(None);
            }
        }
        Ok((self.position.get() == target).then_some(target))
    }

    fn flush(&self) -> Throws<bool> {
        self.is_flushed.set(true);
        self.send(b"", Flush::Sync)
    }
}

impl Drop for Writer {
    /// PHP flushes a stream before it closes it, which shows in the bytes. What is thrown here stays pending.
    fn drop(&mut self) {
        if !self.is_flushed.get() {
            self.flush().ok();
        }
        self.send(b"", Flush::Finish).ok();
    }
}
