//! TCP and Unix sockets behind one type.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::Errno;

#[derive(Clone)]
pub enum Address {
    Tcp { host: String, port: u16 },
    Unix(Vec<u8>),
}

/// A socket, or TLS over one.
pub trait Transport: Read + Write {
    fn socket(&self) -> &Socket;

    /// Whether it holds bytes that it has taken from the socket and not handed out.
    fn has_pending(&self) -> bool {
        false
    }
}

pub enum Socket {
    Tcp(TcpStream),
    Unix(UnixStream),
}

fn connect_tcp(host: &str, port: u16, timeout: Option<Duration>) -> io::Result<TcpStream> {
    let host = host.trim_start_matches('[').trim_end_matches(']');
    let mut failure = io::Error::from(ErrorKind::AddrNotAvailable);
    for address in (host, port).to_socket_addrs()? {
        match timeout.map_or_else(|| TcpStream::connect(address), |limit| TcpStream::connect_timeout(&address, limit)) {
            Ok(stream) => return stream.set_nodelay(true).map(|()| stream),
            Err(latest) if latest.kind() == ErrorKind::TimedOut => failure = Errno::TIMEDOUT.into(),
            Err(latest) => failure = latest,
        }
    }
    Err(failure)
}

impl Socket {
    pub fn connect(address: &Address, timeout: Option<Duration>) -> io::Result<Socket> {
        match address {
            Address::Tcp { host, port } => connect_tcp(host, *port, timeout).map(Socket::Tcp),
            Address::Unix(path) => UnixStream::connect(OsStr::from_bytes(path)).map(Socket::Unix),
        }
    }

    pub fn set_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        match self {
            Socket::Tcp(stream) => stream.set_read_timeout(timeout).and(stream.set_write_timeout(timeout)),
            Socket::Unix(stream) => stream.set_read_timeout(timeout).and(stream.set_write_timeout(timeout)),
        }
    }
}

impl Transport for Socket {
    fn socket(&self) -> &Socket {
        self
    }
}

impl AsFd for Socket {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match self {
            Socket::Tcp(stream) => stream.as_fd(),
            Socket::Unix(stream) => stream.as_fd(),
        }
    }
}

impl Read for Socket {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self {
            Socket::Tcp(stream) => stream.read(into),
            Socket::Unix(stream) => stream.read(into),
        }
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Socket::Tcp(stream) => stream.write(bytes),
            Socket::Unix(stream) => stream.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
