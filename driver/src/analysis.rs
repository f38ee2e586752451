//! Runs `type-check`, for `sengi analyze` and for the warning about missing functions.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use sengi_abi::declaration::Severity;
use sengi_dialects::mir::{Module, Nodes};
use sengi_passes::analysis::world::World;
use sengi_passes::mir::localize_globals::localize_globals;
use sengi_passes::mir::lower_from_ast;
use sengi_passes::mir::type_check::{Fault, Finding, type_check, unknown_classes, unknown_functions};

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
    on_deep_stack(|| {
        let nodes = Nodes::new();
        let mut module = Module::new(&nodes);
        let (world, sources::Loaded { mut diagnostics, .. }) = sources::load(script, options, &mut module)?;
        localize_globals(&mut module, &world);

        diagnostics.retain(|diagnostic| diagnostic.path == script.path || options.is_own(&diagnostic.path));
        for findings in
            contained("type-check", "the program", || type_check(&module, &world))?.chunk_by(|a, b| a.unit == b.unit)
        {
            let unit = findings[0].unit.index();
            let (path, contents) = match Path::new(OsStr::from_bytes(&world.declarations.units[unit].path)) {
                _ if unit == 0 => (&*script.path, script.contents.clone()),
                path if options.is_own(path) => (path, sources::read(path)?),
                _ => continue,
            };
            diagnostics
                .extend(findings.iter().map(|it| Diagnostic::new(located(it, &contents), path, &contents, true)));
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
    let severity = if finding.fault == Fault::UndefinedVariable { Severity::Warning } else { Severity::Fatal };
    lower_from_ast::Diagnostic {
        severity,
        message: finding.message.clone(),
        line: finding.line,
        columns,
        is_phps: false,
    }
}
