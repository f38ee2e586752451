//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use sengi::low::Pass;
use sengi::{AllocPolicy, AllocationSite, MemoryMode, Options, Target};
use strum::VariantNames;

use crate::{terminal, wildcard};

/// Compiles PHP 8.5 to one static executable.
#[derive(Parser)]
#[command(name = "sengi", version, after_help = "Example:\n  sengi compile tool.php -o tool && ./tool")]
pub struct Cli {
    #[command(subcommand)]
    pub action: Action,
}

#[derive(Subcommand)]
pub enum Action {
    /// Write an executable
    #[command(after_help = "Example:\n  sengi compile tool.php -o tool --embed templates")]
    Compile {
        /// The script to start in, or `-` for standard input
        #[arg(required_unless_present = "web", conflicts_with = "web")]
        file: Option<PathBuf>,
        /// Make a server for this document root
        #[arg(long, value_name = "DOCROOT")]
        web: Option<PathBuf>,
        /// Where to write it [default: the script's name without its extension, or `server`]
        #[arg(short, long)]
        output: Option<PathBuf>,
        /// Print each file that went in and why, and each function, class and file that is missing
        #[arg(long)]
        list: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Compile and run, standing in for `php FILE`
    #[command(after_help = "Example:\n  sengi run -O0 tool.php --its-own-flag input.txt")]
    Run {
        #[command(flatten)]
        flags: Flags,
        /// The script, and then its own arguments
        #[arg(value_name = "FILE [ARG]", required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Compile a site and serve it for development, with errors shown and new scripts run
    #[command(after_help = "Example:\n  sengi serve public --listen 127.0.0.1:8080")]
    Serve {
        #[command(flatten)]
        flags: Flags,
        /// The document root, and then the server's own options
        #[arg(value_name = "DOCROOT [OPTION]", required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Compile each `bin` of a Composer project to `build/NAME`
    #[command(after_help = "Example:\n  composer install --no-dev && sengi build")]
    Build {
        /// The folder that holds composer.json
        #[arg(default_value = ".")]
        folder: PathBuf,
        /// Make `build/server` for this document root of the project instead
        #[arg(long, value_name = "DOCROOT")]
        web: Option<PathBuf>,
        /// Print each file that went in and why, and each function, class and file that is missing
        #[arg(long)]
        list: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Report what is certain to fail, without compiling
    #[command(after_help = "Examples:\n  sengi analyze tool.php --json\n  sengi analyze src tests")]
    Analyze {
        /// A script to start in, `-` for standard input, or any number of files, folders and Composer projects
        #[arg(value_name = "PATH", default_value = ".")]
        paths: Vec<PathBuf>,
        /// Print a list of `file`, `line`, `severity` and `message`
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Say where each allocation lives, and why
    #[command(after_help = "Example:\n  sengi explain tool.php | grep heap")]
    Explain {
        /// The script to start in, or `-` for standard input
        file: PathBuf,
        /// Print a list of `file`, `line`, `what`, `home` and `why`
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        filter: SiteFilter,
        #[command(flatten)]
        flags: Flags,
    },
    /// Print the program at any stage of the chain
    #[command(after_help = "Examples:\n  sengi dump tool.php --dialect=low\n  sengi dump tool.php --after=specialize")]
    Dump {
        /// The script to start in, or `-` for standard input
        file: PathBuf,
        /// After the last pass that gives this dialect
        #[arg(long, required_unless_present = "after", conflicts_with = "after")]
        dialect: Option<String>,
        /// After this pass
        #[arg(long, value_name = "PASS")]
        after: Option<String>,
        /// Include the built-in classes that are written in PHP
        #[arg(long)]
        prelude: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Print the parser's tree
    #[command(after_help = "Example:\n  sengi dump-ast tool.php")]
    DumpAst {
        /// The script to start in, or `-` for standard input
        file: PathBuf,
    },
    /// Print the typed tree
    #[command(after_help = "Example:\n  sengi dump-mir tool.php --after=infer-types")]
    DumpMir {
        /// The script to start in, or `-` for standard input
        file: PathBuf,
        /// After this pass, not the last one on the tree
        #[arg(long, value_name = "PASS")]
        after: Option<String>,
        /// Show what each node may do to memory
        #[arg(long, conflicts_with = "after")]
        effects: bool,
        /// Include the built-in classes that are written in PHP
        #[arg(long)]
        prelude: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Print what the program declares, with predicted types
    #[command(after_help = "Example:\n  sengi dump-sig tool.php")]
    DumpSig {
        /// The script to start in, or `-` for standard input
        file: PathBuf,
        #[command(flatten)]
        flags: Flags,
    },
    /// Read the text form of `low`, run passes on it, and print it or write an object file
    #[command(
        after_help = "Examples:\n  sengi opt sum.low --passes=const-fold,dead-code\n  sengi opt sum.low -o sum.o && cc main.c sum.o"
    )]
    Opt {
        /// The module, or `-` for standard input
        file: PathBuf,
        /// Run these in order: const-fold, simplify-cfg, promote-allocs, cse, dead-code, decide-tests,
        /// form-switches, convert-ifs
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        passes: Vec<Pass>,
        /// Write an object file here, and print nothing
        #[arg(short, long)]
        output: Option<PathBuf>,
        #[command(flatten)]
        flags: BackEndFlags,
    },
    /// Print the script by which a shell completes these commands
    #[command(after_help = "Example:\n  sengi completions bash > ~/.local/share/bash-completion/completions/sengi")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Remove what builds and compiled programs have cached
    #[command(after_help = "Example:\n  sengi clear-cache")]
    ClearCache,
    /// List the passes in order, each with the dialect that it gives
    #[command(after_help = "Example:\n  sengi passes")]
    Passes,
}

#[derive(Args)]
pub struct Flags {
    /// 0 leaves out the optional passes
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", value_parser = ["0", "2"], overrides_with = "level")]
    level: String,
    /// Set the default of an ini setting
    #[arg(short = 'd', value_name = "NAME=VALUE", value_parser = sengi::parse_setting)]
    settings: Vec<(String, String)>,
    /// Put a file or a folder into the program, to be read. PHP files are compiled as well
    #[arg(long, value_name = "PATH")]
    embed: Vec<PathBuf>,
    /// Compile a file or the PHP files of a folder into the program, without their text
    #[arg(long, value_name = "PATH")]
    code: Vec<PathBuf>,
    /// Leave a file or a folder out of the program. `*` stands for part of a name, and `**` for any folders
    #[arg(long, value_name = "PATH")]
    exclude: Vec<String>,
    /// Where short-lived values go: the frame (rc), the arena (hybrid), or the arena until they escape (arena)
    #[arg(long, value_name = "MODE", default_value = "hybrid", overrides_with = "memory")]
    #[arg(value_parser = PossibleValuesParser::new(MemoryMode::VARIANTS).try_map(|mode| mode.parse::<MemoryMode>()))]
    memory: MemoryMode,
    #[command(flatten)]
    back_end: BackEndFlags,
    /// Leave the compiler out of the program, so that it runs nothing but what is compiled now
    #[arg(long)]
    closed: bool,
    /// Leave out the optional extensions, except these and those that they need
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    extensions: Option<Vec<String>>,
    /// End the program with exit code 70 on a leak, a double free or a use after free
    #[arg(long)]
    check_heap: bool,
    /// Make the program add to the profile in the file that SENGI_PROFILE names
    #[arg(long, conflicts_with = "profile")]
    instrument: bool,
    /// Compile with such a profile
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Print what takes the space, by package, on standard error
    #[arg(long)]
    sizes: bool,
    /// Print each pass's time on standard error
    #[arg(long)]
    pub timings: bool,
}

/// Which allocations `explain` tells of.
#[derive(Args)]
pub struct SiteFilter {
    /// Only the files that have this in their path
    #[arg(long = "in", value_name = "TEXT")]
    path: Option<String>,
    /// Only the functions that have this in their name
    #[arg(long, value_name = "TEXT")]
    function: Option<String>,
    /// Only what lives there
    #[arg(long, value_parser = ["promoted", "static", "borrowed", "frame", "arena", "heap"])]
    home: Option<String>,
    /// Only so many, the costliest first: those on the heap, and of them those in hot code
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
}

impl SiteFilter {
    pub fn admits_spot(&self, spot: &sengi::HotSpot) -> bool {
        self.path.as_ref().is_none_or(|text| spot.file.contains(text))
            && self.function.as_ref().is_none_or(|text| spot.function.contains(text))
    }

    pub fn admits(&self, site: &AllocationSite) -> bool {
        self.path.as_ref().is_none_or(|text| site.file.contains(text))
            && self.function.as_ref().is_none_or(|text| site.function.contains(text))
            && self.home.as_ref().is_none_or(|home| *home == site.home.to_string())
    }
}

/// The flags that are not about PHP.
#[derive(Args)]
pub struct BackEndFlags {
    /// The processor and the system that the output is for
    #[arg(long, default_value_t = Target::HOST, overrides_with = "target")]
    #[arg(value_parser = PossibleValuesParser::new(Target::VARIANTS).try_map(|it| it.parse::<Target>()))]
    target: Target,
    /// Add debug information. The code stays the same; PHP variables can be read at -O0
    #[arg(short = 'g')]
    debug: bool,
    /// How registers are allocated
    #[arg(long, value_name = "POLICY", default_value_t)]
    #[arg(value_parser = PossibleValuesParser::new(AllocPolicy::VARIANTS).try_map(|it| it.parse::<AllocPolicy>()))]
    alloc_policy: AllocPolicy,
    /// Run every verifier after every pass
    #[arg(long)]
    verify: bool,
}

impl BackEndFlags {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.debug, options.alloc_policy, options.verify) = (self.debug, self.alloc_policy, self.verify);
        options.target = self.target;
        options
    }
}

impl Flags {
    pub fn options(&self) -> Options {
        let mut options = self.back_end.options();
        options.optimize = self.level != "0";
        options.memory = self.memory;
        options.cache = true;
        options.closed = self.closed;
        options.instrument = self.instrument;
        options.profile = self.profile.clone();
        options.sizes = self.sizes;
        options.extensions =
            self.extensions.clone().map(|names| names.into_iter().filter(|name| !name.is_empty()).collect());
        options.check_heap = self.check_heap;
        options.settings = self.settings.clone();
        options.embed = self.embed.clone();
        options.code = self.code.clone();
        for name in options.unknown_settings() {
            terminal::warning(format_args!("there is no setting called `{name}`"));
        }
        for path in self.code.iter().filter(|path| !path.exists()) {
            terminal::warning(format_args!("--code {} names nothing", path.display()));
        }
        for pattern in &self.exclude {
            let paths = wildcard::expand("".as_ref(), pattern);
            if paths.is_empty() {
                terminal::warning(format_args!("--exclude {pattern} names nothing"));
            }
            options.exclude.extend(paths);
        }
        options
    }
}
