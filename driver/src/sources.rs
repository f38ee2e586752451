//! Finds the files of a program, starting from its script, and lowers each as it is found.

mod finder;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use sengi_abi::literal::Bytes;
use sengi_dialects::mir::{Declarations, Module};
use sengi_passes::analysis::dependencies::{Dependencies, Scanner};
use sengi_passes::analysis::file_paths::FilePaths;
use sengi_passes::analysis::library::Library;
use sengi_passes::mir::lower_from_ast::{SourceFile, halt_offset, lower_from_ast};

use self::finder::Finder;
pub use self::finder::{Form, Ingredient};
use crate::fault::contained;
use crate::{Diagnostic, Error, LIBRARY, Options, Script};

pub struct Loaded {
    /// The built-ins that the program has.
    pub library: Cow<'static, Library>,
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

pub fn load(
    script: &Script,
    options: &Options,
    declarations: &mut Declarations,
    module: &mut Module<'_>,
) -> Result<Loaded, Error> {
    let real = script.path.canonicalize().or_else(|_| std::path::absolute(&script.path));
    let real = real.unwrap_or_else(|_| script.path.clone());
    let mut finder = Finder::new(&real, options)?;
    let mut loader = Loader {
        declarations,
        module,
        library: options.library(),
        diagnostics: Vec::new(),
        files: Vec::new(),
        prelude: (0..LIBRARY.manifest.prelude.len()).filter(|&index| LIBRARY.manifest.prelude[index].always).collect(),
    };
    finder.note(&real, loader.lower(&real, &script.path, &script.contents)?);
    while let Some(path) = finder.next_file() {
        finder.note(&path, loader.lower(&path, &path, &read(&path)?)?);
    }
    loader.lower_prelude();

    let Loader { library, diagnostics, mut files, .. } = loader;
    for Ingredient { path, .. } in finder.ingredients.iter().filter(|ingredient| ingredient.form == Form::Data) {
        // The runtime takes the last of two with one path, so a whole text wins over its tail.
        files.push(DataFile { path: bytes(path), withheld: 0, contents: read(path)? });
    }
    Ok(Loaded {
        library,
        script_name: bytes(&script.path),
        diagnostics,
        files,
        links: finder.links.iter().map(|(link, target)| (bytes(link), bytes(target))).collect(),
        ingredients: finder.ingredients,
        missing_files: finder.missing.into_iter().collect(),
        warnings: finder.warnings.into_iter().collect(),
    })
}

struct Loader<'a, 'm> {
    declarations: &'a mut Declarations,
    module: &'a mut Module<'m>,
    library: Cow<'static, Library>,
    diagnostics: Vec<Diagnostic>,
    files: Vec<DataFile>,
    prelude: BTreeSet<usize>,
}

impl Loader<'_, '_> {
    /// Gives what the file says of others.
    fn lower(&mut self, path: &Path, shown: &Path, contents: &[u8]) -> Result<FilePaths, Error> {
        let is_first = self.declarations.units.is_empty();
        let (classes, bodies) = (self.declarations.classes.len(), self.module.bodies.len());
        let file = SourceFile { path: bytes(path), contents: contents.into(), is_prelude: false };
        let diagnostics = contained("lower-from-ast", &shown.to_string_lossy(), || self.lower_unit(&file))?;
        // What PHP would only warn of in another file is for the program to say, if it gets there.
        let worth_saying = diagnostics.into_iter().filter(|it| is_first || it.is_error() || !it.is_phps);
        self.diagnostics.extend(worth_saying.map(|it| Diagnostic::new(it, shown, contents, is_first)));
        if let Some(withheld) = halt_offset(contents) {
            self.files.push(DataFile { path: file.path, withheld, contents: contents[withheld..].to_vec() });
        }

        let mut paths = FilePaths::default();
        self.declarations.classes[classes..].iter().for_each(|class| paths.note_class(class));
        self.module.bodies[bodies..].iter().for_each(|body| paths.note_body(body));
        Ok(paths)
    }

    fn lower_prelude(&mut self) {
        let mut lowered = BTreeSet::new();
        while let Some(&index) = self.prelude.difference(&lowered).next() {
            let file = &LIBRARY.manifest.prelude[index];
            let diagnostics = self.lower_unit(&SourceFile {
                path: file.name.clone(),
                contents: file.source.clone(),
                is_prelude: true,
            });
            let path = Path::new(OsStr::from_bytes(&file.name));
            self.diagnostics.extend(
                diagnostics
                    .into_iter()
                    .filter(|it| it.is_error())
                    .map(|it| Diagnostic::new(it, path, &file.source, true)),
            );
            lowered.insert(index);
        }
    }

    fn lower_unit(&mut self, file: &SourceFile) -> Vec<sengi_passes::mir::lower_from_ast::Diagnostic> {
        let (functions, classes, bodies) =
            (self.declarations.functions.len(), self.declarations.classes.len(), self.module.bodies.len());
        let diagnostics = lower_from_ast(file, &self.library, self.declarations, self.module);
        let mut scanner = Scanner { library: &LIBRARY, in_prelude: file.is_prelude, found: Dependencies::default() };
        self.declarations.functions[functions..].iter().for_each(|function| scanner.function(function));
        self.declarations.classes[classes..].iter().for_each(|class| scanner.class(class));
        self.module.bodies[bodies..].iter().for_each(|body| scanner.body(body));
        self.prelude.append(&mut scanner.found.prelude);
        diagnostics
    }
}
