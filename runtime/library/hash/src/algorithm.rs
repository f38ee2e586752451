//! The hash algorithms, behind one interface.

use digest::Digest;
use digest::block_api::BlockSizeUser;
use xxhash_rust::{xxh3, xxh32, xxh64};

/// A hash in progress.
pub trait Hasher {
    fn update(&mut self, data: &[u8]);
    fn finish(&self) -> Vec<u8>;
    fn duplicate(&self) -> Box<dyn Hasher>;
}

/// What the fast hashes can be varied with.
#[derive(Clone, Default)]
pub struct Tuning {
    pub seed: u64,
    /// At least [`SHORTEST_SECRET`] bytes.
    pub secret: Option<Vec<u8>>,
}

pub const SHORTEST_SECRET: usize = 136;

#[derive(Clone, Copy)]
pub struct Algorithm {
    pub name: &'static str,
    /// Only a cryptographic hash has one.
    pub block_size: Option<usize>,
    start: fn(&Tuning) -> Box<dyn Hasher>,
}

#[derive(Clone)]
struct Running<S> {
    state: S,
    update: fn(&mut S, &[u8]),
    finish: fn(&S) -> Vec<u8>,
}

impl<S: Clone + 'static> Hasher for Running<S> {
    fn update(&mut self, data: &[u8]) {
        (self.update)(&mut self.state, data);
    }

    fn finish(&self) -> Vec<u8> {
        (self.finish)(&self.state)
    }

    fn duplicate(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }
}

fn running<S: Clone + 'static>(state: S, update: fn(&mut S, &[u8]), finish: fn(&S) -> Vec<u8>) -> Box<dyn Hasher> {
    Box::new(Running { state, update, finish })
}

const fn truncated<D: Digest + BlockSizeUser + Clone + 'static, const BYTES: usize>(name: &'static str) -> Algorithm {
    let start = |_: &Tuning| {
        running(
            D::new(),
            |state, data| state.update(data),
            |state| state.clone().finalize().into_iter().take(BYTES).collect(),
        )
    };
    Algorithm { name, block_size: Some(<D::BlockSize as digest::typenum::Unsigned>::USIZE), start }
}

const fn cryptographic<D: Digest + BlockSizeUser + Clone + 'static>(name: &'static str) -> Algorithm {
    truncated::<D, { usize::MAX }>(name)
}

const fn checksum(name: &'static str, start: fn(&Tuning) -> Box<dyn Hasher>) -> Algorithm {
    Algorithm { name, block_size: None, start }
}

/// For a hash whose crate cannot be fed piece by piece.
fn buffered(tuning: &Tuning, finish: fn(&(Tuning, Vec<u8>)) -> Vec<u8>) -> Box<dyn Hasher> {
    running((tuning.clone(), Vec::new()), |(_, buffer), data| buffer.extend_from_slice(data), finish)
}

/// For a hash that takes one byte at a time.
macro_rules! bytewise {
    ($initial:expr, |$hash:ident, $byte:ident| $step:expr, $finish:expr) => {
        |_| {
            running(
                $initial,
                |state, data| *state = data.iter().fold(*state, |$hash, &$byte| $step),
                |&$hash| $finish.to_be_bytes().into(),
            )
        }
    };
}

static CRC32_BZIP2: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_BZIP2);
static CRC32_CASTAGNOLI: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);

const FNV32: (u32, u32) = (0x811C_9DC5, 0x0100_0193);
const FNV64: (u64, u64) = (0xCBF2_9CE4_8422_2325, 0x0100_0000_01B3);

pub const MD5: Algorithm = cryptographic::<md5::Md5>("md5");
pub const SHA1: Algorithm = cryptographic::<sha1::Sha1>("sha1");

pub static ALGORITHMS: &[Algorithm] = &[
    cryptographic::<md2::Md2>("md2"),
    cryptographic::<md4::Md4>("md4"),
    MD5,
    SHA1,
    cryptographic::<sha2::Sha224>("sha224"),
    cryptographic::<sha2::Sha256>("sha256"),
    cryptographic::<sha2::Sha384>("sha384"),
    cryptographic::<sha2::Sha512_224>("sha512/224"),
    cryptographic::<sha2::Sha512_256>("sha512/256"),
    cryptographic::<sha2::Sha512>("sha512"),
    cryptographic::<sha3::Sha3_224>("sha3-224"),
    cryptographic::<sha3::Sha3_256>("sha3-256"),
    cryptographic::<sha3::Sha3_384>("sha3-384"),
    cryptographic::<sha3::Sha3_512>("sha3-512"),
    cryptographic::<ripemd::Ripemd128>("ripemd128"),
    cryptographic::<ripemd::Ripemd160>("ripemd160"),
    cryptographic::<ripemd::Ripemd256>("ripemd256"),
    cryptographic::<ripemd::Ripemd320>("ripemd320"),
    cryptographic::<whirlpool::Whirlpool>("whirlpool"),
    truncated::<tiger::Tiger, 16>("tiger128,3"),
    truncated::<tiger::Tiger, 20>("tiger160,3"),
    cryptographic::<tiger::Tiger>("tiger192,3"),
    cryptographic::<gost94::Gost94Test>("gost"),
    cryptographic::<gost94::Gost94CryptoPro>("gost-crypto"),
    checksum("adler32", |_| {
        running(adler2::Adler32::new(), adler2::Adler32::write_slice, |state| state.checksum().to_be_bytes().into())
    }),
    checksum("crc32", |_| {
        running(
            CRC32_BZIP2.digest(),
            |state, data| state.update(data),
            |state| state.clone().finalize().to_le_bytes().into(),
        )
    }),
    checksum("crc32b", |_| {
        running(crc32fast::Hasher::new(), crc32fast::Hasher::update, |state| {
            state.clone().finalize().to_be_bytes().into()
        })
    }),
    checksum("crc32c", |_| {
        running(
            CRC32_CASTAGNOLI.digest(),
            |state, data| state.update(data),
            |state| state.clone().finalize().to_be_bytes().into(),
        )
    }),
    checksum("fnv132", bytewise!(FNV32.0, |hash, byte| hash.wrapping_mul(FNV32.1) ^ u32::from(byte), hash)),
    checksum("fnv1a32", bytewise!(FNV32.0, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(FNV32.1), hash)),
    checksum("fnv164", bytewise!(FNV64.0, |hash, byte| hash.wrapping_mul(FNV64.1) ^ u64::from(byte), hash)),
    checksum("fnv1a64", bytewise!(FNV64.0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV64.1), hash)),
    checksum(
        "joaat",
        bytewise!(
            0_u32,
            |hash, byte| stir(hash.wrapping_add(byte.into()), 10, 6),
            stir(hash, 3, 11).wrapping_mul(1 + (1 << 15))
        ),
    ),
    checksum("murmur3a", |tuning| {
        buffered(tuning, |(tuning, data)| {
            murmur3::murmur3_32(&mut &data[..], tuning.seed as u32).unwrap_or_default().to_be_bytes().into()
        })
    }),
    checksum("murmur3c", |tuning| {
        buffered(tuning, |(tuning, data)| {
            words::<4>(murmur3::murmur3_x86_128(&mut &data[..], tuning.seed as u32).unwrap_or_default())
        })
    }),
    checksum("murmur3f", |tuning| {
        buffered(tuning, |(tuning, data)| {
            words::<8>(murmur3::murmur3_x64_128(&mut &data[..], tuning.seed as u32).unwrap_or_default())
        })
    }),
    checksum("xxh32", |tuning| {
        running(xxh32::Xxh32::new(tuning.seed as u32), xxh32::Xxh32::update, |state| {
            state.digest().to_be_bytes().into()
        })
    }),
    checksum("xxh64", |tuning| {
        running(xxh64::Xxh64::new(tuning.seed), xxh64::Xxh64::update, |state| state.digest().to_be_bytes().into())
    }),
    checksum("xxh3", |tuning| {
        buffered(tuning, |(Tuning { seed, secret }, data)| {
            let with_secret = secret.as_ref().map(|secret| xxh3::xxh3_64_with_secret(data, secret));
            with_secret.unwrap_or_else(|| xxh3::xxh3_64_with_seed(data, *seed)).to_be_bytes().into()
        })
    }),
    checksum("xxh128", |tuning| {
        buffered(tuning, |(Tuning { seed, secret }, data)| {
            let with_secret = secret.as_ref().map(|secret| xxh3::xxh3_128_with_secret(data, secret));
            with_secret.unwrap_or_else(|| xxh3::xxh3_128_with_seed(data, *seed)).to_be_bytes().into()
        })
    }),
];

/// A step of Jenkins's one-at-a-time hash.
fn stir(hash: u32, left: u32, right: u32) -> u32 {
    let sum = hash.wrapping_add(hash << left);
    sum ^ sum >> right
}

/// The low word first, each with its high byte first.
fn words<const SIZE: usize>(hash: u128) -> Vec<u8> {
    hash.to_be_bytes().rchunks(SIZE).flatten().copied().collect()
}

impl Algorithm {
    pub fn named(name: &[u8]) -> Option<Algorithm> {
        ALGORITHMS.iter().find(|algorithm| name.eq_ignore_ascii_case(algorithm.name.as_bytes())).copied()
    }

    pub fn start(self, tuning: &Tuning) -> Box<dyn Hasher> {
        (self.start)(tuning)
    }

    pub fn digest(self, parts: &[&[u8]]) -> Vec<u8> {
        digest_with(self.start(&Tuning::default()), parts)
    }
}

pub fn digest_with(mut hasher: Box<dyn Hasher>, parts: &[&[u8]]) -> Vec<u8> {
    for part in parts.iter() {
        hasher.update(part);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_hash_like_the_whole() {
        for algorithm in ALGORITHMS {
            assert_eq!(algorithm.digest(&[b"ab", b"", b"c"]), algorithm.digest(&[b"abc"]), "{}", algorithm.name);
        }
    }

    #[test]
    fn checksums_have_phps_byte_order() {
        let digest = |name: &[u8]| Algorithm::named(name).unwrap().digest(&[b"a"]);
        assert_eq!(digest(b"crc32"), [0x6B, 0x9B, 0x93, 0x19]);
        assert_eq!(digest(b"joaat"), [0xCA, 0x2E, 0x94, 0x42]);
    }
}
