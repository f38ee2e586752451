//! Writes entries one after the other, and then the central directory.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::FileExt;

use bzip2::write::BzEncoder;
use sengi_libz::{Deflater, Flush, Tuning, window};

use super::cipher::Encrypting;
use super::directory::end_records;
use super::header::{OVERFLOW, flag};
use super::{Encryption, Header, method};
use crate::fault::{Code, Fallible};
use crate::source::Section;

const PIECE_SIZE: usize = 64 << 10;
const BEST_LEVEL: u32 = 9;
/// libzip tries deflate on contents up to about this size, and stores them if that is no longer.
const LARGEST_TRIAL: u64 = 8192;
/// Compression can add a little, so contents this close to 4 GiB get wide sizes in advance.
const NEARLY_OVERFLOWING: u64 = OVERFLOW - OVERFLOW / 64;
/// AES entries shorter than this go without a checksum.
const SHORTEST_CHECKED: u64 = 20;
const DESCRIPTOR_MAGIC: &[u8] = b"PK\x07\x08";

/// How contents are to be stored.
#[derive(Clone, Copy)]
pub struct Packing<'a> {
    /// `None` deflates what gains by it.
    pub method: Option<u16>,
    /// Zero is the best.
    pub level: u32,
    /// zlib's memory level.
    pub memory: i32,
    pub encryption: Encryption,
    pub password: Option<&'a [u8]>,
}

impl Packing<'_> {
    pub const USUAL: Self = Packing { method: None, level: 0, memory: 9, encryption: Encryption::None, password: None };
    pub const TORRENT: Self = Packing { method: Some(method::DEFLATE), memory: 8, ..Packing::USUAL };
}

/// Copies contents, deflated with the tuning's framing or else by `method`. Gives their length and checksum.
pub fn compressing(
    contents: &mut dyn Read,
    sink: &mut dyn Write,
    method: u16,
    tuning: Tuning,
) -> io::Result<(u64, u32)> {
    match method {
        method::STORE => each_piece(contents, |piece| sink.write_all(piece)),
        method::DEFLATE => {
            let (mut deflater, mut output) = (Deflater::new(tuning).ok_or(Code::Zlib)?, Vec::new());
            let mut send = |piece: &[u8], flush| {
                output.clear();
                deflater.deflate(piece, flush, &mut output);
                sink.write_all(&output)
            };
            let summary = each_piece(contents, |piece| send(piece, Flush::None))?;
            send(b"", Flush::Finish).map(|()| summary)
        }
        method::BZIP2 => {
            let level = u32::try_from(tuning.level).ok().and_then(bzip2::Compression::try_new);
            let mut encoder = BzEncoder::new(sink, level.unwrap_or_default());
            let summary = each_piece(contents, |piece| encoder.write_all(piece))?;
            encoder.finish().map(|_| summary)
        }
        _ => Err(Code::Compression.into()),
    }
}

fn each_piece(contents: &mut dyn Read, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<(u64, u32)> {
    let (mut piece, mut size, mut hasher) = (Vec::new(), 0, crc32fast::Hasher::new());
    loop {
        piece.clear();
        let outcome = contents.take(PIECE_SIZE as u64).read_to_end(&mut piece);
        if outcome.map_err(|failure| io::Error::other(Code::Read.because(failure)))? == 0 {
            return Ok((size, hasher.finalize()));
        }
        size += piece.len() as u64;
        hasher.update(&piece);
        take(&piece)?;
    }
}

struct Counted<'a> {
    file: BufWriter<&'a File>,
    position: u64,
}

impl Write for Counted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.position += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn written<T>(result: io::Result<T>) -> Fallible<T> {
    result.map_err(|failure| Code::Write.because(failure))
}

pub struct Writer<'a> {
    sink: Counted<'a>,
    directory: Vec<u8>,
    count: u64,
}

impl Writer<'_> {
    pub fn new(file: &File) -> Writer<'_> {
        Writer {
            sink: Counted { file: BufWriter::with_capacity(PIECE_SIZE, file), position: 0 },
            directory: Vec::new(),
            count: 0,
        }
    }

    /// Adds an entry whose data stays as the header describes it.
    pub fn copy(&mut self, mut header: Header, mut data: Section) -> Fallible<()> {
        // With a descriptor, the traditional cipher checks the password against the time.
        if header.encryption != Encryption::Traditional {
            header.flags &= !flag::DESCRIPTOR;
        }
        header.offset = self.sink.position;
        let is_large = header.size.max(header.packed_size) >= OVERFLOW;
        written(self.sink.write_all(&header.local(is_large)?))?;
        written(io::copy(&mut data, &mut self.sink))?;
        self.conclude(&header, is_large)
    }

    /// Adds an entry with about `header.size` bytes of contents.
    pub fn add(&mut self, mut header: Header, contents: &mut dyn Read, packing: Packing) -> Fallible<()> {
        let level = if (1..=BEST_LEVEL).contains(&packing.level) { packing.level } else { BEST_LEVEL };
        let tuning = Tuning { memory: packing.memory, ..Tuning::new(level as i32, window::RAW) };
        let mut start = Vec::new();
        contents.take(LARGEST_TRIAL + 1).read_to_end(&mut start)?;
        header.method = packing.method.unwrap_or(method::DEFLATE);
        header.encryption = packing.encryption;
        header.has_checksum = !matches!(header.encryption, Encryption::Aes { .. }) || header.size >= SHORTEST_CHECKED;
        if packing.method.is_none() && start.len() as u64 <= LARGEST_TRIAL {
            let mut trial = Vec::new();
            (header.size, header.checksum) = compressing(&mut &start[..], &mut trial, method::DEFLATE, tuning)?;
            let is_stored = trial.len() >= start.len();
            if is_stored {
                header.method = method::STORE;
            }
            if header.encryption == Encryption::None {
                let data = Section::of_bytes(if is_stored { &start } else { &trial });
                let flags = flags_for(&header, level);
                return self.copy(Header { flags, packed_size: data.length(), ..header }, data);
            }
        }
        header.flags = flags_for(&header, level);
        header.offset = self.sink.position;

        let is_large = header.size >= NEARLY_OVERFLOWING;
        written(self.sink.write_all(&header.local(is_large)?))?;
        let data_start = self.sink.position;
        let mut sink = written(Encrypting::new(&mut self.sink, &header, packing.password))?;
        (header.size, header.checksum) =
            written(compressing(&mut start.as_slice().chain(contents), &mut sink, header.method, tuning))?;
        written(sink.finish())?;
        header.packed_size = self.sink.position - data_start;
        if !is_large && header.size.max(header.packed_size) >= OVERFLOW {
            return Err(Code::Length.into());
        }
        written(self.sink.flush())?;
        written(self.sink.file.get_ref().write_all_at(&header.local(is_large)?, header.offset))?;
        self.conclude(&header, is_large)
    }

    fn conclude(&mut self, header: &Header, is_large: bool) -> Fallible<()> {
        if header.flags & flag::DESCRIPTOR != 0 {
            let width = if is_large { 8 } else { 4 };
            let [packed_size, size] = [header.packed_size, header.size].map(u64::to_le_bytes);
            let descriptor = [DESCRIPTOR_MAGIC, &header.checksum.to_le_bytes(), &packed_size[..width], &size[..width]];
            written(self.sink.write_all(&descriptor.concat()))?;
        }
        self.directory.extend(header.central()?);
        self.count += 1;
        Ok(())
    }

    /// The directory of the entries up to now, which are then all in the file.
    pub fn directory_so_far(&mut self) -> Fallible<&[u8]> {
        written(self.sink.flush()).map(|()| &self.directory[..])
    }

    pub fn finish(mut self, comment: &[u8]) -> Fallible<()> {
        let end = end_records(self.count, self.sink.position, self.directory.len() as u64, comment)?;
        written(self.sink.write_all(&self.directory))?;
        written(self.sink.write_all(&end))?;
        written(self.sink.flush())
    }
}

fn flags_for(header: &Header, level: u32) -> u16 {
    let compression = match (header.method, level) {
        (method::DEFLATE, ..=2) => flag::FAST_COMPRESSION,
        (method::DEFLATE, 8..) => flag::BEST_COMPRESSION,
        _ => 0,
    };
    match header.encryption {
        Encryption::None => compression,
        Encryption::Traditional => compression | flag::ENCRYPTED | flag::DESCRIPTOR,
        _ => compression | flag::ENCRYPTED,
    }
}
