//! The text of a file or URL that `include` names, fetched through the stream layer.
//!
//! Streams are a library's, which the core cannot depend on, so that library registers a [`StreamLayer`].

use std::cell::Cell;

use sengi_abi::operator::IncludeKind;

use crate::{Global, Str, Throws, stack};

pub struct Source {
    /// What was opened, which is the file's `__FILE__` and what `include_once` knows it by.
    pub path: Str,
    pub contents: Str,
}

pub enum Fetched {
    Source(Source),
    /// The caller has no use for the text at this path, so it was not read.
    Known(Str),
    /// It is a plain file that was compiled in, and may be included. It was not read.
    Compiled(Str),
    /// The stream layer has warned. "Failed opening" is for the caller to say.
    Failed,
}

/// Asked of a resolved path and then of the opened one. It says yes to a file that `include_once` has had.
pub type IsKnown<'a> = &'a dyn Fn(&Str) -> bool;

pub struct StreamLayer {
    pub is_plain: fn(&[u8]) -> bool,
    pub fetch: fn(&Str, Option<IsKnown>) -> Throws<Fetched>,
}

crate::table! {
    pub static STREAM_LAYER: StreamLayer;
}

fn layer() -> Option<&'static StreamLayer> {
    crate::registry::present(&STREAM_LAYER).next()
}

/// The keyword of the innermost `include` that is fetching.
static KEYWORD: Global<Cell<Option<&'static str>>> = Global::new(Cell::new(None));

/// Whether only the file system has a say in a path: it is no URL, none is on the include path, `file://` has not been
/// replaced and `open_basedir` is not set. A compiled file may then be run without a [`fetch`].
pub fn is_plain(path: &[u8]) -> bool {
    layer().is_none_or(|layer| (layer.is_plain)(path))
}

/// Looks along the include path, opens and reads, with PHP's warnings and in its order of calls to a wrapper.
///
/// Only `include_once` and `require_once` ask `is_known`.
pub fn fetch(path: &Str, kind: IncludeKind, is_known: IsKnown) -> Throws<Fetched> {
    let Some(layer) = layer() else { return Ok(Fetched::Failed) };
    let (keyword, is_known) = match kind {
        IncludeKind::Include => ("include", None),
        IncludeKind::Require => ("require", None),
        IncludeKind::IncludeOnce => ("include_once", Some(is_known)),
        IncludeKind::RequireOnce => ("require_once", Some(is_known)),
    };
    let outer = KEYWORD.replace(Some(keyword));
    let fetched = (layer.fetch)(path, is_known);
    KEYWORD.set(outer);
    fetched
}

/// The name for a warning to start with, unless it comes from a built-in that a wrapper has called.
pub(crate) fn running_keyword() -> Option<&'static str> {
    let keyword = KEYWORD.get()?;
    let is_in_builtin = stack::visible_frames().next().is_some_and(|frame| frame.definition().is_internal());
    (!is_in_builtin).then_some(keyword)
}
