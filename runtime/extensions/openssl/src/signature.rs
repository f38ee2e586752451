//! Signing with a key, and encrypting with one.

use openssl::hash::MessageDigest;
use openssl::md::{Md, MdRef};
use openssl::md_ctx::MdCtx;
use openssl::pkey::{Id, Private};
use openssl::pkey_ctx::{PkeyCtx, PkeyCtxRef};
use openssl::rsa::Padding;
use sengi_core::{IntOrString, OrFalse, Raw, Reference, Throws, Value, builtin};
use sengi_files::{decline, refuse};
use sengi_libcrypto::Outcome;
use sengi_libcrypto::key::AnyKey;

use crate::constants::*;
use crate::errors::Recorded;
use crate::file::deliver;
use crate::{digest, key};

fn as_md(digest: MessageDigest) -> Option<&'static MdRef> {
    Md::from_nid(digest.type_())
}

/// The digest of a signature, which is none for 0. `None` after a warning.
fn signing_digest(algorithm: IntOrString) -> Throws<Option<Option<&'static MdRef>>> {
    match algorithm {
        IntOrString::Int(0) => Ok(Some(None)),
        _ => digest::chosen(algorithm)
            .and_then(as_md)
            .map_or_else(|| refuse(digest::UNKNOWN), |digest| Ok(Some(Some(digest)))),
    }
}

fn accepts_padding(key: &AnyKey, padding: i64) -> Throws<bool> {
    match padding {
        0 => Ok(true),
        _ if key.id() != Id::RSA => refuse("Padding parameter is only supported for RSA keys"),
        OPENSSL_PKCS1_PADDING | OPENSSL_PKCS1_PSS_PADDING => Ok(true),
        _ => refuse("Unknown padding type"),
    }
}

fn pad(context: &mut PkeyCtxRef<Private>, padding: i64) -> Outcome<()> {
    if padding == 0 { Ok(()) } else { context.set_rsa_padding(Padding::from_raw(padding as i32)) }
}

#[builtin]
fn openssl_sign(
    data: &[u8],
    signature: &Reference,
    #[shown("")] private_key: &Value,
    #[default(OPENSSL_ALGO_SHA1)]
    #[php("string|int")]
    algorithm: IntOrString,
    #[default(0)] padding: i64,
) -> Throws<bool> {
    let Some(key) = key::private(private_key, b"", 3)? else {
        return refuse("Supplied key param cannot be coerced into a private key");
    };
    let Some(digest) = signing_digest(algorithm)? else { return Ok(false) };
    let sign = || {
        let (mut context, mut bytes) = (MdCtx::new()?, Vec::new());
        pad(context.digest_sign_init(digest, &key)?, padding)?;
        context.digest_sign_to_vec(data, &mut bytes).map(|_| bytes)
    };
    Ok(accepts_padding(&key, padding)? && deliver(signature, sign().recorded())?)
}

#[builtin]
fn openssl_verify(
    data: &[u8],
    signature: &[u8],
    #[shown("")] public_key: &Value,
    #[default(OPENSSL_ALGO_SHA1)]
    #[php("string|int")]
    algorithm: IntOrString,
    #[default(0)] padding: i64,
) -> Throws<OrFalse<i64>> {
    let Some(digest) = signing_digest(algorithm)? else { return Ok(OrFalse::FALSE) };
    let Some(key) = key::public(public_key, 3)? else {
        return decline("Supplied key param cannot be coerced into a public key");
    };
    if !accepts_padding(&key, padding)? {
        return Ok(OrFalse::some(-1));
    }
    let Some(mut context) = MdCtx::new().recorded() else { return Ok(OrFalse::some(-1)) };
    if context.digest_verify_init(digest, &key).and_then(|context| pad(context, padding)).recorded().is_none() {
        return Ok(OrFalse::some(-1));
    }
    let (verdict, errors) = sengi_libcrypto::key::verify(&mut context, data, signature);
    Err::<(), _>(errors).recorded();
    Ok(OrFalse::some(verdict.into()))
}

#[derive(Clone, Copy)]
enum Operation {
    Sign,
    Recover,
    Encrypt,
    Decrypt,
}

impl Operation {
    fn apply(self, key: &AnyKey, data: &[u8], padding: i64, digest: Option<&MdRef>) -> Outcome<Vec<u8>> {
        let mut context = PkeyCtx::new(key)?;
        match self {
            Operation::Sign => context.sign_init()?,
            Operation::Recover => context.verify_recover_init()?,
            Operation::Encrypt => context.encrypt_init()?,
            Operation::Decrypt => context.decrypt_init()?,
        }
        context.set_rsa_padding(Padding::from_raw(padding as i32))?;
        if let Some(digest) = digest
            && padding == OPENSSL_PKCS1_OAEP_PADDING
        {
            context.set_rsa_oaep_md(digest)?;
        }
        let mut output = vec![0; key.size()];
        let length = match self {
            Operation::Sign => context.sign(data, Some(&mut output))?,
            Operation::Recover => context.verify_recover(data, Some(&mut output))?,
            Operation::Encrypt => context.encrypt(data, Some(&mut output))?,
            Operation::Decrypt => context.decrypt(data, Some(&mut output))?,
        };
        output.truncate(length);
        Ok(output)
    }

    fn run(
        self,
        data: &[u8],
        output: &Reference,
        key: &Value,
        padding: i64,
        digest_name: Option<&[u8]>,
    ) -> Throws<bool> {
        let (key, complaint) = match self {
            Operation::Sign => (key::private(key, b"", 3)?, "key param is not a valid private key"),
            Operation::Decrypt => (key::private(key, b"", 3)?, "key parameter is not a valid private key"),
            Operation::Encrypt | Operation::Recover => {
                (key::public(key, 3)?, "key parameter is not a valid public key")
            }
        };
        let Some(key) = key else { return refuse(complaint) };
        let digest = digest_name.and_then(digest::named).and_then(as_md);
        if let (Some(name), None) = (digest_name, digest) {
            return refuse(format_args!("{}: {}", digest::UNKNOWN, Raw(name)));
        }
        deliver(output, self.apply(&key, data, padding, digest).recorded())
    }
}

#[builtin]
fn openssl_private_encrypt(
    data: &[u8],
    encrypted_data: &Reference,
    #[shown("")] private_key: &Value,
    #[default(OPENSSL_PKCS1_PADDING)] padding: i64,
) -> Throws<bool> {
    Operation::Sign.run(data, encrypted_data, private_key, padding, None)
}

#[builtin]
fn openssl_private_decrypt(
    data: &[u8],
    decrypted_data: &Reference,
    #[shown("")] private_key: &Value,
    #[default(OPENSSL_PKCS1_PADDING)] padding: i64,
    #[default(null)] digest_algo: Option<&[u8]>,
) -> Throws<bool> {
    Operation::Decrypt.run(data, decrypted_data, private_key, padding, digest_algo)
}

#[builtin]
fn openssl_public_encrypt(
    data: &[u8],
    encrypted_data: &Reference,
    #[shown("")] public_key: &Value,
    #[default(OPENSSL_PKCS1_PADDING)] padding: i64,
    #[default(null)] digest_algo: Option<&[u8]>,
) -> Throws<bool> {
    Operation::Encrypt.run(data, encrypted_data, public_key, padding, digest_algo)
}

#[builtin]
fn openssl_public_decrypt(
    data: &[u8],
    decrypted_data: &Reference,
    #[shown("")] public_key: &Value,
    #[default(OPENSSL_PKCS1_PADDING)] padding: i64,
) -> Throws<bool> {
    Operation::Recover.run(data, decrypted_data, public_key, padding, None)
}
