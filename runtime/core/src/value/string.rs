//! Strings: counted bytes that grow in place while they are unique.

pub(crate) mod backwards;

use std::borrow::Borrow;
use std::cell::Cell;
use std::fmt::{self, Display, Formatter, Write as _};
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::ops::{Bound, Deref, RangeBounds};
use std::{ptr, slice};

use sengi_abi::layout::{BYTE_STRING_STRIDE, HASH_OF_NAME, IMMORTAL_COUNT, hash_bytes};
use sengi_abi::literal::Bytes;

use super::counted::{Counted, Flags, Head};
use crate::{Global, StrBuilder, Tag, bytes, heap};

#[repr(C)]
pub(crate) struct StringData {
    head: Head,
    length: Cell<usize>,
    hash: Cell<u32>,
    /// The size of the block, in [`UNIT`]s.
    units: Cell<u32>,
}

const PREFIX: usize = size_of::<StringData>();
const UNIT: usize = 16;

/// An immortal string of up to `ROOM` bytes.
#[repr(C)]
pub struct StaticStr<const ROOM: usize>(StringData, [u8; ROOM]);

impl<const ROOM: usize> StaticStr<ROOM> {
    pub const fn new(text: &[u8]) -> Self {
        let head = Head::immortal(Tag::String as u8);
        let data = StringData { head, length: Cell::new(text.len()), hash: Cell::new(0), units: Cell::new(0) };
        let mut bytes = [0; ROOM];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        StaticStr(data, bytes)
    }

    #[inline(always)]
    pub fn get(&'static self) -> Str {
        // SAFETY: the bytes follow the prefix, and static data lives for good.
        Str(unsafe { Counted::share(ptr::from_ref(self).cast()) })
    }
}

/// The [`Str`] for a constant `&str`, which is neither allocated nor hashed again.
#[macro_export]
macro_rules! literal {
    ($text:expr) => {{
        static TEXT: $crate::Global<$crate::value::StaticStr<{ $text.len() }>> =
            $crate::Global::new($crate::value::StaticStr::new($text.as_bytes()));
        TEXT.get()
    }};
}

pub(crate) static BYTE_STRINGS: Global<[StaticStr<{ BYTE_STRING_STRIDE - PREFIX }>; 256]> = Global::new({
    let mut table = [const { StaticStr::new(&[0]) }; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte].1[0] = byte as u8;
        byte += 1;
    }
    table
});

static EMPTY: Global<StaticStr<0>> = Global::new(StaticStr::new(b""));

/// A PHP string. It dereferences to its bytes.
#[derive(Clone)]
#[repr(transparent)]
pub struct Str(pub(crate) Counted<StringData>);

impl Str {
    #[inline(never)]
    pub fn new(bytes: &[u8]) -> Str {
        match *bytes {
            [] => Str::default(),
            [byte] => Str::from_byte(byte),
            _ => {
                let mut text = Str::with_capacity(bytes.len());
                // SAFETY: the string is new and has the room.
                unsafe { text.push_unchecked(bytes) };
                text
            }
        }
    }

    #[inline]
    pub fn from_byte(byte: u8) -> Str {
        BYTE_STRINGS[usize::from(byte)].get()
    }

    pub fn from_int(int: i64) -> Str {
        if let 0..10 = int {
            return Str::from_byte(b'0' + int as u8);
        }
        Str::joined_at_once(&[int.into()]).unwrap_or_else(|| {
            let mut text = StrBuilder::with_capacity(super::decimal::length(int));
            text.push_int(int);
            text.finish()
        })
    }

    /// What something displays as, with the bytes of any [`Str`] or [`Raw`] in it restored.
    pub fn formatted(message: impl Display) -> Str {
        let mut builder = StrBuilder::new();
        builder.push_display(message);
        builder.finish()
    }

    #[inline]
    pub fn concat(parts: &[&[u8]]) -> Str {
        let mut joined = Str::with_capacity(parts.iter().map(|part| part.len()).sum());
        for part in parts {
            // SAFETY: the string is new and has room for all the parts.
            unsafe { joined.push_unchecked(part) };
        }
        joined
    }

    /// A string whose zeroed bytes `fill` writes.
    #[inline]
    pub fn build(length: usize, fill: impl FnOnce(&mut [u8])) -> Str {
        let mut text = Str::with_capacity(length);
        // SAFETY: the string is new and has the room.
        unsafe { text.start().write_bytes(0, length) };
        text.0.length.set(length);
        fill(text.make_mut());
        text
    }

    #[inline(always)]
    pub(super) fn with_capacity(capacity: usize) -> Str {
        let size = block_size(capacity);
        let units = Cell::new((size / UNIT) as u32);
        let data = StringData { head: Head::new(Tag::String), length: Cell::new(0), hash: Cell::new(0), units };
        Str(Counted::allocate(data, size - PREFIX))
    }

    #[inline(always)]
    pub(super) fn start(&self) -> *mut u8 {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.0.units.get() as usize * UNIT
    }

    #[inline(always)]
    pub(super) fn capacity(&self) -> usize {
        self.size() - PREFIX
    }

    /// # Safety
    /// The string is unique, and that many of its bytes have been written.
    #[inline(always)]
    pub(super) unsafe fn set_length(&self, length: usize) {
        self.0.length.set(length);
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: that many bytes follow the prefix, and only a unique handle changes them.
        unsafe { slice::from_raw_parts(self.start(), self.0.length.get()) }
    }

    /// A part, without a copy if it is the whole.
    #[inline(always)]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Str {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last + 1,
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        let part = &self.as_bytes()[start..end];
        // SAFETY: the part lies in a string.
        if part.len() == self.len() { self.clone() } else { unsafe { backwards::copy_part(part) } }
    }

    /// The same bytes for a cache to keep, which leaves the program's own string unshared and free to go.
    pub fn lasting(&self) -> Str {
        let is_static = self.0.head.count.get() > IMMORTAL_COUNT / 2 && !self.0.head.has(Flags::TRANSIENT);
        if is_static { self.clone() } else { Str::new(self) }
    }

    /// What C would see, which is how messages show the name of an anonymous class.
    pub fn up_to_nul(&self) -> Str {
        self.slice(..self.iter().position(|&byte| byte == 0).unwrap_or(self.len()))
    }

    /// ASCII lowercase, without a copy if nothing changes.
    #[inline]
    pub fn lowercase(&self) -> Str {
        match bytes::position(self, |lanes| lanes.between(b'A', b'Z')) {
            Some(_) => self.mapped(|byte| byte.to_ascii_lowercase()),
            None => self.clone(),
        }
    }

    /// The hash that it has as an array key. Only the first call has to work it out.
    #[inline(always)]
    pub fn key_hash(&self) -> u32 {
        if self.0.hash.get() == 0 { Str::compute_hash(self.lend()) } else { self.0.hash.get() }
    }

    /// That hash, if it is at hand and says that the string is no integer key.
    #[inline(always)]
    pub(crate) fn hash_as_name(&self) -> Option<u32> {
        Some(self.0.hash.get()).filter(|hash| hash & HASH_OF_NAME != 0)
    }

    /// A handle without a count, which unlike a `&Str` is passed in a register.
    #[inline(always)]
    pub(crate) fn lend(&self) -> Text {
        // SAFETY: the copy is never dropped.
        Text::new(unsafe { ptr::read(self) })
    }

    #[inline(never)]
    fn compute_hash(text: Text) -> u32 {
        text.0.hash.set(hash_bytes(&text));
        text.0.hash.get()
    }

    /// The bytes as text, if they are UTF-8. Only the first call has to look at them.
    #[inline]
    pub fn as_utf8(&self) -> Option<&str> {
        if self.0.head.has(Flags::TEXT) {
            // SAFETY: every change goes through `reserve`, which takes the flag away.
            return Some(unsafe { str::from_utf8_unchecked(self) });
        }
        let text = match bytes::position(self, |lanes| lanes.below_or_high(0)) {
            // SAFETY: it is all ASCII.
            None => unsafe { str::from_utf8_unchecked(self) },
            Some(_) => str::from_utf8(self).ok()?,
        };
        self.0.head.mark(Flags::TEXT);
        Some(text)
    }

    /// The bytes of a string that is this handle's alone.
    #[inline]
    pub fn make_mut(&mut self) -> &mut [u8] {
        self.reserve(0);
        // SAFETY: the string is unique now.
        unsafe { slice::from_raw_parts_mut(self.start(), self.0.length.get()) }
    }

    #[inline]
    pub fn append(&mut self, suffix: &[u8]) {
        self.reserve(suffix.len());
        // SAFETY: it is unique and has the room.
        unsafe { self.push_unchecked(suffix) }
    }

    /// Makes the string unique, with room for more, and forgets its hash.
    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        if !self.0.head.is_unique() || PREFIX + self.len() + more > self.size() {
            self.grow(more);
        }
        self.0.hash.set(0);
        self.0.head.unmark(Flags::TEXT);
    }

    #[inline(never)]
    pub(super) fn grow(&mut self, more: usize) {
        let needed = self.len().saturating_add(more);
        if self.0.head.is_unique() {
            self.resize_block(block_size(needed.max(self.len() + self.len() / 2 + UNIT)));
        } else {
            let mut copy = Str::with_capacity(needed);
            // SAFETY: the copy is new and has the room.
            unsafe { copy.push_unchecked(self) };
            *self = copy;
        }
    }

    /// Gives back the room that a unique string does not use.
    #[inline(never)]
    pub(super) fn shrunk(mut self) -> Str {
        self.resize_block(block_size(self.len()));
        self
    }

    /// The string must be unique, and fit.
    fn resize_block(&mut self, size: usize) {
        // SAFETY: the block is this handle's alone, and the handle is overwritten without being dropped.
        unsafe {
            let moved = heap::resize(self.0.as_ptr().cast(), self.size(), size);
            ptr::write(&raw mut self.0, Counted::adopt(moved.cast()));
        }
        self.0.units.set((size / UNIT) as u32);
    }

    /// # Safety
    /// The string is unique and has room.
    #[inline(always)]
    unsafe fn push_unchecked(&mut self, part: &[u8]) {
        let length = self.0.length.get();
        // SAFETY: the caller's promise.
        unsafe { bytes::copy(part, self.start().add(length)) };
        self.0.length.set(length + part.len());
    }
}

#[inline(always)]
fn block_size(capacity: usize) -> usize {
    if capacity >= u32::MAX as usize * UNIT - PREFIX - UNIT {
        too_long(capacity);
    }
    heap::rounded(PREFIX + capacity)
}

#[cold]
fn too_long(capacity: usize) -> ! {
    heap::refuse(capacity.saturating_add(PREFIX))
}

/// # Safety
/// The count has reached zero.
#[inline(always)]
pub(super) unsafe fn free(data: *mut StringData) {
    // SAFETY: the record has its own size.
    unsafe { heap::free(data.cast(), (*data).units.get() as usize * UNIT) }
}

impl Default for Str {
    #[inline]
    fn default() -> Str {
        EMPTY.get()
    }
}

impl Deref for Str {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl AsRef<[u8]> for Str {
    #[inline(always)]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Borrow<[u8]> for Str {
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl PartialEq for Str {
    #[inline(always)]
    fn eq(&self, other: &Str) -> bool {
        self.0.as_ptr() == other.0.as_ptr() || bytes::same(self, other)
    }
}

impl Eq for Str {}

impl PartialEq<str> for Str {
    #[inline]
    fn eq(&self, text: &str) -> bool {
        self.as_bytes() == text.as_bytes()
    }
}

impl Hash for Str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

macro_rules! from_bytes {
    ($($source:ty),*) => {$(
        impl From<$source> for Str {
            #[inline]
            fn from(bytes: $source) -> Str {
                Str::new(bytes.as_ref())
            }
        }
    )*};
}

from_bytes!(&[u8], &str, String, Vec<u8>, &Bytes);

impl From<&Str> for Str {
    #[inline]
    fn from(text: &Str) -> Str {
        text.clone()
    }
}

impl Display for Str {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Raw(self).fmt(f)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.escape_ascii())
    }
}

/// Displays bytes so that [`Str::formatted`], and so every message, gets them back: a byte that is not UTF-8
/// travels as a character of the last private-use block.
pub struct Raw<'a>(pub &'a [u8]);

pub(super) const ESCAPES: u32 = 0x10_FF00;

impl Display for Raw<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for chunk in self.0.utf8_chunks() {
            f.write_str(chunk.valid())?;
            let mut escapes = chunk.invalid().iter().filter_map(|&byte| char::from_u32(ESCAPES + u32::from(byte)));
            escapes.try_for_each(|escape| f.write_char(escape))?;
        }
        Ok(())
    }
}

/// A string that compiled code lends.
pub(crate) type Text = ManuallyDrop<Str>;
