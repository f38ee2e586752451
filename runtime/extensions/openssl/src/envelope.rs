//! `openssl_seal` and `openssl_open`: a random key encrypts the data, and each recipient's key encrypts that.

use openssl::cipher::Cipher;
use openssl::pkey_ctx::PkeyCtx;
use openssl::rand::rand_bytes;
use sengi_core::error::argument_error;
use sengi_core::{Array, OrFalse, Reference, Throws, Value, builtin};
use sengi_files::{decline, refuse};
use sengi_libcrypto::Outcome;
use sengi_libcrypto::cipher::{Direction, Run};
use sengi_libcrypto::key::AnyKey;

use crate::errors::Recorded;
use crate::file::deliver;
use crate::{cipher, key};

const NEEDS_IV: &str = "cannot be null for the chosen cipher algorithm";

struct Sealed {
    data: Vec<u8>,
    keys: Array,
    iv: Vec<u8>,
}

fn seal(data: &[u8], cipher: &Cipher, recipients: &[AnyKey]) -> Outcome<Sealed> {
    let (mut secret, mut iv, mut keys) = (vec![0; cipher.key_length()], vec![0; cipher.iv_length()], Array::new());
    rand_bytes(&mut secret)?;
    rand_bytes(&mut iv)?;
    for recipient in recipients {
        let (mut context, mut wrapped) = (PkeyCtx::new(recipient)?, Vec::new());
        context.encrypt_init()?;
        context.encrypt_to_vec(&secret, &mut wrapped)?;
        keys.push(wrapped);
    }
    let mut run = Run::new(cipher, Direction::Encrypt)?;
    run.start(&secret, &iv, true)?;
    Ok(Sealed { data: run.transform(data, true)?, keys, iv })
}

fn open(data: &[u8], cipher: &Cipher, wrapped: &[u8], iv: &[u8], key: &AnyKey) -> Outcome<Vec<u8>> {
    let (mut context, mut secret) = (PkeyCtx::new(key)?, Vec::new());
    context.decrypt_init()?;
    context.decrypt_to_vec(wrapped, &mut secret)?;
    let mut run = Run::new(cipher, Direction::Decrypt)?;
    run.set_key_length(secret.len())?;
    run.start(&secret, iv, true)?;
    run.transform(data, true)
}

#[builtin]
fn openssl_seal(
    data: &[u8],
    sealed_data: &Reference,
    encrypted_keys: &Reference,
    public_key: &Array,
    cipher_algo: &[u8],
    #[optional] iv: Option<&Reference>,
) -> Throws<OrFalse<usize>> {
    if public_key.is_empty() {
        return Err(argument_error(4, "must not be empty"));
    }
    let Some(cipher) = cipher::find(cipher_algo)? else { return Ok(OrFalse::FALSE) };
    if iv.is_none() && cipher.iv_length() > 0 {
        return Err(argument_error(6, NEEDS_IV));
    }
    let mut recipients = Vec::new();
    for (value, number) in public_key.values().zip(1..) {
        let Some(key) = key::public(&value, 4)? else {
            return decline(format_args!("Not a public key ({number}th member of pubkeys)"));
        };
        recipients.push(key);
    }
    let Some(sealed) = seal(data, &cipher, &recipients).recorded() else { return Ok(OrFalse::FALSE) };
    let length = sealed.data.len();
    sealed_data.set(sealed.data)?;
    encrypted_keys.set(sealed.keys)?;
    iv.map(|iv| iv.set(sealed.iv)).transpose()?;
    Ok(OrFalse::some(length))
}

#[builtin]
fn openssl_open(
    data: &[u8],
    output: &Reference,
    encrypted_key: &[u8],
    #[shown("")] private_key: &Value,
    cipher_algo: &[u8],
    #[default(null)] iv: Option<&[u8]>,
) -> Throws<bool> {
    let Some(key) = key::private(private_key, b"", 4)? else {
        return refuse("Unable to coerce parameter 4 into a private key");
    };
    let Some(cipher) = cipher::find(cipher_algo)? else { return Ok(false) };
    if cipher.iv_length() > 0 && iv.ok_or_else(|| argument_error(6, NEEDS_IV))?.len() != cipher.iv_length() {
        return refuse("IV length is invalid");
    }
    deliver(
        output,
        open(data, &cipher, encrypted_key, iv.unwrap_or_default(), &key).recorded().filter(|data| !data.is_empty()),
    )
}
