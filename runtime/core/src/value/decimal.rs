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

/// Gives `put` each byte of an int, with its position below the [`length`].
#[inline(always)]
pub fn spell(int: i64, length: usize, mut put: impl FnMut(usize, u8)) {
    let (mut rest, mut end) = (int.unsigned_abs(), length);
    // The first digit overwrites this, unless the int is negative.
    put(0, b'-');
    while rest >= 100 {
        let [tens, ones] = PAIRS[(rest % 100) as usize];
        (rest, end) = (rest / 100, end - 2);
        put(end, tens);
        put(end + 1, ones);
    }
    let [tens, ones] = PAIRS[rest as usize];
    put(usize::from(int < 0), tens);
    put(end - 1, ones);
}

/// The number that up to eighteen bytes spell, if they are all digits.
#[inline]
pub fn parse_short(digits: &[u8]) -> Option<i64> {
    if !(1..=18).contains(&digits.len()) {
        return None;
    }
    let (words, tail) = digits.as_chunks::<8>();
    let head = words.iter().try_fold(0, |number, word| Some(number * 100_000_000 + parse_eight(*word)?))?;
    tail.iter().try_fold(head, |number, &byte| byte.is_ascii_digit().then(|| number * 10 + i64::from(byte - b'0')))
}

/// Joins neighbouring digits, then neighbouring pairs, then the two halves.
#[inline(always)]
fn parse_eight(word: [u8; 8]) -> Option<i64> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let digits = u64::from_le_bytes(word) ^ (EACH * b'0' as u64);
    if (digits.wrapping_add(EACH * 6) | digits) & (EACH * 0xF0) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let halves = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some(((halves & 0xFFFF) * 10_000 + (halves >> 32)) as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ints_around_each_power_read_as_the_standard_library_writes_them() {
        let powers = (0..19).map(|exponent| 10_i64.pow(exponent)).chain((0..63).map(|exponent| 1 << exponent));
        for int in powers.flat_map(|power| [power - 1, power, -power, 1 - power]).chain([i64::MIN, i64::MAX]) {
            let mut text = vec![0; length(int)];
            spell(int, length(int), |at, byte| text[at] = byte);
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
