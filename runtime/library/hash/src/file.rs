//! Hashes files and streams, without holding all of them in memory.

use sengi_core::{Array, Object, OrFalse, Path, Resource, Str, Throws, builtin};
use sengi_files::Stream;

use crate::algorithm::{Hasher, MD5, SHA1, Tuning};
use crate::context::with_hasher;
use crate::functions::{any_algorithm, cryptographic_algorithm, present, start};
use crate::keyed::Hmac;

/// Hands over the rest of a stream, or `limit` bytes of it, and counts them.
fn drain(stream: &Stream, limit: usize, mut take: impl FnMut(&[u8]) -> Throws<()>) -> Throws<usize> {
    const PIECE: usize = 1 << 16;
    let mut total = 0;
    while total < limit
        && let Some(piece) = stream.read(PIECE.min(limit - total))?
        && !piece.is_empty()
    {
        take(&piece)?;
        total += piece.len();
    }
    Ok(total)
}

/// Says whether the file could be opened.
fn drain_file(path: Path, context: Option<&Resource>, take: impl FnMut(&[u8]) -> Throws<()>) -> Throws<bool> {
    let file = sengi_files::open(&path, b"rb", false, context)?;
    Ok(file.map(|file| drain(&file.stream, usize::MAX, take)).transpose()?.is_some())
}

fn digest_file(mut hasher: Box<dyn Hasher>, path: Path, binary: bool) -> Throws<OrFalse<Str>> {
    let was_read = drain_file(path, None, |piece| {
        hasher.update(piece);
        Ok(())
    })?;
    Ok(was_read.then(|| present(&hasher.finish(), binary)).into())
}

#[builtin(extension = "standard")]
fn md5_file(filename: Path, #[default(false)] binary: bool) -> Throws<OrFalse<Str>> {
    digest_file(MD5.start(&Tuning::default()), filename, binary)
}

#[builtin(extension = "standard")]
fn sha1_file(filename: Path, #[default(false)] binary: bool) -> Throws<OrFalse<Str>> {
    digest_file(SHA1.start(&Tuning::default()), filename, binary)
}

#[builtin]
fn hash_file(
    algo: &[u8],
    filename: Path,
    #[default(false)] binary: bool,
    #[default([])] options: &Array,
) -> Throws<OrFalse<Str>> {
    digest_file(start(any_algorithm(algo)?, options)?, filename, binary)
}

#[builtin]
fn hash_hmac_file(algo: &[u8], filename: Path, key: &[u8], #[default(false)] binary: bool) -> Throws<OrFalse<Str>> {
    digest_file(Box::new(Hmac::new(cryptographic_algorithm(algo)?, key)), filename, binary)
}

#[builtin]
fn hash_update_file(
    #[php("HashContext")] context: &Object,
    filename: Path,
    #[default(null)] stream_context: Option<&Resource>,
) -> Throws<bool> {
    with_hasher(context, |_| ())?;
    drain_file(filename, stream_context, |piece| with_hasher(context, |hasher| hasher.update(piece)))
}

#[builtin]
fn hash_update_stream(
    #[php("HashContext")] context: &Object,
    stream: &Resource,
    #[default(-1)] length: i64,
) -> Throws<usize> {
    with_hasher(context, |_| ())?;
    drain(&*Stream::of(stream, 2)?, length as usize, |piece| with_hasher(context, |hasher| hasher.update(piece)))
}
