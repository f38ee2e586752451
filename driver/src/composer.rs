//! Reads a Composer project: its programs, the code that its autoloader can reach, and its `extra.sengi` settings.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub struct Project {
    pub programs: Vec<PathBuf>,
    pub code: Vec<PathBuf>,
    pub data: Vec<PathBuf>,
}

fn read_json(path: &Path, advice: &str) -> Result<Value, String> {
    let text = fs::read(path).map_err(|error| format!("cannot read {}: {error}; {advice}", path.display()))?;
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text);
    serde_json::from_slice(text)
        .map_err(|error| format!("{} is not valid JSON: {error}; `composer validate` says more", path.display()))
}

/// Composer takes a path, a list of paths, or a map to either.
fn paths(value: &Value, base: &Path) -> Vec<PathBuf> {
    match value {
        Value::String(path) => vec![base.join(path)],
        Value::Array(items) => items.iter().flat_map(|item| paths(item, base)).collect(),
        Value::Object(items) => items.values().flat_map(|item| paths(item, base)).collect(),
        _ => Vec::new(),
    }
}

fn autoloaded(package: &Value, base: &Path) -> Vec<PathBuf> {
    ["psr-4", "psr-0", "classmap", "files"].iter().flat_map(|rule| paths(&package["autoload"][rule], base)).collect()
}

impl Project {
    pub fn read(folder: &Path) -> Result<Project, String> {
        let manifest = read_json(&folder.join("composer.json"), "give the folder of a Composer project")?;
        let vendor = folder.join(manifest["config"]["vendor-dir"].as_str().unwrap_or("vendor"));
        let (autoloader, metadata) = (vendor.join("autoload.php"), vendor.join("composer"));
        if !autoloader.is_file() {
            return Err(format!("{} is missing; run `composer install` first", autoloader.display()));
        }
        let programs = paths(&manifest["bin"], folder);
        if programs.is_empty() {
            return Err("composer.json names no program; list its script under \"bin\"".to_owned());
        }

        let mut code = [vec![autoloader], autoloaded(&manifest, folder)].concat();
        // Only the files: packages of Composer's own live in folders there.
        code.extend(
            fs::read_dir(&metadata).into_iter().flatten().flatten().map(|it| it.path()).filter(|it| it.is_file()),
        );
        code.sort();
        if metadata.join("installed.json").exists() {
            let installed = read_json(&metadata.join("installed.json"), "run `composer install` again")?;
            for package in installed["packages"].as_array().or(installed.as_array()).into_iter().flatten() {
                let by_name = || vendor.join(package["name"].as_str().unwrap_or_default());
                code.extend(autoloaded(
                    package,
                    &package["install-path"].as_str().map_or_else(by_name, |it| metadata.join(it)),
                ));
            }
        }
        Ok(Project { programs, code, data: paths(&manifest["extra"]["sengi"]["embed"], folder) })
    }
}
