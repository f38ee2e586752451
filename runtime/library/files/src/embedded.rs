//! The files that are inside the executable, which exist whether or not they are on the disk.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Bound;

use sengi_core::{Global, Str, program};

use crate::path;

#[derive(Clone, Copy)]
pub enum Embedded {
    /// A compiled file, whose text is not kept.
    Code,
    Data(&'static [u8]),
    Directory,
}

static FILES: Global<LazyCell<BTreeMap<&'static [u8], Embedded>>> = Global::new(LazyCell::new(|| {
    let overview = program::overview();
    let code = overview.units.iter().filter(|unit| !unit.is_prelude).map(|unit| (&*unit.path, Embedded::Code));
    code.chain(overview.files.iter().map(|(path, contents)| (&**path, Embedded::Data(contents)))).collect()
}));

/// The paths below an absolute one, relative to it.
fn descendants(mut directory: Vec<u8>) -> impl Iterator<Item = &'static [u8]> {
    if !directory.ends_with(b"/") {
        directory.push(b'/');
    }
    let later = FILES.range::<[u8], _>((Bound::Included(&directory[..]), Bound::Unbounded));
    later.map_while(move |(path, _)| path.strip_prefix(&directory[..]))
}

pub fn find(path: &[u8]) -> Option<Embedded> {
    let absolute = path::absolute(path)?;
    let file = FILES.get(&absolute[..]).copied().filter(|_| !path.ends_with(b"/"));
    file.or_else(|| descendants(absolute).next().map(|_| Embedded::Directory))
}

pub fn names_in(directory: &[u8]) -> Vec<Str> {
    let paths = path::absolute(directory).into_iter().flat_map(descendants);
    let mut names: Vec<Str> = paths.filter_map(|path| path.split(|&byte| byte == b'/').next()).map(Str::new).collect();
    names.dedup();
    names
}
