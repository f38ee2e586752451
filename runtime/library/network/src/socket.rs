//! A socket as the device of a stream.
//!
//! Every call to the system is made without waiting. Only when that finds nothing to do does the socket ask whether
//! it is meant to block, so it shares that flag with whatever else holds the descriptor.

use std::cell::{Cell, OnceCell, RefCell};
use std::fs::File;
use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::time::Duration;

use rustix::fs::{OFlags, fcntl_getfl};
use rustix::io::Errno;
use rustix::net::{RecvFlags, SendFlags, SocketType, recv, send, sockopt};
use sengi_core::error::{notice, warning};
use sengi_core::{Array, Resource, Str, Throws};
use sengi_files::device::{Device, Progress};
use sengi_files::status::Status;
use sengi_files::{Stream, reason, refuse};

use crate::crypto::{self, Layer, Setup, Stall};
use crate::http::progress::Observer;
use crate::waiting::{Deadline, Readiness, default_limit};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Tcp,
    Udp,
    Unix,
    UnixDatagram,
    Generic,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Handshake {
    Done,
    Failed,
    /// The socket does not block, and has to be asked again.
    Unfinished,
}

pub struct Socket {
    pub file: Rc<File>,
    pub(crate) kind: Kind,
    pub(crate) host: Option<Str>,
    /// The crypto method that a listening socket's connections start with.
    pub(crate) method: Option<i64>,
    pub(crate) observer: OnceCell<Observer>,
    limit: Cell<Option<Duration>>,
    has_timed_out: Cell<bool>,
    has_ended: Cell<bool>,
    layer: RefCell<Option<Rc<dyn Layer>>>,
    /// A layer in the middle of its handshake.
    opening: RefCell<Option<Rc<dyn Layer>>>,
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.decrypt();
    }
}

fn stall(readiness: Readiness) -> impl Fn(Errno) -> Stall {
    move |errno| {
        if matches!(errno, Errno::AGAIN | Errno::INTR) { Stall::Until(readiness) } else { Stall::System(errno) }
    }
}

impl Socket {
    pub fn new(descriptor: OwnedFd, kind: Kind) -> Socket {
        Socket {
            file: Rc::new(descriptor.into()),
            kind,
            host: None,
            method: None,
            observer: OnceCell::new(),
            limit: default_limit().into(),
            has_timed_out: false.into(),
            has_ended: false.into(),
            layer: None.into(),
            opening: None.into(),
        }
    }

    pub fn into_stream(self, context: Option<&Resource>) -> Stream {
        let mut stream = Stream::new(self, "r+");
        if let Some(context) = context {
            stream.context = context.clone().into();
        }
        stream
    }

    pub(crate) fn limit(&self) -> Option<Duration> {
        self.limit.get()
    }

    pub(crate) fn layer(&self) -> Option<Rc<dyn Layer>> {
        self.layer.borrow().clone()
    }

    fn is_blocking(&self) -> bool {
        fcntl_getfl(&self.file).is_ok_and(|flags| !flags.contains(OFlags::NONBLOCK))
    }

    /// Repeats an operation for as long as the socket may wait.
    fn persist<T>(&self, limit: Option<Duration>, mut attempt: impl FnMut() -> Result<T, Stall>) -> Result<T, Stall> {
        let mut deadline = None;
        loop {
            match attempt() {
                Err(Stall::Until(readiness)) if deadline.is_some() || self.is_blocking() => {
                    let waited = deadline.get_or_insert_with(|| Deadline::after(limit)).wait(&self.file, readiness);
                    self.has_timed_out.set(waited == Err(Errno::TIMEDOUT));
                    waited.map_err(Stall::System)?;
                }
                outcome => return outcome,
            }
        }
    }

    /// Starts a handshake, or goes on with one. It warns of a failure.
    pub fn encrypt(&self, method: i64, context: Option<&Resource>, limit: Option<Duration>) -> Throws<Handshake> {
        let (Some(provider), Kind::Tcp) = (crypto::provider(), self.kind) else {
            return warning("This stream does not support SSL/crypto").map(|()| Handshake::Failed);
        };
        if self.layer().is_some() {
            if self.is_blocking() {
                warning("SSL/TLS already set-up for this stream")?;
            }
            return Ok(Handshake::Failed);
        }
        let layer = match self.opening.take() {
            None => provider(Setup { socket: self.file.clone(), method, host: self.host.as_ref(), context })?,
            started => started,
        };
        let Some(layer) = layer else { return Ok(Handshake::Failed) };
        match self.persist(limit, || layer.handshake()) {
            Ok(()) if layer.accepts_peer()? => {
                self.layer.replace(Some(layer));
                return Ok(Handshake::Done);
            }
            Ok(()) => layer.close(),
            Err(Stall::Until(_)) => {
                self.opening.replace(Some(layer));
                return Ok(Handshake::Unfinished);
            }
            Err(Stall::System(Errno::TIMEDOUT)) => warning("SSL: Handshake timed out")?,
            Err(Stall::System(errno)) => warning(format_args!("SSL: {}", reason(&errno.into())))?,
            Err(Stall::Protocol(message)) => warning(message)?,
        }
        Ok(Handshake::Failed)
    }

    /// Goes back to plain text, and says whether it was encrypted.
    pub fn decrypt(&self) -> bool {
        self.layer.take().inspect(|layer| layer.close()).is_some()
    }

    /// Reads or peeks, waiting as the stream's own reads do.
    fn receive(&self, into: &mut [u8], flags: RecvFlags) -> Result<usize, Stall> {
        self.has_timed_out.set(false);
        self.persist(self.limit(), || self.receive_now(into, flags))
    }

    fn receive_now(&self, into: &mut [u8], flags: RecvFlags) -> Result<usize, Stall> {
        match self.layer() {
            Some(layer) if flags.contains(RecvFlags::PEEK) => layer.peek(into),
            Some(layer) => layer.read(into),
            None => Ok(recv(&self.file, into, flags | RecvFlags::DONTWAIT).map_err(stall(Readiness::Readable))?.0),
        }
    }
}

impl Device for Socket {
    fn kind(&self) -> &'static str {
        match self.kind {
            Kind::Tcp if crypto::provider().is_some() => "tcp_socket/ssl",
            Kind::Tcp => "tcp_socket",
            Kind::Udp => "udp_socket",
            Kind::Unix => "unix_socket",
            Kind::UnixDatagram => "udg_socket",
            Kind::Generic => "generic_socket",
        }
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        let start = into.len();
        into.resize(start + limit, 0);
        let outcome = self.receive(&mut into[start..], RecvFlags::empty());
        let count = *outcome.as_ref().unwrap_or(&0);
        into.truncate(start + count);
        let progress = match outcome {
            Ok(_) => Progress::new(count == 0),
            Err(Stall::Until(_)) => Progress::new(false),
            Err(Stall::System(_)) => Progress::failed(!self.has_timed_out.get()),
            Err(Stall::Protocol(message)) => warning(message).map(|()| Progress::failed(true))?,
        };
        let was_at_end = self.has_ended.replace(progress.is_at_end);
        if let Some(observer) = self.observer.get() {
            observer.advance(count)?;
            if progress.is_at_end && !was_at_end {
                observer.complete()?;
            }
        }
        Ok(progress)
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        let layer = self.layer();
        let attempt = || match &layer {
            Some(layer) => layer.write(bytes),
            None => {
                send(&self.file, bytes, SendFlags::DONTWAIT | SendFlags::NOSIGNAL).map_err(stall(Readiness::Writable))
            }
        };
        match self.persist(self.limit(), attempt) {
            Ok(count) => Ok(Some(count)),
            Err(Stall::Until(_)) => Ok(Some(0)),
            Err(Stall::System(errno)) if layer.is_some() => refuse(format_args!("SSL: {}", reason(&errno.into()))),
            Err(Stall::System(errno)) => {
                let errno = if self.has_timed_out.get() { Errno::AGAIN } else { errno };
                let (size, number, why) = (bytes.len(), errno.raw_os_error(), reason(&errno.into()));
                notice(format_args!("Send of {size} bytes failed with errno={number} {why}")).map(|()| None)
            }
            Err(Stall::Protocol(message)) => refuse(message),
        }
    }

    fn is_at_end(&self) -> Throws<bool> {
        let has_ended = match self.receive_now(&mut [0], RecvFlags::PEEK) {
            Ok(count) => count == 0 && sockopt::socket_type(&self.file) != Ok(SocketType::DGRAM),
            Err(stall) => !matches!(stall, Stall::Until(_)),
        };
        self.has_ended.set(has_ended);
        Ok(has_ended)
    }

    fn status(&self) -> Throws<Option<Status>> {
        Ok(self.file.metadata().ok().map(Status::from))
    }

    fn file(&self) -> Option<&File> {
        Some(&self.file)
    }

    fn is_lockable(&self) -> bool {
        false
    }

    fn has_pending(&self) -> bool {
        self.layer().is_some_and(|layer| layer.has_pending())
    }

    fn set_timeout(&self, limit: Option<Duration>) -> bool {
        self.limit.set(limit);
        self.has_timed_out.set(false);
        true
    }

    fn metadata(&self) -> Option<Array> {
        let mut metadata: Array = self.layer().map(|layer| ("crypto", layer.metadata())).into_iter().collect();
        metadata.insert("timed_out", self.has_timed_out.get());
        metadata.insert("blocked", self.is_blocking());
        metadata.insert("eof", self.has_ended.get());
        Some(metadata)
    }
}
