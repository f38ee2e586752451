//! Stream sockets, name lookup and the `http://` wrapper.
//!
//! A [`Socket`](socket::Socket) is a stream's device. [`transport`] makes one from an address such as `tcp://host:80`,
//! and [`crypto`] is where an extension adds TLS.

pub mod address;
pub mod constants;
pub mod crypto;
mod dns;
pub mod functions;
pub mod http;
mod names;
pub mod socket;
pub mod transport;
pub mod waiting;
