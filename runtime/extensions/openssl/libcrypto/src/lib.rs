//! The parts of OpenSSL that the `openssl` crate leaves out, or guards with assertions that a user's input could fail.

#![allow(unsafe_code)]

pub mod certificate;
pub mod cipher;
pub mod configuration;
pub mod key;
mod memory;
pub mod message;
pub mod names;
pub mod spki;

use std::ffi::{CStr, CString, c_char, c_int};

use openssl::error::ErrorStack;

pub type Outcome<T> = Result<T, ErrorStack>;

fn checked(code: c_int) -> Outcome<()> {
    if code > 0 { Ok(()) } else { Err(ErrorStack::get()) }
}

fn present<T>(pointer: *mut T) -> Outcome<*mut T> {
    if pointer.is_null() { Err(ErrorStack::get()) } else { Ok(pointer) }
}

fn c_string(text: &[u8]) -> Outcome<CString> {
    CString::new(text).map_err(|_| ErrorStack::get())
}

fn c_length(bytes: &[u8]) -> Outcome<c_int> {
    c_int::try_from(bytes.len()).map_err(|_| ErrorStack::get())
}

/// # Safety
/// `text` is null or ends in NUL.
unsafe fn copied(text: *const c_char) -> Option<String> {
    // SAFETY: as promised.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}
