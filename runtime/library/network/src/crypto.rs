//! Where an extension adds TLS to sockets: `register!(PROVIDERS, Provider, start);`.

use std::fs::File;
use std::rc::Rc;

use rustix::io::Errno;
use sengi_core::{Array, Resource, Str, Throws, registry};

use crate::constants::*;
use crate::waiting::Readiness;

/// The bit of a `STREAM_CRYPTO_METHOD_` that stands for the client's side.
pub const IS_CLIENT: i64 = 1;

/// The transports that start with a handshake, and their methods for a client.
pub const TRANSPORTS: [(&str, i64); 6] = [
    ("ssl", STREAM_CRYPTO_METHOD_ANY_CLIENT),
    ("tls", STREAM_CRYPTO_METHOD_TLS_CLIENT),
    ("tlsv1.0", STREAM_CRYPTO_METHOD_TLSv1_0_CLIENT),
    ("tlsv1.1", STREAM_CRYPTO_METHOD_TLSv1_1_CLIENT),
    ("tlsv1.2", STREAM_CRYPTO_METHOD_TLSv1_2_CLIENT),
    ("tlsv1.3", STREAM_CRYPTO_METHOD_TLSv1_3_CLIENT),
];

/// Why an operation, which never waits, did nothing.
pub enum Stall {
    Until(Readiness),
    System(Errno),
    /// With the warning to give.
    Protocol(String),
}

/// Encryption over a socket.
pub trait Layer {
    fn handshake(&self) -> Result<(), Stall>;

    /// Whether the peer is who the context asks for. It warns if not.
    fn accepts_peer(&self) -> Throws<bool>;

    /// Zero bytes mean the end.
    fn read(&self, into: &mut [u8]) -> Result<usize, Stall>;

    fn peek(&self, into: &mut [u8]) -> Result<usize, Stall>;

    fn write(&self, bytes: &[u8]) -> Result<usize, Stall>;

    fn has_pending(&self) -> bool;

    /// Tells the peer that nothing more is encrypted.
    fn close(&self);

    /// The `crypto` of `stream_get_meta_data`.
    fn metadata(&self) -> Array;
}

pub struct Setup<'a> {
    pub socket: Rc<File>,
    pub method: i64,
    /// The name that was connected to.
    pub host: Option<&'a Str>,
    pub context: Option<&'a Resource>,
}

/// Gives a layer that is ready for its handshake, or warns.
pub type Provider = fn(Setup) -> Throws<Option<Rc<dyn Layer>>>;

sengi_core::table! {
    pub static PROVIDERS: Provider;
}

pub(crate) fn provider() -> Option<Provider> {
    registry::present(&PROVIDERS).next().copied()
}
