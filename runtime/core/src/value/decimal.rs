//! Integers as decimal text, written straight to where they are wanted.

const PAIRS: [[u8; 2]; 100] = {
    let (mut table, mut number) = ([[0; 2]; 100], 0);
    while number < 100 {
        table[number as usize] = [b'0' + number / 10, b'0' + number % 10];
        number += 1;
    }
    table
};

const POWERS: [u64; 20] = {
    let (mut table, mut exponent) = ([0; 20], 0);
    while exponent < 20 {
        table[exponent] = 10_u64.pow(exponent as u32);
        exponent += 1;
    }
    table
};

/// How many bytes an int takes, with its sign.
#[inline(always)]
pub fn length(int: i64) -> usize {
    let size = int.unsigned_abs() | 1;
    // 1233 / 4096 is just below the decimal logarithm of two, so this is the number of digits or one less.
    let estimate = ((size.ilog2() as usize + 1) * 1233) >> 12;
    estimate + usize::from(size >= POWERS[estimate]) + usize::from(int < 0)
}

/// Writes an int at the end of a place that has room for it.
#[inline(always)]
pub fn spell(int: i64, place: &mut [u8]) {
    assert!(length(int) <= place.len());
    // SAFETY: it has the room.
    unsafe { spell_before(int, place.as_mut_ptr_range().end) };
}

/// Writes an int so that it ends at `end`, and gives where it starts.
///
/// # Safety
/// There is room for its [`length`].
#[inline(always)]
pub(crate) unsafe fn spell_before(int: i64, mut end: *mut u8) -> *mut u8 {
    let mut prepend = |bytes: &[u8]| {
        end = end.wrapping_sub(bytes.len());
        // SAFETY: the caller's promise.
        unsafe { end.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    };
    let mut rest = int.unsigned_abs();
    while rest >= 100 {
        prepend(&PAIRS[(rest % 100) as usize]);
        rest /= 100;
    }
    // A single digit overwrites the zero before it, which takes no branch.
    let has_two = rest >= 10;
    let ([tens, ones], last) = (PAIRS[rest as usize], end.wrapping_sub(1));
    let first = last.wrapping_sub(has_two.into());
    // SAFETY: the caller's promise.
    unsafe {
        first.write(tens);
        last.write(ones);
        if int < 0 {
            first.sub(1).write(b'-');
        }
    }
    first.wrapping_sub((int < 0).into())
}

#[cfg(test)]
mod tests {
    use sengi_abi::numeric::parse_short;

    use super::*;

    #[test]
    fn ints_around_each_power_read_as_the_standard_library_writes_them() {
        let powers = (0..19).map(|exponent| 10_i64.pow(exponent)).chain((0..63).map(|exponent| 1 << exponent));
        for int in powers.flat_map(|power| [power - 1, power, -power, 1 - power]).chain([i64::MIN, i64::MAX]) {
            let mut text = vec![0; length(int)];
            // SAFETY: the text has the room.
            assert_eq!(unsafe { spell_before(int, text.as_mut_ptr_range().end) }, text.as_mut_ptr());
            assert_eq!(text, int.to_string().as_bytes());
            assert_eq!(parse_short(&text), (0..10_i64.pow(18)).contains(&int).then_some(int));
        }
    }

    #[test]
    fn any_other_byte_spoils_a_number() {
        for (at, byte) in (0..10).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
            let mut text = *b"9876543210";
            text[at] = byte;
            assert_eq!(parse_short(&text).is_some(), byte.is_ascii_digit());
        }
    }
}
