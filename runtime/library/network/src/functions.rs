//! The `stream_socket_` functions and `fsockopen`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::time::Duration;

use rustix::io::Errno;
use rustix::net::{self, AddressFamily, Protocol, RecvFlags, SendFlags, Shutdown, SocketFlags, SocketType};
use sengi_core::error::{argument_error, warning};
use sengi_core::{Array, Global, OrFalse, Reference, Resource, Str, Throws, Value, builtin};
use sengi_files::device::Device;
use sengi_files::{Stream, context, decline, reason};

use crate::address;
use crate::constants::*;
use crate::socket::{Handshake, Kind, Socket};
use crate::transport::{self, Failure, Patience};
use crate::waiting::{Deadline, Readiness, default_limit, limit_of};

/// No datagram, and no socket's buffer by default, is larger; so a vast `$length` costs no memory.
const LARGEST_RECEIPT: usize = 8 << 20;

static PERSISTENT: Global<RefCell<BTreeMap<Vec<u8>, Resource>>> = Global::new(RefCell::new(BTreeMap::new()));

fn limit(timeout: Option<f64>, argument: usize) -> Throws<Option<Duration>> {
    match timeout {
        Some(seconds) if !seconds.is_finite() => Err(argument_error(argument, "must be a finite value")),
        Some(seconds) => Ok(limit_of(seconds)),
        None => Ok(default_limit()),
    }
}

/// Where a function tells how opening a socket went.
struct Report<'a> {
    shown_address: &'a [u8],
    code: Option<&'a Reference>,
    message: Option<&'a Reference>,
}

impl Report<'_> {
    fn tell(&self, outcome: Result<Resource, Failure>) -> Throws<OrFalse<Resource>> {
        let (resource, failure) = match outcome {
            Ok(resource) => (Some(resource), Failure::default()),
            Err(failure) => {
                let address = String::from_utf8_lossy(self.shown_address).replace('\0', "\\0");
                let why = if failure.message.is_empty() { "Unknown error" } else { &failure.message };
                warning(format_args!("Unable to connect to {address} ({why})"))?;
                (None, failure)
            }
        };
        self.code.map(|code| code.set(failure.code)).transpose()?;
        self.message.map(|message| message.set(Str::formatted(&failure.message))).transpose()?;
        Ok(resource.into())
    }
}

fn stream_at(url: &Str, socket: Socket, context: Option<&Resource>) -> Stream {
    let stream = socket.into_stream(context);
    stream.url.replace(Some(url.clone()));
    stream
}

fn client(
    url: &Str,
    patience: Patience,
    is_persistent: bool,
    context: Option<&Resource>,
) -> Throws<Result<Resource, Failure>> {
    let kept = if is_persistent { PERSISTENT.borrow().get(url.as_bytes()).cloned() } else { None };
    if let Some(kept) = kept
        && let Some(stream) = kept.state::<Stream>()
        && !stream.is_at_end()?
    {
        return Ok(Ok(kept));
    }
    Ok(transport::connect(url, patience, context)?.map(|socket| {
        let mut stream = stream_at(url, socket, context);
        stream.is_persistent = is_persistent;
        let resource = stream.into_resource().0;
        if is_persistent {
            let _replaced = PERSISTENT.borrow_mut().insert(url.to_vec(), resource.clone());
        }
        resource
    }))
}

#[builtin]
fn stream_socket_client(
    address: &Str,
    #[optional] error_code: Option<&Reference>,
    #[optional] error_message: Option<&Reference>,
    #[default(null)] timeout: Option<f64>,
    #[default(STREAM_CLIENT_CONNECT)] flags: i64,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<Resource>> {
    let (limit, context) = (limit(timeout, 4)?, context::or_default(context)?);
    let patience =
        if flags & STREAM_CLIENT_ASYNC_CONNECT == 0 { Patience::Wait(limit) } else { Patience::Asynchronous };
    let outcome = client(address, patience, flags & STREAM_CLIENT_PERSISTENT != 0, Some(&context))?;
    Report { shown_address: address, code: error_code, message: error_message }.tell(outcome)
}

fn open_by_port(
    host: &Str,
    port: i64,
    told: [Option<&Reference>; 2],
    timeout: Option<f64>,
    is_persistent: bool,
) -> Throws<OrFalse<Resource>> {
    let shown = Str::formatted(format_args!("{host}:{port}"));
    let outcome =
        client(if port > 0 { &shown } else { host }, Patience::Wait(limit(timeout, 5)?), is_persistent, None)?;
    Report { shown_address: &shown, code: told[0], message: told[1] }.tell(outcome)
}

#[builtin]
fn fsockopen(
    hostname: &Str,
    #[default(-1)] port: i64,
    #[optional] error_code: Option<&Reference>,
    #[optional] error_message: Option<&Reference>,
    #[default(null)] timeout: Option<f64>,
) -> Throws<OrFalse<Resource>> {
    open_by_port(hostname, port, [error_code, error_message], timeout, false)
}

#[builtin]
fn pfsockopen(
    hostname: &Str,
    #[default(-1)] port: i64,
    #[optional] error_code: Option<&Reference>,
    #[optional] error_message: Option<&Reference>,
    #[default(null)] timeout: Option<f64>,
) -> Throws<OrFalse<Resource>> {
    open_by_port(hostname, port, [error_code, error_message], timeout, true)
}

#[builtin]
fn stream_socket_server(
    address: &Str,
    #[optional] error_code: Option<&Reference>,
    #[optional] error_message: Option<&Reference>,
    #[default(STREAM_SERVER_BIND | STREAM_SERVER_LISTEN)] flags: i64,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<Resource>> {
    let context = context::or_default(context)?;
    let outcome = transport::serve(address, flags, Some(&context))?;
    let outcome = outcome.map(|socket| stream_at(address, socket, Some(&context)).into_resource().0);
    Report { shown_address: address, code: error_code, message: error_message }.tell(outcome)
}

#[builtin]
fn stream_socket_accept(
    socket: &Resource,
    #[default(null)] timeout: Option<f64>,
    #[optional] peer_name: Option<&Reference>,
) -> Throws<OrFalse<Resource>> {
    let (stream, limit) = (Stream::of(socket, 1)?, limit(timeout, 2)?);
    let Some(listener) = stream.device_as::<Socket>() else { return decline("Accept failed: Unknown error") };
    let accepted = Deadline::after(limit).wait_for_signal_or(&listener.file, Readiness::Readable);
    let (descriptor, peer) = match accepted.and_then(|()| net::acceptfrom(&listener.file)) {
        Ok(accepted) => accepted,
        Err(errno) => return decline(format_args!("Accept failed: {}", reason(&errno.into()))),
    };
    let context = stream.context.get();
    transport::tune(&descriptor, &context::options(context, "socket"));
    let connection = Socket::new(descriptor, listener.kind);
    connection.set_timeout(listener.limit());
    if let Some(method) = listener.method
        && connection.encrypt(method, context, listener.limit())? != Handshake::Done
    {
        warning("Failed to enable crypto")?;
        return decline("Accept failed: Success");
    }
    peer_name.map(|name| name.set(peer.map(address::describe).unwrap_or_default())).transpose()?;
    Ok(OrFalse::some(connection.into_stream(context).into_resource().0))
}

#[builtin]
fn stream_socket_get_name(socket: &Resource, remote: bool) -> Throws<OrFalse<Str>> {
    let stream = Stream::of(socket, 1)?;
    let name = stream
        .device
        .file()
        .and_then(|file| if remote { net::getpeername(file).ok()? } else { net::getsockname(file).ok() });
    Ok(name.map(address::describe).filter(|name| !name.is_empty()).into())
}

#[builtin]
fn stream_socket_recvfrom(
    socket: &Resource,
    length: i64,
    #[default(0)] flags: i64,
    #[optional] address: Option<&Reference>,
) -> Throws<OrFalse<Str>> {
    let stream = Stream::of(socket, 1)?;
    address.map(|address| address.set(Value::NULL)).transpose()?;
    if length <= 0 {
        return Err(argument_error(2, "must be greater than 0"));
    }
    let Some(file) = stream.device.file() else { return Ok(OrFalse::FALSE) };
    let mut bytes = vec![0; (length as usize).min(LARGEST_RECEIPT)];
    let flags = RecvFlags::from_bits_retain((flags & (STREAM_PEEK | STREAM_OOB)) as u32);
    let Ok((count, _, sender)) = net::recvfrom(file, &mut bytes[..], flags) else { return Ok(OrFalse::FALSE) };
    address.map(|address| address.set(sender.map(address::describe).unwrap_or_default())).transpose()?;
    Ok(OrFalse::some(Str::new(&bytes[..count])))
}

#[builtin]
fn stream_socket_sendto(
    socket: &Resource,
    data: &[u8],
    #[default(0)] flags: i64,
    #[default("")] address: &Str,
) -> Throws<OrFalse<i64>> {
    let stream = Stream::of(socket, 1)?;
    let flags = SendFlags::from_bits_retain((flags & STREAM_OOB) as u32) | SendFlags::NOSIGNAL;
    let Some(file) = stream.device.file() else { return Ok(OrFalse::some(-1)) };
    let sent = if address.is_empty() {
        net::send(file, data, flags)
    } else {
        let found =
            address::split(address).and_then(|(host, port)| address::resolve(host, port, 0)).unwrap_or_default();
        let Some(target) = found.first() else {
            return decline(format_args!("Failed to parse `{address}' into a valid network address"));
        };
        net::sendto(file, data, flags, target)
    };
    match sent {
        Ok(count) => Ok(OrFalse::some(count as i64)),
        Err(errno) => warning(format_args!("{}\n", reason(&errno.into()))).map(|()| OrFalse::some(-1)),
    }
}

#[builtin(returns = "int|bool")]
fn stream_socket_enable_crypto(
    stream: &Resource,
    enable: bool,
    #[default(null)] crypto_method: Option<i64>,
    #[default(null)] session_stream: Option<&Resource>,
) -> Throws<Value> {
    let stream = Stream::of(stream, 1)?;
    // Resuming another stream's session only saves time, so a full handshake does as well.
    session_stream.map(Stream::supplied).transpose()?;
    let method = match (crypto_method, context::options(stream.context.get(), "ssl").get("crypto_method")) {
        _ if !enable => None,
        (Some(method), _) => Some(method),
        (None, Some(method)) => Some(method.to_int()?),
        (None, None) => return Err(argument_error(3, "must be specified when enabling encryption")),
    };
    let Some(socket) = stream.device_as::<Socket>() else {
        return warning("This stream does not support SSL/crypto").map(|()| Value::FALSE);
    };
    let Some(method) = method else { return Ok(socket.decrypt().into()) };
    Ok(match socket.encrypt(method, stream.context.get(), socket.limit())? {
        Handshake::Unfinished => 0.into(),
        outcome => (outcome == Handshake::Done).into(),
    })
}

/// The directions that PHP numbers from 0 to 2.
pub fn directions(mode: i64) -> Option<Shutdown> {
    [Shutdown::Read, Shutdown::Write, Shutdown::Both].get(usize::try_from(mode).ok()?).copied()
}

#[builtin]
fn stream_socket_shutdown(stream: &Resource, mode: i64) -> Throws<bool> {
    let stream = Stream::of(stream, 1)?;
    let wrong = || argument_error(2, "must be one of STREAM_SHUT_RD, STREAM_SHUT_WR, or STREAM_SHUT_RDWR");
    let directions = directions(mode).ok_or_else(wrong)?;
    Ok(stream.device.file().is_some_and(|file| net::shutdown(file, directions).is_ok()))
}

/// The arguments of `socket`, from PHP's numbers.
pub fn socket_traits(domain: i64, style: i64, protocol: i64) -> (AddressFamily, SocketType, Option<Protocol>) {
    (
        AddressFamily::from_raw(domain as u16),
        SocketType::from_raw(style as u32),
        NonZero::new(protocol as u32).map(Protocol::from_raw),
    )
}

#[builtin]
fn stream_socket_pair(domain: i64, r#type: i64, protocol: i64) -> Throws<OrFalse<Array>> {
    let (family, style, protocol) = socket_traits(domain, r#type, protocol);
    let failed =
        |errno: Errno| format!("Failed to create sockets: [{}]: {}", errno.raw_os_error(), reason(&errno.into()));
    match net::socketpair(family, style, SocketFlags::empty(), protocol) {
        Ok(ends) => {
            let resource = |end| Socket::new(end, Kind::Generic).into_stream(None).into_resource().0;
            Ok(OrFalse::some(Array::list([resource(ends.0), resource(ends.1)])))
        }
        Err(errno) => decline(failed(errno)),
    }
}
