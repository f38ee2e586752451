//! Signed public keys with a challenge.

use sengi_core::{IntOrString, Object, OrFalse, Throws, builtin};
use sengi_files::{decline, refuse};
use sengi_libcrypto::spki::Spki;

use crate::constants::OPENSSL_ALGO_MD5;
use crate::digest;
use crate::errors::Recorded;
use crate::key::Key;

#[builtin]
fn openssl_spki_new(
    #[php("OpenSSLAsymmetricKey")] private_key: &Object,
    challenge: &[u8],
    #[default(OPENSSL_ALGO_MD5)] digest_algo: i64,
) -> Throws<OrFalse<String>> {
    let Some(digest) = digest::chosen(IntOrString::Int(digest_algo)) else { return decline(digest::UNKNOWN) };
    match Spki::create(&Key::of(private_key).inner, challenge, digest).recorded() {
        Some(text) => Ok(OrFalse::some(format!("SPKAC={text}"))),
        None => decline("Unable to sign with specified digest algorithm"),
    }
}

fn decode(text: &[u8], complaint: &str) -> Throws<Option<Spki>> {
    let text: Vec<u8> =
        text.iter().copied().take_while(|&byte| byte != 0).filter(|byte| !b"\r\n".contains(byte)).collect();
    if text.is_empty() {
        return refuse("Invalid SPKAC");
    }
    Spki::decode(&text).recorded().map_or_else(|| refuse(complaint), |spki| Ok(Some(spki)))
}

#[builtin]
fn openssl_spki_verify(spki: &[u8]) -> Throws<bool> {
    Ok(decode(spki, "Unable to decode supplied SPKAC")?.and_then(|spki| spki.verify().recorded()).is_some())
}

#[builtin]
fn openssl_spki_export(spki: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
    let spki = decode(spki, "Unable to decode supplied SPKAC")?;
    Ok(spki.and_then(|spki| spki.key().and_then(|key| key.public_key_to_pem()).recorded()).into())
}

#[builtin]
fn openssl_spki_export_challenge(spki: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
    Ok(decode(spki, "Unable to decode SPKAC")?.map(|spki| spki.challenge().to_vec()).into())
}
