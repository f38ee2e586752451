//! Encodings and arithmetic whose time does not depend on the bytes.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::null;

use libsodium_sys as ffi;

#[derive(Clone, Copy)]
pub struct Base64(c_int);

impl Base64 {
    pub fn variant(number: i64) -> Option<Base64> {
        matches!(number, 1 | 3 | 5 | 7).then_some(Base64(number as c_int))
    }

    pub fn encode(self, bytes: &[u8]) -> Vec<u8> {
        // SAFETY: the variant is valid, and the room is what libsodium asks for.
        let mut text = unsafe {
            let mut text = vec![0u8; ffi::sodium_base64_encoded_len(bytes.len(), self.0)];
            ffi::sodium_bin2base64(text.as_mut_ptr().cast(), text.len(), bytes.as_ptr(), bytes.len(), self.0);
            text
        };
        text.pop();
        text
    }

    pub fn decode(self, text: &[u8], ignored: &CStr) -> Option<Vec<u8>> {
        // SAFETY: see the crate's header.
        decoded(text, |out, length, end| unsafe {
            ffi::sodium_base642bin(
                out,
                text.len(),
                text.as_ptr().cast(),
                text.len(),
                ignored.as_ptr(),
                length,
                end,
                self.0,
            )
        })
    }
}

/// The result of a decoder that gets room for as many bytes as the text has, and has to read all of it.
fn decoded(text: &[u8], decode: impl FnOnce(*mut u8, *mut usize, *mut *const c_char) -> c_int) -> Option<Vec<u8>> {
    let (mut bytes, mut length, mut end) = (vec![0; text.len()], 0, null());
    let is_whole = decode(bytes.as_mut_ptr(), &mut length, &mut end) == 0 && end.cast() == text.as_ptr_range().end;
    bytes.truncate(length);
    is_whole.then_some(bytes)
}

pub fn to_hex(bytes: &[u8]) -> Vec<u8> {
    let mut text = vec![0u8; 2 * bytes.len() + 1];
    // SAFETY: see the crate's header.
    unsafe { ffi::sodium_bin2hex(text.as_mut_ptr().cast(), text.len(), bytes.as_ptr(), bytes.len()) };
    text.pop();
    text
}

pub fn from_hex(text: &[u8], ignored: &CStr) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    decoded(text, |out, length, end| unsafe {
        ffi::sodium_hex2bin(out, text.len(), text.as_ptr().cast(), text.len(), ignored.as_ptr(), length, end)
    })
}

pub fn are_equal(left: &[u8], right: &[u8]) -> bool {
    // SAFETY: both have this length.
    left.len() == right.len()
        && unsafe { ffi::sodium_memcmp(left.as_ptr().cast(), right.as_ptr().cast(), left.len()) == 0 }
}

/// As little-endian numbers, over the length that both have.
pub fn compare(left: &[u8], right: &[u8]) -> i32 {
    // SAFETY: both have at least this length.
    unsafe { ffi::sodium_compare(left.as_ptr(), right.as_ptr(), left.len().min(right.len())) }
}

pub fn add(sum: &mut [u8], addend: &[u8]) {
    // SAFETY: both have at least this length.
    unsafe { ffi::sodium_add(sum.as_mut_ptr(), addend.as_ptr(), sum.len().min(addend.len())) }
}

pub fn increment(number: &mut [u8]) {
    // SAFETY: see the crate's header.
    unsafe { ffi::sodium_increment(number.as_mut_ptr(), number.len()) }
}

/// Pads the first `length` bytes, in the room after them.
pub fn pad(room: &mut [u8], length: usize, block_size: usize) -> bool {
    // SAFETY: it refuses to go past the room.
    length < room.len() && unsafe { ffi::sodium_pad(&mut 0, room.as_mut_ptr(), length, block_size, room.len()) == 0 }
}

pub fn unpad(bytes: &[u8], block_size: usize) -> Option<&[u8]> {
    let mut length = 0;
    // SAFETY: see the crate's header.
    let is_valid = unsafe { ffi::sodium_unpad(&mut length, bytes.as_ptr(), bytes.len(), block_size) == 0 };
    if is_valid { bytes.get(..length) } else { None }
}
