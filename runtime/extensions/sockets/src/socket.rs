//! `Socket`: its descriptor, its last error, and its life as a stream.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;

use rustix::io::{Errno, ioctl_fionbio};
use rustix::net::{AddressFamily, SocketType, sockopt};
use sengi_core::error::{argument_exception, warning};
use sengi_core::value::compare::UNCOMPARABLE;
use sengi_core::{Class, Global, Native, Object, OrFalse, Resource, Throws, builtin};
use sengi_files::{Stream, decline, reason};
use sengi_network::socket::{Kind, Socket as StreamSocket};

/// Codes from here down are the resolver's.
pub const LOOKUP_ERRORS: i32 = -10_000;

static LAST_ERROR: Global<Cell<i32>> = Global::new(Cell::new(0));

#[derive(Clone)]
enum Holder {
    Own(Rc<OwnedFd>),
    /// Closing either the stream or the socket closes both.
    Stream(Resource),
    Closed,
}

struct State {
    holder: RefCell<Holder>,
    family: AddressFamily,
    error: Cell<i32>,
}

impl Native for State {
    fn compare(&self, _: &Object, _: &Object) -> Throws<Option<Ordering>> {
        Ok(Some(UNCOMPARABLE))
    }
}

enum Descriptor {
    Own(Rc<OwnedFd>),
    Stream(Rc<Stream>),
}

/// A socket that is open, and stays so while this is held.
pub struct Socket<'a> {
    descriptor: Descriptor,
    state: &'a State,
}

impl AsFd for Socket<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match &self.descriptor {
            Descriptor::Own(descriptor) => descriptor.as_fd(),
            Descriptor::Stream(stream) => stream.device.file().expect("only a stream with a socket is held").as_fd(),
        }
    }
}

fn wrap(holder: Holder, family: AddressFamily) -> Object {
    let object = Class::builtin("Socket").instantiate_builtin();
    object.native_or(|| State { holder: holder.into(), family, error: 0.into() });
    object
}

pub fn into_object(descriptor: OwnedFd) -> Object {
    let family = sockopt::socket_domain(&descriptor).unwrap_or(AddressFamily::UNSPEC);
    wrap(Holder::Own(Rc::new(descriptor)), family)
}

/// Keeps an error for `socket_last_error`, and warns of it unless it only means "not yet".
pub fn report(code: i32, action: &str) -> Throws<()> {
    LAST_ERROR.set(code);
    if code == Errno::AGAIN.raw_os_error() || code == Errno::INPROGRESS.raw_os_error() {
        return Ok(());
    }
    warning(format_args!("{action} [{code}]: {}", socket_strerror(code.into())))
}

/// The result of a call that concerns no socket yet, or `None` after a warning.
pub fn checked<T>(outcome: Result<T, Errno>, action: &str) -> Throws<Option<T>> {
    outcome.map_or_else(|errno| report(errno.raw_os_error(), action).map(|()| None), |value| Ok(Some(value)))
}

impl<'a> Socket<'a> {
    pub fn of(object: &'a Object, argument: usize) -> Throws<Socket<'a>> {
        let state: &State = object.native().expect("a socket is only made with its state");
        let descriptor = match &*state.holder.borrow() {
            Holder::Own(descriptor) => Some(Descriptor::Own(descriptor.clone())),
            Holder::Stream(resource) => resource.state().map(Descriptor::Stream),
            Holder::Closed => None,
        };
        Ok(Socket {
            descriptor: descriptor.ok_or_else(|| argument_exception("Error", argument, "has already been closed"))?,
            state,
        })
    }

    pub fn family(&self) -> AddressFamily {
        self.state.family
    }

    pub fn fail<T>(&self, code: i32, action: &str) -> Throws<Option<T>> {
        self.state.error.set(code);
        report(code, action).map(|()| None)
    }

    /// The result of a call, or `None` after a warning.
    pub fn checked<T>(&self, outcome: Result<T, impl Into<io::Error>>, action: &str) -> Throws<Option<T>> {
        outcome.map_or_else(
            |failure| self.fail(failure.into().raw_os_error().unwrap_or(0), action),
            |value| Ok(Some(value)),
        )
    }
}

#[builtin]
fn socket_close(#[php("Socket")] socket: &Object) -> Throws<()> {
    if let Holder::Stream(resource) = Socket::of(socket, 1)?.state.holder.replace(Holder::Closed) {
        resource.close();
    }
    Ok(())
}

#[builtin]
fn socket_set_nonblock(#[php("Socket")] socket: &Object) -> Throws<bool> {
    let socket = Socket::of(socket, 1)?;
    Ok(socket.checked(ioctl_fionbio(&socket, true), "unable to set nonblocking mode")?.is_some())
}

#[builtin]
fn socket_set_block(#[php("Socket")] socket: &Object) -> Throws<bool> {
    let socket = Socket::of(socket, 1)?;
    Ok(socket.checked(ioctl_fionbio(&socket, false), "unable to set blocking mode")?.is_some())
}

fn error_of(socket: Option<&Object>) -> Throws<&Cell<i32>> {
    socket.map_or(Ok(&LAST_ERROR), |socket| Ok(&Socket::of(socket, 1)?.state.error))
}

#[builtin]
fn socket_last_error(
    #[php("?Socket")]
    #[default(null)]
    socket: Option<&Object>,
) -> Throws<i64> {
    Ok(error_of(socket)?.get().into())
}

#[builtin]
fn socket_clear_error(
    #[php("?Socket")]
    #[default(null)]
    socket: Option<&Object>,
) -> Throws<()> {
    error_of(socket).map(|error| error.set(0))
}

#[builtin]
fn socket_strerror(error_code: i64) -> String {
    match (error_code as i32).checked_sub(LOOKUP_ERRORS) {
        Some(-1) => "Unknown host".into(),
        Some(-2) => "Host name lookup failure".into(),
        Some(-3) => "Unknown server error".into(),
        Some(-4) => "No address associated with name".into(),
        Some(..0) => "Unknown resolver error".into(),
        _ => reason(&io::Error::from_raw_os_error(error_code as i32)),
    }
}

#[builtin(returns = "Socket|false")]
fn socket_import_stream(stream: &Resource) -> Throws<OrFalse<Object>> {
    let own = Stream::supplied(stream)?;
    let Some(family) = own.device.file().and_then(|file| sockopt::socket_domain(file).ok()) else {
        return decline(format_args!("Cannot represent a stream of type {} as a Socket Descriptor", own.device.kind()));
    };
    own.stop_reading_ahead();
    Ok(OrFalse::some(wrap(Holder::Stream(stream.clone()), family)))
}

#[builtin]
fn socket_export_stream(#[php("Socket")] socket: &Object) -> Throws<OrFalse<Resource>> {
    let socket = Socket::of(socket, 1)?;
    if let Holder::Stream(resource) = &*socket.state.holder.borrow() {
        return Ok(OrFalse::some(resource.clone()));
    }
    let kind = match (socket.family(), sockopt::socket_type(&socket)) {
        (AddressFamily::UNIX, Ok(SocketType::STREAM)) => Kind::Unix,
        (AddressFamily::UNIX, Ok(SocketType::DGRAM)) => Kind::UnixDatagram,
        (_, Ok(SocketType::STREAM)) => Kind::Tcp,
        (_, Ok(SocketType::DGRAM)) => Kind::Udp,
        _ => Kind::Generic,
    };
    let Some(descriptor) = socket.checked(rustix::io::dup(&socket), "Failed to create stream")? else {
        return Ok(OrFalse::FALSE);
    };
    let resource = StreamSocket::new(descriptor, kind).into_stream(None).into_resource().0;
    socket.state.holder.replace(Holder::Stream(resource.clone()));
    Ok(OrFalse::some(resource))
}
