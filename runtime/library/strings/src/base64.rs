//! Base64, which PHP reads more leniently than RFC 4648 does.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::Simd;
use base64::engine::general_purpose::PAD;
use sengi_core::{OrFalse, builtin};

static ENGINE: LazyLock<Simd> = LazyLock::new(|| Simd::standard(PAD));

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const VALUES: [Option<u8>; 256] = {
    let (mut values, mut value) = ([None; 256], 0);
    while value < ALPHABET.len() {
        values[ALPHABET[value] as usize] = Some(value as u8);
        value += 1;
    }
    values
};

/// Up to three bytes as four groups of six bits.
#[inline]
pub fn sextets(bytes: &[u8]) -> [u8; 4] {
    let bits = (0..3).fold(0, |bits, index| bits << 8 | u32::from(bytes.get(index).copied().unwrap_or(0)));
    [18, 12, 6, 0].map(|shift| (bits >> shift & 63) as u8)
}

/// The whole bytes that groups of six bits make.
pub fn octets(sextets: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(sextets.len());
    let join = |group: &[u8]| {
        (0..4).fold(0, |bits, index| bits << 6 | u32::from(group.get(index).copied().unwrap_or(0))).to_be_bytes()
    };
    let (groups, rest) = sextets.as_chunks::<4>();
    for group in groups.iter() {
        out.extend_from_slice(&join(group)[1..]);
    }
    out.extend(join(rest).into_iter().take(rest.len()).skip(1));
    out
}

#[builtin(pure, text = Ascii)]
pub fn base64_encode(string: &[u8]) -> Vec<u8> {
    let mut out = vec![0; string.len().div_ceil(3) * 4];
    ENGINE.encode_slice(string, &mut out).expect("there is room for every group");
    out
}

#[builtin(pure)]
pub fn base64_decode(string: &[u8], #[default(false)] strict: bool) -> OrFalse<Vec<u8>> {
    if let Ok(bytes) = ENGINE.decode(string) {
        return OrFalse::some(bytes);
    }
    let mut values = Vec::with_capacity(string.len());
    values.extend(string.iter().filter_map(|&byte| VALUES[usize::from(byte)]));
    if strict {
        let written = string.iter().filter(|byte| !b" \t\r\n".contains(byte));
        let after_digits = written.skip_while(|&&byte| VALUES[usize::from(byte)].is_some());
        let padding = after_digits.map(|&byte| (byte == b'=').then_some(1)).sum::<Option<usize>>();
        if !matches!((values.len() % 4, padding), (0 | 2 | 3, Some(0)) | (2, Some(2)) | (3, Some(1))) {
            return OrFalse::FALSE;
        }
    }
    OrFalse::some(octets(&values))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_optional_but_must_be_right() {
        assert_eq!(base64_encode(b"ab"), b"YWI=");
        assert_eq!(base64_decode(b"YW I", true).0.unwrap(), b"ab");
        assert_eq!(base64_decode(b"YWI==", true).0, None);
        assert_eq!(base64_decode(b"Y*WI==", false).0.unwrap(), b"ab");
    }
}
