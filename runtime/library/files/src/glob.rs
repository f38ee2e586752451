//! Finding and matching names by wildcard.

use sengi_core::{Array, OrFalse, Path, Throws, basedir, builtin, constants};

use crate::device::listing::names_in;
use crate::refuse;
use crate::status::{self, Status};
use crate::wildcard::{self, Rules};

constants! {
    const GLOB_ERR: i64 = 4;
    const GLOB_MARK: i64 = 8;
    const GLOB_NOCHECK: i64 = 16;
    const GLOB_NOSORT: i64 = 32;
    const GLOB_BRACE: i64 = 128;
    const GLOB_NOESCAPE: i64 = 4096;
    const GLOB_ONLYDIR: i64 = 1 << 30;
    const GLOB_AVAILABLE_FLAGS: i64 =
        GLOB_ERR | GLOB_MARK | GLOB_NOCHECK | GLOB_NOSORT | GLOB_BRACE | GLOB_NOESCAPE | GLOB_ONLYDIR;
    const FNM_PATHNAME: i64 = Rules::PATHNAME.bits();
    const FNM_NOESCAPE: i64 = Rules::NO_ESCAPE.bits();
    const FNM_PERIOD: i64 = Rules::PERIOD.bits();
    const FNM_CASEFOLD: i64 = Rules::CASE_FOLD.bits();
}

pub const MAX_PATH: usize = 4096;

fn is_directory(path: &[u8]) -> bool {
    status::of_path(path, true).map(Status::kind) == Some(Status::DIRECTORY)
}

/// The paths that match a pattern without braces.
pub fn expand(pattern: &[u8], flags: i64) -> Vec<Vec<u8>> {
    let rules = if flags & GLOB_NOESCAPE == 0 { Rules::PERIOD } else { Rules::PERIOD | Rules::NO_ESCAPE };
    let mut paths = vec![Vec::new()];
    for piece in pattern.split_inclusive(|&byte| byte == b'/') {
        let (part, slash) = piece.split_at(piece.len() - usize::from(piece.ends_with(b"/")));
        if !part.iter().any(|byte| b"*?[\\".contains(byte)) {
            for path in paths.iter_mut() {
                path.extend(piece);
            }
            continue;
        }
        let extend = |directory: Vec<u8>| {
            let names = names_in(if directory.is_empty() { b"." } else { &directory }).unwrap_or_default();
            let matching = names.into_iter().filter(|name| wildcard::matches(part, name, rules));
            matching.map(move |name| [&directory[..], &name, slash].concat())
        };
        paths = paths.into_iter().flat_map(extend).collect();
    }
    paths.retain(|path| status::of_path(path, false).is_some());
    if flags & GLOB_MARK != 0 {
        for path in paths.iter_mut().filter(|path| !path.ends_with(b"/") && is_directory(path)) {
            path.push(b'/');
        }
    }
    if flags & GLOB_NOSORT == 0 {
        paths.sort();
    }
    if paths.is_empty() && flags & GLOB_NOCHECK != 0 {
        paths.push(pattern.to_vec());
    }
    paths
}

#[builtin]
fn glob(pattern: Path, #[default(0)] flags: i64) -> Throws<OrFalse<Array>> {
    if pattern.len() >= MAX_PATH {
        return refuse(format_args!("Pattern exceeds the maximum allowed length of {MAX_PATH} characters"))
            .map(OrFalse);
    }
    if flags & !GLOB_AVAILABLE_FLAGS != 0 {
        return refuse("At least one of the passed flags is invalid or not supported on this platform").map(OrFalse);
    }
    let patterns = if flags & GLOB_BRACE == 0 { vec![pattern.to_vec()] } else { wildcard::expand_braces(&pattern) };
    let paths = patterns.iter().flat_map(|pattern| expand(pattern, flags));
    let (allowed, forbidden): (Vec<_>, Vec<_>) = paths.partition(|path| basedir::allows(path));
    if allowed.is_empty() && !forbidden.is_empty() {
        return Ok(OrFalse::FALSE);
    }
    Ok(OrFalse::some(Array::list(allowed.into_iter().filter(|path| flags & GLOB_ONLYDIR == 0 || is_directory(path)))))
}

#[builtin]
fn fnmatch(pattern: Path, filename: Path, #[default(0)] flags: i64) -> Throws<bool> {
    match [("Filename", filename), ("Pattern", pattern)].into_iter().find(|(_, text)| text.len() >= MAX_PATH) {
        Some((noun, _)) => refuse(format_args!("{noun} exceeds the maximum allowed length of {MAX_PATH} characters")),
        None => Ok(wildcard::matches(&pattern, &filename, Rules::from_bits_truncate(flags))),
    }
}
