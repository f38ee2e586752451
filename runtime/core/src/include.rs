//! `include` and its kin, over the files that were compiled in.

use std::cell::{LazyCell, RefCell};
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use sengi_abi::declaration::{Severity, UnitId};
use sengi_abi::operator::IncludeKind;

use crate::call::{Receiver, table};
use crate::class::link;
use crate::error::handler::{fatal_at, report_at};
use crate::error::{
    E_COMPILE_ERROR, E_COMPILE_WARNING, E_DEPRECATED, error, exception, new_exception, throw, value_error, warn,
};
use crate::name_table::NameTable;
use crate::setting::Setting;
use crate::stack::{self, Location};
use crate::{Class, Global, Raw, Str, Throws, Value, program};

crate::settings! {
    pub INCLUDE_PATH = Setting::new("include_path", ".:").validated(|path| Ok(!path.is_empty()));
}

static UNITS: Global<LazyCell<NameTable<UnitId>>> = Global::new(LazyCell::new(|| {
    let mut table = NameTable::new();
    let units = program::overview().units.iter().zip(0..).filter(|(unit, _)| !unit.is_prelude);
    units.for_each(|(unit, id)| table.insert(&*unit.path, UnitId(id)));
    table
}));

/// By unit id, in the order of first inclusion, with how each was included last.
static INCLUDED: Global<RefCell<NameTable<(UnitId, IncludeKind)>>> = Global::new(RefCell::new(NameTable::new()));

pub fn included_files() -> Vec<Str> {
    INCLUDED.borrow().items().iter().map(|&(unit, _)| program::unit_path(unit)).collect()
}

fn keyword(kind: IncludeKind) -> &'static str {
    ["include", "include_once", "require", "require_once"][kind as usize]
}

pub(crate) fn keyword_of(unit: UnitId) -> &'static str {
    INCLUDED.borrow().get(unit.index()).map_or("include", |&(_, kind)| keyword(kind))
}

/// The path from the root, without `.` and `..`. The file system is not asked, since the files may be gone.
pub fn absolute(path: &[u8]) -> Vec<u8> {
    let path = path.strip_prefix(b"file://").unwrap_or(path);
    let base = if path.starts_with(b"/") {
        Vec::new()
    } else {
        std::env::current_dir().unwrap_or_default().into_os_string().into_vec()
    };
    let mut parts = Vec::new();
    for part in base.split(|&byte| byte == b'/').chain(path.split(|&byte| byte == b'/')) {
        match part {
            b"" | b"." => {}
            b".." => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    [b"/", &*parts.join(&b'/')].concat()
}

/// The compiled file at a path.
pub fn unit_at(path: &[u8]) -> Option<UnitId> {
    let through_links = || UNITS.get(std::fs::canonicalize(OsStr::from_bytes(path)).ok()?.as_os_str().as_bytes());
    UNITS.get(&*absolute(path)).or_else(through_links).copied()
}

/// Where `include` looks for a path, in order.
pub fn candidates(path: &[u8]) -> Vec<Vec<u8>> {
    if [&b"/"[..], b"./", b"../", b"file://"].iter().any(|start| path.starts_with(start)) {
        return vec![path.to_vec()];
    }
    let (folders, current) = (INCLUDE_PATH.text(), stack::location().file);
    let beside = current.iter().rposition(|&byte| byte == b'/').map(|end| &current[..end]);
    let folders =
        folders.split(|&byte| byte == b':').filter(|folder| !folder.is_empty()).chain(beside).chain([&b"."[..]]);
    folders.map(|folder| [folder, b"/", path].concat()).collect()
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
    for candidate in candidates(&path).into_iter().filter(|_| !path.contains(&0)) {
        match unit_at(&candidate) {
            Some(unit)
                if matches!(kind, IncludeKind::IncludeOnce | IncludeKind::RequireOnce)
                    && INCLUDED.borrow().get(unit.index()).is_some() =>
            {
                return Ok(Value::TRUE);
            }
            Some(unit) => return run(unit, variables, kind, scope, receiver),
            None if std::path::Path::new(OsStr::from_bytes(&candidate)).is_file() => {
                let file = absolute(&candidate);
                return Err(error(format_args!(
                    "Cannot include {0}: it was not compiled in. Compile with --embed {0}",
                    Raw(&file)
                )));
            }
            None => {}
        }
    }
    let (keyword, folders, shown) = (keyword(kind), INCLUDE_PATH.text(), path.up_to_nul());
    match path.contains(&0) {
        true => warn(format_args!("{keyword}(): Filename cannot contain null bytes"))?,
        false => warn(format_args!("{keyword}({path}): Failed to open stream: No such file or directory"))?,
    }
    if matches!(kind, IncludeKind::Require | IncludeKind::RequireOnce) {
        return Err(error(format_args!("Failed opening required '{shown}' (include_path='{folders}')")));
    }
    warn(format_args!("{keyword}(): Failed opening '{shown}' for inclusion (include_path='{folders}')"))
        .map(|()| Value::FALSE)
}

/// Does what PHP does when it compiles a file, and then runs it.
pub(crate) fn run(
    id: UnitId,
    variables: &Value,
    kind: IncludeKind,
    scope: Option<Class>,
    receiver: Receiver,
) -> Throws<Value> {
    let unit = program::unit(id);
    INCLUDED.borrow_mut().insert(id.index(), (id, kind));
    // A handler only hears of deprecations once the file's declarations exist.
    let postpones = unit.script.is_some() && crate::error::handler::HANDLER.borrow().is_some();
    let declare = || {
        unit.functions.iter().for_each(|&function| table::declare(function));
        unit.classes.iter().try_for_each(|&class| link::hoist(class))
    };
    if postpones {
        declare()?;
    }
    for notice in &unit.notices {
        let (message, location) =
            (Raw(&notice.message), Location { file: program::unit_path(id), line: notice.line.into() });
        match notice.severity {
            Severity::Warning => report_at(E_COMPILE_WARNING, &message, location)?,
            Severity::Deprecation => report_at(E_DEPRECATED, &message, location)?,
            Severity::Fatal => fatal_at(E_COMPILE_ERROR, &message, location),
            Severity::Syntax => {
                let failure = new_exception("ParseError", &message, 0);
                exception::place(&failure, location);
                return Err(throw(failure));
            }
        }
    }
    if !postpones {
        declare()?;
    }
    let Some(script) = unit.script else { return Ok(Value::FALSE) };
    program::function(script, scope).call_stored(receiver, [variables.clone()]).map(Value::into_dereferenced)
}

#[cfg(test)]
mod tests {
    #[test]
    fn dots_are_resolved_without_the_file_system() {
        assert_eq!(super::absolute(b"/a/./b/../../../c//d.php"), b"/c/d.php");
    }
}
