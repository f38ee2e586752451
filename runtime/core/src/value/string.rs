//! Strings: counted bytes that grow in place while they are unique.

use std::borrow::Borrow;
use std::cell::Cell;
use std::fmt::{self, Display, Formatter, Write as _};
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::ops::{Deref, RangeBounds};
use std::{io, ptr, slice};

use sengi_abi::layout::{BYTE_STRING_STRIDE, hash_bytes};
use sengi_abi::literal::Bytes;

use super::counted::{Counted, Flags, Head};
use crate::{Global, Tag, heap};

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

#[repr(C)]
pub(crate) struct ShortString(StringData, [u8; BYTE_STRING_STRIDE - PREFIX]);

impl ShortString {
    const fn new(length: usize, byte: u8) -> ShortString {
        let head = Head::immortal(Tag::String as u8);
        let data = StringData { head, length: Cell::new(length), hash: Cell::new(0), units: Cell::new(0) };
        ShortString(data, [byte, 0, 0, 0, 0, 0, 0, 0])
    }
}

static EMPTY: Global<ShortString> = Global::new(ShortString::new(0, 0));

pub(crate) static BYTE_STRINGS: Global<[ShortString; 256]> = Global::new({
    let mut table = [const { ShortString::new(1, 0) }; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte].1[0] = byte as u8;
        byte += 1;
    }
    table
});

/// A PHP string. It dereferences to its bytes.
#[derive(Clone)]
#[repr(transparent)]
pub struct Str(pub(crate) Counted<StringData>);

impl Str {
    #[inline]
    pub fn new(bytes: &[u8]) -> Str {
        match *bytes {
            [] => Str::default(),
            [byte] => Str::from_byte(byte),
            _ => Str::concat(&[bytes]),
        }
    }

    #[inline]
    pub fn from_byte(byte: u8) -> Str {
        // SAFETY: static data lives for good.
        Str(unsafe { Counted::share((&raw const BYTE_STRINGS[usize::from(byte)]).cast()) })
    }

    pub fn from_int(int: i64) -> Str {
        itoa::Buffer::new().format(int).into()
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
        // SAFETY: the string is new and has room for all the parts.
        parts.iter().for_each(|part| unsafe { joined.push_unchecked(part) });
        joined
    }

    /// A string whose zeroed bytes `fill` writes.
    pub fn build(length: usize, fill: impl FnOnce(&mut [u8])) -> Str {
        let mut text = Str::with_capacity(length);
        // SAFETY: the string is new and has the room.
        unsafe { text.start().write_bytes(0, length) };
        text.0.length.set(length);
        fill(text.make_mut());
        text
    }

    #[inline]
    fn with_capacity(capacity: usize) -> Str {
        let size = block_size(capacity);
        let units = Cell::new((size / UNIT) as u32);
        let data = StringData { head: Head::new(Tag::String), length: Cell::new(0), hash: Cell::new(0), units };
        Str(Counted::allocate(data, size - PREFIX))
    }

    #[inline(always)]
    fn start(&self) -> *mut u8 {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.0.units.get() as usize * UNIT
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: that many bytes follow the prefix, and only a unique handle changes them.
        unsafe { slice::from_raw_parts(self.start(), self.0.length.get()) }
    }

    /// A part, without a copy if it is the whole.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Str {
        let part = &self.as_bytes()[(range.start_bound().cloned(), range.end_bound().cloned())];
        if part.len() == self.len() { self.clone() } else { Str::new(part) }
    }

    /// What C would see, which is how messages show the name of an anonymous class.
    pub fn up_to_nul(&self) -> Str {
        self.slice(..self.iter().position(|&byte| byte == 0).unwrap_or(self.len()))
    }

    /// ASCII lowercase, without a copy if nothing changes.
    pub fn lowercase(&self) -> Str {
        let mut lower = self.clone();
        if self.iter().any(u8::is_ascii_uppercase) {
            lower.make_mut().make_ascii_lowercase();
        }
        lower
    }

    #[inline(always)]
    pub(crate) fn key_hash(&self) -> u32 {
        if self.0.hash.get() == 0 { self.compute_hash() } else { self.0.hash.get() }
    }

    #[inline(never)]
    fn compute_hash(&self) -> u32 {
        self.0.hash.set(hash_bytes(self));
        self.0.hash.get()
    }

    /// The bytes as text, if they are UTF-8. Only the first call has to look at them.
    #[inline]
    pub fn as_utf8(&self) -> Option<&str> {
        if self.0.head.has(Flags::TEXT) {
            // SAFETY: every change goes through `reserve`, which takes the flag away.
            return Some(unsafe { str::from_utf8_unchecked(self) });
        }
        str::from_utf8(self).ok().inspect(|_| self.0.head.mark(Flags::TEXT))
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
    fn grow(&mut self, more: usize) {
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
    unsafe fn push_unchecked(&mut self, bytes: &[u8]) {
        let length = self.0.length.get();
        // SAFETY: the caller's promise.
        unsafe { copy_bytes(bytes, self.start().add(length)) };
        self.0.length.set(length + bytes.len());
    }
}

/// Most strings are short, and two overlapping moves beat a call to `memcpy`.
///
/// # Safety
/// The target has room, and is apart from the source.
#[inline(always)]
pub(crate) unsafe fn copy_bytes(bytes: &[u8], target: *mut u8) {
    let (source, length) = (bytes.as_ptr(), bytes.len());
    // SAFETY: each move lies within the first `length` bytes.
    let ends = |width: usize| unsafe {
        ptr::copy_nonoverlapping(source, target, width);
        ptr::copy_nonoverlapping(source.add(length - width), target.add(length - width), width);
    };
    match length {
        0 => {}
        1 => ends(1),
        2..4 => ends(2),
        4..8 => ends(4),
        8..=16 => ends(8),
        // SAFETY: the caller's promise.
        _ => unsafe { ptr::copy_nonoverlapping(source, target, length) },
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
        // SAFETY: static data lives for good.
        Str(unsafe { Counted::share((&raw const *EMPTY).cast()) })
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
    #[inline]
    fn eq(&self, other: &Str) -> bool {
        self.0.as_ptr() == other.0.as_ptr() || same_bytes(self, other)
    }
}

/// Most strings are short, and comparing both ends beats a call to `memcmp`.
#[inline(always)]
fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const WIDTH: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<WIDTH>() == right.first_chunk() && left.last_chunk::<WIDTH>() == right.last_chunk()
    }
    match left.len() {
        length if length != right.len() => false,
        0..2 => left.first() == right.first(),
        2..4 => same_ends::<2>(left, right),
        4..8 => same_ends::<4>(left, right),
        8..=16 => same_ends::<8>(left, right),
        _ => left == right,
    }
}

impl Eq for Str {}

impl PartialEq<str> for Str {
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

const ESCAPES: u32 = 0x10_FF00;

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

/// A string under construction, which [`finish`](StrBuilder::finish) hands over without a copy.
pub struct StrBuilder(Str);

impl StrBuilder {
    pub fn new() -> StrBuilder {
        StrBuilder::with_capacity(40)
    }

    #[inline]
    pub fn with_capacity(capacity: usize) -> StrBuilder {
        StrBuilder(Str::with_capacity(capacity))
    }

    #[inline]
    pub fn push(&mut self, byte: u8) {
        self.0.append(&[byte]);
    }

    #[inline]
    pub fn append(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.append(bytes.as_ref());
    }

    pub fn push_int(&mut self, int: i64) {
        self.append(itoa::Buffer::new().format(int));
    }

    pub fn push_repeated(&mut self, byte: u8, count: usize) {
        self.0.reserve(heap::checked_size(count, 1, 0));
        // SAFETY: the room was just reserved.
        unsafe { self.0.start().add(self.len()).write_bytes(byte, count) };
        self.0.0.length.set(self.len() + count);
    }

    /// See [`Str::formatted`].
    pub fn push_display(&mut self, message: impl Display) {
        // Writing to memory cannot fail.
        let _ = fmt::write(self, format_args!("{message}"));
    }

    pub fn truncate(&mut self, length: usize) {
        self.0.0.length.set(self.len().min(length));
    }

    #[inline]
    pub fn finish(mut self) -> Str {
        if self.0.size() > 2 * self.len() + 256 {
            self.0.resize_block(block_size(self.len()));
        }
        self.0
    }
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
        &self.0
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

/// A string that compiled code lends.
pub(crate) type Text = ManuallyDrop<Str>;
