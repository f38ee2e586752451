//! Strings under construction.

use std::fmt::{self, Display};
use std::ops::Deref;
use std::{io, ptr, slice};

use super::string::ESCAPES;
use super::{Str, decimal};
use crate::{bytes, heap};

/// A string that [`finish`](StrBuilder::finish) hands over without a copy. Until then nothing else sees it, so
/// appending only has to ask whether there is room.
pub struct StrBuilder {
    /// Its own length is out of date.
    text: Str,
    length: usize,
    capacity: usize,
}

impl StrBuilder {
    #[inline]
    pub fn new() -> StrBuilder {
        StrBuilder::with_capacity(40)
    }

    #[inline(always)]
    pub fn with_capacity(capacity: usize) -> StrBuilder {
        let text = Str::with_capacity(capacity);
        StrBuilder { length: 0, capacity: text.capacity(), text }
    }

    /// Adds bytes that the caller writes at once, and gives where they start.
    #[inline(always)]
    fn extend(&mut self, count: usize) -> *mut u8 {
        if count > self.capacity - self.length {
            // SAFETY: the string moves out and back in. Passing it by value lets the builder live in registers.
            unsafe { ptr::write(&raw mut self.text, grown(ptr::read(&self.text), self.length, count)) };
            self.capacity = self.text.capacity();
        }
        self.length += count;
        self.text.start().wrapping_add(self.length - count)
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        // SAFETY: there is room for it.
        unsafe { self.extend(1).write(byte) }
    }

    #[inline(always)]
    pub fn append(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        // SAFETY: there is room, and the text cannot borrow from this builder.
        unsafe { bytes::copy(text, self.extend(text.len())) }
    }

    #[inline(always)]
    pub fn push_int(&mut self, int: i64) {
        let length = decimal::length(int);
        let start = self.extend(length);
        // SAFETY: there is room for it.
        unsafe { decimal::spell_before(int, start.add(length)) };
    }

    #[inline]
    pub fn push_repeated(&mut self, byte: u8, count: usize) {
        match [byte; 32].get(..count) {
            Some(few) => self.append(few),
            // SAFETY: there is room for them.
            None => unsafe { self.extend(heap::checked_size(count, 1, 0)).write_bytes(byte, count) },
        }
    }

    /// See [`Str::formatted`].
    pub fn push_display(&mut self, message: impl Display) {
        // Writing to memory cannot fail.
        let _ = fmt::write(self, format_args!("{message}"));
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    #[inline(always)]
    pub fn finish(self) -> Str {
        // SAFETY: that many bytes have been written.
        unsafe { self.text.set_length(self.length) };
        if self.capacity > 2 * self.length + 256 { self.text.shrunk() } else { self.text }
    }
}

/// # Safety
/// The string is unique, and has that many bytes.
#[cold]
#[inline(never)]
unsafe fn grown(mut text: Str, length: usize, more: usize) -> Str {
    // SAFETY: the caller's promise.
    unsafe { text.set_length(length) };
    text.grow(more);
    text
}

impl Default for StrBuilder {
    fn default() -> StrBuilder {
        StrBuilder::new()
    }
}

impl Deref for StrBuilder {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: that many bytes have been written.
        unsafe { slice::from_raw_parts(self.text.start(), self.length) }
    }
}

impl fmt::Write for StrBuilder {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if text.is_ascii() {
            self.append(text);
            return Ok(());
        }
        for character in text.chars() {
            match u32::from(character).checked_sub(ESCAPES) {
                Some(byte) => self.push(byte as u8),
                None => self.append(character.encode_utf8(&mut [0; 4])),
            }
        }
        Ok(())
    }
}

impl io::Write for StrBuilder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
