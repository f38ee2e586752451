//! Which files have been included, and how. A compiled one goes by its unit, which takes no look at its path.

use std::cell::RefCell;

use sengi_abi::declaration::UnitId;
use sengi_abi::operator::IncludeKind;

use super::UNITS;
use crate::name_table::NameTable;
use crate::{Global, Str, program};

enum File {
    Compiled(UnitId),
    Other(Str),
}

struct History {
    /// In the order of first inclusion.
    files: Vec<File>,
    /// By compiled unit: how it was included last. Late code from its path counts too.
    compiled: Vec<Option<IncludeKind>>,
    /// The same by the id of a late unit.
    late: NameTable<IncludeKind>,
    other_paths: NameTable<()>,
}

static HISTORY: Global<RefCell<History>> = Global::new(RefCell::new(History {
    files: Vec::new(),
    compiled: Vec::new(),
    late: NameTable::new(),
    other_paths: NameTable::new(),
}));

pub(super) fn note(unit: UnitId, kind: IncludeKind) {
    let history = &mut *HISTORY.borrow_mut();
    history.compiled.resize(program::overview().units.len(), None);
    let mut compiled = unit;
    if unit.index() >= history.compiled.len() {
        history.late.insert(unit.index(), kind);
        let path = program::unit_path(unit);
        match UNITS.get(&path) {
            Some(&replaced) => compiled = replaced,
            None if history.other_paths.get(&path).is_some() => return,
            None => {
                history.other_paths.add(&path, ());
                return history.files.push(File::Other(path));
            }
        }
    }
    if history.compiled[compiled.index()].replace(kind).is_none() {
        history.files.push(File::Compiled(compiled));
    }
}

pub(super) fn latest_kind(unit: UnitId) -> Option<IncludeKind> {
    let history = HISTORY.borrow();
    history.compiled.get(unit.index()).copied().unwrap_or_else(|| history.late.get(unit.index()).copied())
}

pub(crate) fn is_included(path: &Str) -> bool {
    match UNITS.get(path) {
        Some(&unit) => latest_kind(unit).is_some(),
        None => HISTORY.borrow().other_paths.get(path).is_some(),
    }
}

pub fn included_files() -> Vec<Str> {
    let path_of = |file: &File| match file {
        File::Compiled(unit) => program::unit_path(*unit),
        File::Other(path) => path.clone(),
    };
    HISTORY.borrow().files.iter().map(path_of).collect()
}
