//! Puts the entries of an archive into a folder, and nowhere else.

use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;

use sengi_core::{Str, Throws, Value, basedir};
use sengi_files::wrapper::registry;
use sengi_files::{Stream, os_path, status};

use crate::call;

const PIECE_SIZE: usize = 64 << 10;

/// The name without empty parts, `.` and `..`. Nothing climbs above where it starts.
pub fn confined(name: &[u8]) -> Vec<u8> {
    let mut parts = Vec::new();
    for part in name.split(|&byte| byte == b'/') {
        match part {
            b"" | b"." => {}
            b".." => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts.join(&b'/')
}

pub struct Destination {
    folder: Str,
    /// Without links. `None` for the URL of a stream wrapper.
    real: Option<PathBuf>,
}

impl Destination {
    /// Makes the folder if it is missing.
    pub fn prepare(folder: &Str) -> Throws<io::Result<Destination>> {
        let folder = folder.strip_prefix(b"file://").map_or_else(|| folder.clone(), Str::new);
        Ok(make_folder(&folder)?.and_then(|()| {
            let is_local = registry::scheme_of(&folder).is_none();
            let real = is_local.then(|| fs::canonicalize(os_path(&folder))).transpose()?;
            Ok(Destination { folder, real })
        }))
    }

    /// Where an entry goes. `None` if a link that is there already would lead it out of the folder.
    pub fn path_of(&self, name: &[u8]) -> Option<Str> {
        let slash: &[u8] = if self.folder.ends_with(b"/") { b"" } else { b"/" };
        let path = Str::concat(&[&self.folder, slash, &confined(name)]);
        let stays = |real| basedir::destination(&path).is_some_and(|target| target.starts_with(real));
        (!name.contains(&0) && self.real.as_ref().is_none_or(stays)).then_some(path)
    }
}

/// Makes a folder with those above it.
pub fn make_folder(path: &[u8]) -> Throws<io::Result<()>> {
    if registry::scheme_of(path).is_some() {
        let is_there = call("is_dir", [path.into()])?.is_truthy()
            || call("mkdir", [path.into(), 0o777.into(), Value::TRUE])?.is_truthy();
        return Ok(if is_there { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) });
    }
    if !basedir::check(path)? {
        return Ok(Err(io::ErrorKind::PermissionDenied.into()));
    }
    status::forget_cached();
    Ok(fs::create_dir_all(os_path(path)))
}

pub fn folder_of(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash.max(1))]
}

pub fn pour(contents: &mut dyn Read, into: &Stream) -> Throws<io::Result<()>> {
    let mut piece = Vec::with_capacity(PIECE_SIZE);
    loop {
        piece.clear();
        let outcome = contents.take(PIECE_SIZE as u64).read_to_end(&mut piece);
        if into.write(&piece)? != Some(piece.len()) {
            return Ok(Err(io::ErrorKind::WriteZero.into()));
        }
        if !matches!(outcome, Ok(PIECE_SIZE)) {
            return Ok(outcome.map(drop));
        }
    }
}
