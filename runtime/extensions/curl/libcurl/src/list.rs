//! libcurl's lists of strings.

use std::ffi::CString;
use std::ptr;

use curl_sys as ffi;

use crate::copied;

pub struct List(pub *mut ffi::curl_slist);

impl List {
    pub fn new(texts: &[CString]) -> List {
        // Appending walks the list, so each text is appended to the one before it.
        let (mut head, mut tail) = (ptr::null_mut::<ffi::curl_slist>(), ptr::null_mut());
        for text in texts {
            // SAFETY: the tail is null or the last node, and the text is copied.
            unsafe {
                let Some(node) = ffi::curl_slist_append(tail, text.as_ptr()).as_mut() else { break };
                (head, tail) =
                    if head.is_null() { (ptr::from_mut(node), ptr::from_mut(node)) } else { (head, node.next) };
            }
        }
        List(head)
    }
}

impl Drop for List {
    fn drop(&mut self) {
        // SAFETY: it is owned.
        unsafe { ffi::curl_slist_free_all(self.0) }
    }
}

/// # Safety
/// `head` is null or a list.
pub unsafe fn texts(head: *const ffi::curl_slist) -> Vec<Vec<u8>> {
    // SAFETY: as promised.
    unsafe {
        std::iter::successors(head.as_ref(), |node| node.next.as_ref()).filter_map(|node| copied(node.data)).collect()
    }
}
