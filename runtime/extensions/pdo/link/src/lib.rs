//! A connection to a database server, for the clients of MySQL and PostgreSQL.
//!
//! After any failure a link is closed for good: what is left of a message must never pass for the next one.

mod reader;
mod socket;
mod tls;

use std::cell::RefCell;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use sengi_core::{Resource, ResourceState};

pub use crate::reader::Reader;
pub use crate::socket::Address;
use crate::socket::{Socket, Transport};
pub use crate::tls::{Tls, Verification, encrypt};

/// The most that one message may hold, which is also the most that either server sends.
pub const LONGEST_MESSAGE: usize = 1 << 30;
/// Few system calls for a large result, and little memory for an idle link.
const BUFFER_SIZE: usize = 32 * 1024;

/// The system's words for a failure.
pub fn reason(failure: &io::Error) -> String {
    let text = failure.to_string();
    text.split(" (os error").next().unwrap_or_default().into()
}

struct Channel {
    transport: RefCell<Option<BufReader<Box<dyn Transport>>>>,
    /// What tells the server that the client is leaving.
    farewell: &'static [u8],
}

impl Channel {
    fn close(&self) {
        if let Some(mut transport) = self.transport.take() {
            transport.get_mut().write_all(self.farewell).ok();
        }
    }
}

/// Says farewell for a program that leaves its connection open. It is a resource, since those are closed when the
/// program ends and objects are not freed then.
struct Guard(Rc<Channel>);

impl ResourceState for Guard {
    fn type_name(&self) -> &'static str {
        "Database Link"
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.close();
    }
}

pub struct Link {
    channel: Rc<Channel>,
    _guard: Resource,
}

impl Link {
    /// The timeout also holds for reading and writing, until another is set.
    pub fn connect(address: &Address, timeout: Option<Duration>, farewell: &'static [u8]) -> io::Result<Link> {
        let socket = Socket::connect(address, timeout)?;
        socket.set_timeout(timeout)?;
        let transport = BufReader::with_capacity(BUFFER_SIZE, Box::new(socket) as Box<dyn Transport>);
        let channel = Rc::new(Channel { transport: RefCell::new(Some(transport)), farewell });
        // A negative id leaves the program's own resources theirs.
        let guard = Resource::with_id(-(Rc::as_ptr(&channel).addr() as i64), Rc::new(Guard(channel.clone())));
        Ok(Link { channel, _guard: guard })
    }

    fn with<R>(&self, action: impl FnOnce(&mut BufReader<Box<dyn Transport>>) -> io::Result<R>) -> io::Result<R> {
        let mut transport = self.channel.transport.borrow_mut();
        let outcome = action(transport.as_mut().ok_or(ErrorKind::NotConnected)?);
        outcome.inspect_err(|_| *transport = None)
    }

    pub fn is_open(&self) -> bool {
        self.channel.transport.borrow().is_some()
    }

    pub fn close(&self) {
        self.channel.close();
    }

    /// Closes it without a farewell.
    pub fn sever(&self) {
        self.channel.transport.take();
    }

    pub fn set_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.with(|transport| transport.get_ref().socket().set_timeout(timeout))
    }

    /// Goes over to TLS.
    pub fn secure(&self, host: &str, settings: &Tls) -> io::Result<()> {
        let plain = self.channel.transport.take().ok_or(ErrorKind::NotConnected)?;
        if !plain.buffer().is_empty() {
            return Err(io::Error::other("received unencrypted data before the TLS handshake"));
        }
        let secured = tls::upgrade(plain.into_inner(), host, settings)?;
        self.channel.transport.replace(Some(BufReader::with_capacity(BUFFER_SIZE, secured)));
        Ok(())
    }

    pub fn send(&self, bytes: &[u8]) -> io::Result<()> {
        self.with(|transport| transport.get_mut().write_all(bytes))
    }

    pub fn receive_header<const N: usize>(&self) -> io::Result<[u8; N]> {
        let mut header = [0; N];
        self.with(|transport| transport.read_exact(&mut header)).map(|()| header)
    }

    /// Appends that many bytes. Memory grows with what arrives, not with what is announced.
    pub fn receive(&self, mut count: usize, into: &mut Vec<u8>) -> io::Result<()> {
        self.with(|transport| {
            while count > 0 {
                let (start, piece) = (into.len(), count.min(BUFFER_SIZE));
                into.resize(start + piece, 0);
                transport.read_exact(&mut into[start..])?;
                count -= piece;
            }
            Ok(())
        })
    }
}

/// Waits until one of the links has something to read, and says of each whether it has. A closed link counts as ready.
pub fn wait(links: &[&Link], timeout: Duration) -> io::Result<Vec<bool>> {
    let transports: Vec<_> = links.iter().map(|link| link.channel.transport.borrow()).collect();
    let has_data = |open: &BufReader<Box<dyn Transport>>| !open.buffer().is_empty() || open.get_ref().has_pending();
    let ready: Vec<_> = transports.iter().map(|transport| transport.as_ref().is_none_or(has_data)).collect();
    if ready.contains(&true) {
        return Ok(ready);
    }
    let sockets = transports.iter().flat_map(|transport| transport.as_ref()).map(|open| open.get_ref().socket());
    let mut watched: Vec<_> = sockets.map(|socket| PollFd::new(socket, PollFlags::IN)).collect();
    let start = Instant::now();
    loop {
        let left = Timespec::try_from(timeout.saturating_sub(start.elapsed())).ok();
        match poll(&mut watched, left.as_ref()) {
            Ok(_) => return Ok(watched.iter().map(|socket| !socket.revents().is_empty()).collect()),
            Err(Errno::INTR) => {}
            Err(failure) => return Err(failure.into()),
        }
    }
}
