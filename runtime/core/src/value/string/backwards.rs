//! Copies and compares short strings in whole words, from their ends.
//!
//! Choosing a width by the length takes branches that are hard to predict. But every string has its header before its
//! bytes, so a wide read that *ends* inside a string is valid however short that is. So is such a write to a new string,
//! if what lies further left is written later, and the header last.

use std::cell::Cell;

use sengi_abi::layout::IMMORTAL_COUNT;

use super::{PREFIX, Str, StringData, UNIT, block_size};
use crate::value::counted::{Counted, Flags, Head};
use crate::value::decimal;
use crate::{Tag, Value, heap};

const WIDE: usize = 16;
const _: () = assert!(WIDE <= PREFIX);

/// Past this length the C library's wider moves pay for the call.
const LONGEST: usize = 160;

/// Copies bytes so that they end at `end`, and spoils up to [`WIDE`] before their start.
///
/// # Safety
/// The bytes lie in a string, and their place in another.
#[inline(always)]
unsafe fn copy_before(bytes: &[u8], end: *mut u8, change: impl Fn(u8) -> u8) {
    let source = bytes.as_ptr_range().end;
    // SAFETY: no move starts more than its width before the bytes or their place, where at least a header lies.
    let copy = |distance: usize| unsafe {
        end.sub(distance).cast::<[u8; WIDE]>().write(source.sub(distance).cast::<[u8; WIDE]>().read().map(&change));
    };
    let mut copied = WIDE;
    copy(copied);
    while copied < bytes.len() {
        // An opaque count keeps the loop from being unrolled, which costs short strings more than it gives long ones.
        copied = crate::processor::opaque(copied + WIDE);
        copy(copied);
    }
}

/// Puts the header before the bytes of a block.
///
/// # Safety
/// So many bytes have been written, and the heap gave the block with this size unless that is zero.
#[inline(always)]
unsafe fn seal(block: *mut u8, head: Head, length: usize, size: usize) -> Str {
    let (length, hash, units) = (Cell::new(length), Cell::new(0), Cell::new((size / UNIT) as u32));
    // SAFETY: the caller's promise.
    unsafe {
        block.cast::<StringData>().write(StringData { head, length, hash, units });
        Str(Counted::adopt(block.cast()))
    }
}

/// A short string, if the heap has a block for it at hand. `write` is told where its bytes end.
///
/// # Safety
/// `write` writes them all.
#[inline(always)]
unsafe fn short_string(length: usize, write: impl FnOnce(*mut u8)) -> Option<Str> {
    if length > LONGEST {
        return None;
    }
    let size = heap::rounded(PREFIX + length);
    let block = heap::allocate_at_hand(size)?;
    write(block.wrapping_add(PREFIX + length));
    // SAFETY: the caller's promise.
    Some(unsafe { seal(block, Head::new(Tag::String), length, size) })
}

/// # Safety
/// The part lies in a string.
#[inline(never)]
pub(super) unsafe fn copy_part(part: &[u8]) -> Str {
    if part.len() < 2 {
        return part.first().map_or_else(Str::default, |&byte| Str::from_byte(byte));
    }
    // SAFETY: the caller's promise, and the copy writes every byte.
    unsafe { short_string(part.len(), |end| copy_before(part, end, |byte| byte)) }.unwrap_or_else(|| Str::new(part))
}

/// `None` unless all the parts are strings or ints.
#[inline(always)]
fn joined_length(parts: &[Value]) -> Option<usize> {
    let mut length = 0;
    for part in parts {
        length += match part.as_str() {
            Some(text) => text.len(),
            None => decimal::length(part.as_int()?),
        };
    }
    Some(length)
}

/// # Safety
/// The parts have a [`joined_length`], and a string of that length is to end at `end`.
#[inline(always)]
unsafe fn join_before(parts: &[Value], mut end: *mut u8) {
    for part in parts.iter().rev() {
        // SAFETY: the caller's promise.
        unsafe {
            end = match part.as_str() {
                Some(text) => {
                    let length = text.len();
                    copy_before(text, end, |byte| byte);
                    end.sub(length)
                }
                None => decimal::spell_before(part.payload() as i64, end),
            };
        }
    }
}

impl Str {
    /// Strings and ints one after another, if that is short and takes no call.
    #[inline(always)]
    pub(crate) fn joined_at_once(parts: &[Value]) -> Option<Str> {
        // SAFETY: the length is that of the parts.
        unsafe { short_string(joined_length(parts)?, |end| join_before(parts, end)) }
    }

    /// The same as a [transient](Flags::TRANSIENT) string, in the block that `place` gives for a size.
    ///
    /// # Safety
    /// The block has that size, and outlives the string.
    #[inline(always)]
    pub(crate) unsafe fn joined_in(parts: &[Value], place: impl FnOnce(usize) -> Option<*mut u8>) -> Option<Str> {
        let length = joined_length(parts)?;
        let block = place(PREFIX + length)?;
        let head =
            Head { count: Cell::new(IMMORTAL_COUNT), flags: Cell::new(Flags::TRANSIENT), ..Head::new(Tag::String) };
        // SAFETY: the caller's promise.
        unsafe {
            join_before(parts, block.add(PREFIX + length));
            Some(seal(block, head, length, 0))
        }
    }

    /// A copy with each byte changed. `change` is also given some bytes that are not the string's.
    #[inline(always)]
    pub fn mapped(&self, change: impl Fn(u8) -> u8) -> Str {
        let (length, size) = (self.len(), block_size(self.len()));
        let block = heap::allocate(size);
        // SAFETY: the block is new and has the room.
        unsafe {
            copy_before(self, block.add(PREFIX + length), change);
            seal(block, Head::new(Tag::String), length, size)
        }
    }

    /// `==`, without a call, for strings that are likely to be equal.
    #[inline(always)]
    pub(crate) fn is_spelled_like(&self, other: &Str) -> bool {
        if self.0.as_ptr() == other.0.as_ptr() {
            return true;
        }
        let word = |text: &Str, end: usize| {
            // SAFETY: the word ends inside the string, and starts there or in its header.
            u64::from_le_bytes(unsafe { text.start().add(end).sub(8).cast::<[u8; 8]>().read() })
        };
        let mut end = self.len();
        if end != other.len() {
            return false;
        }
        while end > 8 {
            if word(self, end) != word(other, end) {
                return false;
            }
            end -= 8;
        }
        (word(self, end) ^ word(other, end)).unbounded_shr(64 - 8 * end as u32) == 0
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// The heap has one thread, so the test of arrays calls this.
    pub(crate) fn strings_of_every_short_length_are_cut_joined_and_compared() {
        let whole = Str::new(&Vec::from_iter(1..=200));
        for length in 0..whole.len() {
            let (left, right) = (whole.slice(..length), whole.slice(length / 2..length));
            assert_eq!(right.as_bytes(), &whole[length / 2..length]);
            assert!(left.is_spelled_like(&Str::new(&left)));
            for at in 0..length {
                assert!(!left.is_spelled_like(&left.mapped(|byte| if byte == whole[at] { 0 } else { byte })));
            }
            let parts = [left.clone().into(), (-(length as i64)).into(), right.clone().into()];
            let wanted = [&left, (-(length as i64)).to_string().as_bytes(), &right].concat();
            // That leaves a block of the right size at hand.
            drop(Str::with_capacity(wanted.len()));
            assert_eq!(Str::joined_at_once(&parts).as_deref(), (wanted.len() <= LONGEST).then_some(&wanted[..]));
        }
    }
}
