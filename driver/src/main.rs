//! The `sengi` command.

use std::any::Any;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::{CommandFactory, Parser};
use sengi::low::{Module, Pass};
use sengi::{Executable, Options, Output, Script, Site, Stage};

use self::cli::{Action, Cli, Flags};
use self::commands::analyze::analyze;
use self::commands::explain::explain;
use self::commands::run::{run, serve};
use self::output::Mode;

mod cli;
mod commands {
    pub mod analyze;
    pub mod explain;
    pub mod run;
}
mod composer;
mod output;
mod run_cache;
mod terminal;
mod wildcard;

#[global_allocator]
static ALLOCATOR: sengi_allocator::Allocator = sengi_allocator::Allocator;

/// Why a command failed, unless diagnostics have said so already.
type Failure = Option<Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    sengi_allocator::keep_freed_memory();
    // A panic in a pass comes back as an error that names the pass.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if std::env::var_os("RUST_BACKTRACE").is_some() {
            report(panic);
        }
    }));
    let outside_passes = |panic: Box<dyn Any + Send>| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(failed(format!("internal compiler error between passes: {}", message.unwrap_or("it panicked"))))
    };
    match std::panic::catch_unwind(|| execute(Cli::parse().action)).unwrap_or_else(outside_passes) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            if let Some(failure) = failure {
                terminal::error(failure);
            }
            ExitCode::FAILURE
        }
    }
}

fn failed(error: impl Into<Box<dyn std::error::Error>>) -> Failure {
    Some(error.into())
}

fn execute(action: Action) -> Result<(), Failure> {
    match action {
        Action::Compile { file, web, output, list, flags } => {
            let (mut options, file) = (flags.options(), file.unwrap_or_else(|| "server.php".into()));
            let script = web.map_or_else(|| script(&file), |folder| site_at(&folder, &mut options))?;
            produce(&script, &options, &flags, &output.unwrap_or_else(|| default_output(&file)), list)
        }
        Action::Build { folder, web, list, flags } => build(&folder, web.as_deref(), list, &flags),
        Action::Serve { flags, command } => serve(&command, &flags),
        Action::Analyze { paths, json, flags } => analyze(&paths, json, &flags),
        Action::Run { flags, command } => run(&command, &flags),
        Action::Dump { file, dialect, after, prelude, flags } => dump(
            &file,
            &after.map_or_else(|| Stage::Dialect(dialect.unwrap_or_default()), Stage::After),
            prelude,
            &flags,
        ),
        Action::Explain { file, json, filter, flags } => explain(&file, json, &filter, &flags),
        Action::DumpMir { file, after, effects, prelude, flags } => {
            let last = if effects { Stage::Effects } else { Stage::Dialect("mir".into()) };
            dump(&file, &after.map_or(last, Stage::After), prelude, &flags)
        }
        Action::DumpSig { file, flags } => dump(&file, &Stage::Signatures, false, &flags),
        Action::DumpAst { file } => print(&script(&file)?.dump_ast()),
        Action::Opt { file, passes, output, flags } => opt(&file, &passes, output.as_deref(), &flags.options()),
        Action::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sengi", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
        Action::ClearCache => clear_cache(),
        Action::Passes => {
            let chain = Script::new("empty.php".as_ref(), "")
                .dump(&Options::default(), &Stage::Signatures, false)
                .map_err(failed)?;
            print(&chain.passes.iter().map(|(pass, dialect, _)| format!("{pass:24}{dialect}\n")).collect::<String>())
        }
    }
}

fn read(file: &Path) -> Result<Vec<u8>, Failure> {
    let mut contents = Vec::new();
    let read = if file == "-" { io::stdin().read_to_end(&mut contents).map(|_| contents) } else { fs::read(file) };
    read.map_err(|source| failed(sengi::Error::Unreadable { path: file.to_owned(), source }))
}

fn script(file: &Path) -> Result<Script, Failure> {
    if file == "-" { Ok(Script::new("stdin.php".as_ref(), read(file)?)) } else { Script::read(file).map_err(failed) }
}

/// Adds the code of the project around a document root: what Composer's autoloader can reach, or else all.
fn site_at(document_root: &Path, options: &mut Options) -> Result<Script, Failure> {
    let site = Site::at(document_root).map_err(failed)?;
    match composer::Project::read(&site.project) {
        Ok(project) => project.add_files_to(options),
        Err(_) => options.code.push(site.project.clone()),
    }
    Ok(site.prepare(options))
}

fn print(text: &str) -> Result<(), Failure> {
    terminal::print(text).map_err(|error| failed(format!("cannot write to standard output: {error}")))
}

fn dump(file: &Path, stage: &Stage, with_prelude: bool, flags: &Flags) -> Result<(), Failure> {
    print(&checked(script(file)?.dump(&flags.options(), stage, with_prelude), flags)?.dump)
}

fn report_figures(output: &Output, flags: &Flags) {
    for (part, size) in &output.sizes {
        terminal::report(format_args!("{:9.2} MB  {part}\n", *size as f64 / 1e6));
    }
    if flags.timings {
        for (pass, _, time) in &output.passes {
            terminal::report(format_args!("{pass:24}{:9.2} ms\n", time.as_secs_f64() * 1000.0));
        }
    }
}

/// Shows the diagnostics, and fails if one is fatal.
fn checked(output: Result<Output, sengi::Error>, flags: &Flags) -> Result<Output, Failure> {
    let output = output.map_err(failed)?;
    report_figures(&output, flags);
    terminal::report(terminal::render(&output.diagnostics, &io::stderr()));
    if output.diagnostics.iter().any(|diagnostic| diagnostic.is_error) { Err(None) } else { Ok(output) }
}

fn warn_of_missing(names: &[String], what: &str) {
    const MOST_NAMED: usize = 8;
    match names.split_at_checked(MOST_NAMED) {
        _ if names.is_empty() => {}
        Some((first, more @ [_, ..])) => {
            let (named, count) = (first.join(", "), more.len());
            terminal::warning(format_args!("these {what}: {named} and {count} more; `--list` prints them all"));
        }
        _ => terminal::warning(format_args!("these {what}: {}", names.join(", "))),
    }
}

fn compile(script: &Script, options: &Options, flags: &Flags) -> Result<(Output, Executable), Failure> {
    let (compiled, executable) =
        terminal::while_waiting("Compiling", || script.compile_in_pieces(options)).map_err(failed)?;
    let compiled = checked(Ok(compiled), flags)?;
    let files: Vec<_> = compiled.missing_files.iter().map(|path| path.display().to_string()).collect();
    for warning in &compiled.warnings {
        terminal::warning(warning);
    }
    warn_of_missing(&compiled.missing_functions, "functions do not exist, and fail if called");
    warn_of_missing(&compiled.missing_classes, "classes are in none of the compiled files");
    warn_of_missing(&files, "files are included, and do not exist");
    Ok((compiled, executable))
}

/// Compiles, writes the executable, and says so.
fn produce(script: &Script, options: &Options, flags: &Flags, output: &Path, lists: bool) -> Result<(), Failure> {
    let started = Instant::now();
    let (compiled, executable) = compile(script, options, flags)?;
    output::write(output, &Vec::from_iter(executable.pieces()), Mode::Executable, &compiled.sources).map_err(failed)?;
    let (count, megabytes) = (compiled.sources.len(), executable.size() as f64 / 1e6);
    let files = if count == 1 { "file" } else { "files" };
    terminal::progress(format!(
        "Wrote {} ({megabytes:.1} MB) from {count} {files} in {:.1?}",
        output.display(),
        started.elapsed()
    ));
    if lists { print(&listing(&compiled)) } else { Ok(()) }
}

/// What went into a program, and what it lacks.
fn listing(compiled: &Output) -> String {
    let ingredients = compiled.ingredients.iter().map(|ingredient| format!("{ingredient}\n"));
    let functions = compiled.missing_functions.iter().map(|name| format!("missing\t{name}\tfunction\n"));
    let classes = compiled.missing_classes.iter().map(|name| format!("missing\t{name}\tclass\n"));
    let files = compiled.missing_files.iter().map(|path| format!("missing\t{}\tfile\n", path.display()));
    ingredients.chain(functions).chain(classes).chain(files).collect()
}

fn build(folder: &Path, document_root: Option<&Path>, lists: bool, flags: &Flags) -> Result<(), Failure> {
    let project = composer::Project::read(folder).map_err(failed)?;
    let (programs, others) = match document_root {
        Some(inside) => (vec![composer::Program { script: folder.join(inside), name: "server".into() }], Vec::new()),
        None => project.programs().map_err(failed)?,
    };
    for script in others {
        terminal::warning(format_args!("{} is not PHP, and is left out", script.display()));
    }
    for (extension, package) in project.missing_extensions() {
        terminal::warning(format_args!("{package} requires {extension}, which Sengi does not provide"));
    }
    let mut options = flags.options();
    project.add_files_to(&mut options);
    options.root = Some(folder.to_owned());
    let outputs = folder.join("build");
    fs::create_dir_all(&outputs).map_err(|error| failed(format!("cannot create {}: {error}", outputs.display())))?;
    // An embedded folder may hold the outputs, and each would then go into the next.
    options.exclude.extend(programs.iter().map(|program| outputs.join(&program.name)));
    for program in programs {
        let script = match document_root {
            Some(_) => Site::within(folder, &program.script).map_err(failed)?.prepare(&mut options),
            None => script(&program.script)?,
        };
        produce(&script, &options, flags, &outputs.join(program.name), lists)?;
    }
    Ok(())
}

fn default_output(file: &Path) -> PathBuf {
    file.extension().and(file.file_stem()).unwrap_or("a.out".as_ref()).into()
}

fn opt(file: &Path, passes: &[Pass], object: Option<&Path>, options: &Options) -> Result<(), Failure> {
    let text = String::from_utf8(read(file)?).map_err(|error| failed(format!("{}: {error}", file.display())))?;
    let mut module = Module::parse(file, &text, options).map_err(|error| match error {
        sengi::Error::Malformed(diagnostic) => {
            terminal::report(terminal::render(&[*diagnostic], &io::stderr()));
            None
        }
        error => failed(error),
    })?;
    passes.iter().try_for_each(|&pass| module.run(pass)).map_err(failed)?;
    let Some(path) = object else { return print(&module.to_string()) };
    output::write(path, &[&module.object().map_err(failed)?], Mode::Data, &[file.to_owned()]).map_err(failed)
}

fn clear_cache() -> Result<(), Failure> {
    let Some(root) = sengi_cache::root().filter(|root| root.exists()) else { return Ok(()) };
    fs::remove_dir_all(&root).map_err(|error| failed(format!("cannot remove {}: {error}", root.display())))
}
