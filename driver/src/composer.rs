//! Reads a Composer project: its programs, the code that its autoloader can reach, and its `extra.sengi` settings.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sengi::Options;
use serde_json::Value;

use crate::wildcard;

/// A script under `bin`.
pub struct Program {
    pub script: PathBuf,
    /// What its executable is called.
    pub name: PathBuf,
}

/// A `composer.json`, or a package's entry among the installed ones.
struct Package {
    manifest: Value,
    folder: PathBuf,
}

pub struct Project {
    root: Package,
    vendor: PathBuf,
    installed: Vec<Package>,
    /// Whether the autoloader was made with the rules of `autoload-dev`.
    has_dev: bool,
}

fn read_json(path: &Path, advice: &str) -> Result<Value, String> {
    let text = fs::read(path).map_err(|error| format!("cannot read {}: {error}; {advice}", path.display()))?;
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text);
    serde_json::from_slice(text)
        .map_err(|error| format!("{} is not valid JSON: {error}; `composer validate` says more", path.display()))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Composer takes a path, a list of paths, or a map to either.
fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(items) => items.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

fn vendor_of(manifest: &Value, folder: &Path) -> PathBuf {
    let configured = manifest["config"]["vendor-dir"].as_str().map(str::to_owned);
    let vendor = variable("COMPOSER_VENDOR_DIR").or(configured).unwrap_or_else(|| "vendor".into());
    let in_home = vendor.strip_prefix("~/").or(vendor.strip_prefix("$HOME/"));
    in_home.zip(env::home_dir()).map_or_else(|| folder.join(&vendor), |(rest, home)| home.join(rest))
}

/// Whether a script is PHP's to run, and not the shell's or another interpreter's.
fn is_php(script: &Path, text: &[u8]) -> bool {
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text).trim_ascii_start();
    match text.strip_prefix(b"#!") {
        Some(line) => {
            line.split(|&byte| byte == b'\n').next().is_some_and(|it| it.windows(3).any(|word| word == b"php"))
        }
        None => text.starts_with(b"<?") || script.extension() == Some("php".as_ref()),
    }
}

impl Package {
    /// A rule's paths start from the package, even if they are written with a slash first.
    fn paths(&self, rule: &Value) -> Vec<PathBuf> {
        let expand = |path: &str| match path.trim_start_matches('/') {
            "" => vec![self.folder.clone()],
            path => wildcard::expand(&self.folder, path),
        };
        texts(rule).into_iter().flat_map(expand).collect()
    }

    fn add_code_to(&self, options: &mut Options) {
        let rules = &self.manifest["autoload"];
        for rule in
            [&rules["psr-4"], &rules["psr-0"], &rules["classmap"], &rules["files"], &self.manifest["include-path"]]
        {
            options.code.extend(self.paths(rule));
        }
        options.unlisted.extend(self.paths(&rules["exclude-from-classmap"]));
    }

    /// The names under some keys, such as `require`.
    fn links<'a>(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = String> {
        let maps = kinds.iter().filter_map(|kind| self.manifest[kind].as_object());
        maps.flat_map(|map| map.keys()).map(|name| name.to_lowercase())
    }
}

impl Project {
    pub fn read(folder: &Path) -> Result<Project, String> {
        let name = variable("COMPOSER").unwrap_or_else(|| "composer.json".into());
        let manifest = read_json(&folder.join(name), "give the folder of a Composer project")?;
        let vendor = vendor_of(&manifest, folder);
        let (autoloader, record) = (vendor.join("autoload.php"), vendor.join("composer/installed.json"));
        if !autoloader.is_file() {
            return Err(format!("{} is missing; run `composer install` first", autoloader.display()));
        }
        let record = if record.exists() { read_json(&record, "run `composer install` again")? } else { Value::Null };
        let package = |manifest: &Value| {
            let by_name = || vendor.join(manifest["name"].as_str().unwrap_or_default());
            let folder = manifest["install-path"].as_str().map_or_else(by_name, |it| vendor.join("composer").join(it));
            Package { manifest: manifest.clone(), folder }
        };
        // Composer 1 wrote the bare list.
        let installed =
            record["packages"].as_array().or(record.as_array()).into_iter().flatten().map(package).collect();
        let root = Package { manifest, folder: folder.to_owned() };
        Ok(Project { root, installed, has_dev: record["dev"] == true, vendor })
    }

    /// The programs, and the scripts under `bin` that are not PHP.
    pub fn programs(&self) -> Result<(Vec<Program>, Vec<PathBuf>), String> {
        let (mut programs, mut others) = (Vec::<Program>::new(), Vec::new());
        for script in texts(&self.root.manifest["bin"]).into_iter().map(|path| self.root.folder.join(path)) {
            let text = fs::read(&script).map_err(|error| format!("cannot read {}: {error}", script.display()))?;
            if !is_php(&script, &text) {
                others.push(script);
                continue;
            }
            let name = if script.extension() == Some("php".as_ref()) { script.file_stem() } else { script.file_name() };
            let name = PathBuf::from(name.unwrap_or(OsStr::new("")));
            match programs.iter().find(|earlier| earlier.name == name) {
                Some(earlier) if earlier.script == script => {}
                Some(earlier) => {
                    let (first, second, name) = (earlier.script.display(), script.display(), name.display());
                    return Err(format!("{first} and {second} would both become build/{name}; rename one"));
                }
                None => programs.push(Program { script, name }),
            }
        }
        if programs.is_empty() {
            return Err("composer.json names no PHP program; list its script under \"bin\"".to_owned());
        }
        Ok((programs, others))
    }

    /// Adds the files that the project's programs need.
    pub fn add_files_to(&self, options: &mut Options) {
        options.code.push(self.vendor.join("autoload.php"));
        // Only the files: packages of Composer's own live in folders there.
        options.code.extend(wildcard::expand(&self.vendor, "composer/*.php"));
        self.root.add_code_to(options);
        if self.has_dev {
            // The autoloader runs these at its start.
            options.code.extend(self.root.paths(&self.root.manifest["autoload-dev"]["files"]));
        }
        let own = &self.root.manifest["extra"]["sengi"];
        options.embed.extend(texts(&own["embed"]).into_iter().map(|path| self.root.folder.join(path)));
        options.exclude.extend(self.root.paths(&own["exclude"]));
        for package in self.installed.iter().filter(|package| package.manifest["type"] != "metapackage") {
            package.add_code_to(options);
            options.packages.push(package.folder.clone());
        }
    }

    /// The extensions that are required, and that neither Sengi nor a package provides, each with who requires it.
    pub fn missing_extensions(&self) -> BTreeMap<String, &str> {
        let packages = || [&self.root].into_iter().chain(&self.installed);
        let provided: Vec<_> = packages().flat_map(|package| package.links(&["provide", "replace"])).collect();
        let mut missing = BTreeMap::new();
        for package in packages() {
            for name in package.links(&["require"]).filter(|name| !provided.contains(name)) {
                if name.strip_prefix("ext-").is_some_and(|extension| !sengi::has_extension(extension)) {
                    missing.entry(name).or_insert(package.manifest["name"].as_str().unwrap_or("the project"));
                }
            }
        }
        missing
    }
}
