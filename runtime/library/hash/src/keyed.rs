//! HMAC (RFC 2104), and the key derivations that are built on it.

use crate::algorithm::{Algorithm, Hasher, Tuning, digest_with};

pub struct Hmac {
    inner: Box<dyn Hasher>,
    outer: Box<dyn Hasher>,
}

impl Hmac {
    pub fn new(algorithm: Algorithm, key: &[u8]) -> Hmac {
        let block_size = algorithm.block_size.unwrap_or_default();
        let mut key = if key.len() > block_size { algorithm.digest(&[key]) } else { key.to_vec() };
        key.resize(block_size, 0);
        let [inner, outer] = [0x36, 0x5C].map(|pad| {
            let mut hasher = algorithm.start(&Tuning::default());
            hasher.update(&key.iter().map(|byte| byte ^ pad).collect::<Vec<_>>());
            hasher
        });
        Hmac { inner, outer }
    }

    pub fn sign(&self, parts: &[&[u8]]) -> Vec<u8> {
        digest_with(self.duplicate(), parts)
    }
}

impl Hasher for Hmac {
    fn update(&mut self, data: &[u8]) {
        self.inner.update(data);
    }

    fn finish(&self) -> Vec<u8> {
        digest_with(self.outer.duplicate(), &[&self.inner.finish()])
    }

    fn duplicate(&self) -> Box<dyn Hasher> {
        Box::new(Hmac { inner: self.inner.duplicate(), outer: self.outer.duplicate() })
    }
}

/// The key material of RFC 8018, which has no end.
pub fn pbkdf2(password: &Hmac, salt: &[u8], rounds: i64) -> impl Iterator<Item = u8> {
    (1..=u32::MAX).flat_map(move |block| {
        let mut link = password.sign(&[salt, &block.to_be_bytes()]);
        let mut sum = link.clone();
        for _ in 1..rounds {
            link = password.sign(&[&link]);
            for (sum, byte) in sum.iter_mut().zip(&link) {
                *sum ^= byte;
            }
        }
        sum
    })
}

/// The key material of RFC 5869: 255 digests.
pub fn hkdf(algorithm: Algorithm, key: &[u8], info: &[u8], salt: &[u8]) -> impl Iterator<Item = u8> {
    let extracted = Hmac::new(algorithm, &Hmac::new(algorithm, salt).sign(&[key]));
    let mut previous = Vec::new();
    (1..=u8::MAX).flat_map(move |block| {
        previous = extracted.sign(&[&previous, info, &[block]]);
        previous.clone()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithm::SHA1;

    #[test]
    fn pbkdf2_gives_the_vector_of_rfc_6070() {
        let start: Vec<u8> = pbkdf2(&Hmac::new(SHA1, b"password"), b"salt", 2).take(4).collect();
        assert_eq!(start, [0xEA, 0x6C, 0x01, 0x4D]);
    }
}
