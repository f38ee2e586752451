//! Boxes, key exchange and signatures.

use sengi_core::{Array, OrFalse, Throws, builtin};
use sengi_libsodium::curve;
use sengi_libsodium::public_key::{self, Side};

use crate::arguments::{Bytes, certain, failure, random, sized};

#[builtin]
fn sodium_crypto_box_keypair() -> Bytes {
    certain(public_key::box_pair(&random()))
}

#[builtin]
fn sodium_crypto_box_seed_keypair(seed: &[u8]) -> Bytes {
    certain(public_key::box_pair(sized(seed, 1, "BOX_SEEDBYTES")?))
}

#[builtin]
fn sodium_crypto_box_keypair_from_secretkey_and_publickey(secret_key: &[u8], public_key: &[u8]) -> Bytes {
    Ok([*sized::<32>(secret_key, 1, "BOX_SECRETKEYBYTES")?, *sized(public_key, 2, "BOX_PUBLICKEYBYTES")?].concat())
}

#[builtin]
fn sodium_crypto_box_secretkey(key_pair: &[u8]) -> Bytes {
    Ok(sized::<64>(key_pair, 1, "BOX_KEYPAIRBYTES")?[..32].to_vec())
}

#[builtin]
fn sodium_crypto_box_publickey(key_pair: &[u8]) -> Bytes {
    Ok(sized::<64>(key_pair, 1, "BOX_KEYPAIRBYTES")?[32..].to_vec())
}

#[builtin(alias = "sodium_crypto_scalarmult_base")]
fn sodium_crypto_box_publickey_from_secretkey(secret_key: &[u8]) -> Bytes {
    certain(curve::multiply_base(sized(secret_key, 1, "BOX_SECRETKEYBYTES")?))
}

#[builtin]
fn sodium_crypto_box(message: &[u8], nonce: &[u8], key_pair: &[u8]) -> Bytes {
    certain(public_key::encrypt(message, sized(nonce, 2, "BOX_NONCEBYTES")?, sized(key_pair, 3, "BOX_KEYPAIRBYTES")?))
}

#[builtin]
fn sodium_crypto_box_open(ciphertext: &[u8], nonce: &[u8], key_pair: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
    Ok(public_key::decrypt(ciphertext, sized(nonce, 2, "BOX_NONCEBYTES")?, sized(key_pair, 3, "BOX_KEYPAIRBYTES")?)
        .into())
}

#[builtin]
fn sodium_crypto_box_seal(message: &[u8], public_key: &[u8]) -> Bytes {
    certain(public_key::seal(message, sized(public_key, 2, "BOX_PUBLICKEYBYTES")?))
}

#[builtin]
fn sodium_crypto_box_seal_open(ciphertext: &[u8], key_pair: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
    Ok(public_key::unseal(ciphertext, sized(key_pair, 2, "BOX_KEYPAIRBYTES")?).into())
}

#[builtin]
fn sodium_crypto_kx_keypair() -> Bytes {
    certain(public_key::exchange_pair(&random()))
}

#[builtin]
fn sodium_crypto_kx_seed_keypair(seed: &[u8]) -> Bytes {
    certain(public_key::exchange_pair(sized(seed, 1, "KX_SEEDBYTES")?))
}

#[builtin]
fn sodium_crypto_kx_secretkey(key_pair: &[u8]) -> Bytes {
    Ok(sized::<64>(key_pair, 1, "KX_KEYPAIRBYTES")?[..32].to_vec())
}

#[builtin]
fn sodium_crypto_kx_publickey(key_pair: &[u8]) -> Bytes {
    Ok(sized::<64>(key_pair, 1, "KX_KEYPAIRBYTES")?[32..].to_vec())
}

fn session_keys(side: Side, pair: &[u8], other: &[u8]) -> Throws<Array> {
    let keys =
        public_key::session_keys(side, sized(pair, 1, "KX_KEYPAIRBYTES")?, sized(other, 2, "KX_PUBLICKEYBYTES")?);
    Ok(Array::list(certain(keys)?.chunks(32)))
}

#[builtin]
fn sodium_crypto_kx_client_session_keys(client_key_pair: &[u8], server_key: &[u8]) -> Throws<Array> {
    session_keys(Side::Client, client_key_pair, server_key)
}

#[builtin]
fn sodium_crypto_kx_server_session_keys(server_key_pair: &[u8], client_key: &[u8]) -> Throws<Array> {
    session_keys(Side::Server, server_key_pair, client_key)
}

#[builtin]
fn sodium_crypto_sign_keypair() -> Bytes {
    certain(public_key::signing_pair(&random()))
}

#[builtin]
fn sodium_crypto_sign_seed_keypair(seed: &[u8]) -> Bytes {
    certain(public_key::signing_pair(sized(seed, 1, "SIGN_SEEDBYTES")?))
}

#[builtin]
fn sodium_crypto_sign_keypair_from_secretkey_and_publickey(secret_key: &[u8], public_key: &[u8]) -> Bytes {
    Ok([&sized::<64>(secret_key, 1, "SIGN_SECRETKEYBYTES")?[..], sized::<32>(public_key, 2, "SIGN_PUBLICKEYBYTES")?]
        .concat())
}

#[builtin]
fn sodium_crypto_sign_secretkey(key_pair: &[u8]) -> Bytes {
    Ok(sized::<96>(key_pair, 1, "SIGN_KEYPAIRBYTES")?[..64].to_vec())
}

#[builtin]
fn sodium_crypto_sign_publickey(key_pair: &[u8]) -> Bytes {
    Ok(sized::<96>(key_pair, 1, "SIGN_KEYPAIRBYTES")?[64..].to_vec())
}

#[builtin]
fn sodium_crypto_sign_publickey_from_secretkey(secret_key: &[u8]) -> Bytes {
    Ok(sized::<64>(secret_key, 1, "SIGN_SECRETKEYBYTES")?[32..].to_vec())
}

#[builtin]
fn sodium_crypto_sign_detached(message: &[u8], secret_key: &[u8]) -> Bytes {
    certain(public_key::sign(message, sized(secret_key, 2, "SIGN_SECRETKEYBYTES")?))
}

#[builtin]
fn sodium_crypto_sign(message: &[u8], secret_key: &[u8]) -> Bytes {
    Ok([&sodium_crypto_sign_detached(message, secret_key)?, message].concat())
}

#[builtin]
fn sodium_crypto_sign_verify_detached(signature: &[u8], message: &[u8], public_key: &[u8]) -> Throws<bool> {
    Ok(public_key::verify(sized(signature, 1, "SIGN_BYTES")?, message, sized(public_key, 3, "SIGN_PUBLICKEYBYTES")?))
}

#[builtin]
fn sodium_crypto_sign_open(signed_message: &[u8], public_key: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
    let key = sized(public_key, 2, "SIGN_PUBLICKEYBYTES")?;
    let parts =
        signed_message.split_first_chunk().filter(|(signature, message)| public_key::verify(signature, message, key));
    Ok(parts.map(|(_, message)| message.to_vec()).into())
}

#[builtin]
fn sodium_crypto_sign_ed25519_pk_to_curve25519(public_key: &[u8]) -> Bytes {
    public_key::public_for_boxes(sized(public_key, 1, "SIGN_PUBLICKEYBYTES")?)
        .ok_or_else(|| failure("conversion failed"))
}

#[builtin]
fn sodium_crypto_sign_ed25519_sk_to_curve25519(secret_key: &[u8]) -> Bytes {
    public_key::secret_for_boxes(sized(secret_key, 1, "SIGN_SECRETKEYBYTES")?)
        .ok_or_else(|| failure("conversion failed"))
}
