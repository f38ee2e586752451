//! The files that are inside the executable. They stand in wherever the disk has nothing under their paths.

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Bound;

use sengi_core::process::lessons;
use sengi_core::{Global, Str, program};

use crate::path;

pub const NO_TEXT: &str = "The file is compiled into this program, which holds its text only with --embed";

#[derive(Clone, Copy)]
pub struct Data {
    /// How many bytes of code come before the contents in the file.
    pub withheld: usize,
    pub contents: &'static [u8],
}

#[derive(Clone, Copy)]
pub enum Embedded {
    /// A compiled file, whose text is not kept.
    Code,
    Data(Data),
    Directory,
}

static FILES: Global<LazyCell<BTreeMap<&'static [u8], Embedded>>> = Global::new(LazyCell::new(|| {
    lessons::note(|_| _ = LazyCell::force(&FILES), &[]);
    let overview = program::overview();
    let links = overview.links.iter().map(|(link, _)| (&**link, Embedded::Directory));
    let code = overview.units.iter().filter(|unit| !unit.is_prelude).map(|unit| (&*unit.path, Embedded::Code));
    let data = overview.files.iter().map(|file| {
        (&*file.path, Embedded::Data(Data { withheld: file.withheld, contents: program::contents_of(file) }))
    });
    links.chain(code).chain(data).collect()
}));

/// Their paths and those of the folders above them. Most questions are about others, and a search of [`FILES`] is slow to say so.
static PATHS: Global<LazyCell<HashSet<&'static [u8]>>> = Global::new(LazyCell::new(|| {
    lessons::note(|_| _ = LazyCell::force(&PATHS), &[]);
    let mut paths = HashSet::from([&b"/"[..]]);
    for &path in FILES.keys() {
        for end in [path.len()].into_iter().chain(memchr::memrchr_iter(b'/', path)) {
            if !paths.insert(&path[..end]) {
                break;
            }
        }
    }
    paths
}));

/// The files that the program has removed from the disk, which must not come back from the executable.
static REMOVED: Global<RefCell<BTreeSet<Vec<u8>>>> = Global::new(RefCell::new(BTreeSet::new()));

/// The path under which the executable would hold a file.
pub fn real_path(path: &[u8]) -> Option<Vec<u8>> {
    path::absolute(path).map(program::through_links)
}

pub fn note_removal(path: &[u8]) {
    if find(path).is_some() {
        REMOVED.borrow_mut().extend(real_path(path));
    }
}

fn is_removed(path: &[u8]) -> bool {
    let removed = REMOVED.borrow();
    let mut ends = memchr::memchr_iter(b'/', path).chain([path.len()]);
    !removed.is_empty() && ends.any(|end| removed.contains(&path[..end]))
}

/// The paths below an absolute one, relative to it.
fn descendants(mut directory: Vec<u8>) -> impl Iterator<Item = &'static [u8]> {
    if !directory.ends_with(b"/") {
        directory.push(b'/');
    }
    let later = FILES.range::<[u8], _>((Bound::Included(&directory[..]), Bound::Unbounded));
    let length = directory.len();
    let below = later.map(|(&path, _)| path).take_while(move |path| path.starts_with(&directory));
    below.filter(|path| !is_removed(path)).map(move |path| &path[length..])
}

pub fn find(path: &[u8]) -> Option<Embedded> {
    let real = real_path(path).filter(|real| PATHS.contains(&real[..]))?;
    match FILES.get(&real[..]) {
        Some(_) if is_removed(&real) || path.ends_with(b"/") => None,
        Some(&file) => Some(file),
        None => descendants(real).next().map(|_| Embedded::Directory),
    }
}

pub fn names_in(directory: &[u8]) -> Vec<Str> {
    let paths = real_path(directory).into_iter().flat_map(descendants);
    let names: BTreeSet<_> = paths.filter_map(|path| path.split(|&byte| byte == b'/').next()).collect();
    names.into_iter().map(Str::new).collect()
}
