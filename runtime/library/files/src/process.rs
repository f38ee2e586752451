//! `proc_open` and its kin.

mod plumbing;

use std::ffi::CString;
use std::rc::Rc;

use sengi_core::error::{argument_error, type_error, value_error, warning};
use sengi_core::process::system::{self, Forked, c_string};
use sengi_core::{
    Array, ArrayOrString, Key, OrFalse, Reference, Resource, ResourceState, Str, Throws, Value, builtin, stack,
};

use self::plumbing::Plumbing;
use crate::child::{Child, inherited_environment};
use crate::{os_path, reason, refuse};

/// The exit code of a child whose program could not be started.
const NOT_STARTED: i32 = 127;

struct Process {
    child: Child,
    command: Str,
    pipes: Vec<Resource>,
}

impl ResourceState for Process {
    fn type_name(&self) -> &'static str {
        "process"
    }
}

impl Process {
    fn of(resource: &Resource) -> Throws<Rc<Process>> {
        let complaint = "supplied resource is not a valid process resource";
        resource.state().ok_or_else(|| type_error(format_args!("{}(): {complaint}", stack::running_name())))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        for pipe in &self.pipes {
            pipe.close();
        }
        // A child that has ended leaves no zombie, and one that has not is not waited for.
        self.child.poll();
    }
}

struct Command {
    program: CString,
    words: Vec<CString>,
    /// As its status shows it.
    shown: Str,
}

impl Command {
    fn new(command: ArrayOrString) -> Throws<Command> {
        let words = match command {
            ArrayOrString::Array(words) => words.values().map(|word| word.to_str()).collect::<Throws<Vec<_>>>()?,
            ArrayOrString::String(line) => {
                let words = vec![c"sh".into(), c"-c".into(), c_string(line)];
                return Ok(Command { program: c"/bin/sh".into(), words, shown: line.up_to_nul() });
            }
        };
        if let Some(index) = words.iter().position(|word| word.contains(&0)) {
            return Err(value_error(format_args!("Command array element {} contains a null byte", index + 1)));
        }
        let program = words.first().ok_or_else(|| argument_error(1, "must not be empty"))?;
        if program.is_empty() {
            return Err(value_error("First element must contain a non-empty program name"));
        }
        let words = words.iter().map(|word| c_string(word)).collect();
        Ok(Command { program: c_string(program), words, shown: program.clone() })
    }

    /// In the child: becomes the command, or warns.
    fn execute(&self, forked: &Forked, plumbing: &Plumbing, folder: Option<&Str>, variables: &[CString]) -> Throws<()> {
        if !plumbing.install(forked)? {
            return Ok(());
        }
        if let Some(folder) = folder {
            // PHP starts the command where it is, if it cannot go there.
            _ = std::env::set_current_dir(os_path(&folder.up_to_nul()));
        }
        let failure = forked.execute(&self.program, &self.words, variables);
        warning(format_args!("Exec failed: {}", reason(&failure)))
    }
}

/// An element without a name is a whole `NAME=VALUE`. One without a value is left out.
fn environment_of(variables: &Array) -> Throws<Vec<CString>> {
    let mut entries = Vec::new();
    for (name, value) in variables.iter() {
        let value = value.to_str()?;
        match name {
            _ if value.is_empty() => {}
            Key::String(name) if !name.is_empty() => entries.push(c_string(&[name.as_bytes(), &value].join(&b'='))),
            _ => entries.push(c_string(&value)),
        }
    }
    Ok(entries)
}

#[builtin]
fn proc_open(
    command: ArrayOrString,
    descriptor_spec: &Array,
    pipes: &Reference,
    #[default(null)] cwd: Option<&Str>,
    #[default(null)] env_vars: Option<&Array>,
    #[default(null)] _options: Option<&Array>,
) -> Throws<OrFalse<Resource>> {
    let command = Command::new(command)?;
    let variables = env_vars.map_or_else(|| Ok(inherited_environment()), environment_of)?;
    let Some(plumbing) = Plumbing::new(descriptor_spec)? else { return Ok(OrFalse::FALSE) };
    let started = system::fork(|forked| {
        // The child ends either way, whatever an error handler throws in it.
        command.execute(forked, &plumbing, cwd, &variables).ok();
        NOT_STARTED
    });
    let child = match started {
        Ok(id) => Child::new(id),
        Err(failure) => return refuse(format_args!("Fork failed: {}", reason(&failure))).map(OrFalse),
    };
    let ends: Vec<_> = plumbing.into_pipes().into_iter().map(|(number, end)| (number, Resource::new(end))).collect();
    pipes.set(ends.iter().cloned().collect::<Array>())?;
    let pipes = ends.into_iter().map(|(_, end)| end).collect();
    Ok(OrFalse::some(Resource::new(Process { child, command: command.shown, pipes })))
}

#[builtin]
fn proc_close(process: &Resource) -> Throws<i64> {
    let state = Process::of(process)?;
    process.close();
    for pipe in &state.pipes {
        pipe.close();
    }
    Ok(state.child.wait())
}

#[builtin]
fn proc_terminate(process: &Resource, #[default(15)] signal: i64) -> Throws<bool> {
    let child = &Process::of(process)?.child;
    Ok(!child.has_been_waited_for() && system::signal(child.id, signal as i32).is_ok())
}

#[builtin]
fn proc_get_status(process: &Resource) -> Throws<Array> {
    let state = Process::of(process)?;
    let status = state.child.poll();
    let code = status.and_then(|status| status.exit_status());
    let fatal_signal = status.and_then(|status| status.terminating_signal());
    let stop_signal = status.and_then(|status| status.stopping_signal());
    let fields: [(_, Value); 9] = [
        ("command", state.command.clone().into()),
        ("pid", i64::from(state.child.id).into()),
        ("cached", code.is_some().into()),
        ("running", (!state.child.has_been_waited_for()).into()),
        ("signaled", fatal_signal.is_some().into()),
        ("stopped", stop_signal.is_some().into()),
        ("exitcode", i64::from(code.unwrap_or(-1)).into()),
        ("termsig", i64::from(fatal_signal.unwrap_or(0)).into()),
        ("stopsig", i64::from(stop_signal.unwrap_or(0)).into()),
    ];
    Ok(fields.into_iter().collect())
}

#[builtin]
fn proc_nice(priority: i64) -> Throws<bool> {
    match rustix::process::nice(priority as i32) {
        Ok(_) => Ok(true),
        Err(_) => refuse("Only a super user may attempt to increase the priority of a process"),
    }
}
