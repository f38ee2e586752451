//! TLS on a stream's socket, and with it `ssl://`, `tls://` and `https://`.

pub mod client;
mod peer;
mod settings;

use std::cell::{RefCell, RefMut};
use std::fs::File;
use std::io::{self, Read, Write};
use std::net::IpAddr;
use std::rc::Rc;

use openssl::error::ErrorStack;
use openssl::ssl::{self, ErrorCode, Ssl, SslStream};
use rustix::io::Errno;
use rustix::net::{RecvFlags, SendFlags, recv, send};
use sengi_core::{Array, Resource, Throws, register};
use sengi_files::refuse;
use sengi_files::wrapper::protocol::{PROTOCOLS, Protocol};
use sengi_libcrypto::{Outcome, names};
use sengi_network::crypto::{Layer, PROVIDERS, Provider, Setup, Stall};
use sengi_network::http::Http;
use sengi_network::waiting::Readiness;

use self::settings::Settings;
use crate::errors::Recorded;

register!(PROVIDERS, Provider, start);
register!(PROTOCOLS, &dyn Protocol, &Http("https"));

/// A socket that never waits, whatever its flags say.
struct Wire(Rc<File>);

impl Read for Wire {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        Ok(recv(&self.0, into, RecvFlags::DONTWAIT)?.0)
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(send(&self.0, bytes, SendFlags::DONTWAIT | SendFlags::NOSIGNAL)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Session {
    stream: RefCell<SslStream<Wire>>,
    settings: Settings,
    context: Option<Resource>,
}

fn new_connection(context: &ssl::SslContext, settings: &Settings) -> Outcome<Ssl> {
    let mut connection = Ssl::new(context)?;
    if !settings.is_client {
        connection.set_accept_state();
        return Ok(connection);
    }
    connection.set_connect_state();
    let name = settings.peer_name.as_ref().and_then(|name| name.as_utf8());
    if let Some(name) = name.filter(|name| !name.is_empty() && !name.contains('\0') && name.parse::<IpAddr>().is_err())
        && settings.flag("SNI_enabled").unwrap_or(true)
    {
        connection.set_hostname(name)?;
    }
    Ok(connection)
}

fn start(setup: Setup) -> Throws<Option<Rc<dyn Layer>>> {
    let settings = Settings::new(&setup)?;
    let Some(context) = settings.context()? else { return Ok(None) };
    let stream =
        new_connection(&context, &settings).and_then(|connection| SslStream::new(connection, Wire(setup.socket)));
    let Some(stream) = stream.recorded() else { return refuse("SSL handle creation failure") };
    Ok(Some(Rc::new(Session { stream: stream.into(), settings, context: setup.context.cloned() })))
}

fn stall(failure: ssl::Error) -> Stall {
    match (failure.code(), failure.ssl_error()) {
        (ErrorCode::WANT_READ, _) => Stall::Until(Readiness::Readable),
        (ErrorCode::WANT_WRITE, _) => Stall::Until(Readiness::Writable),
        (code, Some(stack)) => {
            let lines: Vec<_> = stack.errors().iter().map(|error| names::error(error.code())).collect();
            Stall::Protocol(format!(
                "SSL operation failed with code {}. OpenSSL Error messages:\n{}",
                code.as_raw(),
                lines.join("\n")
            ))
        }
        (_, None) => Stall::System(failure.io_error().and_then(Errno::from_io_error).unwrap_or(Errno::CONNRESET)),
    }
}

/// Many peers close their socket without ending the session first.
fn received(outcome: Result<usize, ssl::Error>) -> Result<usize, Stall> {
    let is_end = |failure: &ssl::Error| match failure.code() {
        ErrorCode::SYSCALL => failure.io_error().is_none() && failure.ssl_error().is_none(),
        code => code == ErrorCode::ZERO_RETURN,
    };
    outcome.or_else(|failure| if is_end(&failure) { Ok(0) } else { Err(stall(failure)) })
}

impl Session {
    /// OpenSSL would take an error that something else has left in its queue for this connection's.
    fn ready(&self) -> RefMut<'_, SslStream<Wire>> {
        ErrorStack::get();
        self.stream.borrow_mut()
    }
}

impl Layer for Session {
    fn handshake(&self) -> Result<(), Stall> {
        self.ready().do_handshake().map_err(stall)
    }

    fn accepts_peer(&self) -> Throws<bool> {
        let peer = peer::Peer::of(self.stream.borrow().ssl());
        if let Some(context) = &self.context {
            peer.capture(&self.settings, context);
        }
        peer.is_acceptable(&self.settings)
    }

    fn read(&self, into: &mut [u8]) -> Result<usize, Stall> {
        received(self.ready().ssl_read(into))
    }

    fn peek(&self, into: &mut [u8]) -> Result<usize, Stall> {
        received(self.ready().ssl_peek(into))
    }

    fn write(&self, bytes: &[u8]) -> Result<usize, Stall> {
        self.ready().ssl_write(bytes).map_err(stall)
    }

    fn has_pending(&self) -> bool {
        self.stream.borrow().ssl().pending() > 0
    }

    fn close(&self) {
        // The peer may be gone already.
        self.ready().shutdown().ok();
    }

    fn metadata(&self) -> Array {
        let (stream, mut metadata) = (self.stream.borrow(), Array::new());
        metadata.insert("protocol", stream.ssl().version_str());
        if let Some(cipher) = stream.ssl().current_cipher() {
            metadata.insert("cipher_name", cipher.name());
            metadata.insert("cipher_bits", cipher.bits().secret);
            metadata.insert("cipher_version", cipher.version());
        }
        if let Some(protocol) = stream.ssl().selected_alpn_protocol() {
            metadata.insert("alpn_protocol", protocol);
        }
        metadata
    }
}
