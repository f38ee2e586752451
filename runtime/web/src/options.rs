//! The server's command line and environment.

use std::error::Error;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{env, thread};

use lexopt::prelude::*;
use sengi_core::process::invocation::{self, Settings};
use sengi_core::program;

const HELP: &str = "\
Serves the site that it was compiled from.

Options, most with a variable of the environment that they override:
  --listen ADDRESS:PORT  SENGI_LISTEN   Serve HTTP there [default: 127.0.0.1:8000]
  --fastcgi ADDRESS      SENGI_FASTCGI  Serve FastCGI instead, on ADDRESS:PORT or at a socket's path
  --workers N            SENGI_WORKERS  Run so many requests at once [default: one for each core]
  --root DIR             SENGI_ROOT     Where the project lies [default: where it was compiled]
  -d NAME=VALUE          SENGI_INI      Set an ini setting; the variable holds one on each line
  --max-age SECONDS      SENGI_MAX_AGE  Let clients keep static files so long, and then revalidate them
  --any-script                          Also run the scripts that were not compiled in
  --follow-links                        Also serve the files that links lead to outside the document root
  --quiet                               Write no access log
  --run FILE [ARG]...                   Run a script as `php` would, and serve nothing
";

/// Where a server differs from the command line.
const DEFAULTS: [(&str, &str); 6] = [
    ("display_errors", "0"),
    ("html_errors", "1"),
    ("implicit_flush", "0"),
    ("log_errors", "1"),
    ("max_execution_time", "30"),
    ("memory_limit", "128M"),
];

pub enum Mode {
    Http(String),
    FastCgi(String),
    /// A file and its arguments.
    Script(Vec<OsString>),
}

pub struct Options {
    pub mode: Mode,
    pub workers: NonZeroUsize,
    pub root: Option<PathBuf>,
    pub max_age: Option<u32>,
    pub runs_any_script: bool,
    pub follows_links: bool,
    pub is_quiet: bool,
    definitions: Vec<OsString>,
}

/// The flags that the environment stands for.
fn flags_of_environment() -> Vec<OsString> {
    let mut flags = Vec::new();
    for name in ["listen", "fastcgi", "workers", "root", "max-age"] {
        let variable = format!("SENGI_{}", name.to_uppercase().replace('-', "_"));
        if let Some(value) = env::var_os(variable).filter(|value| !value.is_empty()) {
            flags.extend([format!("--{name}").into(), value]);
        }
    }
    for line in env::var("SENGI_INI").unwrap_or_default().lines().filter(|line| !line.trim().is_empty()) {
        flags.extend(["-d".into(), line.trim().into()]);
    }
    flags
}

impl Options {
    pub fn from_command_line() -> Result<Options, Box<dyn Error>> {
        let mut options = Options {
            mode: Mode::Http("127.0.0.1:8000".into()),
            workers: thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            root: None,
            max_age: None,
            runs_any_script: false,
            follows_links: false,
            is_quiet: false,
            definitions: Vec::new(),
        };
        let mut parser = lexopt::Parser::from_args(flags_of_environment().into_iter().chain(env::args_os().skip(1)));
        while let Some(argument) = parser.next()? {
            match argument {
                Long("listen") => options.mode = Mode::Http(parser.value()?.string()?),
                Long("fastcgi") => options.mode = Mode::FastCgi(parser.value()?.string()?),
                Long("workers") => options.workers = parser.value()?.parse()?,
                Long("root") => options.root = Some(parser.value()?.into()),
                Short('d') => options.definitions.push(parser.value()?),
                Long("max-age") => options.max_age = Some(parser.value()?.parse()?),
                Long("any-script") => options.runs_any_script = true,
                Long("follow-links") => options.follows_links = true,
                Long("quiet") => options.is_quiet = true,
                Long("run") => {
                    let script = parser.value()?;
                    options.mode = Mode::Script([script].into_iter().chain(parser.raw_args()?).collect());
                }
                Short('h') | Long("help") => {
                    print!("{HELP}");
                    std::process::exit(0);
                }
                _ => return Err(format!("{}; --help lists the options", argument.unexpected()).into()),
            }
        }
        Ok(options)
    }

    /// The settings that were given, as flags.
    pub fn definitions(&self) -> impl Iterator<Item = OsString> {
        self.definitions.iter().flat_map(|definition| ["-d".into(), definition.clone()])
    }

    /// A server's defaults, then what was compiled in, then what was given.
    pub fn settings(&self) -> Result<Settings, String> {
        let mut settings: Settings = DEFAULTS.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        settings.extend(program::overview().settings.iter().cloned());
        for definition in &self.definitions {
            settings.extend(invocation::parse_definition(&definition.as_bytes().into())?);
        }
        Ok(settings)
    }
}
