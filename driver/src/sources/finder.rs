//! Decides which files go into a program.
//!
//! A constant include path names one file, and one that starts with a constant names every PHP file that fits it.
//! Where a path is computed altogether, the strings in the program that name PHP files are guesses at it. A guess,
//! and a link that a search comes upon, never leads outside the project and the folders that options name.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::OsStr;
use std::fmt::{self, Display, Formatter};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use rustc_hash::FxHashSet;
use sengi_passes::analysis::file_paths::{Constants, FilePaths, Outline, Pattern, SOURCE_EXTENSIONS};
use walkdir::WalkDir;

use super::real_paths::RealPaths;
use crate::{Error, Options};

/// A file that went into a program. Displays as its form, its path and its reason.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ingredient {
    /// Its real path.
    pub path: PathBuf,
    /// How it went in.
    pub form: Form,
    /// Why.
    pub reason: String,
}

/// How a file goes into a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// Compiled, without its text.
    Code,
    /// Byte for byte.
    Data,
}

impl Display for Ingredient {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}\t{}\t{}", self.form, self.path.display(), self.reason)
    }
}

/// A path in some file's code.
struct Use {
    pattern: Pattern,
    file: PathBuf,
    may_be_absent: bool,
}

pub struct Finder<'a> {
    options: &'a Options,
    /// Where a relative path starts, besides the folder of the file that has it.
    include_path: Vec<PathBuf>,
    /// The project, and the folders that options name.
    bounds: Vec<PathBuf>,
    excluded: Vec<PathBuf>,
    unlisted: Vec<PathBuf>,
    packages: Vec<PathBuf>,

    constants: Constants,
    /// Those that depend on constants, which a later file may define.
    open_includes: Vec<Use>,
    mentions: Vec<Use>,
    has_computed_include: bool,
    followed: FxHashSet<(Outline, PathBuf)>,

    real_paths: RealPaths,
    seen: FxHashSet<(PathBuf, Form)>,
    pending: VecDeque<PathBuf>,
    pub ingredients: Vec<Ingredient>,
    pub links: BTreeMap<PathBuf, PathBuf>,
    pub missing: BTreeSet<PathBuf>,
    pub warnings: BTreeSet<String>,
}

fn path_of(bytes: &[u8]) -> &Path {
    OsStr::from_bytes(bytes).as_ref()
}

fn is_php(path: &Path) -> bool {
    SOURCE_EXTENSIONS.iter().any(|extension| path.as_os_str().as_bytes().ends_with(extension.as_bytes()))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn real_paths<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| path.canonicalize().ok()).collect()
}

fn is_below_any(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

/// The nearest folder with a `composer.json`, or else the script's own.
fn project_of(script: &Path) -> &Path {
    script.ancestors().skip(1).find(|folder| folder.join("composer.json").is_file()).unwrap_or(folder_of(script))
}

impl<'a> Finder<'a> {
    /// `script` is a real path.
    pub fn new(script: &Path, options: &'a Options) -> Result<Finder<'a>, Error> {
        let project = project_of(script);
        // The working directory is the program's only if it has to do with the project.
        let is_related = env::current_dir().is_ok_and(|here| here.starts_with(project) || project.starts_with(here));
        let mut include_path = options.include_path();
        include_path.push(".".into());
        include_path.retain(|folder| is_related || !matches!(folder.to_str(), Some("" | ".")));
        let named = include_path.iter().filter(|folder| !matches!(folder.to_str(), Some("" | ".")));
        let mut bounds = real_paths(named.chain(&options.code).chain(&options.embed).chain(&options.packages));
        bounds.push(project.to_owned());

        let mut finder = Finder {
            options,
            include_path,
            bounds,
            excluded: real_paths(&options.exclude),
            unlisted: real_paths(&options.unlisted),
            packages: real_paths(&options.packages),
            constants: Constants::default(),
            open_includes: Vec::new(),
            mentions: Vec::new(),
            has_computed_include: false,
            followed: FxHashSet::default(),
            real_paths: RealPaths::default(),
            seen: FxHashSet::from_iter([(script.to_owned(), Form::Code)]),
            pending: VecDeque::new(),
            ingredients: vec![Ingredient { path: script.to_owned(), form: Form::Code, reason: "the script".into() }],
            links: BTreeMap::new(),
            missing: BTreeSet::new(),
            warnings: BTreeSet::new(),
        };
        finder.add_named(script)?;
        Ok(finder)
    }

    /// Adds what the options name.
    fn add_named(&mut self, script: &Path) -> Result<(), Error> {
        let options = self.options;
        for path in &options.code {
            let reason = format!("named as code: {}", path.display());
            if !path.is_dir() {
                self.add(path, Form::Code, &reason);
            }
            for file in self.search(path).iter().filter(|file| is_php(file)) {
                self.add_unless_unlisted(file, Form::Code, &reason);
            }
        }
        for path in &options.embed {
            let unreadable = |source| Error::Unreadable { path: path.to_owned(), source };
            let files =
                if fs::metadata(path).map_err(unreadable)?.is_dir() { self.search(path) } else { vec![path.clone()] };
            let reason = format!("embedded: {}", path.display());
            for file in &files {
                self.add(file, Form::Data, &reason);
                if is_php(file) {
                    self.add(file, Form::Code, &reason);
                }
            }
        }
        for setting in ["auto_prepend_file", "auto_append_file"] {
            if let Some(path) = options.setting(setting).filter(|path| !path.is_empty()) {
                self.include(path.as_ref(), script, setting, false);
            }
        }
        Ok(())
    }

    /// The next file to compile.
    pub fn next_file(&mut self) -> Option<PathBuf> {
        if self.pending.is_empty() {
            let open = std::mem::take(&mut self.open_includes);
            for include in open.iter() {
                self.follow(include);
            }
            self.open_includes = open;
        }
        if self.pending.is_empty() && self.has_computed_include {
            for mention in std::mem::take(&mut self.mentions) {
                self.guess(&mention);
            }
        }
        self.pending.pop_front()
    }

    /// Takes in what a file's code says of other files.
    pub fn note(&mut self, file: &Path, paths: FilePaths) {
        let may_be_absent = paths.checks_existence || !self.options.is_own(file);
        let in_file = |pattern| Use { pattern, file: file.to_owned(), may_be_absent };
        for (name, value) in paths.constants {
            let values = self.constants.entry(name).or_default();
            if !values.contains(&value) {
                values.push(value);
            }
        }
        for include in paths.included.into_iter().map(in_file) {
            if include.pattern.has_constants() { self.open_includes.push(include) } else { self.follow(&include) }
        }
        for mention in paths.mentioned.into_iter().map(in_file) {
            self.add_package_data(&mention);
            self.mentions.push(mention);
        }
    }

    fn follow(&mut self, include: &Use) {
        let outlines = include.pattern.outlines(&self.constants);
        // Of several possible paths, some may be meant for another layout of the project.
        let may_be_absent = include.may_be_absent || outlines.len() > 1 || include.pattern.has_constants();
        let reason = format!("included by {}", include.file.display());
        for outline in outlines {
            if !self.followed.insert((outline.clone(), folder_of(&include.file).to_owned())) {
                continue;
            }
            if let Some(path) = outline.exact() {
                self.include(path_of(path), &include.file, &reason, may_be_absent);
                continue;
            }
            self.has_computed_include = true;
            let reason = format!("fits a path that is {reason}");
            for file in self.files_fitting(&outline, &include.file).iter().filter(|file| is_php(file)) {
                self.add_unless_unlisted(file, Form::Code, &reason);
            }
        }
    }

    /// Every place where PHP might look for a path. Which one it means depends on where the program is run.
    fn candidates(&self, path: &Path, file: &Path) -> Vec<PathBuf> {
        if path.is_absolute() {
            return vec![path.to_owned()];
        }
        self.include_path.iter().map(PathBuf::as_path).chain([folder_of(file)]).map(|base| base.join(path)).collect()
    }

    fn include(&mut self, path: &Path, file: &Path, reason: &str, may_be_absent: bool) {
        let candidates = self.candidates(path, file);
        for candidate in candidates.iter() {
            self.add(candidate, Form::Code, reason);
        }
        // The program may set an include path or a wrapper of its own, which a relative path or a URL goes through.
        if path.is_absolute() && !may_be_absent && !path.is_file() {
            self.missing.insert(path.to_owned());
        }
    }

    fn files_fitting(&mut self, outline: &Outline, file: &Path) -> Vec<PathBuf> {
        let prefix = outline.prefix();
        let (folder, start) = match prefix.iter().rposition(|&byte| byte == b'/') {
            // `__DIR__ . $rest` goes on inside that folder, not beside it.
            _ if path_of(prefix).is_absolute() && path_of(prefix).is_dir() => (prefix, &b""[..]),
            Some(end) => prefix.split_at(end + 1),
            None => return Vec::new(),
        };
        let mut fitting = Vec::new();
        for folder in self.candidates(path_of(folder), file) {
            let is_too_wide = |real: PathBuf| {
                real.parent().is_none() || self.include_path.iter().any(|base| base.is_absolute() && *base == real)
            };
            if folder.canonicalize().map_or(true, is_too_wide) {
                continue;
            }
            let fits = |found: &PathBuf| {
                let rest = found.as_os_str().as_bytes()[folder.as_os_str().len()..].strip_prefix(start);
                rest.is_some_and(|rest| outline.can_end_with(rest))
            };
            fitting.extend(self.search(&folder).into_iter().filter(fits));
        }
        fitting
    }

    fn guess(&mut self, mention: &Use) {
        let folder = folder_of(&mention.file);
        for outline in mention.pattern.outlines(&self.constants) {
            let Some(path) = outline.exact().map(path_of).filter(|path| is_php(path)) else { continue };
            let mut candidates = self.candidates(path, &mention.file);
            // It may be meant to follow `__DIR__`.
            candidates.extend(path.strip_prefix("/").map(|rest| folder.join(rest)));
            for candidate in candidates {
                if self
                    .real_paths
                    .of_file(&candidate)
                    .is_some_and(|real| real.starts_with(folder) || is_below_any(&real, &self.bounds))
                {
                    let reason = format!("named by a string in {}", mention.file.display());
                    self.add_unless_unlisted(&candidate, Form::Code, &reason);
                }
            }
        }
    }

    /// A package's code may name files of that package by their absolute paths, as with `__DIR__`.
    fn add_package_data(&mut self, mention: &Use) {
        let Some(package) = self.packages.iter().find(|package| mention.file.starts_with(package)).cloned() else {
            return;
        };
        for outline in mention.pattern.outlines(&Constants::default()) {
            let prefix = path_of(outline.prefix());
            let is_whole = outline.exact().is_some() || prefix.is_dir();
            let Ok(named) = (if is_whole { prefix } else { folder_of(prefix) }).canonicalize() else { continue };
            // A folder that has the code itself in it says nothing of which files are meant.
            if !prefix.is_absolute() || !named.starts_with(&package) || mention.file.starts_with(&named) {
                continue;
            }
            let files = match outline.exact() {
                Some(_) if named.is_dir() => self.search(&named),
                Some(_) => vec![named],
                None => self.files_fitting(&outline, &mention.file),
            };
            let reason = format!("named by its package in {}", mention.file.display());
            for file in files.iter().filter(|file| !is_hidden(file)) {
                self.add_unless_unlisted(file, if is_php(file) { Form::Code } else { Form::Data }, &reason);
            }
        }
    }

    /// Every file below a folder, in a fixed order.
    fn search(&mut self, folder: &Path) -> Vec<PathBuf> {
        let Ok(root) = folder.canonicalize() else { return Vec::new() };
        let (mut files, mut visited) = (Vec::new(), FxHashSet::default());
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        let mut entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                // A link to a folder that it lies in is still a way to the files there.
                Err(ref error) if let Some(link) = error.loop_ancestor().and(error.path()) => {
                    self.note_links(link);
                    continue;
                }
                Err(_) => continue,
            };
            let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
            let leads_outside = |real: PathBuf| !real.starts_with(&root) && !is_below_any(&real, &self.bounds);
            let mut is_new = |real: PathBuf| !is_below_any(&real, &self.excluded) && visited.insert(real);
            if entry.path_is_symlink() && path.canonicalize().is_ok_and(leads_outside) {
                self.warnings.insert(format!("{} links to outside the project, and is not followed", path.display()));
            } else if !is_folder {
                files.extend((entry.depth() > 0).then(|| path.to_owned()));
            } else if path.canonicalize().is_ok_and(&mut is_new) {
                continue;
            } else {
                self.note_links(path);
            }
            if is_folder {
                entries.skip_current_dir();
            }
        }
        files
    }

    fn add_unless_unlisted(&mut self, path: &Path, form: Form, reason: &str) {
        if self.unlisted.is_empty()
            || self.real_paths.of_file(path).is_some_and(|real| !is_below_any(&real, &self.unlisted))
        {
            self.add(path, form, reason);
        }
    }

    fn add(&mut self, path: &Path, form: Form, reason: &str) {
        let Some(real) = self.real_paths.of_file(path) else { return };
        if is_below_any(&real, &self.excluded) {
            return;
        }
        if path != real {
            self.note_links(path);
        }
        if self.seen.insert((real.clone(), form)) {
            self.ingredients.push(Ingredient { path: real.clone(), form, reason: reason.to_owned() });
            if form == Form::Code {
                self.pending.push_back(real);
            }
        }
    }

    /// The program will use the same path when the links in it are gone.
    fn note_links(&mut self, path: &Path) {
        let mut reached = PathBuf::new();
        for part in std::path::absolute(path).unwrap_or_default().components() {
            if part == Component::ParentDir {
                reached.pop();
                continue;
            }
            reached.push(part);
            if reached.is_symlink()
                && let Ok(target) = reached.canonicalize()
            {
                self.links.insert(std::mem::replace(&mut reached, target.clone()), target);
            }
        }
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"."))
}

impl Options {
    /// Files under `vendor` or on the include path are other people's, and may well name what they never use.
    pub(crate) fn is_own(&self, file: &Path) -> bool {
        let is_in_library = self.include_path().iter().any(|folder| folder.is_absolute() && file.starts_with(folder));
        !is_in_library && !file.iter().any(|part| part == "vendor")
    }
}
