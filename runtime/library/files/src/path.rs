//! Taking paths apart, and resolving them.

use std::os::unix::ffi::OsStringExt;
use std::{env, io};

use sengi_core::error::argument_error;
use sengi_core::include::sightings::{self, Sighting, sighting};
use sengi_core::process::rewind;
use sengi_core::setting::Setting;
use sengi_core::{Array, OrFalse, Path, Str, Throws, Value, basedir, builtin, constants, include, settings, stack};

use crate::status::STREAM_URL_STAT_QUIET;
use crate::wrapper::{Wrapper, registry};
use crate::{embedded, reason, refuse, status};

constants! {
    const DIRECTORY_SEPARATOR: &str = "/";
    const PATH_SEPARATOR: &str = ":";
    const PATHINFO_DIRNAME: i64 = 1;
    const PATHINFO_BASENAME: i64 = 2;
    const PATHINFO_EXTENSION: i64 = 4;
    const PATHINFO_FILENAME: i64 = 8;
    const PATHINFO_ALL: i64 = 15;
}

settings! {
    CACHE_SIZE = Setting::new("realpath_cache_size", "4096K").fixed();
    CACHE_LIFE = Setting::new("realpath_cache_ttl", "120").fixed();
}

fn without_final_slashes(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| byte != b'/').map_or(0, |last| last + 1)]
}

pub fn last_part(path: &[u8]) -> &[u8] {
    without_final_slashes(path).rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

fn parent(path: &[u8]) -> &[u8] {
    let trimmed = without_final_slashes(path);
    match without_final_slashes(&trimmed[..trimmed.len() - last_part(path).len()]) {
        [] if path.is_empty() => b"",
        [] if path.starts_with(b"/") => b"/",
        [] => b".",
        parent => parent,
    }
}

/// An absolute path without `.` and `..`, worked out without looking at the disk.
pub fn absolute(path: &[u8]) -> Option<Vec<u8>> {
    (!path.is_empty()).then(|| include::absolute(path))
}

/// The real path of something that exists, on the disk or in the executable.
pub fn resolve(path: &[u8]) -> Option<Str> {
    let on_disk = match sighting(path) {
        Some(Sighting::File(real)) => Some(real),
        Some(Sighting::Absent) => None,
        None => include::real_path(path).map(Str::from),
    };
    on_disk.or_else(|| embedded::find(path).and_then(|_| embedded::real_path(path)).map(Str::from))
}

/// The entries of an include path. The colon of a URL's scheme does not end one.
fn entries(mut folders: &[u8]) -> Vec<&[u8]> {
    let mut entries = Vec::new();
    while !folders.is_empty() {
        let scheme = registry::scheme_of(folders).filter(|scheme| *scheme != b"..").map_or(0, |it| it.len() + 1);
        let length = memchr::memchr(b':', &folders[scheme..]).map_or(folders.len(), |colon| scheme + colon);
        entries.push(&folders[..length]);
        folders = folders.get(length + 1..).unwrap_or_default();
    }
    entries
}

/// Where `include` looks for a name, in order.
pub fn candidates(name: &[u8]) -> impl Iterator<Item = Str> {
    let is_placed =
        registry::scheme_of(name).is_some() || [&b"/"[..], b"./", b"../"].iter().any(|start| name.starts_with(start));
    let inside = |folder: &[u8]| Str::concat(&[folder, b"/", name]);
    let listed = match is_placed {
        true => vec![name.into()],
        false => entries(&include::INCLUDE_PATH.text()).into_iter().map(inside).collect(),
    };
    // Finding the running script takes a walk of the stack, and most searches end before it.
    let beside_script = move || {
        let script = stack::location().file;
        Some(inside(&script[..memchr::memrchr(b'/', &script)?]))
    };
    listed.into_iter().chain((!is_placed).then_some(beside_script).into_iter().filter_map(|beside| beside()))
}

/// Where `include` would find a file.
pub fn search_include_path(name: &[u8]) -> Throws<Option<Str>> {
    let is_url = registry::scheme_of(name).is_some();
    for candidate in candidates(name) {
        let found = match registry::scheme_of(&candidate) {
            None => resolve(&candidate),
            Some(_) => match registry::locate(&candidate)? {
                (Wrapper::Plain, path) => resolve(path),
                _ if is_url => None,
                _ => status::uncached(&candidate, STREAM_URL_STAT_QUIET)?.map(|_| candidate.clone()),
            },
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

#[builtin(pure)]
fn basename(path: &[u8], #[default("")] suffix: &[u8]) -> Str {
    let name = last_part(path);
    name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name).into()
}

#[builtin(frameless, intrinsic = Dirname)]
fn dirname(path: &[u8], #[default(1)] levels: i64) -> Throws<Str> {
    if levels < 1 {
        return Err(argument_error(2, "must be greater than or equal to 1"));
    }
    Ok((0..path.len().min(levels as usize)).fold(path, |path, _| parent(path)).into())
}

#[builtin(pure, returns = "array|string")]
fn pathinfo(path: &[u8], #[default(PATHINFO_ALL)] flags: i64) -> Value {
    let name = last_part(path);
    let dot = name.iter().rposition(|&byte| byte == b'.');
    let parts = [
        (PATHINFO_DIRNAME, "dirname", Some(parent(path)).filter(|parent| !parent.is_empty())),
        (PATHINFO_BASENAME, "basename", Some(name)),
        (PATHINFO_EXTENSION, "extension", dot.map(|dot| &name[dot + 1..])),
        (PATHINFO_FILENAME, "filename", Some(&name[..dot.unwrap_or(name.len())])),
    ];
    let mut wanted =
        parts.into_iter().filter(|(flag, ..)| flags & flag != 0).filter_map(|(_, key, part)| Some((key, part?)));
    match flags {
        PATHINFO_ALL => wanted.collect::<Array>().into(),
        _ => wanted.next().map_or(&[][..], |(_, part)| part).into(),
    }
}

#[builtin(intrinsic = ResolvePath)]
fn realpath(path: Path) -> Throws<OrFalse<Str>> {
    match resolve(if path.is_empty() { b"." } else { &path }) {
        Some(real) if basedir::check(&real)? => Ok(OrFalse::some(real)),
        _ => Ok(OrFalse::FALSE),
    }
}

/// Paths are resolved anew each time, so the cache is always empty.
#[builtin]
fn realpath_cache_get() -> Array {
    Array::new()
}

#[builtin]
fn realpath_cache_size() -> usize {
    realpath_cache_get().len()
}

#[builtin(intrinsic = ResolvePath)]
fn stream_resolve_include_path(filename: Path) -> Throws<OrFalse<Str>> {
    search_include_path(&filename).map(OrFalse)
}

#[builtin]
fn getcwd() -> OrFalse<Vec<u8>> {
    env::current_dir().ok().map(|directory| directory.into_os_string().into_vec()).into()
}

fn or_warn_with_number(result: io::Result<()>) -> Throws<bool> {
    status::forget_cached();
    sightings::note_move();
    match result {
        Ok(()) => Ok(true),
        Err(failure) => refuse(format_args!("{} (errno {})", reason(&failure), failure.raw_os_error().unwrap_or(0))),
    }
}

#[builtin]
fn chdir(directory: Path) -> Throws<bool> {
    Ok(basedir::check(&directory)? && or_warn_with_number(env::set_current_dir(directory.as_std()))?)
}

#[builtin]
fn chroot(directory: Path) -> Throws<bool> {
    rewind::retire();
    or_warn_with_number(std::os::unix::fs::chroot(directory.as_std()).and_then(|()| env::set_current_dir("/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_split_at_their_last_slash() {
        for (path, directory, name) in [("/a//b/", "/a", "b"), ("/a", "/", "a"), ("a", ".", "a"), ("//", "/", "")] {
            assert_eq!((parent(path.as_bytes()), last_part(path.as_bytes())), (directory.as_bytes(), name.as_bytes()));
        }
    }
}
