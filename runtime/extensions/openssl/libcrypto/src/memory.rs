//! Bytes as OpenSSL's streams.

use std::marker::PhantomData;
use std::{ptr, slice};

use openssl_sys as ffi;

use crate::{Outcome, c_length, checked, present};

pub struct Bio<'a>(pub *mut ffi::BIO, PhantomData<&'a [u8]>);

impl Drop for Bio<'_> {
    fn drop(&mut self) {
        // SAFETY: it is owned.
        unsafe { ffi::BIO_free_all(self.0) }
    }
}

impl<'a> Bio<'a> {
    pub fn reading(bytes: &'a [u8]) -> Outcome<Bio<'a>> {
        // SAFETY: the bytes outlive it.
        Bio::own(unsafe { ffi::BIO_new_mem_buf(bytes.as_ptr().cast(), c_length(bytes)?) })
    }

    /// Takes over a stream in memory.
    pub fn own(bio: *mut ffi::BIO) -> Outcome<Bio<'a>> {
        Ok(Bio(present(bio)?, PhantomData))
    }

    pub fn contents(&self) -> Vec<u8> {
        let mut start = ptr::null_mut();
        // SAFETY: a stream in memory tells where its bytes are.
        unsafe {
            match ffi::BIO_get_mem_data(self.0, &mut start) {
                ..=0 => Vec::new(),
                length => slice::from_raw_parts(start.cast(), length as usize).to_vec(),
            }
        }
    }
}

/// What one of OpenSSL's functions writes.
pub fn written(write: impl FnOnce(*mut ffi::BIO) -> i32) -> Outcome<Vec<u8>> {
    // SAFETY: neither call has a precondition.
    let bio = Bio::own(unsafe { ffi::BIO_new(ffi::BIO_s_mem()) })?;
    checked(write(bio.0))?;
    Ok(bio.contents())
}
