//! `include` and its kin, and `eval`: finds the unit that is meant, compiled in or [late](late), and runs it.

mod freshness;
mod history;
pub mod sightings;
mod vigil;

use std::cell::LazyCell;
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;
use sengi_abi::declaration::{Severity, UnitId};
use sengi_abi::module::digest;
use sengi_abi::operator::IncludeKind;

pub use self::freshness::note_write;
pub use self::history::included_files;
pub(crate) use self::history::is_included;
use crate::call::{Receiver, table};
use crate::class::link;
use crate::error::handler::{fatal_at, report_at};
use crate::error::{
    E_COMPILE_ERROR, E_COMPILE_WARNING, E_DEPRECATED, E_WARNING, error, exception, new_exception, throw, value_error,
    warn,
};
use crate::name_table::NameTable;
use crate::process::client::client;
use crate::process::foresight;
use crate::process::invocation::{Script, invocation};
use crate::setting::Setting;
use crate::source::{self, Fetched, Source};
use crate::stack::{self, Location};
use crate::{Class, Global, Raw, Str, Throws, Value, late, output, process, program};

crate::settings! {
    pub INCLUDE_PATH = Setting::new("include_path", ".:").validated(|path| Ok(!path.is_empty()));
}

static UNITS: Global<LazyCell<NameTable<UnitId>>> = Global::new(LazyCell::new(|| {
    let mut table = NameTable::new();
    let units = program::overview().units.iter().zip(0..).filter(|(unit, _)| !unit.is_prelude);
    for (unit, id) in units {
        table.insert(&*unit.path, UnitId(id));
    }
    table
}));

pub(crate) fn prepare() {
    LazyCell::force(&UNITS);
    freshness::compare_always();
}

fn keyword(kind: IncludeKind) -> &'static str {
    ["include", "include_once", "require", "require_once"][kind as usize]
}

pub(crate) fn keyword_of(unit: UnitId) -> &'static str {
    if program::unit(unit).is_eval { "eval" } else { history::latest_kind(unit).map_or("include", keyword) }
}

/// The path from the root, without `.` and `..`. The file system is not asked, since the files may be gone.
/// Nothing climbs out of a [sealed root](program::sealed_root).
pub fn absolute(path: &[u8]) -> Vec<u8> {
    let path = path.strip_prefix(b"file://").unwrap_or(path);
    let base = if path.starts_with(b"/") { Vec::new() } else { sightings::working_folder().unwrap_or_default() };
    let mut parts = Vec::new();
    for part in base.split(|&byte| byte == b'/').chain(path.split(|&byte| byte == b'/')) {
        match part {
            b"" | b"." => {}
            b".." if program::sealed_root().is_some_and(|root| root[1..] == parts.join(&b'/')) => {}
            b".." => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    [b"/", &*parts.join(&b'/')].concat()
}

/// The path of something on the disk, from the root and without links.
pub fn real_path(path: &[u8]) -> Option<Vec<u8>> {
    // Resolving asks about each part in turn. Most paths have no link, and the kernel tells that in one call.
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    match rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
        Ok(_) if path.starts_with(b"/") => Some(absolute(path)),
        Ok(_) => Some(absolute(&[&sightings::working_folder()?, &b"/"[..], path].concat())),
        Err(Errno::NOENT) => None,
        Err(_) => Some(std::fs::canonicalize(OsStr::from_bytes(path)).ok()?.into_os_string().into_vec()),
    }
}

/// The compiled file at a path.
pub fn unit_at(path: &[u8]) -> Option<UnitId> {
    unit_spelled(path).or_else(|| unit_through_links(path))
}

fn unit_spelled(path: &[u8]) -> Option<UnitId> {
    UNITS.get(path).or_else(|| UNITS.get(&*program::through_links(absolute(path)))).copied()
}

fn unit_through_links(path: &[u8]) -> Option<UnitId> {
    UNITS.get(&*real_path(path)?).copied()
}

/// Gives `look` each place where `include` looks for a path, until it answers.
fn search<R>(path: &[u8], mut look: impl FnMut(&[u8]) -> Option<R>) -> Option<R> {
    if [&b"/"[..], b"./", b"../", b"file://"].iter().any(|start| path.starts_with(start)) {
        return look(path);
    }
    let mut look_in = |folder: &[u8]| look(&[folder, b"/", path].concat());
    let folders = INCLUDE_PATH.text();
    let listed = folders.split(|&byte| byte == b':').filter(|folder| !folder.is_empty()).find_map(&mut look_in);
    listed.or_else(|| {
        let current = stack::location().file;
        let beside = current.iter().rposition(|&byte| byte == b'/').map(|end| &current[..end]);
        beside.into_iter().chain([&b"."[..]]).find_map(look_in)
    })
}

fn is_on_disk(path: &[u8]) -> bool {
    std::path::Path::new(OsStr::from_bytes(path)).is_file()
}

/// Whether `include` would find a plain file.
pub(crate) fn exists(path: &[u8]) -> bool {
    search(path, |path| (is_on_disk(path) || unit_at(path).is_some()).then_some(())).is_some()
}

/// What a path leads to, where that is plain without the stream layer.
enum Found {
    /// A compiled file, which may differ on the disk.
    Compiled(UnitId),
    Unchanged(UnitId),
    Late {
        source: Source,
        was_compiled: bool,
    },
}

impl Found {
    fn is_included(&self) -> bool {
        match self {
            &Found::Compiled(unit) | &Found::Unchanged(unit) => history::latest_kind(unit).is_some(),
            Found::Late { source, .. } => is_included(&source.path),
        }
    }

    fn into_unit(self) -> Throws<UnitId> {
        match self {
            Found::Compiled(unit) => compiled_or_changed(unit),
            Found::Unchanged(unit) => Ok(unit),
            Found::Late { source, was_compiled } => late::file(&source.path, &source.contents, was_compiled),
        }
    }
}

fn find_plainly(path: &[u8]) -> Option<Found> {
    if !source::is_plain(path) {
        return None;
    }
    let seen = sightings::current();
    // `Some(None)` ends the search, and leaves it to the stream layer.
    let look = |candidate: &[u8]| {
        // The including file may have come from a URL.
        if crate::bytes::find(candidate, b"://").is_some() {
            return Some(None);
        }
        if let Some(known) = seen.as_ref().and_then(|seen| seen.code_at(candidate)) {
            return known.map(Some);
        }
        if freshness::has_written() {
            return Some(None);
        }
        match unit_spelled(candidate) {
            Some(unit) => Some(Some(Found::Compiled(unit))),
            None => is_on_disk(candidate).then(|| unit_through_links(candidate).map(Found::Compiled)),
        }
    };
    search(path, look).flatten()
}

/// The unit for a file's text: the one that was compiled in if that has the same, and otherwise a late one.
fn unit_for(source: Source) -> Throws<UnitId> {
    let compiled = UNITS.get(&source.path).copied();
    if let Some(unit) = compiled.filter(|&unit| program::unit(unit).digest == digest(&source.contents)) {
        return Ok(unit);
    }
    if freshness::is_foreign(&source.path) {
        let reason = "it lies where the program was compiled, and belongs to another user";
        return compiled.ok_or_else(|| error(format_args!("Cannot include {}: {reason}", source.path)));
    }
    late::file(&source.path, &source.contents, compiled.is_some())
}

pub(crate) fn include(
    path: &Value,
    variables: &Value,
    kind: IncludeKind,
    scope: Option<Class>,
    receiver: Receiver,
) -> Throws<Value> {
    let path = path.to_str()?;
    if path.is_empty() {
        return Err(value_error("Path must not be empty"));
    }
    if path.contains(&0) {
        warn(format_args!("{}(): Filename cannot contain null bytes", keyword(kind)))?;
        return fail(&path, kind);
    }
    let is_once = matches!(kind, IncludeKind::IncludeOnce | IncludeKind::RequireOnce);
    let unit = match find_plainly(&path) {
        Some(found) if is_once && found.is_included() => return Ok(Value::TRUE),
        Some(found) => found.into_unit()?,
        None => match source::fetch(&path, kind, &is_included)? {
            Fetched::Failed => return fail(&path, kind),
            Fetched::Known(_) => return Ok(Value::TRUE),
            Fetched::Source(source) => unit_for(source)?,
            Fetched::Compiled(path) => compiled_or_changed(unit_at(&path).expect("the file was compiled in"))?,
        },
    };
    if history::latest_kind(unit).is_none() {
        foresight::reach(unit);
    }
    history::note(unit, kind);
    run(unit, variables, scope, receiver)
}

/// Runs the script that the command line asks for.
pub(crate) fn run_main(globals: &Value) -> Throws<Value> {
    let unit = match &invocation().script {
        Script::Main => client().map_or(Ok(UnitId(0)), |client| main_file(client.script()))?,
        Script::File(path) => main_file(path)?,
        Script::Code(code) => return run(late::command(&code.into())?, globals, None, Receiver::NONE),
        Script::Input(text) => {
            return run(
                late::file(&(&invocation().arguments[0]).into(), &text.into(), false)?,
                globals,
                None,
                Receiver::NONE,
            );
        }
    };
    foresight::reach(unit);
    history::note(unit, IncludeKind::Require);
    run(unit, globals, None, Receiver::NONE)
}

fn main_file(path: &[u8]) -> Throws<UnitId> {
    if let Some(unit) = unit_at(path) {
        return compiled_or_changed(unit);
    }
    let real = std::fs::canonicalize(OsStr::from_bytes(path)).unwrap_or_else(|_| OsStr::from_bytes(path).into());
    // A program that starts itself again gives its own `$argv[0]`.
    if std::env::current_exe().is_ok_and(|own| own == real) {
        return Ok(UnitId(0));
    }
    let Ok(contents) = std::fs::read(&real) else {
        output::write_error(&[b"Could not open input file: ", path, b"\n"].concat());
        return Err(process::exit(Some(1)));
    };
    unit_for(Source { path: real.into_os_string().into_vec().into(), contents: contents.into() })
}

fn compiled_or_changed(unit: UnitId) -> Throws<UnitId> {
    freshness::text_to_compare(unit).map_or(Ok(unit), unit_for)
}

pub(crate) fn eval(code: &Str, variables: &Value, scope: Option<Class>, receiver: Receiver) -> Throws<Value> {
    run(late::evaluated(code, stack::location())?, variables, scope, receiver)
}

fn fail(path: &Str, kind: IncludeKind) -> Throws<Value> {
    let (keyword, folders, shown) = (keyword(kind), INCLUDE_PATH.text(), path.up_to_nul());
    if matches!(kind, IncludeKind::Require | IncludeKind::RequireOnce) {
        return Err(error(format_args!("Failed opening required '{shown}' (include_path='{folders}')")));
    }
    warn(format_args!("{keyword}(): Failed opening '{shown}' for inclusion (include_path='{folders}')"))
        .map(|()| Value::FALSE)
}

/// Does what PHP does when it compiles a file, and then runs it.
fn run(id: UnitId, variables: &Value, scope: Option<Class>, receiver: Receiver) -> Throws<Value> {
    let (unit, running) = (program::unit(id), late::Running::of(id));
    // A handler only hears of deprecations once the file's declarations exist.
    let postpones = unit.script.is_some() && crate::error::handler::HANDLER.borrow().is_some();
    let declare = || {
        table::declare_all(id);
        foresight::note(&*unit.classes).iter().try_for_each(|&class| link::hoist(class))
    };
    if postpones {
        declare()?;
    }
    for notice in &unit.notices {
        let (message, location) =
            (Raw(&notice.message), Location { file: program::unit_path(id), line: notice.line.into() });
        match notice.severity {
            Severity::Warning => report_at(E_COMPILE_WARNING, &message, location)?,
            Severity::Advice => report_at(E_WARNING, &message, location)?,
            Severity::Deprecation => report_at(E_DEPRECATED, &message, location)?,
            Severity::Fatal => fatal_at(E_COMPILE_ERROR, &message, location),
            Severity::Syntax | Severity::Refusal => {
                let class = if notice.severity == Severity::Syntax { "ParseError" } else { "CompileError" };
                let failure = new_exception(class, &message, 0);
                exception::place(&failure, location);
                return Err(throw(failure));
            }
        }
    }
    if !postpones {
        declare()?;
    }
    let Some(script) = unit.script else { return Ok(Value::FALSE) };
    if let Some(constant) = running.as_ref().and_then(late::Running::constant) {
        return Ok(constant);
    }
    let mut result = Value::NULL;
    for &part in [&script].into_iter().chain(&unit.sequels) {
        result = program::function(part, scope).call_stored(receiver, [variables.clone()])?;
    }
    Ok(result.into_dereferenced())
}

#[cfg(test)]
mod tests {
    #[test]
    fn dots_are_resolved_without_the_file_system() {
        assert_eq!(super::absolute(b"/a/./b/../../../c//d.php"), b"/c/d.php");
    }
}
