//! Boxes, stream ciphers and streams of messages under a shared key.

use std::mem::transmute;
use std::ptr::null_mut;

use libsodium_sys as ffi;

use crate::{produce, size};

const MAC: usize = 16;
const STREAM_OVERHEAD: usize = 17;

pub fn seal(message: &[u8], nonce: &[u8; 24], key: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(message.len() + MAC, |out| unsafe {
        ffi::crypto_secretbox_easy(out, message.as_ptr(), size(message), nonce.as_ptr(), key.as_ptr())
    })
}

pub fn open(sealed: &[u8], nonce: &[u8; 24], key: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(sealed.len().checked_sub(MAC)?, |out| unsafe {
        ffi::crypto_secretbox_open_easy(out, sealed.as_ptr(), size(sealed), nonce.as_ptr(), key.as_ptr())
    })
}

pub fn xsalsa20(message: &[u8], nonce: &[u8; 24], key: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(message.len(), |out| unsafe {
        ffi::crypto_stream_xor(out, message.as_ptr(), size(message), nonce.as_ptr(), key.as_ptr())
    })
}

pub fn xchacha20(message: &[u8], nonce: &[u8; 24], block: u64, key: &[u8; 32]) -> Option<Vec<u8>> {
    // SAFETY: see the crate's header.
    produce(message.len(), |out| unsafe {
        ffi::crypto_stream_xchacha20_xor_ic(out, message.as_ptr(), size(message), nonce.as_ptr(), block, key.as_ptr())
    })
}

/// The state of a stream of messages. Any bytes make a valid one.
pub struct Stream(pub [u8; 52]);

impl Stream {
    fn state(&mut self) -> *mut ffi::crypto_secretstream_xchacha20poly1305_state {
        // SAFETY: the state is nothing but as many bytes, which `transmute` checks.
        const _: ffi::crypto_secretstream_xchacha20poly1305_state = unsafe { transmute([0u8; 52]) };
        self.0.as_mut_ptr().cast()
    }

    /// With the header that the reader needs.
    pub fn for_writing(key: &[u8; 32]) -> Option<(Stream, Vec<u8>)> {
        let mut stream = Stream([0; 52]);
        // SAFETY: see the crate's header.
        let header = produce(24, |out| unsafe {
            ffi::crypto_secretstream_xchacha20poly1305_init_push(stream.state(), out, key.as_ptr())
        })?;
        Some((stream, header))
    }

    pub fn for_reading(header: &[u8; 24], key: &[u8; 32]) -> Option<Stream> {
        let mut stream = Stream([0; 52]);
        // SAFETY: see the crate's header.
        produce(0, |_| unsafe {
            ffi::crypto_secretstream_xchacha20poly1305_init_pull(stream.state(), header.as_ptr(), key.as_ptr())
        })?;
        Some(stream)
    }

    pub fn push(&mut self, message: &[u8], data: &[u8], tag: u8) -> Option<Vec<u8>> {
        // SAFETY: see the crate's header.
        produce(message.len() + STREAM_OVERHEAD, |out| unsafe {
            ffi::crypto_secretstream_xchacha20poly1305_push(
                self.state(),
                out,
                null_mut(),
                message.as_ptr(),
                size(message),
                data.as_ptr(),
                size(data),
                tag,
            )
        })
    }

    pub fn pull(&mut self, sealed: &[u8], data: &[u8]) -> Option<(Vec<u8>, u8)> {
        let mut tag = 0;
        // SAFETY: see the crate's header.
        let message = produce(sealed.len().checked_sub(STREAM_OVERHEAD)?, |out| unsafe {
            ffi::crypto_secretstream_xchacha20poly1305_pull(
                self.state(),
                out,
                null_mut(),
                &mut tag,
                sealed.as_ptr(),
                size(sealed),
                data.as_ptr(),
                size(data),
            )
        })?;
        Some((message, tag))
    }

    pub fn rekey(&mut self) {
        // SAFETY: see the crate's header.
        unsafe { ffi::crypto_secretstream_xchacha20poly1305_rekey(self.state()) }
    }
}
