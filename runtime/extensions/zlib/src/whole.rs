//! Compressing and expanding a string in one go.

use sengi_core::error::argument_error;
use sengi_core::{OrFalse, Throws, builtin};
use sengi_files::refuse;
use sengi_libz::{Deflater, Flush, Inflater, Status, Tuning, window};

use crate::{ZLIB_ENCODING_DEFLATE, ZLIB_ENCODING_GZIP, ZLIB_ENCODING_RAW, checked_window};

type Outcome = Throws<OrFalse<Vec<u8>>>;

fn checked_level(level: i64, argument: usize) -> Throws<i32> {
    if (-1..=9).contains(&level) { Ok(level as i32) } else { Err(argument_error(argument, "must be between -1 and 9")) }
}

fn or_warn(result: Result<Vec<u8>, Status>) -> Outcome {
    result.map_or_else(|status| refuse(status.message()), |bytes| Ok(Some(bytes))).map(OrFalse)
}

fn compress(data: &[u8], level: i32, window: i32) -> Result<Vec<u8>, Status> {
    let mut output = Vec::new();
    Deflater::new(Tuning::new(level, window)).ok_or(Status::NO_MEMORY)?.deflate(data, Flush::Finish, &mut output);
    Ok(output)
}

fn encode(data: &[u8], level: i64, encoding: i64) -> Outcome {
    or_warn(compress(data, checked_level(level, 2)?, checked_window(encoding, 3)?))
}

/// PHP looks at the limit only as its buffer grows, by an eighth each time, so a result can be that much longer.
fn expand(mut data: &[u8], window: i32, limit: Option<usize>) -> Result<Vec<u8>, Status> {
    let mut inflater = Inflater::new(window).ok_or(Status::NO_MEMORY)?;
    let mut output = Vec::new();
    let mut size = limit.map_or(usize::MAX, |limit| limit.min(data.len() + 1));
    loop {
        let room = size - output.len();
        let status = inflater.inflate(&mut data, Flush::None, &mut output, room);
        match status {
            Status::END => return Ok(output),
            _ if !status.can_go_on() => return Err(status),
            _ if output.len() < size => return Err(Status::BAD_DATA),
            _ if limit.is_some_and(|limit| output.len() >= limit) => return Err(Status::NO_MEMORY),
            _ => size += (size / 8).max(1),
        }
    }
}

fn decode(data: &[u8], window: i32, max_length: i64) -> Outcome {
    let limit = usize::try_from(max_length).map_err(|_| argument_error(2, "must be greater than or equal to 0"))?;
    let limit = (limit > 0).then_some(limit);
    or_warn(match expand(data, window, limit) {
        Err(Status::BAD_DATA) if window == window::ZLIB_OR_GZIP => expand(data, window::RAW, limit),
        result => result,
    })
}

#[builtin]
fn zlib_encode(data: &[u8], encoding: i64, #[default(-1)] level: i64) -> Throws<OrFalse<Vec<u8>>> {
    or_warn(compress(data, checked_level(level, 3)?, checked_window(encoding, 2)?))
}

#[builtin]
fn zlib_decode(data: &[u8], #[default(0)] max_length: i64) -> Throws<OrFalse<Vec<u8>>> {
    decode(data, window::ZLIB_OR_GZIP, max_length)
}

#[builtin]
fn gzdeflate(
    data: &[u8],
    #[default(-1)] level: i64,
    #[default(ZLIB_ENCODING_RAW)] encoding: i64,
) -> Throws<OrFalse<Vec<u8>>> {
    encode(data, level, encoding)
}

#[builtin]
fn gzencode(
    data: &[u8],
    #[default(-1)] level: i64,
    #[default(ZLIB_ENCODING_GZIP)] encoding: i64,
) -> Throws<OrFalse<Vec<u8>>> {
    encode(data, level, encoding)
}

#[builtin]
fn gzcompress(
    data: &[u8],
    #[default(-1)] level: i64,
    #[default(ZLIB_ENCODING_DEFLATE)] encoding: i64,
) -> Throws<OrFalse<Vec<u8>>> {
    encode(data, level, encoding)
}

#[builtin]
fn gzinflate(data: &[u8], #[default(0)] max_length: i64) -> Throws<OrFalse<Vec<u8>>> {
    decode(data, window::RAW, max_length)
}

#[builtin]
fn gzdecode(data: &[u8], #[default(0)] max_length: i64) -> Throws<OrFalse<Vec<u8>>> {
    decode(data, window::GZIP, max_length)
}

#[builtin]
fn gzuncompress(data: &[u8], #[default(0)] max_length: i64) -> Throws<OrFalse<Vec<u8>>> {
    decode(data, window::ZLIB, max_length)
}
