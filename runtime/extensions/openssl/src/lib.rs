//! PHP's openssl extension, and TLS for streams.
//!
//! Other extensions get a verified connection from [`Client`], the trusted authorities from [`trust`], and the rest of
//! the one OpenSSL from [`openssl`].

mod certificate;
mod cipher;
mod constants;
mod digest;
mod envelope;
mod errors;
mod file;
mod key;
mod message;
mod options;
mod pkcs12;
mod request;
mod signature;
mod spki;
mod tls;
pub mod trust;

pub use openssl;
use sengi_core::{Class, Native, Object};

pub use crate::tls::client::Client;

sengi_core::prelude!("openssl.php");

/// A new object of one of the extension's classes.
fn wrap(class: &str, state: impl Native) -> Object {
    let object = Class::builtin(class).instantiate_builtin();
    object.native_or(|| state);
    object
}
