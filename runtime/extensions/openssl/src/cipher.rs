//! Symmetric encryption.

use std::borrow::Cow;
use std::cell::Cell;

use openssl::cipher::Cipher;
use openssl::symm;
use sengi_core::error::{argument_error, warning};
use sengi_core::process::lessons;
use sengi_core::{Array, Global, OrFalse, Reference, Throws, Value, builtin};
use sengi_files::{decline, refuse};
use sengi_libcrypto::cipher::{self, Direction, Mode, Run};
use sengi_libcrypto::names;
use sengi_strings::base64::{base64_decode, base64_encode};

use crate::constants::*;
use crate::digest::check_size;
use crate::errors::Recorded;

static IS_PREPARED: Global<Cell<bool>> = Global::new(Cell::new(false));

/// The first search sets up OpenSSL's tables of algorithms, which takes milliseconds. It seeds no random generator.
fn prepare(name: &[u8]) {
    IS_PREPARED.set(cipher::named(name).is_some());
}

/// The cipher of this name, or `None` after a warning.
pub fn find(name: &[u8]) -> Throws<Option<Cipher>> {
    if !IS_PREPARED.replace(true) {
        lessons::note(prepare, name);
    }
    cipher::named(name).map_or_else(|| refuse("Unknown cipher algorithm"), |cipher| Ok(Some(cipher)))
}

/// The cipher of an `OPENSSL_CIPHER_` constant.
pub fn numbered(number: i64) -> Option<symm::Cipher> {
    use openssl::nid::Nid;
    symm::Cipher::from_nid(match number {
        OPENSSL_CIPHER_RC2_40 => Nid::RC2_40_CBC,
        OPENSSL_CIPHER_RC2_64 => Nid::RC2_64_CBC,
        OPENSSL_CIPHER_RC2_128 => Nid::RC2_CBC,
        OPENSSL_CIPHER_DES => Nid::DES_CBC,
        OPENSSL_CIPHER_3DES => Nid::DES_EDE3_CBC,
        OPENSSL_CIPHER_AES_128_CBC => Nid::AES_128_CBC,
        OPENSSL_CIPHER_AES_192_CBC => Nid::AES_192_CBC,
        OPENSSL_CIPHER_AES_256_CBC => Nid::AES_256_CBC,
        _ => return None,
    })
}

struct Job<'a> {
    cipher: Cipher,
    direction: Direction,
    key: &'a [u8],
    iv: &'a [u8],
    options: i64,
    /// The one to expect, when decrypting.
    tag: &'a [u8],
    tag_length: usize,
    associated_data: &'a [u8],
}

impl Job<'_> {
    fn warn_of_iv(&self) -> Throws<()> {
        let (given, wanted) = (self.iv.len(), self.cipher.iv_length());
        if given == 0 && wanted > 0 && self.direction == Direction::Encrypt {
            warning("Using an empty Initialization Vector (iv) is potentially insecure and not recommended")
        } else if given > 0 && given < wanted {
            warning(format_args!(
                "IV passed is only {given} bytes long, cipher expects an IV of precisely {wanted} bytes, padding with \\0"
            ))
        } else if given > wanted {
            warning(format_args!(
                "IV passed is {given} bytes long which is longer than the {wanted} expected by selected cipher, truncating"
            ))
        } else {
            Ok(())
        }
    }

    fn prepare(&self, mode: Mode) -> Throws<Option<Run>> {
        if mode == Mode::Unauthenticated {
            self.warn_of_iv()?;
        }
        let Some(mut run) = Run::new(&self.cipher, self.direction).recorded() else { return Ok(None) };
        // CCM starts with another length than its cipher tells.
        let needs_iv_length = mode == Mode::Ccm || self.iv.len() != self.cipher.iv_length();
        if mode != Mode::Unauthenticated && needs_iv_length && run.set_iv_length(self.iv.len()).is_err() {
            return refuse("Setting of IV length for AEAD mode failed");
        }
        let needs_tag_length = mode == Mode::Ocb || mode == Mode::Ccm && self.direction == Direction::Encrypt;
        if needs_tag_length && run.set_tag_length(self.tag_length).is_err() {
            return refuse("Setting tag length for AEAD cipher failed");
        }
        if !self.tag.is_empty() {
            if mode == Mode::Unauthenticated {
                warning("The tag cannot be used because the cipher algorithm does not support AEAD")?;
            } else if run.set_tag(self.tag).is_err() {
                return refuse("Setting tag for AEAD cipher decryption failed");
            }
        }
        if self.key.len() > self.cipher.key_length() {
            // Where the length is fixed, the key is cut instead.
            run.set_key_length(self.key.len()).recorded();
        } else if self.options & OPENSSL_DONT_ZERO_PAD_KEY != 0
            && run.set_key_length(self.key.len()).recorded().is_none()
        {
            return refuse("Key length cannot be set for the cipher algorithm");
        }
        Ok(run.start(self.key, self.iv, self.options & OPENSSL_ZERO_PADDING == 0).recorded().map(|()| run))
    }

    fn run(&self, data: &[u8]) -> Throws<Option<(Run, Vec<u8>)>> {
        let mode = cipher::mode(&self.cipher);
        let Some(mut run) = self.prepare(mode)? else { return Ok(None) };
        if mode == Mode::Ccm && run.announce(data).recorded().is_none() {
            return refuse("Setting of data length failed");
        }
        if mode != Mode::Unauthenticated && run.authenticate(self.associated_data).recorded().is_none() {
            return refuse("Setting of additional application data failed");
        }
        let has_last_step = mode != Mode::Ccm || self.direction == Direction::Encrypt;
        Ok(run.transform(data, has_last_step).recorded().map(|output| (run, output)))
    }
}

#[builtin]
#[allow(clippy::too_many_arguments)]
fn openssl_encrypt(
    data: &[u8],
    cipher_algo: &[u8],
    passphrase: &[u8],
    #[default(0)] options: i64,
    #[default("")] iv: &[u8],
    #[optional] tag: Option<&Reference>,
    #[default("")] aad: &[u8],
    #[default(16)] tag_length: i64,
) -> Throws<OrFalse<Vec<u8>>> {
    check_size(data.len(), 1)?;
    let Some(cipher) = find(cipher_algo)? else { return Ok(OrFalse::FALSE) };
    let (is_authenticated, tag_length) = (cipher::mode(&cipher) != Mode::Unauthenticated, tag_length as usize);
    let job = Job {
        cipher,
        direction: Direction::Encrypt,
        key: passphrase,
        iv,
        options,
        tag: b"",
        tag_length,
        associated_data: aad,
    };
    let Some((mut run, output)) = job.run(data)? else { return Ok(OrFalse::FALSE) };
    match tag {
        Some(tag) if is_authenticated => match run.tag(tag_length) {
            Ok(bytes) => tag.set(bytes)?,
            Err(_) => return decline("Retrieving verification tag failed"),
        },
        Some(tag) => tag.set(Value::NULL)?,
        None if is_authenticated => return decline("A tag should be provided when using AEAD mode"),
        None => {}
    }
    Ok(OrFalse::some(if options & OPENSSL_RAW_DATA == 0 { base64_encode(&output) } else { output }))
}

#[builtin]
fn openssl_decrypt(
    data: &[u8],
    cipher_algo: &[u8],
    passphrase: &[u8],
    #[default(0)] options: i64,
    #[default("")] iv: &[u8],
    #[default(null)] tag: Option<&[u8]>,
    #[default("")] aad: &[u8],
) -> Throws<OrFalse<Vec<u8>>> {
    check_size(data.len(), 1)?;
    let Some(cipher) = required(cipher_algo, 2)? else { return Ok(OrFalse::FALSE) };
    let data =
        if options & OPENSSL_RAW_DATA == 0 { base64_decode(data, false).0.map(Cow::from) } else { Some(data.into()) };
    let Some(data) = data else { return decline("Failed to base64 decode the input") };
    let tag = tag.unwrap_or_default();
    let job = Job {
        cipher,
        direction: Direction::Decrypt,
        key: passphrase,
        iv,
        options,
        tag,
        tag_length: tag.len(),
        associated_data: aad,
    };
    Ok(job.run(&data)?.map(|(_, output)| output).into())
}

fn required(name: &[u8], argument: usize) -> Throws<Option<Cipher>> {
    if name.is_empty() { Err(argument_error(argument, "must not be empty")) } else { find(name) }
}

#[builtin]
fn openssl_cipher_iv_length(cipher_algo: &[u8]) -> Throws<OrFalse<usize>> {
    Ok(required(cipher_algo, 1)?.map(|cipher| cipher.iv_length()).into())
}

#[builtin]
fn openssl_cipher_key_length(cipher_algo: &[u8]) -> Throws<OrFalse<usize>> {
    Ok(required(cipher_algo, 1)?.map(|cipher| cipher.key_length()).into())
}

#[builtin]
fn openssl_get_cipher_methods(#[default(false)] aliases: bool) -> Array {
    Array::list(names::ciphers(aliases))
}
