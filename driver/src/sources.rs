//! Finds the files of a program, starting from its script, and lowers each as it is found.

mod finder;
mod real_paths;
mod root;

use std::fs;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use sengi_abi::literal::Bytes;
use sengi_abi::package::Package;
use sengi_dialects::mir::{Declarations, Module};
use sengi_passes::analysis::dependencies::{NamedPrelude, may_load_code};
use sengi_passes::analysis::file_paths::FilePaths;
use sengi_passes::analysis::library::Library;
use sengi_passes::analysis::lookups::named_packages;
use sengi_passes::analysis::world::{Reach, World};
use sengi_passes::chain::contained;
use sengi_passes::mir::keep_arguments::keep_arguments;
use sengi_passes::mir::lower_from_ast::{SourceFile, SourceKind, lower_from_ast};
use sengi_passes::mir::poll_signals::{awaits_signals, poll_signals};

use self::finder::Finder;
pub use self::finder::{Form, Ingredient};
use self::root::Root;
use crate::runtime::selection::Selection;
use crate::{Diagnostic, Error, Options, Script};

/// What a signed phar ends with.
const PHAR_SIGNATURE: &[u8] = b"GBMB";

pub struct Loaded {
    /// What the program gets of the runtime.
    pub packages: Selection,
    pub awaits_signals: bool,
    pub root: Root,
    pub script_name: Bytes,
    pub diagnostics: Vec<Diagnostic>,
    pub files: Vec<DataFile>,
    /// The symbolic links on the way to any of the files, with where they lead.
    pub links: Vec<(Bytes, Bytes)>,
    pub ingredients: Vec<Ingredient>,
    pub missing_files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

pub struct DataFile {
    pub path: Bytes,
    /// How many bytes of code come before the contents in the file.
    pub withheld: usize,
    pub contents: Vec<u8>,
}

pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    const LARGEST: u64 = 1 << 30;
    let mut contents = Vec::new();
    // A device or a pipe tells no size, and may never end.
    let size = fs::File::open(path).and_then(|file| match file.metadata()?.len() {
        size if size > LARGEST => Ok(size),
        size => {
            contents.reserve(size as usize + 1);
            Ok(file.take(LARGEST + 1).read_to_end(&mut contents)? as u64)
        }
    });
    match size.map_err(|source| Error::Unreadable { path: path.to_owned(), source })? {
        0..=LARGEST => Ok(contents),
        _ => Err(Error::TooLarge { what: path.display().to_string(), gibibytes: 1 }),
    }
}

fn bytes(path: &Path) -> Bytes {
    path.as_os_str().as_bytes().into()
}

/// Lowers the program into `module`: its own files, and after them those of the prelude that they name.
pub fn load(script: &Script, options: &Options, module: &mut Module<'_>) -> Result<(World, Loaded), Error> {
    load_with_prelude_of(None, script, options, module)
}

/// The same, with all of one package's prelude.
pub fn load_with_prelude_of(
    package: Option<Package>,
    script: &Script,
    options: &Options,
    module: &mut Module<'_>,
) -> Result<(World, Loaded), Error> {
    if script.contents.ends_with(PHAR_SIGNATURE)
        || script.path.extension() == Some("phar".as_ref()) && !script.contents.is_ascii()
    {
        return Err(Error::Phar { path: script.path.clone() });
    }
    let real = script.path.canonicalize().or_else(|_| std::path::absolute(&script.path));
    let real = real.unwrap_or_else(|_| script.path.clone());
    let mut finder = Finder::new(&real, options)?;
    let allowed = Selection::with_extensions(options.extensions.as_deref())?;
    let allowed = if options.site.is_some() { allowed.with(Package::SERVER) } else { allowed };
    let library = options.library(&allowed);
    let mut loader = Loader {
        declarations: Declarations::default(),
        module,
        library: &library,
        root: Root::FIXED,
        short_open_tag: options.has_short_open_tag(),
        diagnostics: Vec::new(),
        files: Vec::new(),
    };
    finder.note(&real, loader.lower(&real, &script.path, &script.contents)?);
    let mut others = Vec::new();
    while let Some(path) = finder.next_file() {
        finder.note(&path, loader.lower(&path, &path, &read(&path)?)?);
        others.push(path);
    }
    // Finding the files took their real paths, so a movable program is lowered again without those.
    if let Some(root) = root_of(options, &finder.ingredients)? {
        loader.start_over(root);
        loader.lower(&real, &script.path, &script.contents)?;
        for path in others {
            loader.lower(&path, &path, &read(&path)?)?;
        }
    }
    let loads_code = options.adds_scripts()
        || options.site.is_some()
        || loader.module.bodies.iter().any(|body| may_load_code(body, &library));
    // A setting can name a function, as `output_handler` does.
    let names_all = options.settings.is_empty() && options.site.is_none();
    let named = if names_all { named_packages(loader.module, &loader.declarations, &library) } else { None };
    let awaits_signals = awaits_signals(loader.module);
    if awaits_signals {
        poll_signals(loader.module);
    }
    loader.lower_named_prelude(package);

    let Loader { mut declarations, diagnostics, mut files, root, .. } = loader;
    keep_arguments(module, &mut declarations, &library);
    let carries_chain = loads_code && !options.closed;
    // A file that runs before the script is as good as unknown.
    let reach =
        if carries_chain || options.adds_scripts() || options.site.is_some() { Reach::Open } else { Reach::Closed };
    let world = World::new(module, declarations, library, reach);
    for Ingredient { path, .. } in finder.ingredients.iter().filter(|ingredient| ingredient.form == Form::Data) {
        // The runtime takes the last of two with one path, so a whole text wins over its tail.
        files.push(DataFile { path: root.name_of(path), withheld: 0, contents: read(path)? });
    }
    let loaded = Loaded {
        packages: if carries_chain { allowed.with(Package::CHAIN) } else { named.map_or(allowed, Selection::of) },
        awaits_signals,
        script_name: if options.root.is_some() { Bytes::default() } else { bytes(&script.path) },
        diagnostics,
        files,
        links: finder.links.iter().map(|(link, target)| (root.name_of(link), root.name_of(target))).collect(),
        ingredients: finder.ingredients,
        missing_files: finder.missing.into_iter().collect(),
        warnings: finder.warnings.into_iter().collect(),
        root,
    };
    Ok((world, loaded))
}

fn root_of(options: &Options, ingredients: &[Ingredient]) -> Result<Option<Root>, Error> {
    if let Some(site) = &options.site {
        return Ok(Some(Root::at(&site.project)));
    }
    let Some(project) = &options.root else { return Ok(None) };
    let project = project.canonicalize().map_err(|source| Error::Unreadable { path: project.clone(), source })?;
    Ok(Some(Root::around(&project, ingredients.iter().map(|ingredient| &*ingredient.path))))
}

struct Loader<'a, 'm> {
    declarations: Declarations,
    module: &'a mut Module<'m>,
    library: &'a Library,
    root: Root,
    short_open_tag: bool,
    diagnostics: Vec<Diagnostic>,
    files: Vec<DataFile>,
}

impl Loader<'_, '_> {
    fn start_over(&mut self, root: Root) {
        self.root = root;
        self.declarations = Declarations::default();
        self.module.bodies.clear();
        self.diagnostics.clear();
        self.files.clear();
    }

    /// Gives what the file says of others.
    fn lower(&mut self, path: &Path, shown: &Path, contents: &[u8]) -> Result<FilePaths, Error> {
        let is_first = self.declarations.units.is_empty();
        let (classes, bodies) = (self.declarations.classes.len(), self.module.bodies.len());
        let name = self.root.name_of(path);
        let kind = if name.starts_with(b"/") { SourceKind::File } else { SourceKind::Movable };
        let file = SourceFile { kind, short_open_tag: self.short_open_tag, ..SourceFile::new(name, contents.into()) };
        let diagnostics = contained("lower-from-ast", &shown.to_string_lossy(), || {
            lower_from_ast(&file, self.library, &mut self.declarations, self.module)
        })?;
        // What PHP would only warn of in another file is for the program to say, if it gets there.
        let worth_saying = diagnostics.into_iter().filter(|it| is_first || it.is_error() || !it.is_phps);
        self.diagnostics.extend(worth_saying.map(|it| Diagnostic::new(it, shown, contents, is_first)));
        if let Some(offset) = self.declarations.units.last().and_then(|unit| unit.halt_offset) {
            let withheld = offset as usize;
            self.files.push(DataFile { path: file.path, withheld, contents: contents[withheld..].to_vec() });
        }

        let mut paths = FilePaths::default();
        for class in self.declarations.classes[classes..].iter() {
            paths.note_class(class);
        }
        for body in self.module.bodies[bodies..].iter() {
            paths.note_body(body);
        }
        Ok(paths)
    }

    /// Goes on until the files that those name in turn are there too.
    fn lower_named_prelude(&mut self, whole: Option<Package>) {
        let (mut named, mut lowered) = (NamedPrelude::new(self.library), std::collections::BTreeSet::new());
        let files = self.library.manifest.prelude.iter().enumerate();
        named.files.extend(files.filter(|(_, file)| Some(file.package) == whole).map(|(index, _)| index));
        for body in &self.module.bodies {
            named.note_body(body);
        }
        for function in &self.declarations.functions {
            named.note_signature(&function.signature);
        }
        let mut noted = 0;
        loop {
            for class in &self.declarations.classes[noted..] {
                named.note_class(class);
            }
            noted = self.declarations.classes.len();
            let Some(&index) = named.files.difference(&lowered).next() else { return };
            let file = SourceFile::of_prelude(&self.library.manifest.prelude[index]);
            lower_from_ast(&file, self.library, &mut self.declarations, self.module);
            lowered.insert(index);
        }
    }
}
