//! libcurl with options and information by number, as PHP passes them, and callbacks that may use their own handle.
//!
//! libcurl looks names up in threads of its own. They use only the C library's allocator, and run no callbacks.

#![allow(unsafe_code)]

mod callbacks;
mod easy;
mod form;
mod information;
mod list;
mod multi;
mod option;
mod share;

use std::ffi::{CStr, c_char};
use std::sync::Once;

use curl_sys as ffi;
use libz_sys as _;

pub use crate::callbacks::{Connection, Events};
pub use crate::easy::Easy;
pub use crate::form::{Content, Part, Source};
pub use crate::information::{Information, Version};
pub use crate::multi::Multi;
pub use crate::option::OptionType;
pub use crate::share::Share;

/// A `CURLE_`, `CURLM_` or `CURLSHE_` code, of which 0 is success.
pub type Code = i64;

const BAD_ARGUMENT: Code = 43;

fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        openssl::init();
        // SAFETY: this comes before every other use.
        unsafe { ffi::curl_global_init(ffi::CURL_GLOBAL_ALL) };
    });
}

/// # Safety
/// `text` is null or ends in NUL.
unsafe fn copied(text: *const c_char) -> Option<Vec<u8>> {
    // SAFETY: as promised.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes().to_vec())
}

pub fn describe(code: Code) -> Option<Vec<u8>> {
    // SAFETY: it has a static text for any number.
    unsafe { copied(ffi::curl_easy_strerror(code as _)) }
}

pub fn describe_multi(code: Code) -> Option<Vec<u8>> {
    // SAFETY: it has a static text for any number.
    unsafe { copied(ffi::curl_multi_strerror(code as _)) }
}

pub fn describe_share(code: Code) -> Option<Vec<u8>> {
    // SAFETY: it has a static text for any number.
    unsafe { copied(ffi::curl_share_strerror(code as _)) }
}
