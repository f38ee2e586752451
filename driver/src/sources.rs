//! Finds the files of a program, starting from its script, and lowers each as it is found.
//!
//! A constant include path names one file. One that only starts with a constant brings in the folder that it starts
//! with. Where a path is computed altogether, every string in the program that names a PHP file is taken to be meant.

use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use sengi_abi::literal::Bytes;
use sengi_dialects::mir::{Declarations, Module};
use sengi_passes::analysis::dependencies::{Dependencies, IncludePath, SOURCE_EXTENSIONS, Scanner};
use sengi_passes::mir::lower_from_ast::{SourceFile, lower_from_ast};

use crate::fault::contained;
use crate::{Diagnostic, Error, LIBRARY, Options, Script};

#[derive(Default)]
pub struct Loaded {
    pub script_name: Bytes,
    pub diagnostics: Vec<Diagnostic>,
    pub paths: Vec<PathBuf>,
    /// The data files: absolute path and contents.
    pub files: Vec<(Bytes, Bytes)>,
}

pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    const LARGEST: u64 = 1 << 30;
    let mut contents = Vec::new();
    // A device or a pipe tells no size, and may never end.
    let size = fs::File::open(path).and_then(|file| match file.metadata()?.len() {
        size if size > LARGEST => Ok(size),
        _ => Ok(file.take(LARGEST + 1).read_to_end(&mut contents)? as u64),
    });
    match size.map_err(|source| Error::Unreadable { path: path.to_owned(), source })? {
        0..=LARGEST => Ok(contents),
        _ => Err(Error::TooLarge { what: path.display().to_string(), gibibytes: 1 }),
    }
}

fn bytes(path: &Path) -> Bytes {
    path.as_os_str().as_bytes().into()
}

fn is_php(path: &Path) -> bool {
    SOURCE_EXTENSIONS.iter().any(|extension| path.as_os_str().as_bytes().ends_with(extension.as_bytes()))
}

/// Every file below a folder, in a fixed order.
fn files_in(folder: &Path, seen: &mut FxHashSet<PathBuf>) -> Vec<PathBuf> {
    if !folder.canonicalize().is_ok_and(|real| seen.insert(real)) {
        return Vec::new();
    }
    let entries: BTreeSet<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    let visible =
        entries.into_iter().filter(|path| !path.file_name().is_some_and(|name| name.as_bytes().starts_with(b".")));
    visible.flat_map(|path| if path.is_dir() { files_in(&path, seen) } else { vec![path] }).collect()
}

pub fn include_path(options: &Options) -> Vec<PathBuf> {
    let setting = options.settings.iter().rfind(|(name, _)| name == "include_path");
    setting.map_or(".", |(_, value)| value).split(':').map(PathBuf::from).collect()
}

fn has_short_open_tag(options: &Options) -> bool {
    let Some((_, value)) = options.settings.iter().rfind(|(name, _)| name == "short_open_tag") else { return true };
    ["on", "yes", "true"].contains(&&*value.to_lowercase()) || value.parse().is_ok_and(|number: i64| number != 0)
}

pub fn load(
    script: &Script,
    options: &Options,
    declarations: &mut Declarations,
    module: &mut Module<'_>,
) -> Result<Loaded, Error> {
    let mut loader = Loader {
        declarations,
        module,
        include_path: include_path(options),
        short_open_tag: has_short_open_tag(options),
        loaded: Loaded { script_name: bytes(&script.path), ..Loaded::default() },
        seen: FxHashSet::default(),
        pending: VecDeque::new(),
        prelude: (0..LIBRARY.manifest.prelude.len()).filter(|&index| LIBRARY.manifest.prelude[index].always).collect(),
        mentioned: Vec::new(),
        includes_unknown: false,
    };
    let real = script
        .path
        .canonicalize()
        .or_else(|_| std::path::absolute(&script.path))
        .unwrap_or_else(|_| script.path.clone());
    loader.seen.insert(real.clone());
    loader.lower(&real, &script.path, &script.contents)?;
    for folder in &options.code {
        let files = if folder.is_dir() { files_in(folder, &mut FxHashSet::default()) } else { vec![folder.clone()] };
        files.iter().filter(|file| is_php(file)).for_each(|file| loader.add(file));
    }
    options.embed.iter().try_for_each(|path| loader.embed(path))?;
    while let Some(path) = loader.next_file() {
        loader.lower(&path, &path, &read(&path)?)?;
    }
    loader.lower_prelude();
    Ok(loader.loaded)
}

struct Loader<'a, 'm> {
    declarations: &'a mut Declarations,
    module: &'a mut Module<'m>,
    include_path: Vec<PathBuf>,
    short_open_tag: bool,
    loaded: Loaded,
    /// Files and folders, by real path.
    seen: FxHashSet<PathBuf>,
    pending: VecDeque<PathBuf>,
    prelude: BTreeSet<usize>,
    /// The strings that name PHP files, each with the folder of the file that it is in.
    mentioned: Vec<(Bytes, PathBuf)>,
    includes_unknown: bool,
}

impl Loader<'_, '_> {
    fn next_file(&mut self) -> Option<PathBuf> {
        if self.pending.is_empty() && self.includes_unknown {
            for (text, folder) in std::mem::take(&mut self.mentioned) {
                self.include(&text, &folder);
                self.add(&folder.join(OsStr::from_bytes(text.strip_prefix(b"/").unwrap_or(&text))));
            }
        }
        self.pending.pop_front()
    }

    fn add(&mut self, path: &Path) {
        if let Some(real) = path.canonicalize().ok().filter(|real| real.is_file() && self.seen.insert(real.clone())) {
            self.pending.push_back(real);
        }
    }

    fn embed(&mut self, path: &Path) -> Result<(), Error> {
        let real = path.canonicalize().map_err(|source| Error::Unreadable { path: path.to_owned(), source })?;
        for file in if real.is_dir() { files_in(&real, &mut FxHashSet::default()) } else { vec![real] } {
            if is_php(&file) {
                self.add(&file);
            } else {
                self.loaded.files.push((bytes(&file), read(&file)?.into()));
                self.loaded.paths.push(file);
            }
        }
        Ok(())
    }

    /// Every place where PHP might look for a path. Which one it means depends on where the program is run.
    fn candidates(&self, path: &[u8], folder: &Path) -> Vec<PathBuf> {
        let path = Path::new(OsStr::from_bytes(path));
        self.include_path
            .iter()
            .map(PathBuf::as_path)
            .chain([folder, Path::new(".")])
            .map(|base| base.join(path))
            .collect()
    }

    fn include(&mut self, path: &[u8], folder: &Path) {
        self.candidates(path, folder).iter().for_each(|candidate| self.add(candidate));
    }

    fn include_under(&mut self, prefix: &[u8], folder: &Path) {
        let is_too_wide = |this: &Self, path: &Path| {
            path.parent().is_none() || this.include_path.iter().any(|base| base.is_absolute() && base == path)
        };
        let start = prefix.iter().rposition(|&byte| byte == b'/').map_or(&[][..], |end| &prefix[..=end]);
        for (whole, start) in self.candidates(prefix, folder).into_iter().zip(self.candidates(start, folder)) {
            let below = if whole.is_dir() { &whole } else { &start };
            if (prefix.contains(&b'/') || whole.is_dir()) && !is_too_wide(self, below) {
                let fits = |file: &PathBuf| is_php(file) && bytes(file).starts_with(&bytes(&whole));
                files_in(below, &mut FxHashSet::default()).into_iter().filter(fits).for_each(|file| self.add(&file));
            }
        }
        self.includes_unknown = true;
    }

    fn lower(&mut self, path: &Path, shown: &Path, contents: &[u8]) -> Result<(), Error> {
        let is_first = self.loaded.paths.is_empty();
        let file = SourceFile {
            path: bytes(path),
            contents: contents.into(),
            is_prelude: false,
            short_open_tag: self.short_open_tag,
        };
        let (diagnostics, found) = contained("lower-from-ast", &shown.to_string_lossy(), || self.lower_unit(&file))?;
        // What PHP would only warn of in another file is for the program to say, if it gets there.
        let worth_saying = diagnostics.into_iter().filter(|it| is_first || it.is_error() || !it.is_phps);
        self.loaded.diagnostics.extend(worth_saying.map(|it| Diagnostic::new(it, shown, contents, is_first)));
        self.loaded.paths.push(path.to_owned());

        let folder = path.parent().unwrap_or(path);
        for include in found.includes {
            match include {
                IncludePath::Exact(path) => self.include(&path, folder),
                IncludePath::Prefix(prefix) => self.include_under(&prefix, folder),
            }
        }
        self.includes_unknown |= found.includes_unknown;
        self.mentioned.extend(found.php_paths.into_iter().map(|text| (text, folder.to_owned())));
        Ok(())
    }

    fn lower_prelude(&mut self) {
        let mut lowered = BTreeSet::new();
        while let Some(&index) = self.prelude.difference(&lowered).next() {
            let file = &LIBRARY.manifest.prelude[index];
            let (diagnostics, _) = self.lower_unit(&SourceFile {
                path: file.name.clone(),
                contents: file.source.clone(),
                is_prelude: true,
                short_open_tag: false,
            });
            let path = Path::new(OsStr::from_bytes(&file.name));
            self.loaded.diagnostics.extend(
                diagnostics
                    .into_iter()
                    .filter(|it| it.is_error())
                    .map(|it| Diagnostic::new(it, path, &file.source, true)),
            );
            lowered.insert(index);
        }
    }

    fn lower_unit(&mut self, file: &SourceFile) -> (Vec<sengi_passes::mir::lower_from_ast::Diagnostic>, Dependencies) {
        let (functions, classes, bodies) =
            (self.declarations.functions.len(), self.declarations.classes.len(), self.module.bodies.len());
        let diagnostics = lower_from_ast(file, &LIBRARY, self.declarations, self.module);
        let mut scanner = Scanner { library: &LIBRARY, in_prelude: file.is_prelude, found: Dependencies::default() };
        self.declarations.functions[functions..].iter().for_each(|function| scanner.function(function));
        self.declarations.classes[classes..].iter().for_each(|class| scanner.class(class));
        self.module.bodies[bodies..].iter().for_each(|body| scanner.body(body));
        self.prelude.append(&mut scanner.found.prelude);
        (diagnostics, scanner.found)
    }
}
