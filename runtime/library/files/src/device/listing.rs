//! The names in a directory, behind a directory handle.

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};
use std::io;

use rustix::fs::{Dir, Mode, OFlags};
use sengi_core::{Str, Throws};

use super::Device;
use crate::{embedded, os_path};

pub struct Listing {
    kind: &'static str,
    /// Read again on rewinding.
    source: Box<dyn Fn() -> Vec<Str>>,
    /// `None` until the first name is asked for.
    remaining: RefCell<Option<VecDeque<Str>>>,
}

/// The names in a directory, with `.` and `..`, in the system's order. Embedded ones come last.
pub fn names_in(directory: &[u8]) -> io::Result<Vec<Str>> {
    let (on_disk, embedded) = (open(directory), embedded::names_in(directory));
    let mut names = match on_disk {
        Ok(mut entries) => read_names(&mut entries),
        Err(_) if !embedded.is_empty() => vec![".".into(), "..".into()],
        Err(failure) => return Err(failure),
    };
    let present: HashSet<&[u8]> = names.iter().map(Str::as_bytes).collect();
    let missing: Vec<_> = embedded.into_iter().filter(|name| !present.contains(name.as_bytes())).collect();
    names.extend(missing);
    Ok(names)
}

fn open(directory: &[u8]) -> io::Result<Dir> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    Ok(Dir::new(rustix::fs::open(os_path(directory), flags, Mode::empty())?)?)
}

fn read_names(entries: &mut Dir) -> Vec<Str> {
    entries.rewind();
    entries.map_while(Result::ok).map(|entry| entry.file_name().to_bytes().into()).collect()
}

impl Listing {
    pub fn of_names(kind: &'static str, names: Vec<Str>) -> Listing {
        Listing { kind, source: Box::new(move || names.clone()), remaining: None.into() }
    }

    pub fn of_directory(directory: &[u8]) -> io::Result<Listing> {
        if !embedded::names_in(directory).is_empty() {
            return names_in(directory).map(|names| Listing::of_names("dir", names));
        }
        let entries = RefCell::new(open(directory)?);
        Ok(Listing {
            kind: "dir",
            source: Box::new(move || read_names(&mut entries.borrow_mut())),
            remaining: None.into(),
        })
    }

    pub fn next_name(&self) -> Option<Str> {
        self.remaining.borrow_mut().get_or_insert_with(|| (self.source)().into()).pop_front()
    }
}

impl Device for Listing {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, _offset: i64, _whence: i64) -> Throws<Option<i64>> {
        self.remaining.take();
        Ok(Some(0))
    }
}
