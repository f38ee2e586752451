//! Comparing, copying and searching bytes, for strings that are mostly short.
//!
//! A call to the C library costs more than such a string takes, and a loop over its bytes mispredicts its end. So
//! a short one is handled as two words that overlap, and a longer one sixteen bytes at a time.

use std::ptr;

use crate::processor::Vector;

#[inline(always)]
pub fn same(left: &[u8], right: &[u8]) -> bool {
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

/// # Safety
/// The target has room, and is apart from the source.
#[inline(always)]
pub(crate) unsafe fn copy(bytes: &[u8], target: *mut u8) {
    #[inline(always)]
    unsafe fn copy_ends<const WIDTH: usize>(bytes: &[u8], target: *mut u8) {
        let last = bytes.len() - WIDTH;
        // SAFETY: both moves lie within the length of the bytes.
        unsafe {
            ptr::copy_nonoverlapping(bytes.as_ptr(), target, WIDTH);
            ptr::copy_nonoverlapping(bytes.as_ptr().add(last), target.add(last), WIDTH);
        }
    }
    // SAFETY: the caller's promise, and no width is more than the length.
    unsafe {
        match bytes.len() {
            0 => {}
            length @ 1..4 => {
                for at in [0, length / 2, length - 1] {
                    target.add(at).write(bytes[at]);
                }
            }
            4..8 => copy_ends::<4>(bytes, target),
            8..16 => copy_ends::<8>(bytes, target),
            16..=32 => copy_ends::<16>(bytes, target),
            length => ptr::copy_nonoverlapping(bytes.as_ptr(), target, length),
        }
    }
}

const LANES: usize = 16;

/// Sixteen bytes that are tested at once. A test gives a bit for each.
#[derive(Clone, Copy)]
pub struct Lanes(Vector);

impl Lanes {
    #[inline(always)]
    fn at(text: &[u8], start: usize) -> Lanes {
        Lanes(Vector::of(*text[start..].first_chunk().expect("a whole chunk is left")))
    }

    #[inline(always)]
    pub fn equal_to(self, byte: u8) -> u32 {
        self.0.equal_to(byte)
    }

    /// The bytes below an ASCII bound, and those that are not ASCII.
    #[inline(always)]
    pub fn below_or_high(self, bound: u8) -> u32 {
        self.0.less_than(bound as i8)
    }

    /// The bytes from one ASCII character to another.
    #[inline(always)]
    pub fn between(self, low: u8, high: u8) -> u32 {
        self.below_or_high(high + 1) ^ self.below_or_high(low)
    }

    #[inline(always)]
    pub fn outside(self, low: u8, high: u8) -> u32 {
        self.between(low, high) ^ 0xFFFF
    }
}

/// The first byte that passes a test.
#[inline(always)]
pub fn position(text: &[u8], test: impl Fn(Lanes) -> u32) -> Option<usize> {
    let length = text.len();
    let found = match length {
        0 => 0,
        1 => test_ends::<1>(text, test),
        2..4 => test_ends::<2>(text, test),
        4..8 => test_ends::<4>(text, test),
        8..LANES => test_ends::<8>(text, test),
        _ => return first_in_chunks(length, |start| lowest(test(Lanes::at(text, start)))),
    };
    lowest(found)
}

#[inline(always)]
fn lowest(bits: u32) -> Option<usize> {
    (bits != 0).then(|| bits.trailing_zeros() as usize)
}

/// Tests a text of one to two widths.
#[inline(always)]
fn test_ends<const WIDTH: usize>(text: &[u8], test: impl Fn(Lanes) -> u32) -> u32 {
    let word = |start: usize| {
        let mut word = [0; 8];
        word[..WIDTH].copy_from_slice(&text[start..start + WIDTH]);
        i64::from_le_bytes(word)
    };
    let (last, used) = (text.len() - WIDTH, (1 << WIDTH) - 1);
    let found = test(Lanes(Vector::of_words(word(0), word(last))));
    found & used | (found >> 8 & used) << last
}

/// Searches at least sixteen positions, a chunk at a time. The last chunk overlaps the one before.
#[inline(always)]
fn first_in_chunks(count: usize, search: impl Fn(usize) -> Option<usize>) -> Option<usize> {
    let (mut start, last) = (0, count - LANES);
    loop {
        match search(start) {
            Some(lane) => return Some(start + lane),
            None if start == last => return None,
            None => start = last.min(start + LANES),
        }
    }
}

#[inline(always)]
pub fn find_byte(text: &[u8], byte: u8) -> Option<usize> {
    position(text, |lanes| lanes.equal_to(byte))
}

/// The first occurrence. It needs no set-up, but may compare the needle at every position.
#[inline]
pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let (first, last) = match *needle {
        [] => return Some(0),
        [byte] => return find_byte(haystack, byte),
        [first, .., last] => (first, last),
    };
    let starts = (haystack.len() + 1).checked_sub(needle.len())?;
    let first_match = |start: usize, mut candidates: u32| loop {
        let lane = lowest(candidates)?;
        if same(&haystack[start + lane..][..needle.len()], needle) {
            return Some(lane);
        }
        candidates &= candidates - 1;
    };
    let is_first = |lanes: Lanes| lanes.equal_to(first);
    match starts {
        0 => None,
        1 => first_match(0, 1),
        2..4 => first_match(0, test_ends::<2>(&haystack[..starts], is_first)),
        4..8 => first_match(0, test_ends::<4>(&haystack[..starts], is_first)),
        8..LANES => first_match(0, test_ends::<8>(&haystack[..starts], is_first)),
        _ => first_in_chunks(starts, |start| {
            let ends = Lanes::at(haystack, start + needle.len() - 1);
            first_match(start, is_first(Lanes::at(haystack, start)) & ends.equal_to(last))
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_at_every_position_of_every_length() {
        for length in 0..50 {
            let mut text = vec![b'a'; length];
            assert_eq!(find_byte(&text, 0), None);
            for at in (0..length).rev() {
                text[at] = b'Z';
                assert_eq!(find_byte(&text, b'Z'), Some(at));
                assert_eq!(position(&text, |lanes| lanes.between(b'A', b'Z')), Some(at));
                assert_eq!(position(&text, |lanes| lanes.outside(b'a', b'z')), Some(at));
            }
        }
    }

    #[test]
    fn searching_agrees_with_trying_each_start() {
        let text: Vec<u8> = (0_u32..70).map(|index| b'a' + (index * index % 7 % 2 + index / 60) as u8).collect();
        for haystack in (0..text.len()).map(|length| &text[..length]) {
            for needle in (1..24).flat_map(|length| text.windows(length)) {
                assert_eq!(find(haystack, needle), haystack.windows(needle.len()).position(|part| part == needle));
            }
        }
    }

    #[test]
    fn a_copy_writes_its_bytes_and_no_others() {
        let source: Vec<u8> = (1..=40).collect();
        for length in 0..source.len() {
            let mut target = [0; 40];
            // SAFETY: the target is as long as the whole source.
            unsafe { copy(&source[..length], target.as_mut_ptr()) };
            assert!(same(&target[..length], &source[..length]) && target[length..].iter().all(|&byte| byte == 0));
        }
    }
}
