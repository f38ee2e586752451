//! A socket's addresses, as a text and a port.

use std::net::{IpAddr, SocketAddr};

use rustix::net::{self, AddressFamily, SocketAddrAny};
use sengi_core::error::{argument_error, error};
use sengi_core::{Object, Reference, Str, Throws, builtin};
use sengi_network::address::{self, LONGEST_PATH};

use crate::socket::{LOOKUP_ERRORS, Socket};

pub fn checked_port(port: i64, argument: usize) -> Throws<u16> {
    u16::try_from(port).map_err(|_| argument_error(argument, "must be between 0 and 65535"))
}

/// A host's address in the socket's family, or `None` after a warning.
pub fn internet(socket: &Socket, host: &[u8], port: u16) -> Throws<Option<SocketAddr>> {
    let literal = str::from_utf8(host).ok().and_then(|text| text.parse::<IpAddr>().ok());
    if let Some(ip) = literal.filter(|ip| ip.is_ipv6() == (socket.family() == AddressFamily::INET6)) {
        return Ok(Some((ip, port).into()));
    }
    match address::resolve(host, port, socket.family().as_raw().into()).unwrap_or_default().first() {
        Some(&address) => Ok(Some(address)),
        None => socket.fail(LOOKUP_ERRORS - 1, "Host lookup failed"),
    }
}

/// The address of two arguments, of which the text has this number and the port follows.
pub fn parse(socket: &Socket, text: &[u8], port: Option<i64>, argument: usize) -> Throws<Option<SocketAddrAny>> {
    let family = match socket.family() {
        AddressFamily::UNIX if text.len() > LONGEST_PATH => {
            return Err(argument_error(argument, format_args!("must be less than {}", LONGEST_PATH + 1)));
        }
        AddressFamily::UNIX => return socket.checked(address::unix(text), "Invalid path"),
        AddressFamily::INET => "AF_INET",
        AddressFamily::INET6 => "AF_INET6",
        _ => return Err(error("Addresses of AF_PACKET sockets are not implemented")),
    };
    let port = port
        .ok_or_else(|| argument_error(argument + 1, format_args!("cannot be null when the socket type is {family}")))?;
    Ok(internet(socket, text, checked_port(port, argument + 1)?)?.map(Into::into))
}

/// Stores an address in two arguments. A Unix socket leaves the port as it is.
pub fn tell(address: Option<SocketAddrAny>, text: &Reference, port: Option<&Reference>) -> Throws<()> {
    let Some(internet) = address.clone().and_then(|address| SocketAddr::try_from(address).ok()) else {
        return text.set(address.map(address::path_of).unwrap_or_default());
    };
    text.set(Str::formatted(internet.ip()))?;
    port.map_or(Ok(()), |port| port.set(i64::from(internet.port())))
}

#[builtin]
fn socket_getsockname(
    #[php("Socket")] socket: &Object,
    address: &Reference,
    #[optional] port: Option<&Reference>,
) -> Throws<bool> {
    let socket = Socket::of(socket, 1)?;
    let name = socket.checked(net::getsockname(&socket), "unable to retrieve socket name")?;
    Ok(name.map(|name| tell(Some(name), address, port)).transpose()?.is_some())
}

#[builtin]
fn socket_getpeername(
    #[php("Socket")] socket: &Object,
    address: &Reference,
    #[optional] port: Option<&Reference>,
) -> Throws<bool> {
    let socket = Socket::of(socket, 1)?;
    let name = socket.checked(net::getpeername(&socket), "unable to retrieve peer name")?;
    Ok(name.map(|name| tell(name, address, port)).transpose()?.is_some())
}
