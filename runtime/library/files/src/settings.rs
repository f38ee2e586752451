//! Asking about a stream, tuning it, and waiting for it.

use std::io::IsTerminal;
use std::os::fd::AsRawFd;
use std::rc::Rc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};
use sengi_core::error::{
    argument_error, argument_mismatch, check_pending, is_pending, type_error, value_error, warning,
};
use sengi_core::{Array, OrFalse, Reference, Resource, Throws, Value, builtin, constants};

use crate::device::user::{UserDirectory, UserStream};
use crate::wrapper::{Wrapper, registry};
use crate::{Stream, decline, reason, refuse};

constants! {
    const STREAM_OPTION_BLOCKING: i64 = 1;
    const STREAM_OPTION_READ_BUFFER: i64 = 2;
    const STREAM_OPTION_WRITE_BUFFER: i64 = 3;
    const STREAM_OPTION_READ_TIMEOUT: i64 = 4;
    const STREAM_BUFFER_NONE: i64 = 0;
    const STREAM_BUFFER_LINE: i64 = 1;
    const STREAM_BUFFER_FULL: i64 = 2;
    const STREAM_CAST_AS_STREAM: i64 = 0;
    const STREAM_CAST_FOR_SELECT: i64 = 3;
}

fn usual_metadata(stream: &Stream) -> Throws<Array> {
    let flags = stream.device.file().and_then(|file| fcntl_getfl(file).ok()).unwrap_or(OFlags::empty());
    let fields = [("timed_out", false), ("blocked", !flags.contains(OFlags::NONBLOCK)), ("eof", stream.is_at_end()?)];
    Ok(fields.into_iter().collect())
}

#[builtin(alias = "socket_get_status")]
fn stream_get_meta_data(stream: &Resource) -> Throws<Array> {
    let stream = Stream::of(stream, 1)?;
    let mut metadata = stream.device.metadata().map_or_else(|| usual_metadata(&stream), Ok)?;
    let handler = stream.device_as::<UserStream>().map(|user| &user.handler);
    let handler = handler.or(stream.device_as::<UserDirectory>().map(|user| &user.0));
    let fields: [(_, Option<Value>); 7] = [
        ("wrapper_data", handler.map(|handler| handler.0.clone().into()).or(stream.wrapper_data.clone())),
        ("wrapper_type", stream.wrapper.map(Value::from)),
        ("stream_type", Some(stream.device.kind().into())),
        ("mode", Some(stream.mode.clone().into())),
        ("unread_bytes", Some(stream.buffered().into())),
        ("seekable", Some(stream.device.is_seekable().into())),
        ("uri", stream.url.borrow().clone().map(Value::from)),
    ];
    for (key, value) in fields.into_iter().filter_map(|(key, value)| Some((key, value?))) {
        metadata.insert(key, value);
    }
    Ok(metadata)
}

#[builtin]
fn stream_isatty(stream: &Resource) -> Throws<bool> {
    let mut stream = Stream::of(stream, 1)?;
    if let Some(user) = stream.device_as::<UserStream>().filter(|user| user.handler.has("stream_cast"))
        && let Some(inner) = cast(&stream, user)?
    {
        stream = inner;
    }
    Ok(stream.device.file().is_some_and(IsTerminal::is_terminal))
}

#[builtin]
fn stream_is_local(#[shown("")] stream: &Value) -> Throws<bool> {
    let url = stream
        .as_resource()
        .map_or_else(|| stream.to_str().map(Some), |it| Ok(Stream::supplied(it)?.url.borrow().clone()))?;
    let Some(url) = url else { return Ok(false) };
    if matches!(registry::scheme_of(&url), Some(b"https" | b"ftp" | b"ftps")) {
        return Ok(false);
    }
    let wrapper = registry::locate(&url)?.0;
    Ok(!wrapper.is_remote() && wrapper != Wrapper::RemoteFile)
}

#[builtin]
pub fn stream_supports_lock(stream: &Resource) -> Throws<bool> {
    let stream = Stream::of(stream, 1)?;
    match stream.device_as::<UserStream>() {
        // A class without the method is only found out when it is asked for a lock.
        Some(user) => Ok(user.handler.try_call("stream_lock", [0.into()])?.is_none_or(|answer| answer.is_truthy())),
        None => Ok(stream.device.is_lockable()),
    }
}

/// What the program's wrapper says to an option, if the stream is one of those.
fn offer(stream: &Stream, option: i64, first: i64, second: Option<i64>) -> Throws<Option<bool>> {
    let ask = |user: &UserStream| user.handler.call("stream_set_option", [option.into(), first.into(), second.into()]);
    Ok(stream.device_as().map(ask).transpose()?.map(|answer| answer.is_some_and(|answer| answer.is_truthy())))
}

#[builtin(alias = "socket_set_blocking")]
fn stream_set_blocking(stream: &Resource, enable: bool) -> Throws<bool> {
    let stream = Stream::of(stream, 1)?;
    let Some(file) = stream.device.file() else {
        return Ok(offer(&stream, STREAM_OPTION_BLOCKING, enable.into(), None)?.unwrap_or(true));
    };
    let changed = |flags: OFlags| if enable { flags - OFlags::NONBLOCK } else { flags | OFlags::NONBLOCK };
    Ok(fcntl_getfl(file).and_then(|flags| fcntl_setfl(file, changed(flags))).is_ok())
}

#[builtin(alias = "socket_set_timeout")]
fn stream_set_timeout(stream: &Resource, seconds: i64, #[default(0)] microseconds: i64) -> Throws<bool> {
    let (seconds, rest) = (seconds.saturating_add(microseconds / 1_000_000), microseconds % 1_000_000);
    let stream = Stream::of(stream, 1)?;
    let limit = u64::try_from(seconds).ok().map(|seconds| Duration::new(seconds, rest.max(0) as u32 * 1000));
    Ok(offer(&stream, STREAM_OPTION_READ_TIMEOUT, seconds, Some(rest))?
        .unwrap_or_else(|| stream.device.set_timeout(limit)))
}

fn offer_buffer(stream: &Stream, option: i64, size: i64) -> Throws<Option<bool>> {
    let (mode, size) = if size == 0 { (STREAM_BUFFER_NONE, 8192) } else { (STREAM_BUFFER_FULL, size) };
    offer(stream, option, mode, Some(size))
}

pub fn offer_no_read_buffer(stream: &Stream) -> Throws<()> {
    offer_buffer(stream, STREAM_OPTION_READ_BUFFER, 0).map(drop)
}

#[builtin(alias = "set_file_buffer")]
fn stream_set_write_buffer(stream: &Resource, size: i64) -> Throws<i64> {
    Ok(i64::from(offer_buffer(&*Stream::of(stream, 1)?, STREAM_OPTION_WRITE_BUFFER, size)?.unwrap_or(false)) - 1)
}

#[builtin]
fn stream_set_read_buffer(stream: &Resource, size: i64) -> Throws<i64> {
    let stream = Stream::of(stream, 1)?;
    let answer = offer_buffer(&stream, STREAM_OPTION_READ_BUFFER, size)?;
    if answer.is_none() {
        stream.reads_ahead.set(size != 0);
    }
    Ok(if answer == Some(false) { -1 } else { 0 })
}

#[builtin]
fn stream_set_chunk_size(stream: &Resource, size: i64) -> Throws<usize> {
    match size {
        ..=0 => Err(argument_error(2, "must be greater than 0")),
        0x8000_0000.. => Err(argument_error(2, "is too large")),
        _ => Ok(Stream::of(stream, 1)?.chunk_size.replace(size as usize)),
    }
}

#[builtin]
fn stream_select(
    #[shown("?array")] read: &Reference,
    #[shown("?array")] write: &Reference,
    #[shown("?array")] except: &Reference,
    seconds: Option<i64>,
    #[default(null)] microseconds: Option<i64>,
) -> Throws<OrFalse<usize>> {
    let sets = [(read, PollFlags::IN | PollFlags::HUP), (write, PollFlags::OUT), (except, PollFlags::PRI)];
    let mut watched = Vec::new();
    for (set, (variable, _)) in sets.iter().enumerate() {
        if !variable.get().is_null() && variable.get().as_array().is_none() {
            return Err(argument_mismatch(set + 1, "?array", &variable.get()));
        }
        for (key, value) in variable.get().into_array().unwrap_or_default().iter() {
            // PHP goes on after it has thrown, so a later error takes this one as its previous.
            let stream = match value.as_resource() {
                Some(resource) => Stream::supplied(resource),
                None => Err(type_error("stream_select(): supplied argument is not a valid stream resource")),
            };
            if let Ok(stream) = stream
                && !is_pending()
                && let Some(stream) = selectable(stream, MOST_CASTS)?
            {
                watched.push((set, key, value, stream));
            }
        }
    }
    let has_stream = |(variable, _): &(&Reference, _)| {
        let streams = variable.get().into_array().unwrap_or_default();
        streams.values().any(|value| value.as_resource().and_then(Resource::state::<Stream>).is_some())
    };
    if is_pending() && sets.iter().any(has_stream) {
        check_pending()?;
    }
    if watched.is_empty() {
        return Err(value_error("No stream arrays were passed"));
    }
    let mut timeout = timeout(seconds, microseconds.unwrap_or(0))?;
    let has_buffered = |set: usize, stream: &Stream| set == 0 && (stream.buffered() > 0 || stream.device.has_pending());
    if watched.iter().any(|(set, .., stream)| has_buffered(*set, stream)) {
        timeout = Some(Timespec::default());
    }
    let polled = watched.iter().filter_map(|(set, .., stream)| Some(PollFd::new(stream.device.file()?, sets[*set].1)));
    let mut polled: Vec<_> = polled.collect();
    if let Err(errno) = rustix::event::poll(&mut polled, timeout.as_ref()) {
        let highest = watched.iter().filter_map(|(.., stream)| stream.device.file()).map(AsRawFd::as_raw_fd).max();
        let (number, why, highest) = (errno.raw_os_error(), reason(&errno.into()), highest.unwrap_or(0));
        return decline(format_args!("Unable to select [{number}]: {why} (max_fd={highest})"));
    }
    let mut ready = [Array::new(), Array::new(), Array::new()];
    for ((set, key, value, stream), poll) in watched.iter().zip(&polled) {
        if poll.revents().intersects(sets[*set].1 | PollFlags::ERR) || has_buffered(*set, stream) {
            ready[*set].insert(key, value);
        }
    }
    let count = ready.iter().map(Array::len).sum();
    for ((variable, _), streams) in sets.into_iter().zip(ready).filter(|((variable, _), _)| !variable.get().is_null()) {
        variable.set(streams)?;
    }
    Ok(OrFalse::some(count))
}

/// Wrappers that stand for each other in a circle must not be followed for ever.
const MOST_CASTS: usize = 64;

/// The stream with a descriptor that stands for a stream, or `None` after a warning.
fn selectable(stream: Rc<Stream>, casts: usize) -> Throws<Option<Rc<Stream>>> {
    if !stream.read_filters.is_empty() || !stream.write_filters.is_empty() {
        if stream.device.file().is_none() {
            return refuse("Cannot cast a filtered stream on this system");
        }
        return Ok(Some(stream));
    }
    stream.device.become_file()?;
    let found = match stream.device_as::<UserStream>() {
        Some(user) if casts > 0 => {
            cast(&stream, user)?.map(|inner| selectable(inner, casts - 1)).transpose()?.flatten()
        }
        _ => stream.device.file().map(|_| stream.clone()),
    };
    if found.is_none() {
        let kind = stream.device.kind();
        warning(format_args!("Cannot represent a stream of type {kind} as a select()able descriptor"))?;
    }
    Ok(found)
}

/// The stream that a program's wrapper says to wait on in its place.
fn cast(stream: &Rc<Stream>, UserStream { handler, .. }: &UserStream) -> Throws<Option<Rc<Stream>>> {
    let answer = handler.call("stream_cast", [STREAM_CAST_FOR_SELECT.into()])?.filter(Value::is_truthy);
    let class = handler.0.class();
    match answer.map(|answer| answer.as_resource().and_then(Resource::state::<Stream>)) {
        None => Ok(None),
        Some(None) => refuse(format_args!("{class}::stream_cast must return a stream resource")),
        Some(Some(inner)) if Rc::ptr_eq(&inner, stream) => {
            refuse(format_args!("{class}::stream_cast must not return itself"))
        }
        Some(inner) => Ok(inner),
    }
}

fn timeout(seconds: Option<i64>, microseconds: i64) -> Throws<Option<Timespec>> {
    match (seconds, microseconds) {
        (None, 0) => Ok(None),
        (None, _) => Err(argument_error(5, "must be null when argument #4 ($seconds) is null")),
        (Some(..0), _) => Err(argument_error(4, "must be greater than or equal to 0")),
        (_, ..0) => Err(argument_error(5, "must be greater than or equal to 0")),
        (Some(seconds), _) => Ok(Some(Timespec {
            tv_sec: seconds.saturating_add(microseconds / 1_000_000),
            tv_nsec: microseconds % 1_000_000 * 1000,
        })),
    }
}
