//! Symmetric ciphers in every mode.

use std::ffi::{c_int, c_ulong};
use std::ptr;

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::cipher::{Cipher, CipherRef};
use openssl::cipher_ctx::{CipherCtx, CipherCtxFlags};
use openssl::error::ErrorStack;
use openssl_sys as ffi;

use crate::{Outcome, c_length, c_string, checked};

unsafe extern "C" {
    fn EVP_CIPHER_get_flags(cipher: *const ffi::EVP_CIPHER) -> c_ulong;
}

const MODE_BITS: c_ulong = 0xf0007;
const STREAM: c_ulong = 0;
const GCM: c_ulong = 6;
const CCM: c_ulong = 7;
const OCB: c_ulong = 0x10003;
const IS_AEAD: c_ulong = 0x20_0000;
/// No mode adds more to its input: a block, or a key wrap's padding and check value.
const MOST_GROWTH: usize = 64;

/// It may be one that no provider implements, which fails once it is used.
pub fn named(name: &[u8]) -> Option<Cipher> {
    Cipher::fetch(None, c_string(name).ok()?.to_str().ok()?, None).ok().or_else(|| {
        // SAFETY: the name ends in NUL, and freeing one of the static ciphers does nothing.
        unsafe {
            let cipher = ffi::EVP_get_cipherbyname(c_string(name).ok()?.as_ptr());
            (!cipher.is_null()).then(|| Cipher::from_ptr(cipher.cast_mut()))
        }
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Unauthenticated,
    Ccm,
    Ocb,
    /// GCM and Poly1305. PHP knows of no tag in the other modes, such as SIV.
    OtherAead,
}

pub fn mode(cipher: &CipherRef) -> Mode {
    // SAFETY: it only reads the cipher.
    let flags = unsafe { EVP_CIPHER_get_flags(cipher.as_ptr()) };
    match flags & MODE_BITS {
        CCM => Mode::Ccm,
        OCB => Mode::Ocb,
        STREAM | GCM if flags & IS_AEAD != 0 => Mode::OtherAead,
        _ => Mode::Unauthenticated,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Decrypt,
    Encrypt,
}

pub struct Run {
    context: CipherCtx,
    iv_length: usize,
}

impl Run {
    pub fn new(cipher: &CipherRef, direction: Direction) -> Outcome<Run> {
        let mut context = CipherCtx::new()?;
        context.set_flags(CipherCtxFlags::FLAG_WRAP_ALLOW);
        match direction {
            Direction::Encrypt => context.encrypt_init(Some(cipher), None, None)?,
            Direction::Decrypt => context.decrypt_init(Some(cipher), None, None)?,
        }
        Ok(Run { context, iv_length: cipher.iv_length() })
    }

    fn control(&mut self, command: c_int, length: usize, bytes: *mut u8) -> Outcome<()> {
        let length = c_int::try_from(length).map_err(|_| ErrorStack::get())?;
        // SAFETY: each caller passes null, or as many bytes as it says.
        checked(unsafe { ffi::EVP_CIPHER_CTX_ctrl(self.context.as_ptr(), command, length, bytes.cast()) })
    }

    pub fn set_iv_length(&mut self, length: usize) -> Outcome<()> {
        self.control(ffi::EVP_CTRL_GCM_SET_IVLEN, length, ptr::null_mut())?;
        self.iv_length = length;
        Ok(())
    }

    pub fn set_tag_length(&mut self, length: usize) -> Outcome<()> {
        self.control(ffi::EVP_CTRL_GCM_SET_TAG, length, ptr::null_mut())
    }

    pub fn set_tag(&mut self, tag: &[u8]) -> Outcome<()> {
        self.control(ffi::EVP_CTRL_GCM_SET_TAG, tag.len(), tag.to_vec().as_mut_ptr())
    }

    pub fn tag(&mut self, length: usize) -> Outcome<Vec<u8>> {
        let mut tag = vec![0; length.min(MOST_GROWTH)];
        self.control(ffi::EVP_CTRL_GCM_GET_TAG, tag.len(), tag.as_mut_ptr()).map(|()| tag)
    }

    pub fn set_key_length(&mut self, length: usize) -> Outcome<()> {
        let length = c_int::try_from(length).map_err(|_| ErrorStack::get())?;
        // SAFETY: it checks the length.
        checked(unsafe { ffi::EVP_CIPHER_CTX_set_key_length(self.context.as_ptr(), length) })
    }

    /// The key and the vector are cut to size, or filled up with zeros.
    pub fn start(&mut self, key: &[u8], iv: &[u8], is_padded: bool) -> Outcome<()> {
        let (mut key, mut iv) = (key.to_vec(), iv.to_vec());
        key.resize(self.context.key_length().max(1), 0);
        iv.resize(self.iv_length.max(MOST_GROWTH), 0);
        let vector = if self.iv_length == 0 { ptr::null() } else { iv.as_ptr() };
        // SAFETY: both have the lengths that the context reads, and -1 keeps the direction.
        checked(unsafe {
            ffi::EVP_CipherInit_ex(self.context.as_ptr(), ptr::null(), ptr::null_mut(), key.as_ptr(), vector, -1)
        })?;
        self.context.set_padding(is_padded);
        Ok(())
    }

    pub fn announce(&mut self, data: &[u8]) -> Outcome<()> {
        c_length(data)?;
        self.context.set_data_len(data.len())
    }

    pub fn authenticate(&mut self, data: &[u8]) -> Outcome<()> {
        // SAFETY: without room for output, an AEAD cipher only reads.
        checked(unsafe {
            ffi::EVP_CipherUpdate(self.context.as_ptr(), ptr::null_mut(), &mut 0, data.as_ptr(), c_length(data)?)
        })
    }

    /// Transforms the whole text. CCM's decryption is complete without a last step.
    pub fn transform(&mut self, data: &[u8], has_last_step: bool) -> Outcome<Vec<u8>> {
        let (mut output, mut first, mut last) = (Vec::<u8>::with_capacity(data.len() + MOST_GROWTH), 0, 0);
        // SAFETY: there is room for all that any mode writes, and only what was written is kept.
        unsafe {
            checked(ffi::EVP_CipherUpdate(
                self.context.as_ptr(),
                output.as_mut_ptr(),
                &mut first,
                data.as_ptr(),
                c_length(data)?,
            ))?;
            if has_last_step {
                checked(ffi::EVP_CipherFinal(
                    self.context.as_ptr(),
                    output.as_mut_ptr().add(first as usize),
                    &mut last,
                ))?;
            }
            output.set_len(first as usize + last as usize);
        }
        Ok(output)
    }
}
