//! `crypt`. A setting names a scheme, its cost and a salt; the result repeats it and adds the digest.

use base64ct::{Base64Bcrypt, Base64ShaCrypt, Encoding};
use blowfish::Blowfish;
use crypt3_rs::crypt::{bsdi, unix};
use sengi_core::{builtin, constants};
use sha_crypt::{Params, sha256_crypt, sha512_crypt};

use crate::algorithm::MD5;

constants! {
    const CRYPT_SALT_LENGTH: i64 = 123;
    const CRYPT_STD_DES: i64 = 1;
    const CRYPT_EXT_DES: i64 = 1;
    const CRYPT_MD5: i64 = 1;
    const CRYPT_BLOWFISH: i64 = 1;
    const CRYPT_SHA256: i64 = 1;
    const CRYPT_SHA512: i64 = 1;
}

fn up_to(text: &[u8], end: u8) -> &[u8] {
    text.split(|&byte| byte == end).next().unwrap_or_default()
}

/// `None` if the setting is malformed.
pub fn hash_with_setting(password: &[u8], setting: &[u8]) -> Option<Vec<u8>> {
    let (password, setting) = (up_to(password, 0), up_to(setting, 0));
    match setting {
        [b'$', b'1', b'$', rest @ ..] => Some(md5(password, salt_in(rest, 8))),
        [b'$', b'2', variant @ (b'a' | b'b' | b'x' | b'y'), b'$', rest @ ..] => bcrypt(password, *variant, rest),
        [b'$', scheme @ (b'5' | b'6'), b'$', rest @ ..] => sha(password, *scheme, rest),
        _ => des(password, setting),
    }
}

#[builtin(pure, extension = "standard")]
pub fn crypt(string: &[u8], salt: &[u8]) -> Vec<u8> {
    hash_with_setting(string, salt).unwrap_or_else(|| if salt.starts_with(b"*0") { "*1" } else { "*0" }.into())
}

fn salt_in(text: &[u8], longest: usize) -> &[u8] {
    up_to(&text[..text.len().min(longest)], b'$')
}

/// The digest's bytes in that order, six bits to a character.
fn shuffled(digest: &[u8], order: impl IntoIterator<Item = usize>) -> Vec<u8> {
    Base64ShaCrypt::encode_string(&order.into_iter().map(|index| digest[index]).collect::<Vec<_>>()).into()
}

#[expect(deprecated, reason = "programs still check old hashes")]
fn des(password: &[u8], setting: &[u8]) -> Option<Vec<u8>> {
    let is_extended = setting.starts_with(b"_");
    let setting = setting.get(..if is_extended { 9 } else { 2 })?;
    if !setting[usize::from(is_extended)..].iter().all(|byte| byte.is_ascii_alphanumeric() || b"./".contains(byte)) {
        return None;
    }
    let setting = str::from_utf8(setting).ok()?;
    let hash = if is_extended { bsdi::hash_with(setting, password) } else { unix::hash_with(setting, password) };
    Some(hash.ok()?.as_str().into())
}

fn md5(password: &[u8], salt: &[u8]) -> Vec<u8> {
    let alternate = MD5.digest(&[password, salt, password]);
    let mut first = [password, b"$1$", salt].concat();
    first.extend(alternate.iter().cycle().take(password.len()));
    for bit in 0..usize::BITS - password.len().leading_zeros() {
        first.push(if password.len() >> bit & 1 == 1 { 0 } else { password[0] });
    }
    let mut digest = MD5.digest(&[&first]);
    for round in 0..1000 {
        let (head, tail) = if round % 2 == 1 { (password, &digest[..]) } else { (&digest[..], password) };
        let salt = if round % 3 == 0 { &[] } else { salt };
        let again = if round % 7 == 0 { &[] } else { password };
        digest = MD5.digest(&[head, salt, again, tail]);
    }
    [b"$1$", salt, b"$", &shuffled(&digest, [12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11])].concat()
}

fn sha(password: &[u8], scheme: u8, setting: &[u8]) -> Option<Vec<u8>> {
    const USUAL_ROUNDS: u32 = 5000;
    let written = setting.strip_prefix(b"rounds=").and_then(|rest| {
        let digits = up_to(rest, b'$');
        if digits.iter().all(u8::is_ascii_digit) { Some((digits, rest.get(digits.len() + 1..)?)) } else { None }
    });
    let (rounds, label, salt) = match written {
        Some((digits, salt)) => {
            let rounds = str::from_utf8(digits).ok()?.parse().ok()?;
            (rounds, format!("rounds={rounds}$"), salt)
        }
        None => (USUAL_ROUNDS, String::new(), setting),
    };
    let (rounds, salt) = (Params::new(rounds).ok()?, salt_in(salt, 16));
    // Each group of three takes a byte from each third of the digest, and the groups take turns at which comes first.
    let digest = if scheme == b'5' {
        let groups = (0..10).flat_map(|group| [20, 10, 0].map(|third| (21 * group + third) % 30));
        shuffled(&sha256_crypt(password, salt, rounds), groups.chain([30, 31]))
    } else {
        let groups = (0..21).flat_map(|group| [42, 21, 0].map(|third| (22 * group + third) % 63));
        shuffled(&sha512_crypt(password, salt, rounds), groups.chain([63]))
    };
    Some([&[b'$', scheme, b'$'], label.as_bytes(), salt, b"$", &digest].concat())
}

/// The 72 bytes of a bcrypt key: the password and a NUL, again and again.
fn repeated_key(password: &[u8]) -> Vec<u8> {
    password.iter().copied().chain([0]).cycle().take(72).collect()
}

/// The key as `$2x$` has it, where a byte past ASCII sets every bit before it in its word.
fn sign_extended(key: &[u8]) -> Vec<u8> {
    let word = |bytes: &[u8]| bytes.iter().fold(0, |word, byte| word << 8 | i32::from(byte.cast_signed()));
    key.chunks(4).flat_map(|bytes| word(bytes).to_be_bytes()).collect()
}

fn bcrypt(password: &[u8], variant: u8, setting: &[u8]) -> Option<Vec<u8>> {
    let [tens @ b'0'..=b'3', units @ b'0'..=b'9', b'$', salt @ ..] = setting else { return None };
    let cost = (tens - b'0') * 10 + (units - b'0');
    if !(4..=31).contains(&cost) {
        return None;
    }
    // Two more characters make the spare bits of the last one part of a byte, which is then dropped.
    let mut salt = Base64Bcrypt::decode_vec(&format!("{}..", str::from_utf8(salt.get(..22)?).ok()?)).ok()?;
    salt.truncate(16);

    let key = repeated_key(password);
    let key = if variant == b'x' { sign_extended(&key) } else { key };
    let mut first_key = key.clone();
    // `$2a$` flips a bit for a key that `$2x$` would have confused with others.
    let has_late_high_byte = key.chunks(4).any(|word| !word[1..].is_ascii());
    if variant == b'a' && has_late_high_byte && sign_extended(&key) == key {
        first_key[1] ^= 1;
    }

    let mut cipher = Blowfish::bc_init_state();
    cipher.salted_expand_key(&salt, &first_key);
    for _ in 0..1_u32 << cost {
        cipher.bc_expand_key(&key);
        cipher.bc_expand_key(&salt);
    }
    let mut digest = Vec::new();
    for block in b"OrpheanBeholderScryDoubt".as_chunks::<8>().0 {
        let block = u64::from_be_bytes(*block);
        let halves = (0..64).fold([(block >> 32) as u32, block as u32], |halves, _| cipher.bc_encrypt(halves));
        digest.extend(halves.into_iter().flat_map(u32::to_be_bytes));
    }
    let (salt, digest) = (Base64Bcrypt::encode_string(&salt), Base64Bcrypt::encode_string(&digest[..23]));
    Some(format!("$2{}${cost:02}${salt}{digest}", char::from(variant)).into())
}
