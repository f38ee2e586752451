//! Proving the password, in the ways of the server's plugins.

use sengi_core::Str;
use sengi_link::{Address, Reader};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::packet::{END, OK};
use crate::{Client, Error, Result};

pub const NATIVE: &[u8] = b"mysql_native_password";
const CACHING_SHA2: &[u8] = b"caching_sha2_password";
const SHA256: &[u8] = b"sha256_password";
const CLEAR: &[u8] = b"mysql_clear_password";

const NONCE_LENGTH: usize = 20;
/// A switch of plugin, a cache miss, the key and the verdict take four.
const MOST_ROUNDS: usize = 8;
/// What a plugin's own messages start with.
const MORE_DATA: u8 = 1;
const CACHE_HIT: u8 = 3;
const CACHE_MISS: u8 = 4;
const SHA256_KEY_REQUEST: u8 = 1;
const CACHING_SHA2_KEY_REQUEST: u8 = 2;

pub struct Challenge {
    pub plugin: Str,
    nonce: Vec<u8>,
}

impl Challenge {
    pub fn new(plugin: &[u8], nonce: &[u8]) -> Challenge {
        Challenge { plugin: plugin.into(), nonce: nonce.iter().copied().take(NONCE_LENGTH).collect() }
    }

    /// What to open with. A server asks for another plugin if the account needs it.
    pub fn or_native(&self) -> Challenge {
        Challenge::new(if self.plugin.as_bytes() == CACHING_SHA2 { CACHING_SHA2 } else { NATIVE }, &self.nonce)
    }
}

fn masked(bytes: &[u8], mask: &[u8]) -> Vec<u8> {
    bytes.iter().zip(mask.iter().cycle()).map(|(byte, mask)| byte ^ mask).collect()
}

fn terminated(password: &[u8]) -> Vec<u8> {
    [password, &[0]].concat()
}

fn encrypt(public_key: &[u8], plain: &[u8]) -> Result<Vec<u8>> {
    let unusable = |_| Error::new(Error::UNKNOWN, "The server's public key cannot encrypt the password");
    sengi_link::encrypt(public_key, plain).map_err(unusable)
}

impl Client {
    fn is_private(&self) -> bool {
        self.options.tls.is_some() || matches!(self.greeting.address, Address::Unix(_))
    }

    /// The first message of a plugin.
    pub(crate) fn proof(&self, Challenge { plugin, nonce }: &Challenge, password: &[u8]) -> Result<Vec<u8>> {
        Ok(match plugin.as_bytes() {
            NATIVE | CACHING_SHA2 | SHA256 if password.is_empty() => Vec::new(),
            NATIVE => {
                let hash = Sha1::digest(password);
                masked(&hash, &Sha1::digest([nonce.as_slice(), &Sha1::digest(hash)].concat()))
            }
            CACHING_SHA2 => {
                let hash = Sha256::digest(password);
                masked(&hash, &Sha256::digest([&Sha256::digest(hash)[..], nonce].concat()))
            }
            SHA256 if self.options.tls.is_some() => terminated(password),
            SHA256 => self.sealed_or_key_request(password, nonce, SHA256_KEY_REQUEST)?,
            CLEAR if self.is_private() => terminated(password),
            CLEAR => {
                let message = "The server requested the password in clear text, on a connection that is not encrypted";
                return Err(Error::new(Error::NOT_IMPLEMENTED, message));
            }
            _ => {
                let message =
                    format_args!("The server requested authentication method unknown to the client [{plugin}]");
                return Err(Error::new(Error::NOT_IMPLEMENTED, message));
            }
        })
    }

    fn sealed_or_key_request(&self, password: &[u8], nonce: &[u8], request: u8) -> Result<Vec<u8>> {
        let Some(file) = &self.options.public_key_file else { return Ok(vec![request]) };
        let unreadable = || Error::new(Error::UNKNOWN, format_args!("Cannot read the server's public key from {file}"));
        let key = sengi_files::read_file(file, false).ok().flatten().ok_or_else(unreadable)?;
        encrypt(&key, &masked(&terminated(password), nonce))
    }

    /// Follows the server from the first proof to its verdict. Gives the challenge that it settled on.
    pub(crate) fn authenticate(&self, mut challenge: Challenge, password: &[u8]) -> Result<Challenge> {
        for _ in 0..MOST_ROUNDS {
            let payload = self.packets.receive()?;
            let is_caching = challenge.plugin.as_bytes() == CACHING_SHA2;
            let takes_key =
                self.options.public_key_file.is_none() && (is_caching || challenge.plugin.as_bytes() == SHA256);
            let answer = match payload.as_slice() {
                [OK, ..] => return self.absorb(&payload).map(|()| challenge),
                [END, switch @ ..] => {
                    let mut reader = Reader(switch);
                    challenge = Challenge::new(reader.terminated().unwrap_or(b"mysql_old_password"), reader.0);
                    self.proof(&challenge, password)
                }
                [MORE_DATA, CACHE_HIT] if is_caching => continue,
                [MORE_DATA, CACHE_MISS] if is_caching && self.is_private() => Ok(terminated(password)),
                [MORE_DATA, CACHE_MISS] if is_caching => {
                    self.sealed_or_key_request(password, &challenge.nonce, CACHING_SHA2_KEY_REQUEST)
                }
                [MORE_DATA, key @ ..] if takes_key => encrypt(key, &masked(&terminated(password), &challenge.nonce)),
                _ => break,
            };
            self.packets.send(&answer.inspect_err(|_| self.link().sever())?)?;
        }
        Err(self.packets.malformed())
    }
}
