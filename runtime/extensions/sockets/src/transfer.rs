//! Sending and receiving bytes.

use std::os::fd::AsFd;

use rustix::io::Errno;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags};
use sengi_core::error::{argument_error, throw_new};
use sengi_core::{Object, OrFalse, Reference, Str, Throws, Value, builtin};

use crate::address::{parse, tell};
use crate::constants::{PHP_BINARY_READ, PHP_NORMAL_READ};
use crate::socket::Socket;

pub fn send_flags(flags: i64) -> SendFlags {
    SendFlags::from_bits_retain(flags as u32) | SendFlags::NOSIGNAL
}

pub fn receive_flags(flags: i64) -> RecvFlags {
    RecvFlags::from_bits_retain(flags as u32)
}

/// The start of the data, by the third argument.
fn limited(data: &[u8], length: i64) -> Throws<&[u8]> {
    let length = usize::try_from(length).map_err(|_| argument_error(3, "must be greater than or equal to 0"))?;
    Ok(&data[..length.min(data.len())])
}

/// Room for so many bytes, unless that makes no sense. One call to the system never gives 2 GiB.
fn room(length: i64) -> Option<Vec<u8>> {
    (1..i32::MAX.into()).contains(&length).then(|| Vec::with_capacity(length as usize))
}

fn receive(socket: &Socket, mut room: Vec<u8>, flags: RecvFlags) -> Result<(Vec<u8>, usize), Errno> {
    let (_, size) = net::recv(socket, rustix::buffer::spare_capacity(&mut room), flags)?;
    Ok((room, size))
}

/// Byte by byte, since what follows the line's end has to stay in the socket.
fn receive_line(socket: &Socket, length: usize) -> Result<Vec<u8>, Errno> {
    let (mut line, mut byte) = (Vec::new(), [0]);
    while line.len() < length && !matches!(line.last(), Some(b'\n' | b'\r')) {
        match net::recv(socket, &mut byte, RecvFlags::empty()) {
            Ok((0, _)) if line.is_empty() => return Err(Errno::CONNRESET),
            Ok((0, _)) | Err(Errno::AGAIN) => break,
            Ok(_) => line.push(byte[0]),
            Err(errno) => return Err(errno),
        }
    }
    Ok(line)
}

#[builtin]
fn socket_write(
    #[php("Socket")] socket: &Object,
    data: &[u8],
    #[default(null)] length: Option<i64>,
) -> Throws<OrFalse<usize>> {
    let (socket, data) = (Socket::of(socket, 1)?, limited(data, length.unwrap_or(i64::MAX))?);
    Ok(socket.checked(net::send(&socket, data, send_flags(0)), "unable to write to socket")?.into())
}

#[builtin]
fn socket_send(#[php("Socket")] socket: &Object, data: &[u8], length: i64, flags: i64) -> Throws<OrFalse<usize>> {
    let (socket, data) = (Socket::of(socket, 1)?, limited(data, length)?);
    Ok(socket.checked(net::send(&socket, data, send_flags(flags)), "Unable to write to socket")?.into())
}

#[builtin]
fn socket_sendto(
    #[php("Socket")] socket: &Object,
    data: &[u8],
    length: i64,
    flags: i64,
    address: &[u8],
    #[default(null)] port: Option<i64>,
) -> Throws<OrFalse<usize>> {
    let (socket, data) = (Socket::of(socket, 1)?, limited(data, length)?);
    let Some(address) = parse(&socket, address, port, 5)? else { return Ok(OrFalse::FALSE) };
    Ok(socket.checked(net::sendto(&socket, data, send_flags(flags), &address), "Unable to write to socket")?.into())
}

#[builtin]
fn socket_read(
    #[php("Socket")] socket: &Object,
    length: i64,
    #[default(PHP_BINARY_READ)] mode: i64,
) -> Throws<OrFalse<Vec<u8>>> {
    let (socket, Some(room)) = (Socket::of(socket, 1)?, room(length)) else { return Ok(OrFalse::FALSE) };
    let bytes = match mode {
        PHP_NORMAL_READ => receive_line(&socket, length as usize),
        _ => receive(&socket, room, RecvFlags::empty()).map(|(bytes, _)| bytes),
    };
    Ok(socket.checked(bytes, "unable to read from socket")?.into())
}

#[builtin]
fn socket_recv(#[php("Socket")] socket: &Object, data: &Reference, length: i64, flags: i64) -> Throws<OrFalse<usize>> {
    let (socket, Some(room)) = (Socket::of(socket, 1)?, room(length)) else { return Ok(OrFalse::FALSE) };
    let received = receive(&socket, room, receive_flags(flags));
    data.set(
        received.as_ref().ok().filter(|(_, size)| *size > 0).map_or(Value::NULL, |(bytes, _)| Str::new(bytes).into()),
    )?;
    Ok(socket.checked(received, "Unable to read from socket")?.map(|(_, size)| size).into())
}

#[builtin]
fn socket_recvfrom(
    #[php("Socket")] socket: &Object,
    data: &Reference,
    length: i64,
    flags: i64,
    address: &Reference,
    #[optional] port: Option<&Reference>,
) -> Throws<OrFalse<usize>> {
    let (socket, Some(mut room)) = (Socket::of(socket, 1)?, room(length)) else { return Ok(OrFalse::FALSE) };
    if port.is_none() && socket.family() != AddressFamily::UNIX {
        return Err(throw_new("ArgumentCountError", "Wrong parameter count for socket_recvfrom()"));
    }
    let received = net::recvfrom(&socket, rustix::buffer::spare_capacity(&mut room), receive_flags(flags));
    let Some((_, size, sender)) = socket.checked(received, "Unable to recvfrom")? else { return Ok(OrFalse::FALSE) };
    data.set(room)?;
    tell(sender, address, port).map(|()| OrFalse::some(size))
}

#[builtin]
fn socket_atmark(#[php("Socket")] socket: &Object) -> Throws<bool> {
    let socket = Socket::of(socket, 1)?;
    Ok(socket.checked(sengi_inet::is_at_mark(socket.as_fd()), "Unable to apply sockmark")? == Some(true))
}
