//! Making sockets from addresses such as `tcp://host:80` and `unix:///path`.

use std::net::SocketAddr;
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use rustix::io::{Errno, ioctl_fionbio};
use rustix::net::{self, SocketAddrAny, SocketType, sockopt};
use sengi_core::error::{notice, warning};
use sengi_core::{Array, Raw, Resource, Throws, builtin};
use sengi_files::wrapper::registry::scheme_of;
use sengi_files::{context, reason};

use crate::address::{self, LONGEST_PATH};
use crate::constants::{STREAM_SERVER_BIND, STREAM_SERVER_LISTEN};
use crate::crypto::{self, IS_CLIENT};
use crate::socket::{Handshake, Kind, Socket};
use crate::waiting::{Deadline, Readiness};

const PLAIN: [(&str, Kind); 4] =
    [("tcp", Kind::Tcp), ("udp", Kind::Udp), ("unix", Kind::Unix), ("udg", Kind::UnixDatagram)];
const DEFAULT_BACKLOG: i64 = 32;

/// What goes to `$error_code` and `$error_message`.
#[derive(Default)]
pub struct Failure {
    pub code: i32,
    pub message: String,
}

impl From<Errno> for Failure {
    fn from(errno: Errno) -> Failure {
        Failure { code: errno.raw_os_error(), message: reason(&errno.into()) }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure { code: 0, message }
    }
}

/// Where a URL leads.
struct Target<'a> {
    kind: Kind,
    method: Option<i64>,
    host: Option<&'a [u8]>,
    addresses: Vec<SocketAddrAny>,
}

fn secure_transports() -> &'static [(&'static str, i64)] {
    if crypto::provider().is_some() { &crypto::TRANSPORTS } else { &[] }
}

#[builtin]
fn stream_get_transports() -> Array {
    Array::list(PLAIN.iter().map(|(name, _)| *name).chain(secure_transports().iter().map(|(name, _)| *name)))
}

impl Target<'_> {
    fn of(url: &[u8]) -> Throws<Result<Target<'_>, Failure>> {
        let scheme = scheme_of(url).filter(|scheme| url[scheme.len()..].starts_with(b"://"));
        let (scheme, place) = scheme.map_or((&b"tcp"[..], url), |scheme| (scheme, &url[scheme.len() + 3..]));
        let method = secure_transports().iter().find(|(name, _)| name.as_bytes() == scheme).map(|&(_, method)| method);
        let plain = PLAIN.iter().find(|(name, _)| name.as_bytes() == scheme).map(|&(_, kind)| kind);
        let Some(kind) = plain.or(method.map(|_| Kind::Tcp)) else {
            let question = "did you forget to enable it when you configured PHP?";
            return Ok(Err(format!("Unable to find the socket transport \"{}\" - {question}", Raw(scheme)).into()));
        };
        if matches!(kind, Kind::Unix | Kind::UnixDatagram) {
            let room = LONGEST_PATH + usize::from(place.starts_with(b"\0"));
            if place.len() > room {
                notice(format_args!(
                    "socket path exceeded the maximum allowed length of {room} bytes and was truncated"
                ))?;
            }
            let address = address::unix(&place[..place.len().min(room)]).map_err(Failure::from);
            return Ok(address.map(|address| Target { kind, method, host: None, addresses: vec![address] }));
        }
        let (host, port) = match address::split(place) {
            Ok(parts) => parts,
            Err(why) => return Ok(Err(why.into())),
        };
        match address::resolve(host, port, 0) {
            Ok(found) => Ok(Ok(Target {
                kind,
                method,
                host: Some(host),
                addresses: found.into_iter().map(Into::into).collect(),
            })),
            Err(why) => warning(&why).map(|()| Err(why.into())),
        }
    }

    /// A socket on the first address for which `prepare` succeeds.
    fn open(
        &self,
        options: &Array,
        prepare: impl Fn(&OwnedFd, &SocketAddrAny) -> Result<(), Errno>,
    ) -> Result<Socket, Errno> {
        let style =
            if matches!(self.kind, Kind::Udp | Kind::UnixDatagram) { SocketType::DGRAM } else { SocketType::STREAM };
        let mut failure = Errno::ADDRNOTAVAIL;
        for address in &self.addresses {
            let attempt = net::socket(address.address_family(), style, None).and_then(|descriptor| {
                tune(&descriptor, options);
                prepare(&descriptor, address).map(|()| descriptor)
            });
            match attempt {
                Ok(descriptor) => return Ok(Socket::new(descriptor, self.kind)),
                Err(errno) => failure = errno,
            }
        }
        Err(failure)
    }
}

/// Applies a context's `socket` options. One that does not suit the kind of socket is no failure.
pub(crate) fn tune(socket: impl AsFd, options: &Array) {
    let flag = |name: &str| options.get(name).filter(|value| !value.is_null()).map(|value| value.is_truthy());
    flag("tcp_nodelay").map(|is_on| sockopt::set_tcp_nodelay(&socket, is_on));
    flag("so_broadcast").map(|is_on| sockopt::set_socket_broadcast(&socket, is_on));
    flag("so_reuseport").map(|is_on| sockopt::set_socket_reuseport(&socket, is_on));
    flag("ipv6_v6only").map(|is_on| sockopt::set_ipv6_v6only(&socket, is_on));
}

/// The address of the `bindto` option.
fn local_address(options: &Array) -> Result<Option<SocketAddr>, Failure> {
    let Some(value) = options.get("bindto").filter(|value| !value.is_null()) else { return Ok(None) };
    let text = value.as_str().ok_or_else(|| "local_addr context option is not a string.".to_owned())?;
    let (host, port) = address::split(text)?;
    let host = if matches!(host, b"0" | b"") { b"0.0.0.0" } else { host };
    let ip = str::from_utf8(host).ok().and_then(|text| text.parse().ok());
    Ok(Some(SocketAddr::new(ip.ok_or_else(|| format!("Invalid IP Address: {}", Raw(host)))?, port)))
}

#[derive(Clone, Copy)]
pub enum Patience {
    Wait(Option<Duration>),
    /// The connection goes on being made while the program runs.
    Asynchronous,
}

pub fn connect(url: &[u8], patience: Patience, context: Option<&Resource>) -> Throws<Result<Socket, Failure>> {
    let options = context::options(context, "socket");
    let (target, local) = match Target::of(url)?.and_then(|target| Ok((target, local_address(&options)?))) {
        Ok(plan) => plan,
        Err(failure) => return Ok(Err(failure)),
    };
    let limit = if let Patience::Wait(limit) = patience { limit } else { crate::waiting::default_limit() };
    let deadline = Deadline::after(limit);
    let connected = target.open(&options, |descriptor, address| {
        if let Some(local) =
            local.filter(|local| target.host.is_some() && (local.port() != 0 || !local.ip().is_unspecified()))
        {
            net::bind(descriptor, &local)?;
        }
        ioctl_fionbio(descriptor, true)?;
        match (net::connect(descriptor, address), patience) {
            (Err(Errno::INPROGRESS), Patience::Asynchronous) if target.method.is_none() => {}
            (Err(Errno::INPROGRESS), _) => {
                deadline.wait(descriptor, Readiness::Writable)?;
                sockopt::socket_error(descriptor)??;
            }
            (outcome, _) => outcome?,
        }
        ioctl_fionbio(descriptor, false)
    });
    let mut socket = match connected {
        Ok(socket) => socket,
        Err(errno) => return Ok(Err(errno.into())),
    };
    socket.host = target.host.map(Into::into);
    if let Some(method) = target.method
        && socket.encrypt(chosen_method(url, method, context)? | IS_CLIENT, context, limit)? != Handshake::Done
    {
        return warning("Failed to enable crypto").map(|()| Err(Failure::default()));
    }
    Ok(Ok(socket))
}

/// A context may choose the versions for the transports that name none.
fn chosen_method(url: &[u8], method: i64, context: Option<&Resource>) -> Throws<i64> {
    let chosen = if url.starts_with(b"tlsv") { None } else { context::options(context, "ssl").get("crypto_method") };
    chosen.map_or(Ok(method), |chosen| chosen.to_int())
}

pub(crate) fn serve(url: &[u8], flags: i64, context: Option<&Resource>) -> Throws<Result<Socket, Failure>> {
    let options = context::options(context, "socket");
    let target = match Target::of(url)? {
        Ok(target) => target,
        Err(failure) => return Ok(Err(failure)),
    };
    let bound = target.open(&options, |descriptor, address| {
        sockopt::set_socket_reuseaddr(descriptor, true)?;
        if flags & STREAM_SERVER_BIND == 0 { Ok(()) } else { net::bind(descriptor, address) }
    });
    let mut socket = match bound {
        Ok(socket) => socket,
        Err(errno) => return Ok(Err(Failure { code: 0, ..errno.into() })),
    };
    let backlog = options.get("backlog").map_or(Ok(DEFAULT_BACKLOG), |backlog| backlog.to_int())?;
    if flags & STREAM_SERVER_LISTEN != 0 && net::listen(&socket.file, backlog as i32).is_err() {
        return Ok(Err(Failure::default()));
    }
    socket.method =
        target.method.map(|method| chosen_method(url, method, context)).transpose()?.map(|method| method & !IS_CLIENT);
    Ok(Ok(socket))
}
