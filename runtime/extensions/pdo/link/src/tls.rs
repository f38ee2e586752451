//! The step from a plain connection to TLS.

use std::io;

use crate::socket::Transport;

/// What is checked of the server's certificate.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Verification {
    Nothing,
    Chain,
    #[default]
    ChainAndName,
}

/// Without an authority, the system's are trusted.
#[derive(Clone, Default)]
pub struct Tls {
    pub verification: Verification,
    pub key_file: Option<Vec<u8>>,
    pub certificate_file: Option<Vec<u8>>,
    pub authority_file: Option<Vec<u8>>,
    pub authority_folder: Option<Vec<u8>>,
    pub ciphers: Option<Vec<u8>>,
}

pub fn upgrade(_plain: Box<dyn Transport>, _host: &str, _settings: &Tls) -> io::Result<Box<dyn Transport>> {
    Err(io::Error::other("TLS for database connections is not implemented"))
}

impl Tls {
    /// Whether it names a file, a folder or ciphers.
    pub fn has_any_setting(&self) -> bool {
        [&self.key_file, &self.certificate_file, &self.authority_file, &self.authority_folder, &self.ciphers]
            .iter()
            .any(|setting| setting.is_some())
    }
}
