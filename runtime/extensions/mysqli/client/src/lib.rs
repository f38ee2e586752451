//! A client for MySQL and MariaDB that behaves as PHP's own, mysqlnd, for mysqli and PDO's driver.
//!
//! The protocol has one exchange under way at a time. A [`Client`] knows which [`Phase`] that is in, and refuses what
//! does not fit. After a reply that it cannot understand, it closes the connection.

mod authentication;
mod charset;
mod client;
mod error;
pub mod field;
mod handshake;
mod local_file;
mod packet;
mod prepared;
mod rows;
mod values;

use sengi_core::{Value, constant};

pub use crate::charset::Charset;
pub use crate::client::{Client, Exchange, Phase, Summary, status};
pub use crate::error::{Error, Result};
pub use crate::field::Field;
pub use crate::handshake::{Account, Options, USUAL_PORT, address, capability, seconds};
pub use crate::local_file::LocalFiles;
pub use crate::prepared::{Argument, Prepared};
pub use crate::rows::Rows;
pub use crate::values::Numbers;

fn php_constant(name: &str) -> Value {
    constant::find(name.as_bytes()).and_then(|constant| constant.read().ok()).unwrap_or_default()
}

/// Programs look for "mysqlnd" in it to learn how the client behaves.
pub fn client_name() -> String {
    format!("mysqlnd {}", php_constant("PHP_VERSION").into_str().unwrap_or_default())
}

pub fn client_version() -> i64 {
    php_constant("PHP_VERSION_ID").as_int().unwrap_or(0)
}

/// As an integer where it fits, and else as a string.
pub fn unsigned(number: u64) -> Value {
    i64::try_from(number).map_or_else(|_| number.to_string().into(), Value::from)
}
