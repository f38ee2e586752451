//! When the file on disk counts, and when the one that was compiled in.
//!
//! A compiled file that declares functions or classes is the program, and stays as it was unless it is rewritten while
//! the program runs. One that declares none is settings, state or a template, and is always compared with the disk.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use sengi_abi::declaration::UnitId;

use crate::source::Source;
use crate::{Global, process, program};

/// How far the clock that stamps files can lag behind the precise one: a tick of the slowest kernel.
const STAMP_LAG: Duration = Duration::from_millis(10);

static HAS_WRITTEN: Global<Cell<bool>> = Global::new(Cell::new(false));

/// Says that the program is changing something in the file system.
pub fn note_write() {
    HAS_WRITTEN.set(true);
}

pub(super) fn has_written() -> bool {
    HAS_WRITTEN.get()
}

fn os_path(path: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(path))
}

fn has_changed_since_start(file: &Metadata) -> bool {
    let changed = UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32);
    let lag = if has_written() { STAMP_LAG } else { Duration::ZERO };
    process::STARTED.get().is_some_and(|&started| changed + lag > started)
}

/// The text that is on disk for a compiled file, if that is to win where it differs.
pub(super) fn text_to_compare(id: UnitId) -> Option<Source> {
    let unit = program::unit(id);
    let file = fs::metadata(os_path(&unit.path)).ok().filter(Metadata::is_file)?;
    if unit.declares_names && !has_changed_since_start(&file) {
        return None;
    }
    Some(Source { path: program::unit_path(id), contents: fs::read(os_path(&unit.path)).ok()?.into() })
}

/// Whether a file lies where the program was compiled, but is neither the user's nor root's. An executable outlives its
/// sources, and anyone may then be able to put something in their place.
pub(super) fn is_foreign(path: &[u8]) -> bool {
    let root = os_path(&program::unit(UnitId(0)).path).parent();
    let is_of_build = root.is_some_and(|root| os_path(path).starts_with(root)) || super::UNITS.get(path).is_some();
    // SAFETY: the call has no preconditions.
    let trusted = [0, unsafe { libc::geteuid() }];
    is_of_build && fs::metadata(os_path(path)).is_ok_and(|file| !trusted.contains(&file.uid()))
}
