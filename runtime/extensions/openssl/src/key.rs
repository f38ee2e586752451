//! `OpenSSLAsymmetricKey`, and the other forms in which a key can be passed.

pub mod generation;
mod parts;

use std::cmp::Ordering;

use openssl::bn::BigNum;
use openssl::pkey::{Id, PKey};
use openssl::pkey_ctx::PkeyCtx;
use openssl::x509::X509;
use sengi_core::error::{argument_error, deprecated, value_error};
use sengi_core::value::compare::UNCOMPARABLE;
use sengi_core::{Array, Native, Object, OrFalse, Path, Reference, Throws, Value, builtin};
use sengi_files::refuse;
use sengi_libcrypto::Outcome;
use sengi_libcrypto::key::{AnyKey, any, assemble, part};

use crate::certificate::Certificate;
use crate::errors::Recorded;
use crate::file;
use crate::options::Options;

#[derive(Clone)]
pub struct Key {
    pub inner: AnyKey,
    pub is_private: bool,
}

impl Native for Key {
    fn compare(&self, _: &Object, _: &Object) -> Throws<Option<Ordering>> {
        Ok(Some(UNCOMPARABLE))
    }
}

impl Key {
    pub fn private(inner: AnyKey) -> Key {
        Key { inner, is_private: true }
    }

    pub fn public<T>(key: PKey<T>) -> Key {
        Key { inner: any(key), is_private: false }
    }

    pub fn into_object(self) -> Object {
        crate::wrap("OpenSSLAsymmetricKey", self)
    }

    pub fn of(object: &Object) -> &Key {
        object.native().expect("a key is only made with its state")
    }
}

/// Reads PEM without ever asking at the terminal.
pub fn private_from_pem(text: &[u8], passphrase: &[u8]) -> Outcome<AnyKey> {
    PKey::private_key_from_pem_callback(text, |room| {
        let length = passphrase.len().min(room.len());
        room[..length].copy_from_slice(&passphrase[..length]);
        Ok(length)
    })
}

/// The key and the passphrase of `[key, passphrase]`.
fn unpack(value: &Value, passphrase: &[u8]) -> Throws<(Value, Vec<u8>)> {
    let Some(pair) = value.as_array() else { return Ok((value.clone(), passphrase.to_vec())) };
    let malformed = || value_error("Key array must be of the form array(0 => key, 1 => phrase)");
    let passphrase = pair.get(1).ok_or_else(malformed)?.to_str()?;
    Ok((pair.get(0).ok_or_else(malformed)?, passphrase.to_vec()))
}

fn pem_of(value: &Value, argument: usize) -> Throws<Option<sengi_core::Str>> {
    let is_text = value.as_str().is_some() || value.as_object().is_some();
    if is_text { file::text_or_contents(value.to_str()?, argument) } else { Ok(None) }
}

pub fn private(value: &Value, passphrase: &[u8], argument: usize) -> Throws<Option<AnyKey>> {
    let (value, passphrase) = unpack(value, passphrase)?;
    match value.as_object().and_then(Object::native::<Key>) {
        Some(key) if key.is_private => Ok(Some(key.inner.clone())),
        Some(_) => refuse("Supplied key param is a public key"),
        None if value.as_object().is_some_and(|object| object.native::<Certificate>().is_some()) => Ok(None),
        None => Ok(pem_of(&value, argument)?.and_then(|text| private_from_pem(&text, &passphrase).recorded())),
    }
}

pub fn public(value: &Value, argument: usize) -> Throws<Option<AnyKey>> {
    let (value, _) = unpack(value, b"")?;
    if let Some(key) = value.as_object().and_then(Object::native::<Key>) {
        return if key.is_private {
            refuse("Don't know how to get public key from this private key")
        } else {
            Ok(Some(key.inner.clone()))
        };
    }
    let key = match value.as_object().and_then(Object::native::<Certificate>) {
        Some(certificate) => certificate.0.public_key(),
        None => {
            let Some(text) = pem_of(&value, argument)? else { return Ok(None) };
            X509::from_pem(&text).map_or_else(
                |_| PKey::public_key_from_pem_callback(&text, |_| Ok(0)),
                |certificate| certificate.public_key(),
            )
        }
    };
    Ok(key.recorded().map(any))
}

#[builtin(alias = "openssl_get_publickey", returns = "OpenSSLAsymmetricKey|false")]
fn openssl_pkey_get_public(#[shown("")] public_key: &Value) -> Throws<OrFalse<Object>> {
    Ok(public(public_key, 1)?.map(|key| Key::public(key).into_object()).into())
}

#[builtin(alias = "openssl_get_privatekey", returns = "OpenSSLAsymmetricKey|false")]
fn openssl_pkey_get_private(
    #[shown("")] private_key: &Value,
    #[default(null)] passphrase: Option<&[u8]>,
) -> Throws<OrFalse<Object>> {
    Ok(private(private_key, passphrase.unwrap_or_default(), 1)?.map(|key| Key::private(key).into_object()).into())
}

#[builtin(
    alias = "openssl_free_key",
    deprecated = "since 8.0, as OpenSSLAsymmetricKey objects are freed automatically"
)]
fn openssl_pkey_free(
    #[php("OpenSSLAsymmetricKey")]
    #[name("key")]
    _key: &Object,
) {
}

fn export(key: &Value, passphrase: Option<&[u8]>, options: Option<&Array>) -> Throws<Option<Vec<u8>>> {
    crate::digest::check_size(passphrase.map_or(0, <[u8]>::len), 3)?;
    let Some(key) = private(key, passphrase.unwrap_or_default(), 1)? else {
        return refuse("Cannot get key from parameter 1");
    };
    let Some(options) = Options::read(options)? else { return Ok(None) };
    Ok(match passphrase {
        Some(passphrase) if options.encrypts_key() => {
            key.private_key_to_pem_pkcs8_passphrase(options.key_cipher, passphrase).recorded()
        }
        _ => key.private_key_to_pem_pkcs8().recorded(),
    })
}

#[builtin]
fn openssl_pkey_export(
    #[shown("")] key: &Value,
    output: &Reference,
    #[default(null)] passphrase: Option<&[u8]>,
    #[default(null)] options: Option<&Array>,
) -> Throws<bool> {
    file::deliver(output, export(key, passphrase, options)?)
}

#[builtin]
fn openssl_pkey_export_to_file(
    #[shown("")] key: &Value,
    output_filename: Path,
    #[default(null)] passphrase: Option<&[u8]>,
    #[default(null)] options: Option<&Array>,
) -> Throws<bool> {
    export(key, passphrase, options)?.map_or(Ok(false), |text| file::write(&output_filename, &text, 2))
}

fn derive(own: &AnyKey, peer: &AnyKey, length: usize) -> Outcome<Vec<u8>> {
    let mut context = PkeyCtx::new(own)?;
    context.derive_init()?;
    context.derive_set_peer(peer)?;
    let mut secret = vec![0; context.derive(None)?];
    let full = context.derive(Some(&mut secret))?;
    secret.truncate(if length > 0 && own.id() == Id::EC { length.min(full) } else { full });
    Ok(secret)
}

#[builtin]
fn openssl_pkey_derive(
    #[shown("")] public_key: &Value,
    #[shown("")] private_key: &Value,
    #[optional]
    #[default(0)]
    key_length: Option<i64>,
) -> Throws<OrFalse<Vec<u8>>> {
    if key_length.is_some() {
        deprecated("the $key_length parameter is deprecated as it is either ignored or truncates the key")?;
    }
    let length = usize::try_from(key_length.unwrap_or(0))
        .map_err(|_| argument_error(3, "must be greater than or equal to 0"))?;
    let Some(own) = private(private_key, b"", 2)? else { return Ok(OrFalse::FALSE) };
    Ok(public(public_key, 1)?.and_then(|peer| derive(&own, &peer, length).recorded()).into())
}

#[builtin]
fn openssl_dh_compute_key(
    public_key: &[u8],
    #[php("OpenSSLAsymmetricKey")] private_key: &Object,
) -> Throws<OrFalse<Vec<u8>>> {
    crate::digest::check_size(public_key.len(), 1)?;
    let own = &Key::of(private_key).inner;
    if own.id() != Id::DH {
        return Ok(OrFalse::FALSE);
    }
    let mut parts: Vec<_> = [c"p", c"q", c"g"].into_iter().filter_map(|name| Some((name, part(own, name)?))).collect();
    parts.extend(BigNum::from_slice(public_key).recorded().map(|number| (c"pub", number)));
    Ok(assemble(c"DH", &parts).and_then(|peer| derive(own, &peer, 0)).recorded().into())
}
