//! Reading, writing and positioning an open stream.

use std::fs::File;
use std::io;

use rustix::fs::FlockOperation;
use rustix::io::Errno;
use sengi_core::error::{argument_error, check_pending, type_error};
use sengi_core::{Array, OrFalse, Path, Reference, Resource, Str, Throws, Value, builtin, constants, output};
use sengi_strings::{printf, scanf};

use crate::device::descriptor::Descriptor;
use crate::device::user::UserStream;
use crate::device::{Device, SEEK_CUR, SEEK_SET};
use crate::status::Status;
use crate::{Stream, directory, refuse, wrapper};

constants! {
    const LOCK_SH: i64 = 1;
    pub const LOCK_EX: i64 = 2;
    const LOCK_UN: i64 = 3;
    const LOCK_NB: i64 = 4;
}

#[builtin]
fn fopen(
    filename: Path,
    mode: &[u8],
    #[default(false)] use_include_path: bool,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<Resource>> {
    Ok(wrapper::open(&filename, mode, use_include_path, context)?.map(|opened| opened.resource).into())
}

#[builtin]
fn fclose(stream: &Resource) -> Throws<bool> {
    let state = Stream::of(stream, 1)?;
    if directory::is_directory(&state) || state.read_filters.is_running() || state.write_filters.is_running() {
        return refuse("cannot close the provided stream, as it must not be manually closed");
    }
    // It is closed even if a filter throws.
    state.finish().ok();
    drop(state);
    stream.close();
    check_pending().map(|()| true)
}

#[builtin]
fn feof(stream: &Resource) -> Throws<bool> {
    Stream::of(stream, 1)?.is_at_end()
}

fn positive_length(length: i64) -> Throws<usize> {
    if length > 0 { Ok(length as usize) } else { Err(argument_error(2, "must be greater than 0")) }
}

#[builtin]
fn fread(stream: &Resource, length: i64) -> Throws<OrFalse<Str>> {
    Ok(Stream::of(stream, 1)?.read(positive_length(length)?)?.into())
}

#[builtin]
fn fgetc(stream: &Resource) -> Throws<OrFalse<Str>> {
    Ok(Stream::of(stream, 1)?.read(1)?.filter(|byte| !byte.is_empty()).into())
}

#[builtin]
fn fgets(stream: &Resource, #[default(null)] length: Option<i64>) -> Throws<OrFalse<Str>> {
    Ok(Stream::of(stream, 1)?.read_line(length.map_or(Ok(usize::MAX), positive_length)? - 1)?.into())
}

#[builtin]
fn stream_get_line(stream: &Resource, length: i64, #[default("")] ending: &[u8]) -> Throws<OrFalse<Str>> {
    let limit = usize::try_from(length).map_err(|_| argument_error(2, "must be greater than or equal to 0"))?;
    Ok(Stream::of(stream, 1)?.read_record(ending, if limit == 0 { 8192 } else { limit })?.into())
}

#[builtin(returns = "array|int|false|null")]
fn fscanf(stream: &Resource, format: &Str, #[by_reference] vars: &[Value]) -> Throws<Value> {
    let not_a_file = || type_error("fscanf(): supplied resource is not a valid File-Handle resource");
    match stream.state::<Stream>().ok_or_else(not_a_file)?.read_line(usize::MAX)? {
        Some(line) => scanf::scan(&line, format, vars),
        None => Ok(Value::FALSE),
    }
}

/// Seeks, or warns.
pub fn seek_to(stream: &Stream, offset: i64, whence: i64) -> Throws<bool> {
    Ok(stream.seek(offset, whence)? || refuse(format_args!("Failed to seek to position {offset} in the stream"))?)
}

#[builtin]
fn stream_get_contents(
    stream: &Resource,
    #[default(null)] length: Option<i64>,
    #[default(-1)] offset: i64,
) -> Throws<OrFalse<Str>> {
    if length.is_some_and(|length| length < -1) {
        return Err(argument_error(2, "must be greater than or equal to -1"));
    }
    let stream = Stream::of(stream, 1)?;
    if offset >= 0 && offset != stream.position() && !seek_to(&stream, offset, SEEK_SET)? {
        return Ok(OrFalse::FALSE);
    }
    Ok(OrFalse::some(stream.read_all(length.unwrap_or(-1) as usize)?))
}

#[builtin]
fn stream_copy_to_stream(
    from: &Resource,
    to: &Resource,
    #[default(null)] length: Option<i64>,
    #[default(0)] offset: i64,
) -> Throws<OrFalse<usize>> {
    let (from, to) = (Stream::of(from, 1)?, Stream::of(to, 2)?);
    if offset > 0 && !seek_to(&from, offset, SEEK_SET)? {
        return Ok(OrFalse::FALSE);
    }
    Ok(from.copy_to(&to, length.unwrap_or(-1) as usize)?.into())
}

#[builtin]
pub fn fpassthru(stream: &Resource) -> Throws<i64> {
    let echo = |piece: &[u8]| {
        output::write(piece);
        check_pending().map(|()| true)
    };
    Ok(Stream::of(stream, 1)?.drain(usize::MAX, echo)?.map_or(-1, |count| count as i64))
}

#[builtin(alias = "fputs")]
fn fwrite(stream: &Resource, data: &[u8], #[default(null)] length: Option<i64>) -> Throws<OrFalse<usize>> {
    let length = length.map_or(data.len(), |length| data.len().min(length.max(0) as usize));
    Ok(Stream::of(stream, 1)?.write(&data[..length])?.into())
}

#[builtin]
fn fprintf(stream: &Resource, format: &[u8], values: &[Value]) -> Throws<usize> {
    let (stream, text) =
        (Stream::of(stream, 1)?, printf::format(format, values, printf::Arguments::Listed { after: 2 })?);
    stream.write(&text).map(|_| text.len())
}

#[builtin]
fn vfprintf(stream: &Resource, format: &[u8], values: &Array) -> Throws<usize> {
    let (stream, text) = (Stream::of(stream, 1)?, printf::format_array(format, values)?);
    stream.write(&text).map(|_| text.len())
}

#[builtin]
fn fflush(stream: &Resource) -> Throws<bool> {
    Stream::of(stream, 1)?.flush()
}

fn synchronize(stream: &Resource, write_out: fn(&File) -> io::Result<()>) -> Throws<bool> {
    let stream = Stream::of(stream, 1)?;
    match stream.device.file() {
        Some(file) => Ok(stream.flush()? && write_out(file).is_ok()),
        None => refuse("Can't fsync this stream!"),
    }
}

#[builtin]
fn fsync(stream: &Resource) -> Throws<bool> {
    synchronize(stream, File::sync_all)
}

#[builtin]
fn fdatasync(stream: &Resource) -> Throws<bool> {
    synchronize(stream, File::sync_data)
}

#[builtin]
fn ftell(stream: &Resource) -> Throws<OrFalse<i64>> {
    let stream = Stream::of(stream, 1)?;
    let is_counted = stream.device_as::<Descriptor>().is_none_or(|pipe| pipe.is_seekable() || pipe.child().is_some());
    let is_unknown = !is_counted && stream.position() == 0;
    Ok((!is_unknown).then(|| stream.position()).into())
}

#[builtin]
fn fseek(stream: &Resource, offset: i64, #[default(SEEK_SET)] whence: i64) -> Throws<i64> {
    let stream = Stream::of(stream, 1)?;
    if !stream.device.is_seekable() && whence != SEEK_CUR && offset > stream.position() + stream.buffered() as i64 {
        return refuse::<()>("Stream does not support seeking").map(|()| -1);
    }
    Ok(if stream.seek(offset, whence)? { 0 } else { -1 })
}

#[builtin]
fn rewind(stream: &Resource) -> Throws<bool> {
    Stream::of(stream, 1)?.seek(0, SEEK_SET)
}

#[builtin]
fn ftruncate(stream: &Resource, size: i64) -> Throws<bool> {
    let size = u64::try_from(size).map_err(|_| argument_error(2, "must be greater than or equal to 0"))?;
    Stream::of(stream, 1)?.device.truncate(size)
}

#[builtin]
fn fstat(stream: &Resource) -> Throws<OrFalse<Array>> {
    Ok(Stream::of(stream, 1)?.device.status()?.map(Status::to_array).into())
}

#[builtin]
pub fn flock(stream: &Resource, operation: i64, #[optional] would_block: Option<&Reference>) -> Throws<bool> {
    let stream = Stream::of(stream, 1)?;
    let request = match (operation & 3, operation & LOCK_NB == 0) {
        (LOCK_SH, true) => FlockOperation::LockShared,
        (LOCK_SH, false) => FlockOperation::NonBlockingLockShared,
        (LOCK_EX, true) => FlockOperation::LockExclusive,
        (LOCK_EX, false) => FlockOperation::NonBlockingLockExclusive,
        (LOCK_UN, _) => FlockOperation::Unlock,
        _ => return Err(argument_error(2, "must be one of LOCK_SH, LOCK_EX, or LOCK_UN")),
    };
    let outcome = stream.device.file().map(|file| rustix::fs::flock(file, request));
    would_block.map_or(Ok(()), |flag| flag.set(i64::from(outcome == Some(Err(Errno::WOULDBLOCK)))))?;
    match stream.device_as::<UserStream>() {
        Some(user) => user.handler.confirms("stream_lock", [(operation & 7).into()]),
        None => Ok(outcome == Some(Ok(()))),
    }
}
