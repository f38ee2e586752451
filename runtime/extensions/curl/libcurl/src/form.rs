//! Bodies of the type `multipart/form-data`.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;

use curl_sys as ffi;

use crate::callbacks::cleared;

type Reader = unsafe extern "C" fn(*mut u8, usize, usize, *mut c_void) -> usize;
type Seeker = unsafe extern "C" fn(*mut c_void, i64, c_int) -> c_int;

unsafe extern "C" {
    fn curl_mime_init(handle: *mut ffi::CURL) -> *mut c_void;
    fn curl_mime_free(mime: *mut c_void);
    fn curl_mime_addpart(mime: *mut c_void) -> *mut c_void;
    fn curl_mime_name(part: *mut c_void, name: *const c_char) -> c_int;
    fn curl_mime_filename(part: *mut c_void, name: *const c_char) -> c_int;
    fn curl_mime_type(part: *mut c_void, name: *const c_char) -> c_int;
    fn curl_mime_data(part: *mut c_void, bytes: *const u8, length: usize) -> c_int;
    fn curl_mime_data_cb(
        part: *mut c_void,
        length: i64,
        read: Reader,
        seek: Seeker,
        free: *const c_void,
        source: *const c_void,
    ) -> c_int;
}

/// A file that is read as it is sent.
pub trait Source {
    fn size(&self) -> Option<i64>;
    fn read(&self, into: &mut [u8]) -> Option<usize>;
    fn seek(&self, offset: i64, whence: i32) -> bool;
}

pub enum Content {
    Bytes(Vec<u8>),
    Source(Box<dyn Source>),
}

pub struct Part {
    pub name: CString,
    pub file_name: Option<CString>,
    pub media_type: Option<CString>,
    pub content: Content,
}

pub struct Form {
    pub mime: *mut c_void,
    /// libcurl points at their sources.
    parts: Vec<Part>,
}

impl Drop for Form {
    fn drop(&mut self) {
        // SAFETY: it is owned, and unlinks itself from the handle that has it.
        unsafe { curl_mime_free(self.mime) }
    }
}

unsafe extern "C" fn read(room: *mut u8, size: usize, count: usize, source: *mut c_void) -> usize {
    // SAFETY: libcurl passes the room and the source.
    unsafe { (*source.cast::<Box<dyn Source>>()).read(cleared(room, size * count)) }.unwrap_or(ffi::CURL_READFUNC_ABORT)
}

unsafe extern "C" fn seek(source: *mut c_void, offset: i64, whence: c_int) -> c_int {
    // SAFETY: libcurl passes the source.
    let has_moved = unsafe { (*source.cast::<Box<dyn Source>>()).seek(offset, whence) };
    if has_moved { ffi::CURL_SEEKFUNC_OK } else { ffi::CURL_SEEKFUNC_CANTSEEK }
}

impl Form {
    pub(crate) fn new(handle: *mut ffi::CURL, parts: Vec<Part>) -> Option<Form> {
        let text = |text: &Option<CString>| text.as_deref().map_or(ptr::null(), CStr::as_ptr);
        // SAFETY: texts and bytes are copied, the sources stay where they are, and each function refuses a null.
        unsafe {
            let form = Form { mime: curl_mime_init(handle), parts };
            let is_complete = form.parts.iter().all(|part| {
                let own = curl_mime_addpart(form.mime);
                let filled = match &part.content {
                    Content::Bytes(bytes) => curl_mime_data(own, bytes.as_ptr(), bytes.len()),
                    Content::Source(source) => curl_mime_data_cb(
                        own,
                        source.size().unwrap_or(-1),
                        read,
                        seek,
                        ptr::null(),
                        ptr::from_ref(source).cast(),
                    ),
                };
                [
                    filled,
                    curl_mime_name(own, part.name.as_ptr()),
                    curl_mime_filename(own, text(&part.file_name)),
                    curl_mime_type(own, text(&part.media_type)),
                ] == [0; 4]
            });
            is_complete.then_some(form)
        }
    }
}
