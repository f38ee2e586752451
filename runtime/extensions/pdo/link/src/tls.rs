//! The step from a plain connection to TLS.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs, io};

use sengi_core::Str;
use sengi_ext_openssl::Client;
use sengi_ext_openssl::openssl::rsa::{Padding, Rsa};
use sengi_ext_openssl::openssl::ssl::SslStream;

use crate::socket::{Socket, Transport};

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

impl Transport for SslStream<Box<dyn Transport>> {
    fn socket(&self) -> &Socket {
        self.get_ref().socket()
    }

    fn has_pending(&self) -> bool {
        self.ssl().pending() > 0
    }
}

fn contents(path: &Option<Vec<u8>>) -> io::Result<Option<Str>> {
    let read = |path: &[u8]| {
        let path = Path::new(OsStr::from_bytes(path));
        fs::read(path).map_err(|cause| io::Error::other(format!("cannot read {}: {cause}", path.display())))
    };
    path.as_deref().map(|path| read(path).map(Str::from)).transpose()
}

pub fn upgrade(plain: Box<dyn Transport>, host: &str, settings: &Tls) -> io::Result<Box<dyn Transport>> {
    let (certificate, key) = (contents(&settings.certificate_file)?, contents(&settings.key_file)?);
    let client = Client {
        authorities: contents(&settings.authority_file)?,
        authority_folder: settings.authority_folder.as_deref().map(Str::new),
        // One file may hold both.
        identity: certificate.clone().or(key.clone()).zip(key.or(certificate)),
        ciphers: settings.ciphers.as_deref().map(|list| String::from_utf8_lossy(list).into_owned()),
        accepts_any_name: settings.verification != Verification::ChainAndName,
        accepts_any_certificate: settings.verification == Verification::Nothing,
        ..Client::default()
    };
    Ok(Box::new(client.connect(host, plain).map_err(io::Error::other)?))
}

/// RSA with OAEP padding and SHA-1, under a public key in PEM.
pub fn encrypt(public_key: &[u8], plain: &[u8]) -> io::Result<Vec<u8>> {
    let key = Rsa::public_key_from_pem(public_key)?;
    let mut encrypted = vec![0; key.size() as usize];
    key.public_encrypt(plain, &mut encrypted, Padding::PKCS1_OAEP)?;
    Ok(encrypted)
}

impl Tls {
    /// Whether it names a file, a folder or ciphers.
    pub fn has_any_setting(&self) -> bool {
        [&self.key_file, &self.certificate_file, &self.authority_file, &self.authority_folder, &self.ciphers]
            .iter()
            .any(|setting| setting.is_some())
    }
}
