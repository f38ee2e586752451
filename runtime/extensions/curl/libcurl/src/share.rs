//! Cookies, names, sessions and connections that several transfers have in common.

use std::ffi::c_int;

use curl_sys as ffi;

use crate::{Code, start};

pub struct Share(pub(crate) *mut ffi::CURLSH);

impl Drop for Share {
    fn drop(&mut self) {
        // SAFETY: it is owned, and each handle that uses it keeps it alive.
        unsafe { ffi::curl_share_cleanup(self.0) };
    }
}

impl Share {
    pub fn new() -> Option<Share> {
        start();
        // SAFETY: the library has been started.
        let handle = unsafe { ffi::curl_share_init() };
        (!handle.is_null()).then(|| Share(handle))
    }

    /// `data` is a `CURL_LOCK_DATA_` constant.
    pub fn set(&self, data: i64, is_shared: bool) -> Code {
        let option = if is_shared { ffi::CURLSHOPT_SHARE } else { ffi::CURLSHOPT_UNSHARE };
        // SAFETY: both options take an `int`.
        unsafe { ffi::curl_share_setopt(self.0, option, data as c_int) }.into()
    }
}
