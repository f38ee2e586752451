//! `sengi run` and `sengi serve`, which become the program that they compile.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use sengi::{Executable, Options, Target};

use crate::cli::Flags;
use crate::{Failure, compile, failed, report_figures, run_cache, script, site_at, terminal};

fn to_run_here(flags: &Flags) -> Result<Options, Failure> {
    match flags.options() {
        options if options.target == Target::HOST => Ok(options),
        options => Err(failed(format!("a program for {} cannot run here: use `sengi compile`", options.target))),
    }
}

pub fn run(command: &[OsString], flags: &Flags) -> Result<(), Failure> {
    let (file, mut options) = (Path::new(&command[0]), to_run_here(flags)?);
    // A debugger looks for the runtime in the program's own file.
    options.borrows_runtime = !options.debug;
    let entry = if flags.timings { None } else { run_cache::Entry::of(file, &options) };
    // Where the cache's disk forbids executing, the program is compiled after all.
    if let Some(executable) = entry.as_ref().and_then(run_cache::Entry::find) {
        drop(execute_file(&executable, command));
    }
    let script = script(file)?;
    let (compiled, executable) =
        terminal::while_waiting("Compiling", || script.compile_in_pieces(&options)).map_err(failed)?;
    report_figures(&compiled, flags);
    entry.and_then(|entry| entry.keep(&compiled, &executable));
    become_program(&executable, command)
}

/// A server compares each file with the disk when it is included, so it needs no help to pick up edits.
pub fn serve(command: &[OsString], flags: &Flags) -> Result<(), Failure> {
    let mut options = to_run_here(flags)?;
    options.settings.insert(0, ("display_errors".into(), "1".into()));
    let (_, executable) = compile(&site_at(command[0].as_ref(), &mut options)?, &options, flags)?;
    become_program(&executable, &[&["server".into(), "--any-script".into()], &command[1..]].concat())
}

/// The program lives only in memory.
fn become_program(executable: &Executable, command: &[OsString]) -> Result<(), Failure> {
    let start = || {
        let file = File::from(rustix::fs::memfd_create("sengi", rustix::fs::MemfdFlags::CLOEXEC)?);
        executable.write_to(&file)?;
        Err(execute_file(&file, command))
    };
    start().map_err(|error: io::Error| failed(format!("cannot start the program: {error}")))
}

fn execute_file(file: &File, command: &[OsString]) -> io::Error {
    Command::new(format!("/proc/self/fd/{}", file.as_raw_fd())).arg0(&command[0]).args(&command[1..]).exec()
}
