//! Fetches what `include` names. `parse_ini_file` reads in the same way.

use sengi_core::source::{Fetched, IsKnown, STREAM_LAYER, Source, StreamLayer};
use sengi_core::{Str, Throws, basedir, include};

use crate::device::user::UserStream;
use crate::wrapper::{self, FOR_COMPILER, FOR_INCLUDE, Opened, Request, STREAM_USE_PATH, registry};
use crate::{Stream, path, settings};

sengi_core::register!(STREAM_LAYER, StreamLayer, StreamLayer { is_plain, fetch });

fn is_plain(path: &[u8]) -> bool {
    let is_url = registry::scheme_of(path).is_some();
    let searches_urls =
        !path.starts_with(b"/") && memchr::memmem::find(&include::INCLUDE_PATH.text(), b"://").is_some();
    registry::has_plain_files() && !basedir::is_in_effect() && !is_url && !searches_urls
}

fn is_compiled(path: &Str) -> bool {
    let is_file = registry::has_plain_files() && registry::scheme_of(path).is_none();
    is_file && include::unit_at(path).is_some() && basedir::allows(path)
}

fn fetch(name: &Str, is_known: Option<IsKnown>) -> Throws<Fetched> {
    // Asking a wrapper twice would show, so `open` does the search unless its result is needed first.
    let is_local = path::candidates(name).all(|path| registry::scheme_of(&path).is_none_or(|it| it == b"file"));
    let resolved = if is_local || is_known.is_some() { path::search_include_path(name)? } else { None };
    let is_known = |path: &Str| is_known.is_some_and(|is_known| is_known(path));
    match resolved.clone() {
        Some(path) if is_known(&path) => return Ok(Fetched::Known(path)),
        Some(path) if is_compiled(&path) => return Ok(Fetched::Compiled(path)),
        _ => {}
    }
    let Some(opened) = open(resolved.as_ref().unwrap_or(name))? else { return Ok(Fetched::Failed) };
    let path = opened.path.clone().or_else(|| opened.stream.url.borrow().clone()).unwrap_or_else(|| name.clone());
    if is_known(&path) {
        return Ok(Fetched::Known(path));
    }
    Ok(read(&opened.stream)?.map_or(Fetched::Failed, |contents| Fetched::Source(Source { path, contents })))
}

pub fn open(name: &Str) -> Throws<Option<Opened>> {
    let request = Request { mode: b"rb", options: STREAM_USE_PATH | FOR_INCLUDE | FOR_COMPILER, context: None };
    let opened = wrapper::open_as(name, request)?;
    if let Some(Opened { stream, .. }) = &opened
        && stream.device_as::<UserStream>().is_some()
    {
        settings::offer_no_read_buffer(stream)?;
    }
    Ok(opened)
}

/// A wrapper that tells a size is not read past it.
pub fn read(stream: &Stream) -> Throws<Option<Str>> {
    let status = if stream.read_filters.is_empty() { stream.device.status()? } else { None };
    let size = status.and_then(|status| usize::try_from(status.field("size")).ok()).filter(|&size| size > 0);
    let mut contents = Str::default();
    let collect = |piece: &[u8]| {
        contents.append(piece);
        Ok(true)
    };
    Ok(stream.drain(size.unwrap_or(usize::MAX), collect)?.map(|_| contents))
}
