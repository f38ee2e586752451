//! Transfers that run side by side.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_long;
use std::ptr;
use std::rc::Rc;

use curl_sys as ffi;

use crate::{Code, Easy, start};

pub struct Multi {
    handle: *mut ffi::CURLM,
    members: RefCell<BTreeMap<*mut ffi::CURL, Rc<Easy>>>,
}

impl Drop for Multi {
    fn drop(&mut self) {
        // SAFETY: it is owned, and lets go of its members, which are dropped after it.
        unsafe { ffi::curl_multi_cleanup(self.handle) };
    }
}

impl Multi {
    pub fn new() -> Option<Multi> {
        start();
        // SAFETY: the library has been started.
        let handle = unsafe { ffi::curl_multi_init() };
        (!handle.is_null()).then(|| Multi { handle, members: RefCell::default() })
    }

    pub fn add(&self, easy: &Rc<Easy>) -> Code {
        // SAFETY: a member is kept until it is removed.
        let code = unsafe { ffi::curl_multi_add_handle(self.handle, easy.handle) };
        if code == 0 {
            self.members.borrow_mut().insert(easy.handle, easy.clone());
        }
        code.into()
    }

    pub fn remove(&self, easy: &Easy) -> Code {
        // SAFETY: both are live.
        let code = unsafe { ffi::curl_multi_remove_handle(self.handle, easy.handle) };
        if code == 0 {
            self.members.borrow_mut().remove(&easy.handle);
        }
        code.into()
    }

    /// Also gives the number of transfers that are still running.
    pub fn perform(&self) -> (Code, i32) {
        let mut running = 0;
        // SAFETY: it is live.
        (unsafe { ffi::curl_multi_perform(self.handle, &mut running) }.into(), running)
    }

    /// The number of sockets on which something has happened.
    pub fn wait(&self, milliseconds: i32) -> Result<i32, Code> {
        let mut count = 0;
        // SAFETY: it is live, and no further descriptors are passed.
        match unsafe { ffi::curl_multi_wait(self.handle, ptr::null_mut(), 0, milliseconds, &mut count) } {
            0 => Ok(count),
            code => Err(code.into()),
        }
    }

    /// A finished transfer, its result, and how many more there are.
    pub fn next_finished(&self) -> Option<(Rc<Easy>, Code, i32)> {
        let mut left = 0;
        // SAFETY: the message is read at once.
        let message = unsafe { ffi::curl_multi_info_read(self.handle, &mut left).as_ref() }?;
        Some((self.members.borrow().get(&message.easy_handle)?.clone(), (message.data as ffi::CURLcode).into(), left))
    }

    /// `None` for an option that takes no integer.
    pub fn set_integer(&self, option: i64, value: i64) -> Option<Code> {
        // SAFETY: the options in these ranges take a `long` or a `curl_off_t`.
        matches!(option, 0..10_000 | 30_000..40_000)
            .then(|| unsafe { ffi::curl_multi_setopt(self.handle, option as _, value as c_long) }.into())
    }
}
