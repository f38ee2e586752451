//! Argon2 hashes as text: `$argon2id$v=19$m=65536,t=4,p=1$SALT$DIGEST`.

use argon2::{Algorithm, Argon2, Params, Version};
use base64ct::{Base64Unpadded, Encoding};

use crate::functions::is_same_secret;

const DIGEST_LENGTH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub struct Costs {
    /// In KiB.
    pub memory: i64,
    pub time: i64,
    pub threads: i64,
}

pub struct Hash<'a> {
    pub algorithm: Algorithm,
    pub version: Version,
    pub costs: Costs,
    salt: &'a str,
    digest: &'a str,
}

impl Hash<'_> {
    pub fn parse(text: &[u8]) -> Option<Hash<'_>> {
        let mut fields = str::from_utf8(text).ok()?.strip_prefix('$')?.split('$').peekable();
        let algorithm = fields.next()?.parse().ok().filter(|&algorithm| algorithm != Algorithm::Argon2d)?;
        let version = match fields.next_if(|field| field.starts_with("v=")) {
            Some(field) => Version::try_from(field["v=".len()..].parse::<u32>().ok()?).ok()?,
            None => Version::V0x10,
        };
        let mut costs = fields.next()?.split(',');
        let mut cost = |label| costs.next()?.strip_prefix(label)?.parse().ok();
        let costs = Costs { memory: cost("m=")?, time: cost("t=")?, threads: cost("p=")? };
        let (salt, digest) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
        fields.next().is_none().then_some(Hash { algorithm, version, costs, salt, digest })
    }

    pub fn is_of(&self, password: &[u8]) -> bool {
        let (Ok(salt), Ok(known)) = (Base64Unpadded::decode_vec(self.salt), Base64Unpadded::decode_vec(self.digest))
        else {
            return false;
        };
        let computed = digest(self.algorithm, self.version, self.costs, password, &salt, known.len());
        computed.is_some_and(|computed| is_same_secret(&known, &computed))
    }
}

/// `None` if the costs are out of range, or there is not that much memory.
fn digest(
    algorithm: Algorithm,
    version: Version,
    costs: Costs,
    password: &[u8],
    salt: &[u8],
    length: usize,
) -> Option<Vec<u8>> {
    let [memory, time, threads] = [costs.memory, costs.time, costs.threads].map(|cost| u32::try_from(cost).ok());
    let parameters = Params::new(memory?, time?, threads?, Some(length)).ok()?;
    let mut digest = vec![0; length];
    Argon2::new(algorithm, version, parameters).hash_password_into(password, salt, &mut digest).ok()?;
    Some(digest)
}

pub fn hash(algorithm: Algorithm, costs: Costs, password: &[u8], salt: &[u8]) -> Option<String> {
    let digest = digest(algorithm, Version::V0x13, costs, password, salt, DIGEST_LENGTH)?;
    let (salt, digest) = (Base64Unpadded::encode_string(salt), Base64Unpadded::encode_string(&digest));
    let Costs { memory, time, threads } = costs;
    Some(format!("${algorithm}$v=19$m={memory},t={time},p={threads}${salt}${digest}"))
}
