//! One transfer and its options.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int, c_long};
use std::ptr;
use std::rc::Rc;

use curl_sys as ffi;

use crate::callbacks::{self, Events, Listener};
use crate::form::{Form, Part};
use crate::list::List;
use crate::{BAD_ARGUMENT, Code, OptionType, Share, start};

const MIME_POST: i64 = 10269;
const RECURSIVE_CALL: Code = 93;

pub struct Easy {
    pub(crate) handle: *mut ffi::CURL,
    listener: Box<Listener>,
    message: Box<[Cell<u8>; ffi::CURL_ERROR_SIZE]>,
    /// What options point to, which copies of the handle share.
    borrowed: RefCell<BTreeMap<i64, Rc<dyn Any>>>,
    /// What a callback has replaced, which the running transfer may still read.
    retired: RefCell<Vec<Rc<dyn Any>>>,
    share: RefCell<Option<Rc<Share>>>,
}

impl Drop for Easy {
    fn drop(&mut self) {
        self.listen(None);
        // SAFETY: it is owned, and a multi handle keeps alive what it runs. The fields are dropped after it.
        unsafe { ffi::curl_easy_cleanup(self.handle) }
    }
}

impl Easy {
    fn adopt(handle: *mut ffi::CURL) -> Option<Easy> {
        let message = Box::new([const { Cell::new(0) }; ffi::CURL_ERROR_SIZE]);
        let easy = (!handle.is_null()).then(|| Easy {
            handle,
            listener: Box::default(),
            message,
            borrowed: RefCell::default(),
            retired: RefCell::default(),
            share: None.into(),
        })?;
        easy.install();
        Some(easy)
    }

    fn install(&self) {
        // SAFETY: the listener and the buffer are boxed, and outlive the handle.
        unsafe {
            callbacks::install(self.handle, &self.listener);
            ffi::curl_easy_setopt(self.handle, ffi::CURLOPT_ERRORBUFFER, self.message.as_ptr());
        }
    }

    pub fn new() -> Option<Easy> {
        start();
        // SAFETY: the library has been started.
        Easy::adopt(unsafe { ffi::curl_easy_init() })
    }

    pub fn duplicate(&self) -> Option<Easy> {
        // SAFETY: the handle is live.
        let copy = Easy::adopt(unsafe { ffi::curl_easy_duphandle(self.handle) })?;
        copy.borrowed.replace(self.borrowed.borrow().clone());
        Some(copy)
    }

    pub fn listen(&self, events: Option<Rc<dyn Events>>) {
        self.listener.events.replace(events);
    }

    pub fn is_in_callback(&self) -> bool {
        self.listener.depth.get() > 0
    }

    /// Forgets all options, unless a callback is running.
    pub fn reset(&self) {
        if !self.is_in_callback() {
            // SAFETY: the handle is live.
            unsafe { ffi::curl_easy_reset(self.handle) };
            self.install();
        }
    }

    pub fn perform(&self) -> Code {
        if self.is_in_callback() {
            return RECURSIVE_CALL;
        }
        // SAFETY: the handle is live.
        let code = unsafe { ffi::curl_easy_perform(self.handle) };
        self.retired.take();
        code.into()
    }

    pub fn pause(&self, directions: i64) -> Code {
        // SAFETY: the handle is live.
        unsafe { ffi::curl_easy_pause(self.handle, directions as c_int) }.into()
    }

    pub fn keep_up(&self) -> Code {
        // SAFETY: the handle is live.
        unsafe { ffi::curl_easy_upkeep(self.handle) }.into()
    }

    /// What libcurl has said of the last failure.
    pub fn message(&self) -> Vec<u8> {
        self.message.iter().map(Cell::get).take_while(|&byte| byte != 0).collect()
    }

    pub fn clear_message(&self) {
        self.message[0].set(0);
    }

    /// # Safety
    /// The option takes this kind of pointer, and copies what it points to unless that is kept.
    unsafe fn set_pointer<T>(&self, option: i64, pointer: *const T) -> Code {
        // SAFETY: as promised.
        unsafe { ffi::curl_easy_setopt(self.handle, option as _, pointer) }.into()
    }

    fn keep(&self, option: i64, target: Rc<dyn Any>) {
        let old = self.borrowed.borrow_mut().insert(option, target);
        if self.is_in_callback() {
            self.retired.borrow_mut().extend(old);
        }
    }

    pub fn set_integer(&self, option: i64, value: i64) -> Code {
        // These would make libcurl read past the copy that `set_body` has made.
        let is_body_size = matches!(option as _, ffi::CURLOPT_POSTFIELDSIZE | ffi::CURLOPT_POSTFIELDSIZE_LARGE);
        if OptionType::of(option) != Some(OptionType::Integer) || is_body_size {
            return BAD_ARGUMENT;
        }
        // SAFETY: a `long` and a `curl_off_t` are both 64 bits.
        unsafe { ffi::curl_easy_setopt(self.handle, option as _, value as c_long) }.into()
    }

    pub fn set_text(&self, option: i64, text: Option<&CStr>) -> Code {
        if OptionType::of(option) != Some(OptionType::Text) {
            return BAD_ARGUMENT;
        }
        // SAFETY: texts are copied.
        unsafe { self.set_pointer(option, text.map_or(ptr::null(), CStr::as_ptr)) }
    }

    pub fn set_list(&self, option: i64, texts: &[CString]) -> Code {
        if OptionType::of(option) != Some(OptionType::List) {
            return BAD_ARGUMENT;
        }
        let list = Rc::new(List::new(texts));
        // SAFETY: the list is kept.
        let code = unsafe { self.set_pointer(option, list.0) };
        self.keep(option, list);
        code
    }

    pub fn set_blob(&self, option: i64, bytes: &[u8]) -> Code {
        if OptionType::of(option) != Some(OptionType::Blob) {
            return BAD_ARGUMENT;
        }
        let blob =
            ffi::curl_blob { data: bytes.as_ptr().cast_mut().cast(), len: bytes.len(), flags: ffi::CURL_BLOB_COPY };
        // SAFETY: the flag has it copied.
        unsafe { self.set_pointer(option, &blob) }
    }

    /// The bytes to post.
    pub fn set_body(&self, bytes: &[u8]) -> Code {
        let body = Rc::new([bytes, b"\0"].concat());
        // SAFETY: the body is kept, and has this size.
        let code = unsafe {
            ffi::curl_easy_setopt(self.handle, ffi::CURLOPT_POSTFIELDSIZE_LARGE, bytes.len() as i64);
            self.set_pointer(ffi::CURLOPT_POSTFIELDS.into(), body.as_ptr())
        };
        self.keep(ffi::CURLOPT_POSTFIELDS.into(), body);
        code
    }

    pub fn set_form(&self, parts: Vec<Part>) -> Code {
        let Some(form) = Form::new(self.handle, parts) else { return BAD_ARGUMENT };
        // SAFETY: the form is kept.
        let code = unsafe { self.set_pointer(MIME_POST, form.mime) };
        self.keep(MIME_POST, Rc::new(form));
        code
    }

    pub fn set_share(&self, share: Rc<Share>) -> Code {
        // SAFETY: the share is kept for as long as the handle uses it.
        let code = unsafe { self.set_pointer(ffi::CURLOPT_SHARE.into(), share.0) };
        if code == 0 {
            self.share.replace(Some(share));
        }
        code
    }
}
