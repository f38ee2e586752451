//! Sengi compiles PHP 8.5 to one static Linux executable.
//!
//! ```no_run
//! let script = sengi::Script::read("tool.php".as_ref())?;
//! std::fs::write("tool", script.compile(&sengi::Options::default())?.executable)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`tree`] runs single passes on PHP, and [`low`] serves another language as a back end. Below them are [`dialects`] and
//! [`passes`], for a pass or a dialect of one's own.

#![warn(missing_docs)]

use std::path::{Path, PathBuf};
use std::time::Duration;

use sengi_passes::chain::{Dump, Fault, Guide, Plan};
use sengi_passes::machine::encode::Survey;
use sengi_passes::ssa::build_ssa;

mod analysis;
mod build_cache;
mod compile;
mod debug;
mod deep_stack;
mod diagnostic;
mod explain;
mod link;
pub mod low;
mod profile;
mod runtime;
mod settings;
mod site;
mod sizes;
mod sources;
pub mod tree;

pub use analysis::analyze_files;
pub use diagnostic::Diagnostic;
pub use explain::{AllocationSite, Home};
pub use link::executable::Executable;
pub use profile::{GenericSite, HotSpot};
pub use sengi_abi::architecture::Architecture as Target;
pub use sengi_dialects as dialects;
pub use sengi_dialects::php::MemoryMode;
pub use sengi_passes as passes;
pub use sengi_passes::chain::{Insertion, Insertions, MirInsertion, Stage};
pub use sengi_passes::mir::type_check::Extent;
pub use sengi_passes::physical::policy::Policy as AllocPolicy;
pub use settings::{has_extension, parse_setting};
pub use site::Site;
pub use sources::{Form, Ingredient};

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Manual;

/// About half a minute on two cores. A tool that spends its time in cold code takes two and a half times as long.
const HOT_NODES_IN_A_TOOL: usize = 600_000;
/// A request runs most of its code once, and waits for memory, so there the cold form is nearly as fast.
const HOT_NODES_IN_A_SITE: usize = 120_000;

/// How to compile.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The processor that the output is for.
    pub target: Target,
    /// Whether the optional passes run.
    pub optimize: bool,
    /// Whether the output gets debug information. Its code is the same either way.
    pub debug: bool,
    /// How registers are allocated.
    pub alloc_policy: AllocPolicy,
    /// Whether every verifier runs after every pass.
    pub verify: bool,
    /// Whether the program checks its own heap.
    pub check_heap: bool,
    /// Where the allocations go that are confined to a scope.
    pub memory: MemoryMode,
    /// Whether to fill [`Output::allocations`].
    pub explain: bool,
    /// Whether to fill [`Output::sizes`].
    pub sizes: bool,
    /// Whether the program adds to the profile in the file that `SENGI_PROFILE` names.
    pub instrument: bool,
    /// Such a file, to compile with.
    pub profile: Option<PathBuf>,
    /// Defaults of ini settings, by name.
    pub settings: Vec<(String, String)>,
    /// Files and folders to put in byte for byte. The PHP files among them are compiled as well.
    pub embed: Vec<PathBuf>,
    /// Files to compile besides those that the program is seen to include, and folders whose PHP files are.
    pub code: Vec<PathBuf>,
    /// Files and folders that stay out, whatever names them.
    pub exclude: Vec<PathBuf>,
    /// Files and folders that no search or guess brings in. An exact path and `embed` still do.
    pub unlisted: Vec<PathBuf>,
    /// Folders whose code gets the data files that it names in the same folder.
    pub packages: Vec<PathBuf>,
    /// A project's folder. The program then holds no path of its build: what lies there, or beside it, lies under the
    /// executable's own path when it runs.
    pub root: Option<PathBuf>,
    /// What the program serves in place of running its script. [`Site::prepare`] sets it.
    pub site: Option<Site>,
    /// Whether to leave the chain out of the program, even if that may load code while it runs.
    pub closed: bool,
    /// The optional extensions that the program may have, with those that they need. `None` stands for all.
    pub extensions: Option<Vec<String>>,
    /// Whether to keep machine code in the user's cache folder, for the next build. The output is the same either way.
    pub cache: bool,
    /// Whether the program may take most of the runtime from the compiler's own file. It then runs only while that is unchanged.
    pub borrows_runtime: bool,
    /// Passes of one's own. Code that is loaded at run time does not go through them.
    pub insertions: Insertions,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            target: Target::HOST,
            optimize: true,
            debug: false,
            alloc_policy: AllocPolicy::default(),
            verify: false,
            check_heap: false,
            memory: MemoryMode::default(),
            explain: false,
            sizes: false,
            instrument: false,
            profile: None,
            settings: Vec::new(),
            embed: Vec::new(),
            code: Vec::new(),
            exclude: Vec::new(),
            unlisted: Vec::new(),
            packages: Vec::new(),
            root: None,
            site: None,
            closed: false,
            extensions: None,
            cache: false,
            borrows_runtime: false,
            insertions: Insertions::default(),
        }
    }
}

impl Options {
    /// What the chain needs of them, but for a profile.
    pub fn plan(&self) -> Plan {
        Plan {
            architecture: self.target,
            survey: if self.debug { Survey::Landmarks } else { Survey::None },
            guide: if self.instrument { Guide::Probes } else { Guide::Source },
            hot_budget: if self.site.is_some() { HOT_NODES_IN_A_SITE } else { HOT_NODES_IN_A_TOOL },
            optimize: self.optimize,
            form: if self.optimize { build_ssa::Form::Fast } else { build_ssa::Form::Mirrored },
            verify: self.verify,
            memory: self.memory,
            alloc_policy: self.alloc_policy,
            insertions: self.insertions.clone(),
            ..Plan::default()
        }
    }
}

/// Why there is no result.
#[derive(Debug, derive_more::Display, derive_more::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text shows what its fields are")]
pub enum Error {
    /// A source file cannot be read.
    #[display("cannot read {}: {source}", path.display())]
    Unreadable { path: PathBuf, source: std::io::Error },
    /// A file, or the program as a whole, is past a limit.
    #[display("{what} is larger than the limit of {gibibytes} GiB")]
    TooLarge { what: String, gibibytes: u32 },
    /// The script is a phar archive.
    #[display("{} is a phar, which cannot be compiled; extract it, and compile the script that its stub runs", path.display())]
    Phar { path: PathBuf },
    /// A pass or a dialect was asked for by a wrong name.
    #[display("there is no {what} called `{name}`")]
    UnknownStage { what: &'static str, name: String },
    /// [`Options::extensions`] names one that there is not.
    #[display("there is no extension called `{name}`")]
    UnknownExtension { name: String },
    /// This build of Sengi has no runtime for the target.
    #[display("this sengi has no runtime for {target}; {}", match target {
        Target::AArch64 => "take the one from a release's archive, or build it with `--features aarch64`",
        Target::X86_64 => "compile on such a machine",
    })]
    NoRuntime { target: Target },
    /// A site's document root is not a part of its project.
    #[display("the document root {} is outside the project {}", document_root.display(), project.display())]
    OutsideProject { document_root: PathBuf, project: PathBuf },
    /// A text has a mistake at some place.
    #[display("{}:{}:{}: {}", _0.path.display(), _0.line, _0.column, _0.message)]
    Malformed(#[error(not(source))] Box<Diagnostic>),
    /// A function or a variable of a [`low::Module`] breaks a rule.
    #[display("cannot define `{name}`: {problem}")]
    Invalid { name: String, problem: String },
    /// The compiler is at fault.
    #[display("internal compiler error in {pass}, compiling {function}: {problem}")]
    Internal { pass: &'static str, function: String, problem: String },
}

impl From<Fault> for Error {
    fn from(Fault { pass, function, problem }: Fault) -> Error {
        Error::Internal { pass, function, problem }
    }
}

/// What a compilation gives.
#[derive(Default)]
#[non_exhaustive]
pub struct Output {
    /// Empty if a dump was asked for, or the executable [in pieces](Script::compile_in_pieces).
    pub executable: Vec<u8>,
    /// The text of the stage that was asked for.
    pub dump: String,
    /// An error in any file but the first only fails the program if it gets to include that file.
    pub diagnostics: Vec<Diagnostic>,
    /// The global functions that the program calls without asking, and that neither it nor Sengi has.
    pub missing_functions: Vec<String>,
    /// The same for the classes that the program's own files use.
    pub missing_classes: Vec<String>,
    /// The files that the program's own include without asking, and that are not there.
    pub missing_files: Vec<PathBuf>,
    /// What else whoever compiles should know.
    pub warnings: Vec<String>,
    /// What went into the program, and why.
    pub ingredients: Vec<Ingredient>,
    /// Where each allocation in the program's files lives, if that was asked for.
    pub allocations: Vec<AllocationSite>,
    /// Where the time went in the profile, the most first.
    pub hot_spots: Vec<HotSpot>,
    /// The bytes of the executable by what they belong to, the most first, if that was asked for.
    pub sizes: Vec<(String, usize)>,
    /// Every file that was read.
    pub sources: Vec<PathBuf>,
    /// Each pass in order, with the dialect that it gives and its time, summed over threads.
    pub passes: Vec<(&'static str, &'static str, Duration)>,
}

/// The script that a program starts in.
pub struct Script {
    path: PathBuf,
    contents: Vec<u8>,
}

impl Script {
    /// Reads a script from its file.
    pub fn read(path: &Path) -> Result<Script, Error> {
        Ok(Script::new(path, sources::read(path)?))
    }

    /// A script that need not be on disk. Its includes are looked for as if it were at `path`.
    pub fn new(path: &Path, contents: impl Into<Vec<u8>>) -> Script {
        Script { path: path.to_owned(), contents: contents.into() }
    }

    /// A script with an error still gives an executable, which reports the error as PHP does.
    pub fn compile(&self, options: &Options) -> Result<Output, Error> {
        let (output, executable) = self.compile_in_pieces(options)?;
        Ok(Output { executable: executable.to_vec(), ..output })
    }

    /// The same, but the executable comes beside the output. That saves a copy of the runtime, if it is only to be written.
    pub fn compile_in_pieces(&self, options: &Options) -> Result<(Output, Executable), Error> {
        compile::compile(self, options, None)
    }

    /// The program as it is at one stage, without the prelude unless `with_prelude`.
    pub fn dump(&self, options: &Options, stage: &Stage, with_prelude: bool) -> Result<Output, Error> {
        compile::compile(self, options, Some(Dump { stage, with_prelude })).map(|(output, _)| output)
    }

    /// What is certain to fail in the program's own files, without compiling it. Those under `vendor` or on the
    /// include path are other people's, and may well name what they never use.
    pub fn analyze(&self, options: &Options) -> Result<Vec<Diagnostic>, Error> {
        analysis::analyze(self, options)
    }

    /// The parser's tree of the script alone.
    pub fn dump_ast(&self) -> String {
        deep_stack::on_deep_stack(|| sengi_passes::mir::lower_from_ast::dump_ast(&self.contents))
    }
}
