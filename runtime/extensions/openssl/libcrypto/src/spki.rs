//! Netscape's signed public key and challenge.

use std::ffi::{c_char, c_int, c_void};

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::asn1::Asn1StringRef;
use openssl::hash::MessageDigest;
use openssl::pkey::{PKey, Public};
use openssl_sys as ffi;

use crate::key::AnyKey;
use crate::{Outcome, c_length, c_string, checked, copied, present};

#[repr(C)]
struct Content {
    key: *mut c_void,
    challenge: *mut ffi::ASN1_STRING,
}

/// The start of a `NETSCAPE_SPKI`.
#[repr(C)]
struct Signed {
    content: *mut Content,
}

unsafe extern "C" {
    fn NETSCAPE_SPKI_new() -> *mut Signed;
    fn NETSCAPE_SPKI_free(spki: *mut Signed);
    fn NETSCAPE_SPKI_set_pubkey(spki: *mut Signed, key: *mut ffi::EVP_PKEY) -> c_int;
    fn NETSCAPE_SPKI_get_pubkey(spki: *mut Signed) -> *mut ffi::EVP_PKEY;
    fn NETSCAPE_SPKI_sign(spki: *mut Signed, key: *mut ffi::EVP_PKEY, digest: *const ffi::EVP_MD) -> c_int;
    fn NETSCAPE_SPKI_verify(spki: *mut Signed, key: *mut ffi::EVP_PKEY) -> c_int;
    fn NETSCAPE_SPKI_b64_encode(spki: *mut Signed) -> *mut c_char;
    fn NETSCAPE_SPKI_b64_decode(text: *const c_char, length: c_int) -> *mut Signed;
}

pub struct Spki(*mut Signed);

impl Drop for Spki {
    fn drop(&mut self) {
        // SAFETY: it is owned.
        unsafe { NETSCAPE_SPKI_free(self.0) }
    }
}

impl Spki {
    /// Signs, and gives the result in Base64.
    pub fn create(key: &AnyKey, challenge: &[u8], digest: MessageDigest) -> Outcome<String> {
        // SAFETY: a new one has its content and an empty challenge. The text is freed here.
        unsafe {
            let spki = Spki(present(NETSCAPE_SPKI_new())?);
            checked(ffi::ASN1_STRING_set(
                (*(*spki.0).content).challenge,
                challenge.as_ptr().cast(),
                c_length(challenge)?,
            ))?;
            checked(NETSCAPE_SPKI_set_pubkey(spki.0, key.as_ptr()))?;
            checked(NETSCAPE_SPKI_sign(spki.0, key.as_ptr(), digest.as_ptr()))?;
            let text = present(NETSCAPE_SPKI_b64_encode(spki.0))?;
            let encoded = copied(text);
            ffi::OPENSSL_free(text.cast());
            Ok(encoded.unwrap_or_default())
        }
    }

    pub fn decode(text: &[u8]) -> Outcome<Spki> {
        // SAFETY: the text has this length, and ends in NUL.
        present(unsafe { NETSCAPE_SPKI_b64_decode(c_string(text)?.as_ptr(), c_length(text)?) }).map(Spki)
    }

    pub fn key(&self) -> Outcome<PKey<Public>> {
        // SAFETY: it adds a count.
        unsafe { Ok(PKey::from_ptr(present(NETSCAPE_SPKI_get_pubkey(self.0))?)) }
    }

    pub fn verify(&self) -> Outcome<()> {
        // SAFETY: both are live.
        checked(unsafe { NETSCAPE_SPKI_verify(self.0, self.key()?.as_ptr()) })
    }

    pub fn challenge(&self) -> &[u8] {
        // SAFETY: a decoded one has all of its parts.
        unsafe { Asn1StringRef::from_ptr((*(*self.0).content).challenge) }.as_slice()
    }
}
