//! Socket options. Most are an `int`; the others are laid out here as Linux has them.

use std::net::IpAddr;
use std::os::fd::AsFd;

use sengi_core::error::{argument_error, argument_type_error, error, value_error};
use sengi_core::{Array, Object, Throws, Value, builtin};
use sengi_files::refuse;

use crate::address::internet;
use crate::constants::*;
use crate::socket::Socket;

const STORAGE_SIZE: usize = 128;
const LONGEST_NAME: usize = 16;

#[derive(Clone, Copy)]
enum Layout {
    Int,
    /// Integers of so many bytes under these keys, with the option's name.
    Pair([&'static str; 2], usize, &'static str),
    Name,
    /// An interface, by its place in an `ip_mreqn` or as an `int`.
    Interface(usize),
    /// A multicast group on an interface, with the addresses under these keys.
    Membership(&'static [&'static str]),
}

fn layout(level: i64, option: i64) -> Throws<Layout> {
    Ok(match (level, option) {
        (SOL_SOCKET, SO_LINGER) => Layout::Pair(["l_onoff", "l_linger"], 4, "SO_LINGER"),
        (SOL_SOCKET, SO_RCVTIMEO) => Layout::Pair(["sec", "usec"], 8, "SO_RCVTIMEO"),
        (SOL_SOCKET, SO_SNDTIMEO) => Layout::Pair(["sec", "usec"], 8, "SO_SNDTIMEO"),
        (SOL_SOCKET, SO_BINDTODEVICE) | (SOL_TCP, TCP_CONGESTION) => Layout::Name,
        (IPPROTO_IP, IP_MULTICAST_IF) => Layout::Interface(8),
        (IPPROTO_IPV6, IPV6_MULTICAST_IF) => Layout::Interface(0),
        (IPPROTO_IP | IPPROTO_IPV6, MCAST_JOIN_GROUP | MCAST_LEAVE_GROUP) => Layout::Membership(&["group"]),
        (
            IPPROTO_IP | IPPROTO_IPV6,
            MCAST_BLOCK_SOURCE | MCAST_UNBLOCK_SOURCE | MCAST_JOIN_SOURCE_GROUP | MCAST_LEAVE_SOURCE_GROUP,
        ) => Layout::Membership(&["group", "source"]),
        (IPPROTO_IPV6, IPV6_PKTINFO) => return Err(error("The socket option IPV6_PKTINFO is not implemented")),
        _ => Layout::Int,
    })
}

/// An interface by its index or its name, or `None` after a warning.
fn interface(value: &Value) -> Throws<Option<u32>> {
    if let Some(index) = value.as_int() {
        return u32::try_from(index)
            .map(Some)
            .map_err(|_| value_error(format_args!("Index must be between 0 and {}", u32::MAX)));
    }
    let name = value.to_str()?;
    sengi_inet::interface_index(&name).map_or_else(
        || refuse(format_args!("No interface with name \"{name}\" could be found")),
        |index| Ok(Some(index)),
    )
}

/// A `group_req` or a `group_source_req`.
fn membership(socket: &Socket, given: &Array, keys: &[&str]) -> Throws<Option<Vec<u8>>> {
    let mut addresses = Vec::new();
    for key in keys {
        let host =
            given.get(key).ok_or_else(|| value_error(format_args!("No key \"{key}\" passed in optval")))?.to_str()?;
        let Some(address) = internet(socket, &host, 0)? else { return Ok(None) };
        let mut storage = match address.ip() {
            IpAddr::V4(ip) => [&(AF_INET as u16).to_ne_bytes()[..], &[0; 2], &ip.octets()].concat(),
            IpAddr::V6(ip) => [&(AF_INET6 as u16).to_ne_bytes()[..], &[0; 6], &ip.octets()].concat(),
        };
        storage.resize(STORAGE_SIZE, 0);
        addresses.extend(storage);
    }
    let index = given.get("interface").map_or(Ok(Some(0)), |value| interface(&value))?;
    Ok(index.map(|index| [&u64::from(index).to_le_bytes()[..], &addresses].concat()))
}

fn int(level: i64, option: i64, value: &Value) -> Throws<i32> {
    match (level, option, value.to_int()?) {
        (IPPROTO_IP, IP_MULTICAST_LOOP, _) | (IPPROTO_IPV6, IPV6_MULTICAST_LOOP, _) => Ok(value.is_truthy().into()),
        (IPPROTO_IP, IP_MULTICAST_TTL, ..0 | 256..) => Err(argument_error(4, "must be between 0 and 255")),
        (IPPROTO_IPV6, IPV6_MULTICAST_HOPS, ..-1 | 256..) => Err(argument_error(4, "must be between -1 and 255")),
        (.., int) => Ok(int as i32),
    }
}

#[builtin(alias = "socket_setopt")]
fn socket_set_option(
    #[php("Socket")] socket: &Object,
    level: i64,
    option: i64,
    #[shown("")] value: &Value,
) -> Throws<bool> {
    let socket = Socket::of(socket, 1)?;
    let bytes = match layout(level, option)? {
        Layout::Int => Some(int(level, option, value)?.to_ne_bytes().to_vec()),
        Layout::Name => Some(value.to_str()?.to_vec()),
        Layout::Interface(offset) => {
            interface(value)?.map(|index| [&vec![0; offset][..], &index.to_ne_bytes()].concat())
        }
        Layout::Membership(keys) => membership(&socket, &value.to_array()?, keys)?,
        Layout::Pair(keys, width, name) => {
            let wrong = || {
                argument_type_error(
                    4,
                    format_args!(
                        "must be of type array when argument #3 ($option) is {name}, {} given",
                        value.value_name()
                    ),
                )
            };
            let given = if value.as_object().is_some() {
                value.to_array()?
            } else {
                value.as_array().ok_or_else(wrong)?.clone()
            };
            let field = |key: &str| {
                given.get(key).ok_or_else(|| argument_error(4, format_args!("must have key \"{key}\"")))?.to_int()
            };
            Some(
                [field(keys[0])?, field(keys[1])?]
                    .iter()
                    .flat_map(|int| int.to_le_bytes().into_iter().take(width))
                    .collect(),
            )
        }
    };
    let Some(bytes) = bytes else { return Ok(false) };
    Ok(socket
        .checked(
            sengi_inet::set_option(socket.as_fd(), level as i32, option as i32, &bytes),
            "Unable to set socket option",
        )?
        .is_some())
}

fn integer(bytes: &[u8]) -> i64 {
    match *bytes {
        [a, b, c, d] => i32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.iter().rev().fold(0, |int, &byte| int << 8 | i64::from(byte)),
    }
}

/// The index of the interface that has an address, or 0.
fn interface_at(address: &[u8]) -> u32 {
    let wanted = <[u8; 4]>::try_from(address).ok().map(IpAddr::from);
    let found = sengi_inet::interfaces().unwrap_or_default().into_iter().find(|entry| entry.address == wanted);
    found.and_then(|entry| sengi_inet::interface_index(entry.name.as_bytes())).unwrap_or(0)
}

#[builtin(alias = "socket_getopt", returns = "array|int|false")]
fn socket_get_option(#[php("Socket")] socket: &Object, level: i64, option: i64) -> Throws<Value> {
    let (socket, layout) = (Socket::of(socket, 1)?, layout(level, option)?);
    let room = match layout {
        Layout::Pair(_, width, _) => 2 * width,
        Layout::Name => LONGEST_NAME,
        _ => 4,
    };
    let bytes = socket.checked(
        sengi_inet::option(socket.as_fd(), level as i32, option as i32, room),
        "Unable to retrieve socket option",
    )?;
    let Some(bytes) = bytes else { return Ok(Value::FALSE) };
    Ok(match layout {
        Layout::Pair(keys, width, _) => {
            keys.into_iter().zip(bytes.chunks(width).map(integer)).collect::<Array>().into()
        }
        Layout::Name if level == SOL_TCP => {
            [("algorithm", bytes.split(|&byte| byte == 0).next())].into_iter().collect::<Array>().into()
        }
        Layout::Interface(_) if level == IPPROTO_IP => interface_at(&bytes).into(),
        _ => integer(&bytes[..bytes.len().min(4)]).into(),
    })
}
