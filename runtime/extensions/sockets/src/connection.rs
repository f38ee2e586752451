//! Making sockets, connecting them and waiting for them.

use std::net::{Ipv4Addr, SocketAddrV4};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};
use sengi_core::error::{argument_error, argument_mismatch, argument_type_error, value_error};
use sengi_core::{Array, Object, OrFalse, Reference, Throws, builtin};
use sengi_network::functions::{directions, socket_traits};

use crate::address::{checked_port, parse};
use crate::constants::*;
use crate::socket::{Socket, checked, into_object};

fn check_type(style: i64) -> Throws<()> {
    const DEMAND: &str = "must be one of SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET, SOCK_RAW, or SOCK_RDM optionally OR'ed with SOCK_CLOEXEC, SOCK_NONBLOCK";
    const LAST_TYPE: i64 = 10;
    if style & !(SOCK_CLOEXEC | SOCK_NONBLOCK) > LAST_TYPE { Err(argument_error(2, DEMAND)) } else { Ok(()) }
}

#[builtin(returns = "Socket|false")]
fn socket_create(domain: i64, r#type: i64, protocol: i64) -> Throws<OrFalse<Object>> {
    if !matches!(domain, AF_UNIX | AF_INET | AF_INET6 | AF_PACKET) {
        return Err(argument_error(1, "must be one of AF_UNIX, AF_PACKET, AF_INET6, or AF_INET"));
    }
    check_type(r#type)?;
    let (family, style, protocol) = socket_traits(domain, r#type, protocol);
    Ok(checked(net::socket(family, style, protocol), "Unable to create socket")?.map(into_object).into())
}

#[builtin]
fn socket_create_pair(domain: i64, r#type: i64, protocol: i64, pair: &Reference) -> Throws<bool> {
    if !matches!(domain, AF_UNIX | AF_INET | AF_INET6) {
        return Err(argument_error(1, "must be one of AF_UNIX, AF_INET6, or AF_INET"));
    }
    check_type(r#type)?;
    let (family, style, protocol) = socket_traits(domain, r#type, protocol);
    let ends = checked(net::socketpair(family, style, SocketFlags::empty(), protocol), "Unable to create socket pair")?;
    Ok(ends.map(|ends| pair.set(Array::list([into_object(ends.0), into_object(ends.1)]))).transpose()?.is_some())
}

#[builtin(returns = "Socket|false")]
fn socket_create_listen(port: i64, #[default(SOMAXCONN)] backlog: i64) -> Throws<OrFalse<Object>> {
    let address = SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, checked_port(port, 1)?);
    let created =
        checked(net::socket(AddressFamily::INET, SocketType::STREAM, None), "unable to create listening socket")?;
    let Some(socket) = created else { return Ok(OrFalse::FALSE) };
    let is_listening = checked(net::bind(&socket, &address), "unable to bind to given address")?.is_some()
        && checked(net::listen(&socket, backlog as i32), "unable to listen on socket")?.is_some();
    Ok(is_listening.then(|| into_object(socket)).into())
}

#[builtin]
fn socket_bind(#[php("Socket")] socket: &Object, address: &[u8], #[default(0)] port: i64) -> Throws<bool> {
    let socket = Socket::of(socket, 1)?;
    let Some(address) = parse(&socket, address, Some(port), 2)? else { return Ok(false) };
    Ok(socket.checked(net::bind(&socket, &address), "Unable to bind address")?.is_some())
}

#[builtin]
fn socket_connect(
    #[php("Socket")] socket: &Object,
    address: &[u8],
    #[default(null)] port: Option<i64>,
) -> Throws<bool> {
    let socket = Socket::of(socket, 1)?;
    let Some(address) = parse(&socket, address, port, 2)? else { return Ok(false) };
    Ok(socket.checked(net::connect(&socket, &address), "unable to connect")?.is_some())
}

#[builtin]
fn socket_listen(#[php("Socket")] socket: &Object, #[default(0)] backlog: i64) -> Throws<bool> {
    let socket = Socket::of(socket, 1)?;
    Ok(socket.checked(net::listen(&socket, backlog as i32), "unable to listen on socket")?.is_some())
}

#[builtin(returns = "Socket|false")]
fn socket_accept(#[php("Socket")] socket: &Object) -> Throws<OrFalse<Object>> {
    Ok(checked(net::accept(Socket::of(socket, 1)?), "unable to accept incoming connection")?.map(into_object).into())
}

#[builtin]
fn socket_shutdown(#[php("Socket")] socket: &Object, #[default(2)] mode: i64) -> Throws<bool> {
    let socket = Socket::of(socket, 1)?;
    let directions =
        directions(mode).ok_or_else(|| argument_error(2, "must be one of SHUT_RD, SHUT_WR or SHUT_RDWR"))?;
    Ok(socket.checked(net::shutdown(&socket, directions), "Unable to shutdown socket")?.is_some())
}

#[builtin]
fn socket_select(
    #[shown("?array")] read: &Reference,
    #[shown("?array")] write: &Reference,
    #[shown("?array")] except: &Reference,
    seconds: Option<i64>,
    #[default(0)] microseconds: i64,
) -> Throws<OrFalse<usize>> {
    let sets = [
        (read, PollFlags::IN | PollFlags::HUP | PollFlags::ERR),
        (write, PollFlags::OUT | PollFlags::ERR),
        (except, PollFlags::PRI),
    ];
    let mut watched = Vec::new();
    for (set, (variable, _)) in sets.iter().enumerate() {
        let given = variable.get();
        if !given.is_null() && given.as_array().is_none() {
            return Err(argument_mismatch(set + 1, "?array", &given));
        }
        for (key, value) in given.into_array().unwrap_or_default().iter() {
            let wrong = || {
                argument_type_error(
                    set + 1,
                    format_args!("must only have elements of type Socket, {} given", value.value_name()),
                )
            };
            watched.push((
                set,
                key,
                value.as_object().filter(|object| object.is_a("Socket")).ok_or_else(wrong)?.clone(),
            ));
        }
    }
    if watched.is_empty() {
        return Err(value_error("socket_select(): At least one array argument must be passed"));
    }
    let sockets = watched.iter().map(|(set, _, object)| Socket::of(object, set + 1)).collect::<Throws<Vec<_>>>()?;
    let mut polled: Vec<_> =
        watched.iter().zip(&sockets).map(|((set, ..), socket)| PollFd::new(socket, sets[*set].1)).collect();
    let limit = seconds.map(|seconds| Timespec {
        tv_sec: seconds.saturating_add(microseconds / 1_000_000),
        tv_nsec: microseconds % 1_000_000 * 1000,
    });
    let is_negative = limit.is_some_and(|limit| limit.tv_sec < 0 || limit.tv_nsec < 0);
    if checked(if is_negative { Err(Errno::INVAL) } else { poll(&mut polled, limit.as_ref()) }, "Unable to select")?
        .is_none()
    {
        return Ok(OrFalse::FALSE);
    }
    let mut ready = [Array::new(), Array::new(), Array::new()];
    for ((set, key, object), poll) in watched.iter().zip(&polled) {
        if poll.revents().intersects(sets[*set].1) {
            ready[*set].insert(key, object);
        }
    }
    let count = ready.iter().map(Array::len).sum();
    for ((variable, _), sockets) in sets.into_iter().zip(ready) {
        if !variable.get().is_null() {
            variable.set(sockets)?;
        }
    }
    Ok(OrFalse::some(count))
}
