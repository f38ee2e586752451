//! The digest or RSA signature at the end of an archive.

use std::io::{self, Read};

use sengi_core::call::table;
use sengi_core::{Reference, Str, Value};
use sengi_ext_zip::call;
use sengi_ext_zip::source::Section;
use sha2::Digest;

use crate::Fallible;

const PIECE_SIZE: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Algorithm {
    Md5 = 1,
    Sha1 = 2,
    Sha256 = 3,
    Sha512 = 4,
    RsaSha1 = 16,
    RsaSha256 = 17,
    RsaSha512 = 18,
}

use Algorithm::*;

impl Algorithm {
    pub const ALL: [Algorithm; 7] = [Md5, Sha1, Sha256, Sha512, RsaSha1, RsaSha256, RsaSha512];

    pub fn numbered(number: i64) -> Option<Algorithm> {
        Algorithm::ALL.into_iter().find(|&algorithm| algorithm as i64 == number)
    }

    pub fn name(self) -> &'static str {
        match self {
            Md5 => "MD5",
            Sha1 => "SHA-1",
            Sha256 => "SHA-256",
            Sha512 => "SHA-512",
            RsaSha1 => "OpenSSL",
            RsaSha256 => "OpenSSL_SHA256",
            RsaSha512 => "OpenSSL_SHA512",
        }
    }

    /// `None` where the length depends on the key.
    pub fn digest_size(self) -> Option<u64> {
        match self {
            Md5 => Some(16),
            Sha1 => Some(20),
            Sha256 => Some(32),
            Sha512 => Some(64),
            RsaSha1 | RsaSha256 | RsaSha512 => None,
        }
    }

    pub fn is_available(self) -> bool {
        self.digest_size().is_some() || table::find(b"openssl_verify").is_some()
    }

    /// The digest of the bytes, or for RSA all of them.
    fn condense(self, signed: &mut dyn Read) -> io::Result<Vec<u8>> {
        match self {
            Md5 => digest::<md5::Md5>(signed),
            Sha1 => digest::<sha1::Sha1>(signed),
            Sha256 => digest::<sha2::Sha256>(signed),
            Sha512 => digest::<sha2::Sha512>(signed),
            RsaSha1 | RsaSha256 | RsaSha512 => {
                let mut bytes = Vec::new();
                signed.read_to_end(&mut bytes).map(|_| bytes)
            }
        }
    }

    /// Calls `openssl_sign` or `openssl_verify`.
    fn rsa(self, function: &str, data: Vec<u8>, signature: Value, key: Str) -> Fallible<Value> {
        if !self.is_available() {
            return Err("openssl not loaded".to_owned());
        }
        let hash = match self {
            RsaSha256 => "sha256",
            RsaSha512 => "sha512",
            _ => "sha1",
        };
        call(function, [data.into(), signature, key.into(), hash.into()]).map_err(|_| format!("{function}() failed"))
    }
}

fn digest<D: Digest>(bytes: &mut dyn Read) -> io::Result<Vec<u8>> {
    let (mut hasher, mut piece) = (D::new(), vec![0; PIECE_SIZE]);
    while let count @ 1.. = bytes.read(&mut piece)? {
        hasher.update(&piece[..count]);
    }
    Ok(hasher.finalize().to_vec())
}

#[derive(Clone)]
pub struct Signature {
    pub algorithm: Algorithm,
    /// Empty until the archive is written.
    pub bytes: Vec<u8>,
    pub private_key: Option<Str>,
}

impl Signature {
    pub fn new(algorithm: Algorithm, bytes: Vec<u8>) -> Signature {
        Signature { algorithm, bytes, private_key: None }
    }

    pub fn sign(&mut self, signed: &mut dyn Read) -> io::Result<()> {
        let data = self.algorithm.condense(signed)?;
        if self.algorithm.digest_size().is_some() {
            self.bytes = data;
            return Ok(());
        }
        let unsigned = || io::Error::other("unable to process private key");
        let (key, result) = (self.private_key.clone().ok_or_else(unsigned)?, Reference::new(Value::NULL));
        self.algorithm.rsa("openssl_sign", data, result.clone().into(), key).map_err(io::Error::other)?;
        self.bytes = result.get().into_str().ok_or_else(unsigned)?.to_vec();
        Ok(())
    }

    /// An RSA signature is checked with the key in the file beside the archive at `path`.
    pub fn verify(&self, signed: &mut dyn Read, path: &[u8]) -> Fallible<()> {
        let data = self.algorithm.condense(signed).map_err(|failure| failure.to_string())?;
        if self.algorithm.digest_size().is_some() {
            return if data == self.bytes { Ok(()) } else { Err("broken signature".to_owned()) };
        }
        let key = Section::open(&[path, b".pubkey"].concat()).and_then(|file| file.bytes_at(0, file.length()));
        let key = key.map_err(|_| "openssl public key could not be read")?;
        match self.algorithm.rsa("openssl_verify", data, self.bytes[..].into(), key.into())?.as_int() {
            Some(1) => Ok(()),
            _ => Err("broken openssl signature".to_owned()),
        }
    }
}
