//! Encryption under a shared key.

use sengi_core::{Array, OrFalse, Reference, Str, Throws, builtin};
use sengi_libsodium::secret_key::{self, Stream};

use crate::arguments::{Bytes, bad_argument, certain, failure, new_key, positive, sized, state_of};
use crate::constants::SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_TAG_MESSAGE;

#[builtin]
fn sodium_crypto_secretbox(message: &[u8], nonce: &[u8], key: &[u8]) -> Bytes {
    certain(secret_key::seal(message, sized(nonce, 2, "SECRETBOX_NONCEBYTES")?, sized(key, 3, "SECRETBOX_KEYBYTES")?))
}

#[builtin]
fn sodium_crypto_secretbox_open(ciphertext: &[u8], nonce: &[u8], key: &[u8]) -> Throws<OrFalse<Vec<u8>>> {
    Ok(secret_key::open(ciphertext, sized(nonce, 2, "SECRETBOX_NONCEBYTES")?, sized(key, 3, "SECRETBOX_KEYBYTES")?)
        .into())
}

#[builtin(
    alias = "sodium_crypto_secretstream_xchacha20poly1305_keygen",
    alias = "sodium_crypto_stream_keygen",
    alias = "sodium_crypto_stream_xchacha20_keygen"
)]
fn sodium_crypto_secretbox_keygen() -> Str {
    new_key::<32>()
}

#[builtin]
fn sodium_crypto_stream(length: i64, nonce: &[u8], key: &[u8]) -> Bytes {
    sodium_crypto_stream_xor(&zeros(length)?, nonce, key)
}

fn zeros(length: i64) -> Throws<Str> {
    Ok(Str::build(positive(length, 1)?, |bytes| bytes.fill(0)))
}

#[builtin]
fn sodium_crypto_stream_xor(message: &[u8], nonce: &[u8], key: &[u8]) -> Bytes {
    certain(secret_key::xsalsa20(message, sized(nonce, 2, "STREAM_NONCEBYTES")?, sized(key, 3, "STREAM_KEYBYTES")?))
}

#[builtin]
fn sodium_crypto_stream_xchacha20(length: i64, nonce: &[u8], key: &[u8]) -> Bytes {
    sodium_crypto_stream_xchacha20_xor(&zeros(length)?, nonce, key)
}

#[builtin]
fn sodium_crypto_stream_xchacha20_xor(message: &[u8], nonce: &[u8], key: &[u8]) -> Bytes {
    sodium_crypto_stream_xchacha20_xor_ic(message, nonce, 0, key)
}

#[builtin]
fn sodium_crypto_stream_xchacha20_xor_ic(message: &[u8], nonce: &[u8], counter: i64, key: &[u8]) -> Bytes {
    // PHP calls the key the third argument here too.
    let (nonce, key) = (sized(nonce, 2, "STREAM_XCHACHA20_NONCEBYTES")?, sized(key, 3, "STREAM_XCHACHA20_KEYBYTES")?);
    certain(secret_key::xchacha20(message, nonce, counter as u64, key))
}

#[builtin]
fn sodium_crypto_secretstream_xchacha20poly1305_init_push(key: &[u8]) -> Throws<Array> {
    let (stream, header) = certain(Stream::for_writing(sized(key, 1, "SECRETSTREAM_XCHACHA20POLY1305_KEYBYTES")?))?;
    Ok(Array::list([&stream.0[..], &header]))
}

#[builtin]
fn sodium_crypto_secretstream_xchacha20poly1305_init_pull(header: &[u8], key: &[u8]) -> Bytes {
    let header = sized(header, 1, "SECRETSTREAM_XCHACHA20POLY1305_HEADERBYTES")?;
    Ok(certain(Stream::for_reading(header, sized(key, 2, "SECRETSTREAM_XCHACHA20POLY1305_KEYBYTES")?))?.0.to_vec())
}

fn restored(state: &Reference) -> Throws<Option<Stream>> {
    Ok(state_of(state)?.as_bytes().try_into().ok().map(Stream))
}

#[builtin]
fn sodium_crypto_secretstream_xchacha20poly1305_push(
    #[shown("string")] state: &Reference,
    message: &[u8],
    #[default("")] additional_data: &[u8],
    #[default(SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_TAG_MESSAGE)] tag: i64,
) -> Bytes {
    let mut stream = restored(state)?.ok_or_else(|| bad_argument(1, "must have a correct length"))?;
    let tag = u8::try_from(tag).map_err(|_| bad_argument(4, "must be in the range of 0-255"))?;
    let sealed = certain(stream.push(message, additional_data, tag))?;
    state.set(&stream.0[..]).map(|()| sealed)
}

#[builtin]
fn sodium_crypto_secretstream_xchacha20poly1305_pull(
    #[shown("string")] state: &Reference,
    ciphertext: &[u8],
    #[default("")] additional_data: &[u8],
) -> Throws<OrFalse<Array>> {
    let mut stream = restored(state)?.ok_or_else(|| failure("incorrect state length"))?;
    let opened = stream.pull(ciphertext, additional_data);
    state.set(&stream.0[..])?;
    Ok(opened.map(|(message, tag)| Array::of([message.into(), i64::from(tag).into()])).into())
}

#[builtin]
fn sodium_crypto_secretstream_xchacha20poly1305_rekey(#[shown("string")] state: &Reference) -> Throws<()> {
    let mut stream = restored(state)?.ok_or_else(|| failure("incorrect state length"))?;
    stream.rekey();
    state.set(&stream.0[..])
}
