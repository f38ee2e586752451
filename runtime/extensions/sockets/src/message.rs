//! `socket_sendmsg` and `socket_recvmsg`, which can pass descriptors and credentials.

use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::SocketAddr;
use std::os::fd::{AsFd, OwnedFd};

use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage,
    SocketAddrAny, UCred,
};
use rustix::process::{Gid, Pid, Uid};
use sengi_core::error::{argument_error, error, value_error};
use sengi_core::{Array, ArrayReference, Object, OrFalse, Resource, Throws, Value, builtin};
use sengi_files::device::descriptor::Descriptor;
use sengi_files::{Stream, refuse};

use crate::address::parse;
use crate::constants::*;
use crate::socket::{Socket, checked, into_object};
use crate::transfer::{receive_flags, send_flags};

const LARGEST_BUFFER: i64 = 100 << 20;
/// Room for the 253 descriptors that Linux lets a message have, and for credentials.
const CONTROL_ROOM: usize = 2048;

fn malformed<T: Default>(path: &str, problem: &str) -> Throws<T> {
    refuse(format_args!("error converting user data (path: {path}): {problem}"))
}

fn list(array: &Array, key: &str) -> Array {
    array.get(key).and_then(Value::into_array).unwrap_or_default()
}

fn number(array: &Array, key: &str) -> Throws<Option<i64>> {
    array.get(key).map(|value| value.to_int()).transpose()
}

#[derive(Default)]
struct Control {
    descriptors: Vec<OwnedFd>,
    credentials: Option<UCred>,
}

fn descriptor_of(value: &Value) -> Throws<Option<OwnedFd>> {
    if let Some(object) = value.as_object().filter(|object| object.is_a("Socket")) {
        return Ok(Socket::of(object, 2)?.as_fd().try_clone_to_owned().ok());
    }
    let stream = value.as_resource().and_then(Resource::state::<Stream>);
    Ok(stream.and_then(|stream| stream.device.file()?.as_fd().try_clone_to_owned().ok()))
}

fn control_of(message: &Array) -> Throws<Option<Control>> {
    let mut control = Control::default();
    for entry in list(message, "control").values().filter_map(Value::into_array) {
        let data = list(&entry, "data");
        match (number(&entry, "level")?, number(&entry, "type")?) {
            (Some(SOL_SOCKET), Some(SCM_RIGHTS)) => {
                for value in data.values() {
                    let Some(descriptor) = descriptor_of(&value)? else {
                        return malformed("msghdr > control", "expected a Socket object or a stream resource");
                    };
                    control.descriptors.push(descriptor);
                }
            }
            (Some(SOL_SOCKET), Some(SCM_CREDENTIALS)) => {
                let pid = number(&data, "pid")?
                    .and_then(|pid| Pid::from_raw(i32::try_from(pid).ok().filter(|&pid| pid > 0)?));
                let id = |key| Ok(number(&data, key)?.map(|id| id as u32).filter(|&id| id != u32::MAX));
                let (Some(pid), Some(uid), Some(gid)) = (pid, id("uid")?, id("gid")?) else {
                    return malformed("msghdr > control", "pid, uid and gid are required");
                };
                control.credentials = Some(UCred { pid, uid: Uid::from_raw(uid), gid: Gid::from_raw(gid) });
            }
            _ => {
                return Err(error(
                    "socket_sendmsg(): Control messages other than SCM_RIGHTS and SCM_CREDENTIALS are not implemented",
                ));
            }
        }
    }
    Ok(Some(control))
}

#[builtin]
fn socket_sendmsg(
    #[php("Socket")] socket: &Object,
    message: &Array,
    #[default(0)] flags: i64,
) -> Throws<OrFalse<usize>> {
    let (socket, name) = (Socket::of(socket, 1)?, list(message, "name"));
    let place = name.get(if socket.family() == AddressFamily::UNIX { "path" } else { "addr" });
    let address = place
        .map(|place| parse(&socket, &place.to_str()?, Some(number(&name, "port")?.unwrap_or(0)), 2))
        .transpose()?;
    let texts = list(message, "iov").values().map(|text| text.to_str()).collect::<Throws<Vec<_>>>()?;
    let Some(control) = control_of(message)? else { return Ok(OrFalse::FALSE) };

    let slices: Vec<_> = texts.iter().map(|text| IoSlice::new(text)).collect();
    let descriptors: Vec<_> = control.descriptors.iter().map(AsFd::as_fd).collect();
    let mut room = [MaybeUninit::uninit(); CONTROL_ROOM];
    let mut buffer = SendAncillaryBuffer::new(&mut room);
    let rights = (!descriptors.is_empty()).then(|| SendAncillaryMessage::ScmRights(&descriptors));
    if !rights
        .into_iter()
        .chain(control.credentials.map(SendAncillaryMessage::ScmCredentials))
        .all(|part| buffer.push(part))
    {
        return malformed("msghdr > control", "too many descriptors").map(OrFalse);
    }
    let sent = match address {
        None => net::sendmsg(&socket, &slices, &mut buffer, send_flags(flags)),
        Some(Some(address)) => net::sendmsg_addr(&socket, &address, &slices, &mut buffer, send_flags(flags)),
        Some(None) => return Ok(OrFalse::FALSE),
    };
    Ok(socket.checked(sent, "Error in sendmsg")?.into())
}

fn received_descriptor(descriptor: OwnedFd) -> Value {
    match net::sockopt::socket_type(&descriptor) {
        Ok(_) => into_object(descriptor).into(),
        Err(_) => Stream::new(Descriptor::new(descriptor), "rw").into_resource().0.into(),
    }
}

fn describe_control(part: RecvAncillaryMessage) -> Option<Array> {
    let (kind, data) = match part {
        RecvAncillaryMessage::ScmRights(descriptors) => (SCM_RIGHTS, Array::list(descriptors.map(received_descriptor))),
        RecvAncillaryMessage::ScmCredentials(UCred { pid, uid, gid }) => (
            SCM_CREDENTIALS,
            [("pid", pid.as_raw_pid() as u32), ("uid", uid.as_raw()), ("gid", gid.as_raw())].into_iter().collect(),
        ),
        _ => return None,
    };
    Some([("level", Value::from(SOL_SOCKET)), ("type", kind.into()), ("data", data.into())].into_iter().collect())
}

fn describe_name(address: SocketAddrAny) -> Array {
    let mut name: Array = [("family", i64::from(address.address_family().as_raw()))].into_iter().collect();
    let Ok(internet) = SocketAddr::try_from(address.clone()) else {
        name.insert("path", sengi_network::address::path_of(address));
        return name;
    };
    name.insert("addr", internet.ip().to_string());
    name.insert("port", i64::from(internet.port()));
    if let SocketAddr::V6(internet) = internet {
        name.insert("flowinfo", internet.flowinfo());
        name.insert("scope_id", internet.scope_id());
    }
    name
}

#[builtin]
fn socket_recvmsg(
    #[php("Socket")] socket: &Object,
    message: ArrayReference,
    #[default(0)] flags: i64,
) -> Throws<OrFalse<usize>> {
    let (socket, wanted) = (Socket::of(socket, 1)?, message.get());
    let Some(control_size) = number(&wanted, "controllen")? else {
        return malformed("msghdr", "The key 'controllen' is required").map(OrFalse);
    };
    let size = number(&wanted, "buffer_size")?;
    if let Some(size) = size.filter(|size| !(1..=LARGEST_BUFFER).contains(size)) {
        return malformed(
            "msghdr > buffer_size",
            &format!("the buffer size must be between 1 and {LARGEST_BUFFER}; given {size}"),
        )
        .map(OrFalse);
    }
    let (mut bytes, mut room) =
        (vec![0; size.unwrap_or(0) as usize], vec![MaybeUninit::uninit(); (control_size as usize).min(CONTROL_ROOM)]);
    let mut buffer = RecvAncillaryBuffer::new(&mut room);
    let received = net::recvmsg(&socket, &mut [IoSliceMut::new(&mut bytes)], &mut buffer, receive_flags(flags));
    let Some(received) = checked(received, "Error in recvmsg")? else { return Ok(OrFalse::FALSE) };
    bytes.truncate(received.bytes);
    let name = if wanted.contains("name") { received.address.map(describe_name) } else { None };
    let fields = [
        ("name", Value::from(name)),
        ("control", Array::list(buffer.drain().filter_map(describe_control)).into()),
        ("iov", Array::list(Some(bytes).filter(|bytes| !bytes.is_empty())).into()),
        ("flags", received.flags.bits().into()),
    ];
    message.0.set(fields.into_iter().collect::<Array>())?;
    Ok(OrFalse::some(received.bytes))
}

#[builtin]
fn socket_cmsg_space(level: i64, r#type: i64, #[default(0)] num: i64) -> Throws<Option<usize>> {
    const HEADER: usize = 16;
    let count = usize::try_from(num).map_err(|_| argument_error(3, "must be greater than or equal to 0"))?;
    let size = match (level, r#type) {
        (SOL_SOCKET, SCM_RIGHTS) if count >= i32::MAX as usize / 4 => return Err(argument_error(3, "is too large")),
        (SOL_SOCKET, SCM_RIGHTS) => 4 * count,
        (SOL_SOCKET, SCM_CREDENTIALS) => 12,
        (IPPROTO_IPV6, IPV6_PKTINFO) => 20,
        (IPPROTO_IPV6, IPV6_HOPLIMIT | IPV6_TCLASS) => 4,
        (level, kind) => {
            return Err(value_error(format_args!("Pair level {level} and/or type {kind} is not supported")));
        }
    };
    Ok(Some(HEADER + size.next_multiple_of(8)))
}
