//! Runs `type-check`, for `sengi analyze` and for the warning about missing functions.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use sengi_abi::declaration::{Severity, UnitDeclaration, UnitId};
use sengi_dialects::mir::{Module, Nodes};
use sengi_passes::analysis::world::World;
use sengi_passes::mir::localize_globals::localize_globals;
use sengi_passes::mir::lower_from_ast;
use sengi_passes::mir::type_check::{Extent, Finding, type_check, unknown_classes, unknown_functions};

use crate::deep_stack::on_deep_stack;
use crate::diagnostic::line_of;
use crate::{Diagnostic, Error, Options, Script, sources};
use sengi_passes::chain::contained;

pub fn missing_functions(module: &Module<'_>, world: &World) -> Vec<String> {
    unknown_functions(module, world)
        .into_iter()
        .map(|finding| finding.subject.to_string())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

pub fn missing_classes(module: &Module<'_>, world: &World, options: &Options) -> Vec<String> {
    let units = world.declarations.units.iter();
    let is_own: Vec<_> = units.map(|unit| options.is_own(OsStr::from_bytes(&unit.path).as_ref())).collect();
    let findings = unknown_classes(module, world, |unit| is_own[unit.index()]);
    findings.iter().map(|finding| finding.subject.to_string()).collect::<BTreeSet<_>>().into_iter().collect()
}

pub fn analyze(script: &Script, options: &Options) -> Result<Vec<Diagnostic>, Error> {
    check(script, options, Extent::Program, |file| {
        (file == script.path || options.is_own(file)).then(|| file.to_owned())
    })
}

/// What is certain to fail in some files, and in the PHP files of some folders, without compiling them. Other code that
/// the options name is only read for what it declares, as is any under a `vendor` in those folders.
pub fn analyze_files(paths: &[PathBuf], extent: Extent, options: &Options) -> Result<Vec<Diagnostic>, Error> {
    let mut roots = Vec::new();
    for path in paths {
        roots.push((path, path.canonicalize().map_err(|source| Error::Unreadable { path: path.clone(), source })?));
    }
    let Some((_, first)) = roots.first() else { return Ok(Vec::new()) };
    let packages: Vec<_> = options.packages.iter().filter_map(|package| package.canonicalize().ok()).collect();
    let shown = |file: &Path| {
        let (given, root, inside) =
            roots.iter().find_map(|(given, root)| Some((given, root, file.strip_prefix(root).ok()?)))?;
        let is_installed = |package: &PathBuf| file.starts_with(package) && !root.starts_with(package);
        if inside.iter().any(|part| part == "vendor") || packages.iter().any(is_installed) {
            return None;
        }
        Some(given.components().chain(inside.components()).filter(|part| *part != Component::CurDir).collect())
    };
    let mut options = options.clone();
    options.code.extend_from_slice(paths);
    // A search skips hidden files, so this empty script stands in for none.
    check(&Script::new(&first.join(".start.php"), ""), &options, extent, shown)
}

/// `shown` gives the name to report a file under, or `None` for one that is not to be checked.
fn check(
    script: &Script,
    options: &Options,
    extent: Extent,
    shown: impl Fn(&Path) -> Option<PathBuf> + Sync,
) -> Result<Vec<Diagnostic>, Error> {
    on_deep_stack(|| {
        let nodes = Nodes::new();
        let mut module = Module::new(&nodes);
        let (world, loaded) = sources::load(script, options, &mut module)?;
        localize_globals(&mut module, &world);

        let units = &world.declarations.units;
        let mut paths: Vec<_> = units.iter().map(|unit| Path::new(OsStr::from_bytes(&unit.path))).collect();
        paths[0] = &script.path;
        let mut diagnostics = Vec::new();
        for mut diagnostic in loaded.diagnostics {
            let Some(name) = shown(&diagnostic.path) else { continue };
            // A build only warns of a file that cannot be included.
            let is_broken =
                |(unit, path): (&UnitDeclaration, &&Path)| unit.script.is_none() && *path == diagnostic.path;
            diagnostic.is_error |= units.iter().zip(&paths).any(is_broken);
            diagnostic.path = name;
            diagnostics.push(diagnostic);
        }

        let names: Vec<_> = paths.iter().map(|path| shown(path)).collect();
        let is_wanted = |unit: UnitId| names[unit.index()].is_some();
        let findings = contained("type-check", "the program", || type_check(&module, &world, extent, is_wanted))?;
        for findings in findings.chunk_by(|one, next| one.unit == next.unit) {
            let unit = findings[0].unit.index();
            let Some(name) = &names[unit] else { continue };
            let contents = if unit == 0 { script.contents.clone() } else { sources::read(paths[unit])? };
            diagnostics
                .extend(findings.iter().map(|it| Diagnostic::new(located(it, &contents), name, &contents, true)));
        }
        Ok(diagnostics)
    })
}

/// Marks the first place on the finding's line where its subject is written.
fn located(finding: &Finding, contents: &[u8]) -> lower_from_ast::Diagnostic {
    let line = String::from_utf8_lossy(line_of(contents, finding.line));
    let subject = finding.subject.to_string();
    let name = subject.rsplit('\\').next().unwrap_or_default();
    let columns =
        line.find(name).map(|start| line[..start].chars().count()).map_or(0..0, |it| it..it + name.chars().count());
    let severity = if finding.fault.is_warning() { Severity::Warning } else { Severity::Fatal };
    lower_from_ast::Diagnostic {
        severity,
        message: finding.message.clone(),
        line: finding.line,
        columns,
        is_phps: false,
    }
}
