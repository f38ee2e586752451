//! What libcurl calls during a transfer.

use std::cell::{Cell, RefCell};
use std::ffi::{c_char, c_int, c_void};
use std::rc::Rc;
use std::slice;

use curl_sys as ffi;

use crate::copied;

pub struct Connection {
    pub remote: (Vec<u8>, i32),
    pub local: (Vec<u8>, i32),
}

/// Each result is what libcurl's callback of that name returns.
pub trait Events {
    fn write(&self, bytes: &[u8]) -> usize;
    fn header(&self, line: &[u8]) -> usize;
    fn read(&self, into: &mut [u8]) -> usize;
    /// The total and the part done of the download, then of the upload.
    fn progress(&self, amounts: [i64; 4]) -> i32;
    fn debug(&self, kind: i32, text: &[u8]);
    fn before_request(&self, connection: Connection) -> i32;
}

#[derive(Default)]
pub struct Listener {
    pub events: RefCell<Option<Rc<dyn Events>>>,
    /// How many callbacks are running.
    pub depth: Cell<usize>,
}

/// # Safety
/// `listener` is what [`install`] gave libcurl.
unsafe fn dispatch<T: Default>(listener: *mut c_void, call: impl FnOnce(&dyn Events) -> T) -> T {
    // SAFETY: as promised, and a handle's listener outlives it.
    let listener = unsafe { &*listener.cast::<Listener>() };
    let Some(events) = listener.events.borrow().clone() else { return T::default() };
    listener.depth.set(listener.depth.get() + 1);
    let result = call(&*events);
    listener.depth.set(listener.depth.get() - 1);
    result
}

/// # Safety
/// There are so many bytes, unless that is none.
unsafe fn lent<'a>(bytes: *const u8, count: usize) -> &'a [u8] {
    // SAFETY: as promised.
    if count == 0 { &[] } else { unsafe { slice::from_raw_parts(bytes, count) } }
}

unsafe extern "C" fn write(bytes: *const u8, size: usize, count: usize, listener: *mut c_void) -> usize {
    // SAFETY: libcurl passes the bytes and the listener.
    unsafe { dispatch(listener, |events| events.write(lent(bytes, size * count))) }
}

unsafe extern "C" fn header(bytes: *const u8, size: usize, count: usize, listener: *mut c_void) -> usize {
    // SAFETY: libcurl passes the bytes and the listener.
    unsafe { dispatch(listener, |events| events.header(lent(bytes, size * count))) }
}

/// # Safety
/// There is room for so many bytes.
pub unsafe fn cleared<'a>(room: *mut u8, count: usize) -> &'a mut [u8] {
    // SAFETY: as promised.
    unsafe {
        room.write_bytes(0, count);
        slice::from_raw_parts_mut(room, count)
    }
}

unsafe extern "C" fn read(room: *mut u8, size: usize, count: usize, listener: *mut c_void) -> usize {
    // SAFETY: libcurl passes the room and the listener, and checks the result.
    unsafe { dispatch(listener, |events| events.read(cleared(room, size * count))) }
}

unsafe extern "C" fn progress(listener: *mut c_void, to_get: i64, got: i64, to_send: i64, sent: i64) -> c_int {
    // SAFETY: libcurl passes the listener.
    unsafe { dispatch(listener, |events| events.progress([to_get, got, to_send, sent])) }
}

unsafe extern "C" fn debug(
    _: *mut ffi::CURL,
    kind: c_int,
    text: *const u8,
    count: usize,
    listener: *mut c_void,
) -> c_int {
    // SAFETY: libcurl passes the bytes and the listener.
    unsafe { dispatch(listener, |events| events.debug(kind, lent(text, count))) };
    0
}

unsafe extern "C" fn before_request(
    listener: *mut c_void,
    remote: *const c_char,
    local: *const c_char,
    remote_port: c_int,
    local_port: c_int,
) -> c_int {
    // SAFETY: libcurl passes two texts and the listener.
    unsafe {
        let end = |address, port| (copied(address).unwrap_or_default(), port);
        dispatch(listener, |events| {
            events.before_request(Connection { remote: end(remote, remote_port), local: end(local, local_port) })
        })
    }
}

/// # Safety
/// The handle is live, and the listener outlives it.
pub unsafe fn install(handle: *mut ffi::CURL, listener: &Listener) {
    const XFERINFO_FUNCTION: ffi::CURLoption = 20219;
    const PREREQ_FUNCTION: ffi::CURLoption = 20312;
    const PREREQ_DATA: ffi::CURLoption = 10313;
    let callbacks = [
        (ffi::CURLOPT_WRITEFUNCTION, ffi::CURLOPT_WRITEDATA, write as *const ()),
        (ffi::CURLOPT_HEADERFUNCTION, ffi::CURLOPT_HEADERDATA, header as *const ()),
        (ffi::CURLOPT_READFUNCTION, ffi::CURLOPT_READDATA, read as *const ()),
        (XFERINFO_FUNCTION, ffi::CURLOPT_PROGRESSDATA, progress as *const ()),
        (ffi::CURLOPT_DEBUGFUNCTION, ffi::CURLOPT_DEBUGDATA, debug as *const ()),
        (PREREQ_FUNCTION, PREREQ_DATA, before_request as *const ()),
    ];
    for (function_option, data_option, function) in callbacks {
        // SAFETY: each function has the signature that its option takes.
        unsafe {
            ffi::curl_easy_setopt(handle, function_option, function);
            ffi::curl_easy_setopt(handle, data_option, std::ptr::from_ref(listener));
        }
    }
}
