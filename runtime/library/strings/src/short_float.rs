//! Reads and writes floats of a few digits, such as prices and measures, in integer arithmetic.
//!
//! An integer of up to fifteen digits and a small power of ten are both exact as floats, so their quotient is the float
//! nearest to the decimal. No two such decimals share a float, so one that gives the float back is its shortest text.

use sengi_core::StrBuilder;
use sengi_core::value::float::SERIALIZE_PRECISION;

const MOST_DIGITS: usize = 15;

/// The float that digits with a point among them spell, unless they are too many.
#[inline]
pub fn parse(text: &[u8]) -> Option<f64> {
    let (sign, unsigned) = text.strip_prefix(b"-").map_or((1.0, text), |rest| (-1.0, rest));
    if unsigned.len() > MOST_DIGITS || !unsigned.first()?.is_ascii_digit() {
        return None;
    }
    let (mut scaled, mut scale) = (0_i64, None);
    for &byte in unsigned {
        match (byte, scale) {
            (b'0'..=b'9', _) => {
                scaled = scaled * 10 + i64::from(byte - b'0');
                scale = scale.map(|scale| scale * 10);
            }
            (b'.', None) => scale = Some(1_i64),
            _ => return None,
        }
    }
    Some(sign * scaled as f64 / scale.unwrap_or(1) as f64)
}

/// Appends a float as `serialize_precision` has it, if that is the shortest text and has four decimals at most.
#[inline]
pub fn try_push(out: &mut StrBuilder, float: f64) -> bool {
    const SCALE: i64 = 10_000;
    let size = float.abs();
    let scaled = (size * SCALE as f64 + 0.5) as i64;
    if size >= 1e11 || scaled as f64 / SCALE as f64 != size || SERIALIZE_PRECISION.int() != -1 {
        return false;
    }
    if float.is_sign_negative() {
        out.push(b'-');
    }
    out.push_int(scaled / SCALE);
    let mut fraction = scaled % SCALE;
    if fraction != 0 {
        out.push(b'.');
    }
    while fraction != 0 {
        out.push(b'0' + (fraction * 10 / SCALE) as u8);
        fraction = fraction * 10 % SCALE;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn short_texts_read_as_the_standard_library_reads_them() {
        for text in ["0.1", "-0", "19.99", "7", "1234567.8901234", "0.0000000000003"] {
            assert_eq!(parse(text.as_bytes()).map(f64::to_bits), text.parse().ok().map(f64::to_bits), "{text}");
        }
        assert_eq!([&b""[..], b"-", b".", b"1.2.3", b"1e5", b"0.30000000000000004"].map(parse), [None; 6]);
    }
}
