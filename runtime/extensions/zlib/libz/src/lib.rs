//! A safe binding to zlib's streams. Other implementations of deflate choose other matches, and so give other bytes.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_uint};
use std::io::{self, BufRead, Read};
use std::mem::MaybeUninit;

use libz_sys as z;

/// How much an inflater makes room for at least. Room doubles from there.
const FIRST_ROOM: usize = 8192;
/// zlib counts bytes in 32 bits, so longer slices go in pieces.
const LARGEST_PIECE: usize = 1 << 30;
const STREAM_SIZE: c_int = size_of::<z::z_stream>() as c_int;

/// zlib's `windowBits`, which also choose the framing.
pub mod window {
    pub const RAW: i32 = -15;
    pub const ZLIB: i32 = 15;
    pub const GZIP: i32 = 31;
    /// For an inflater: whichever of the two headers it finds.
    pub const ZLIB_OR_GZIP: i32 = 47;
}

pub fn version() -> &'static str {
    // SAFETY: zlib gives a static C string.
    unsafe { CStr::from_ptr(z::zlibVersion()) }.to_str().unwrap_or_default()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flush {
    None = 0,
    Partial = 1,
    Sync = 2,
    Full = 3,
    Finish = 4,
    Block = 5,
}

/// One of zlib's result codes.
#[derive(Clone, Copy, PartialEq)]
pub struct Status(pub i32);

impl Status {
    pub const OK: Status = Status(z::Z_OK);
    pub const END: Status = Status(z::Z_STREAM_END);
    pub const NEEDS_DICTIONARY: Status = Status(z::Z_NEED_DICT);
    pub const BAD_DATA: Status = Status(z::Z_DATA_ERROR);
    pub const NO_MEMORY: Status = Status(z::Z_MEM_ERROR);
    /// It needs more input or more room.
    pub const STALLED: Status = Status(z::Z_BUF_ERROR);

    pub fn can_go_on(self) -> bool {
        self == Status::OK || self == Status::STALLED
    }

    pub fn message(self) -> &'static str {
        match self {
            Status::NEEDS_DICTIONARY => "need dictionary",
            Status::BAD_DATA => "data error",
            Status::NO_MEMORY => "insufficient memory",
            Status::STALLED => "buffer error",
            _ => "stream error",
        }
    }
}

/// A `z_stream`, which zlib's state points back to and which therefore never moves.
struct Stream(*mut z::z_stream);

impl Stream {
    /// Zeroes ask for zlib's own allocator.
    fn zeroed() -> Stream {
        Stream(Box::into_raw(Box::new(MaybeUninit::<z::z_stream>::zeroed())).cast())
    }

    /// Calls `deflate` or `inflate` once, which takes from `input` and appends up to `room` bytes.
    fn step(
        &mut self,
        function: unsafe extern "C" fn(z::z_streamp, c_int) -> c_int,
        input: &mut &[u8],
        flush: Flush,
        output: &mut Vec<u8>,
        room: usize,
    ) -> Status {
        let (offered, room) = (input.len().min(LARGEST_PIECE), room.min(LARGEST_PIECE));
        let flush = if offered < input.len() { Flush::None } else { flush };
        output.reserve(room);
        // SAFETY: the stream is initialised for `function`, which only reads the offered bytes and only writes to the
        // reserved ones. It has written as many as are missing from `avail_out`.
        unsafe {
            (*self.0).next_in = input.as_ptr().cast_mut();
            (*self.0).avail_in = offered as c_uint;
            (*self.0).next_out = output.spare_capacity_mut().as_mut_ptr().cast();
            (*self.0).avail_out = room as c_uint;
            let status = function(self.0, flush as c_int);
            *input = &input[offered - (*self.0).avail_in as usize..];
            output.set_len(output.len() + room - (*self.0).avail_out as usize);
            Status(status)
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: `zeroed` made the pointer from such a box.
        drop(unsafe { Box::from_raw(self.0.cast::<MaybeUninit<z::z_stream>>()) });
    }
}

/// The arguments of `deflateInit2`.
#[derive(Clone, Copy)]
pub struct Tuning {
    pub level: i32,
    pub window: i32,
    pub memory: i32,
    pub strategy: i32,
}

impl Tuning {
    /// With the most memory, which is what PHP and libzip mostly ask for.
    pub fn new(level: i32, window: i32) -> Tuning {
        Tuning { level, window, memory: 9, strategy: 0 }
    }
}

pub struct Deflater(Stream);

impl Deflater {
    pub fn new(Tuning { level, window, memory, strategy }: Tuning) -> Option<Deflater> {
        let stream = Stream::zeroed();
        // SAFETY: the stream is zeroed, and zlib checks the numbers.
        let status = unsafe {
            z::deflateInit2_(stream.0, level, z::Z_DEFLATED, window, memory, strategy, z::zlibVersion(), STREAM_SIZE)
        };
        (status == z::Z_OK).then(|| Deflater(stream))
    }

    pub fn set_dictionary(&mut self, dictionary: &[u8]) {
        let length = dictionary.len().min(LARGEST_PIECE) as c_uint;
        // SAFETY: the stream is initialised, and zlib copies the bytes.
        unsafe { z::deflateSetDictionary(self.0.0, dictionary.as_ptr(), length) };
    }

    pub fn reset(&mut self) {
        // SAFETY: the stream is initialised.
        unsafe { z::deflateReset(self.0.0) };
    }

    /// Takes all of the input.
    pub fn deflate(&mut self, mut input: &[u8], flush: Flush, output: &mut Vec<u8>) -> Status {
        loop {
            // Room for all of it at once, since the lengths of stored blocks depend on the room.
            let room = (input.len() + input.len() / 64 + FIRST_ROOM).min(LARGEST_PIECE);
            let before = output.len();
            let status = self.0.step(z::deflate, &mut input, flush, output, room);
            if status != Status::OK || input.is_empty() && output.len() - before < room {
                return status;
            }
        }
    }
}

impl Drop for Deflater {
    fn drop(&mut self) {
        // SAFETY: the stream is initialised, and is not used again.
        unsafe { z::deflateEnd(self.0.0) };
    }
}

pub struct Inflater(Stream);

impl Inflater {
    pub fn new(window: i32) -> Option<Inflater> {
        let stream = Stream::zeroed();
        // SAFETY: the stream is zeroed, and zlib checks the number.
        let status = unsafe { z::inflateInit2_(stream.0, window, z::zlibVersion(), STREAM_SIZE) };
        (status == z::Z_OK).then(|| Inflater(stream))
    }

    pub fn set_dictionary(&mut self, dictionary: &[u8]) -> Status {
        let length = dictionary.len().min(LARGEST_PIECE) as c_uint;
        // SAFETY: the stream is initialised, and zlib copies the bytes.
        Status(unsafe { z::inflateSetDictionary(self.0.0, dictionary.as_ptr(), length) })
    }

    pub fn reset(&mut self) {
        // SAFETY: the stream is initialised.
        unsafe { z::inflateReset(self.0.0) };
    }

    /// How many bytes it has taken since the last reset.
    pub fn taken(&self) -> u64 {
        // SAFETY: the stream is initialised.
        unsafe { (*self.0.0).total_in }
    }

    /// Goes on until the input or the data ends, or `limit` bytes have been appended.
    pub fn inflate(&mut self, input: &mut &[u8], flush: Flush, output: &mut Vec<u8>, limit: usize) -> Status {
        let start = output.len();
        loop {
            let done = output.len() - start;
            let room = done.max(input.len()).clamp(FIRST_ROOM, LARGEST_PIECE).min(limit - done);
            let status = self.0.step(z::inflate, input, flush, output, room);
            let gained = output.len() - start - done;
            let is_starved = gained < room && (input.is_empty() || flush == Flush::Block);
            if !status.can_go_on() || is_starved || done + gained == limit {
                return status;
            }
        }
    }
}

impl Drop for Inflater {
    fn drop(&mut self) {
        // SAFETY: the stream is initialised, and is not used again.
        unsafe { z::inflateEnd(self.0.0) };
    }
}

/// Reads what `source` holds deflated. Members of a gzip file follow each other.
pub struct Inflating<R> {
    source: R,
    inflater: Inflater,
    is_gzip: bool,
    has_ended: bool,
    piece: Vec<u8>,
}

impl<R: BufRead> Inflating<R> {
    pub fn new(source: R, window: i32) -> io::Result<Inflating<R>> {
        let inflater = Inflater::new(window).ok_or(io::ErrorKind::OutOfMemory)?;
        Ok(Inflating { source, inflater, is_gzip: window == window::GZIP, has_ended: false, piece: Vec::new() })
    }
}

impl<R: BufRead> Read for Inflating<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.piece.clear();
        while self.piece.is_empty() && !into.is_empty() {
            let mut input = self.source.fill_buf()?;
            if self.has_ended {
                if !self.is_gzip || input.first() != Some(&0x1f) {
                    break;
                }
                self.inflater.reset();
            }
            let offered = input.len();
            let status = self.inflater.inflate(&mut input, Flush::None, &mut self.piece, into.len());
            let taken = offered - input.len();
            self.source.consume(taken);
            self.has_ended = status == Status::END;
            if !self.has_ended && (!status.can_go_on() || offered == 0 && self.piece.is_empty()) {
                return Err(io::Error::new(io::ErrorKind::InvalidData, status.message()));
            }
        }
        into[..self.piece.len()].copy_from_slice(&self.piece);
        Ok(self.piece.len())
    }
}
