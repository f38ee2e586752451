//! What a server's worker has seen at the paths of PHP files, so that it need not ask the disk in every request.
//!
//! Sightings are [`lessons`]. They are relied on only while the [`Vigil`] has no news, and it is asked again in each request
//! and each millisecond, so an edit counts at once. Any change drops them all.

use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::time::{Duration, Instant};

use sengi_abi::declaration::UnitId;
use sengi_abi::module::digest;
use sengi_abi::program::{decode, encode};

use super::freshness::{has_written, is_foreign, os_path};
use super::vigil::{News, Step, Vigil};
use super::{Found, unit_at};
use crate::name_table::NameTable;
use crate::process::lessons;
use crate::process::rewind;
use crate::source::Source;
use crate::{Global, Str, program};

/// Each may take one of the user's watches.
const MOST_SIGHTINGS: usize = 8192;
const LONGEST_TEXT: usize = 1 << 20;
/// Nothing reports a new mount. This is how long PHP keeps a resolved path.
const LIFE: Duration = Duration::from_secs(120);

/// A request includes hundreds of files, and asking costs more than the rest of that. No other process gets much done in this time.
const PAUSE: Duration = Duration::from_millis(1);

#[derive(Clone)]
pub enum Sighting {
    Absent,
    /// With its real path.
    File(Str),
}

/// What `include` gets from a path.
#[derive(Clone)]
enum Code {
    Nothing,
    Compiled(UnitId),
    Text { path: Str, contents: Str, was_compiled: bool },
}

struct Memory {
    vigil: Vigil,
    sightings: NameTable<Sighting>,
    code: NameTable<Code>,
    /// The paths that could not be learned.
    declined: NameTable<()>,
    since: Instant,
    /// News is read once, and the request that read it is rewound.
    is_outdated: &'static Cell<bool>,
}

static MEMORY: Global<RefCell<Option<Memory>>> = Global::new(RefCell::new(None));
static HAS_NOTED_OUTDATED: Global<Cell<bool>> = Global::new(Cell::new(false));
/// When this request last heard that there is no news.
static ASKED: Global<Cell<Option<Instant>>> = Global::new(Cell::new(None));
static WORKING_FOLDER: Global<RefCell<Option<Vec<u8>>>> = Global::new(RefCell::new(None));

/// A worker that the system gives no means to watch has no sightings.
pub(crate) fn start() {
    let memory = || -> io::Result<Memory> {
        let (sightings, code, declined) = Default::default();
        Ok(Memory {
            vigil: Vigil::new()?,
            sightings,
            code,
            declined,
            since: Instant::now(),
            is_outdated: rewind::lasting_flag()?,
        })
    };
    MEMORY.replace(memory().ok());
}

/// Says that the program is changing its working folder.
pub fn note_move() {
    WORKING_FOLDER.take();
}

/// A server asks the system once in each request.
pub(super) fn working_folder() -> Option<Vec<u8>> {
    if let Some(known) = &*WORKING_FOLDER.borrow() {
        return Some(known.clone());
    }
    let current = std::env::current_dir().ok()?.into_os_string().into_vec();
    if lessons::are_wanted() {
        WORKING_FOLDER.replace(Some(current.clone()));
    }
    Some(current)
}

/// Proof that the sightings held a moment ago.
pub(super) struct Current(());

pub(super) fn current() -> Option<Current> {
    // A forked child shares the reports with its parent, and another user may see other files.
    if !lessons::are_wanted() || rewind::is_retired() || HAS_NOTED_OUTDATED.get() {
        return None;
    }
    let (memory, now) = (MEMORY.borrow(), Instant::now());
    let memory = memory.as_ref()?;
    if !has_written() && ASKED.get().is_some_and(|asked| now - asked < PAUSE) {
        return Some(Current(()));
    }
    let changed = match memory.vigil.news() {
        News::Nothing if !memory.is_outdated.get() && now - memory.since < LIFE => {
            ASKED.set(Some(now));
            return Some(Current(()));
        }
        News::Changed(step) => Some(step),
        News::Nothing | News::Unknown => None,
    };
    memory.is_outdated.set(true);
    HAS_NOTED_OUTDATED.set(true);
    lessons::note(forget, &encode(&changed));
    None
}

fn forget(changed: &[u8]) {
    let mut memory = MEMORY.borrow_mut();
    let Some(memory) = memory.as_mut() else { return };
    if memory.since.elapsed() >= LIFE {
        memory.vigil.restless.clear();
        memory.since = Instant::now();
    }
    memory.vigil.restless.extend(decode::<Option<Step>>(changed));
    memory.vigil.rely_on_nothing();
    memory.vigil.news();
    (memory.sightings, memory.code, memory.declined) = Default::default();
    memory.is_outdated.set(false);
}

/// What is at a path, if it is that of a PHP file and has been seen. Other files come and go too often.
pub fn sighting(path: &[u8]) -> Option<Sighting> {
    if !path.ends_with(b".php") {
        return None;
    }
    current()?.look_up(path, |memory| &memory.sightings, learn_sighting)
}

impl Current {
    /// What `include` finds at a path, if that is known. The inner `None` sends it on to the next.
    pub(super) fn code_at(&self, path: &[u8]) -> Option<Option<Found>> {
        Some(match self.look_up(path, |memory| &memory.code, learn_code)? {
            Code::Nothing => None,
            Code::Compiled(unit) => Some(Found::Unchanged(unit)),
            Code::Text { path, contents, was_compiled } => {
                Some(Found::Late { source: Source { path, contents }, was_compiled })
            }
        })
    }

    fn look_up<T: Clone>(&self, path: &[u8], table: fn(&Memory) -> &NameTable<T>, learn: lessons::Learn) -> Option<T> {
        let joined;
        let mut absolute = path;
        if !path.starts_with(b"/") {
            joined = [&working_folder()?, &b"/"[..], path].concat();
            absolute = &joined;
        }
        let memory = MEMORY.borrow();
        let memory = memory.as_ref()?;
        let known = table(memory).get(absolute).cloned();
        if known.is_none()
            && table(memory).items().len() + memory.declined.items().len() < MOST_SIGHTINGS
            && memory.declined.get(absolute).is_none()
        {
            lessons::note(learn, absolute);
        }
        known
    }
}

fn learn_sighting(path: &[u8]) {
    learn(path, |memory| &mut memory.sightings, sight);
}

fn learn_code(path: &[u8]) {
    learn(path, |memory| &mut memory.code, read_code);
}

fn learn<T>(
    path: &[u8],
    table: fn(&mut Memory) -> &mut NameTable<T>,
    find_out: fn(&mut Vigil, &[u8]) -> io::Result<T>,
) {
    let mut memory = MEMORY.borrow_mut();
    let Some(memory) = memory.as_mut() else { return };
    if table(memory).get(path).is_some() {
        return;
    }
    match find_out(&mut memory.vigil, path) {
        Ok(found) => table(memory).add(path, found),
        Err(_) => memory.declined.insert(path, ()),
    }
}

fn sight(vigil: &mut Vigil, path: &[u8]) -> io::Result<Sighting> {
    // `Path` would drop such an ending, which only a folder may have.
    if path.ends_with(b"/") || path.ends_with(b"/.") {
        return Err(ErrorKind::IsADirectory.into());
    }
    match vigil.follow(os_path(path))? {
        None => Ok(Sighting::Absent),
        Some((real, kind)) if kind.is_file() => Ok(Sighting::File(real.as_os_str().as_bytes().into())),
        Some(_) => Err(ErrorKind::Unsupported.into()),
    }
}

/// Only the plain cases are learned: the others get their warnings in each request.
fn read_code(vigil: &mut Vigil, path: &[u8]) -> io::Result<Code> {
    let compiled = unit_at(path).map(|id| (id, program::unit_path(id)));
    let real = match (sight(vigil, path)?, &compiled) {
        (Sighting::Absent, None) => return Ok(Code::Nothing),
        (Sighting::Absent, Some((id, own))) if matches!(sight(vigil, own)?, Sighting::Absent) => {
            return Ok(Code::Compiled(*id));
        }
        (Sighting::File(real), None) => real,
        (Sighting::File(real), Some((_, own))) if real == *own => real,
        _ => return Err(ErrorKind::Unsupported.into()),
    };
    let contents = vigil.read(os_path(&real))?;
    match compiled {
        Some((id, _)) if program::unit(id).digest == digest(&contents) => Ok(Code::Compiled(id)),
        _ if contents.len() > LONGEST_TEXT || is_foreign(&real) => Err(ErrorKind::Unsupported.into()),
        _ => Ok(Code::Text { path: real, contents: contents.into(), was_compiled: compiled.is_some() }),
    }
}
