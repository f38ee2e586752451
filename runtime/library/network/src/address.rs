//! Socket addresses, from text and as text.

use std::net::{IpAddr, SocketAddr};

use rustix::io::Errno;
use rustix::net::{SocketAddrAny, SocketAddrUnix};
use sengi_core::value::numeric::leading_int;
use sengi_core::{Raw, Str};
use sengi_inet::Hints;

/// The room for a Unix socket's path, less the NUL that ends it.
pub const LONGEST_PATH: usize = 107;
const STREAM: i32 = 1;

/// Splits `host:port` or `[host]:port`.
pub fn split(text: &[u8]) -> Result<(&[u8], u16), String> {
    if text.contains(&0) {
        return Err("The hostname must not contain null bytes".into());
    }
    let port = |digits: &[u8]| leading_int(digits) as u16;
    if let [b'[', inside @ ..] = text {
        let end = inside.windows(2).position(|pair| pair == b"]:");
        let end = end.ok_or_else(|| format!("Failed to parse IPv6 address \"{}\"", Raw(text)))?;
        return Ok((&inside[..end], port(&inside[end + 2..])));
    }
    let colon = text.iter().position(|&byte| byte == b':').filter(|colon| colon + 1 < text.len());
    let colon = colon.ok_or_else(|| format!("Failed to parse address \"{}\"", Raw(text)))?;
    Ok((&text[..colon], port(&text[colon + 1..])))
}

/// The addresses of a host in one family, or in any for 0.
pub fn resolve(host: &[u8], port: u16, family: i32) -> Result<Vec<SocketAddr>, String> {
    let literal = str::from_utf8(host).ok().and_then(|text| text.parse::<IpAddr>().ok());
    if let (Some(ip), 0) = (literal, family) {
        return Ok(vec![(ip, port).into()]);
    }
    let endpoints = sengi_inet::look_up(host, None, Hints { family, kind: STREAM, ..Hints::default() })
        .map_err(|why| format!("php_network_getaddresses: getaddrinfo for {} failed: {why}", Raw(host)))?;
    let mut addresses: Vec<_> = endpoints.iter().map(|endpoint| endpoint.address).collect();
    for address in &mut addresses {
        address.set_port(port);
    }
    Ok(addresses)
}

/// A path, or a name in the abstract namespace after a NUL.
pub fn unix(path: &[u8]) -> Result<SocketAddrAny, Errno> {
    match path {
        [0, name @ ..] => SocketAddrUnix::new_abstract_name(name),
        _ => SocketAddrUnix::new(path),
    }
    .map(SocketAddrAny::from)
}

/// The text of a Unix address, which is empty if it has no name.
pub fn path_of(address: SocketAddrAny) -> Str {
    let Ok(address) = SocketAddrUnix::try_from(address) else { return Str::default() };
    match (address.path_bytes(), address.abstract_name()) {
        (Some(path), _) => path.into(),
        (_, Some(name)) => Str::concat(&[b"\0", name]),
        _ => Str::default(),
    }
}

pub fn describe(address: SocketAddrAny) -> Str {
    match SocketAddr::try_from(address.clone()) {
        Ok(SocketAddr::V4(address)) => Str::formatted(address),
        Ok(SocketAddr::V6(address)) => Str::formatted(format_args!("[{}]:{}", address.ip(), address.port())),
        Err(_) => path_of(address),
    }
}
