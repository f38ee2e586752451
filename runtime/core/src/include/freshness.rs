//! When the file on disk counts, and when the one that was compiled in.
//!
//! A compiled file that declares functions or classes is the program, and stays as it was unless it is rewritten while
//! the program runs. One that declares none is settings, state or a template, and is always compared with the disk.
//! A site may rewrite its files in any request, so a server compares them all, and remembers those that were the same.

use std::cell::{Cell, RefCell};
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sengi_abi::declaration::UnitId;
use sengi_abi::module::digest;

use crate::process::lessons;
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

pub(super) fn os_path(path: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(path))
}

fn has_changed_since_start(file: &Metadata) -> bool {
    let changed = Stamp::of(file).changed;
    let lag = if has_written() { STAMP_LAG } else { Duration::ZERO };
    process::STARTED.get().is_some_and(|&started| changed + lag > started)
}

/// What changes whenever a file's contents do.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    inode: u64,
    changed: SystemTime,
}

impl Stamp {
    fn of(file: &Metadata) -> Stamp {
        Stamp {
            inode: file.ino(),
            changed: UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32),
        }
    }
}

/// In a server, by unit: the stamp that its file had when it was found to be as it was compiled.
static UNCHANGED: Global<RefCell<Option<Vec<Option<Stamp>>>>> = Global::new(RefCell::new(None));

pub(super) fn compare_always() {
    UNCHANGED.replace(Some(vec![None; program::overview().units.len()]));
}

fn learn_stamp(id: &[u8]) {
    /// Some file systems stamp in whole seconds, and a second write within one would not show.
    const SETTLED: Duration = Duration::from_secs(2);
    let id = UnitId(lessons::number(id));
    let (unit, now) = (program::unit(id), SystemTime::now());
    let Ok(stamp) = fs::metadata(os_path(&unit.path)).map(|file| Stamp::of(&file)) else { return };
    let is_same = || fs::read(os_path(&unit.path)).is_ok_and(|text| digest(&text) == unit.digest);
    if let Some(unchanged) = &mut *UNCHANGED.borrow_mut()
        && stamp.changed + SETTLED < now
        && is_same()
    {
        unchanged[id.index()] = Some(stamp);
    }
}

/// The text that is on disk for a compiled file, if that is to win where it differs.
pub(super) fn text_to_compare(id: UnitId) -> Option<Source> {
    let unit = program::unit(id);
    let file = fs::metadata(os_path(&unit.path)).ok().filter(Metadata::is_file)?;
    if let Some(unchanged) = &*UNCHANGED.borrow() {
        if unchanged[id.index()] == Some(Stamp::of(&file)) {
            return None;
        }
    } else if unit.declares_names && !has_changed_since_start(&file) {
        return None;
    }
    let contents = fs::read(os_path(&unit.path)).ok()?;
    if lessons::are_wanted() && digest(&contents) == unit.digest {
        lessons::note(learn_stamp, &id.0.to_ne_bytes());
    }
    Some(Source { path: program::unit_path(id), contents: contents.into() })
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
