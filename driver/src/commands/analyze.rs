//! `sengi analyze`.

use std::io;
use std::path::{Path, PathBuf};

use sengi::{Diagnostic, Extent, Options};
use serde_json::json;

use crate::cli::Flags;
use crate::{Failure, composer, failed, print, script, terminal};

/// The installed Composer project that a file or a folder is in.
fn project_around(path: &Path) -> Option<composer::Project> {
    path.canonicalize().ok()?.ancestors().find_map(|folder| composer::Project::read(folder).ok())
}

fn findings(paths: &[PathBuf], mut options: Options) -> Result<Vec<Diagnostic>, Failure> {
    let project = paths.first().and_then(|path| project_around(path));
    if let Some(project) = &project {
        project.add_files_to(&mut options);
        // No search finds those whose names do not end in `.php`.
        let (programs, _) = project.programs().unwrap_or_default();
        options.code.extend(programs.into_iter().map(|program| program.script));
    }
    let extent = if project.is_some() { Extent::Program } else { Extent::Library };
    match paths {
        [file] if !file.is_dir() && project.is_none() => script(file)?.analyze(&options).map_err(failed),
        _ => sengi::analyze_files(paths, extent, &options).map_err(failed),
    }
}

pub fn analyze(paths: &[PathBuf], as_json: bool, flags: &Flags) -> Result<(), Failure> {
    let diagnostics = findings(paths, flags.options())?;
    let record = |it: &Diagnostic| {
        let severity = if it.is_error { "error" } else { "warning" };
        json!({ "file": it.path.to_string_lossy(), "line": it.line, "severity": severity, "message": it.message })
    };
    match as_json {
        true => print(&format!("{:#}\n", diagnostics.iter().map(record).collect::<serde_json::Value>()))?,
        false => print(&terminal::render(&diagnostics, &io::stdout()))?,
    }
    if diagnostics.iter().any(|diagnostic| diagnostic.is_error) { Err(None) } else { Ok(()) }
}
