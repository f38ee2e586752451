//! Child processes with pipes: `popen` and `proc_open`.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{self, Command, ExitStatus, Stdio};
use std::rc::Rc;

use rustix::process::{Pid, Signal};
use sengi_core::error::{argument_error, type_error, value_error};
use sengi_core::{
    Array, ArrayOrString, Key, OrFalse, Path, Reference, Resource, ResourceState, Str, Throws, Value, View, builtin,
    output, stack,
};
use sengi_system::environment;

use crate::device::descriptor::Descriptor;
use crate::{Stream, or_warn, os_path, reason, refuse, wrapper};

pub struct Child(RefCell<process::Child>);

/// The exit code, or else the status as the system gave it.
fn code_of(status: ExitStatus) -> i64 {
    status.code().unwrap_or(status.into_raw()).into()
}

impl Child {
    pub fn new(child: process::Child) -> Child {
        Child(child.into())
    }

    pub fn wait(&self) -> i64 {
        output::flush();
        self.0.borrow_mut().wait().map_or(-1, code_of)
    }
}

fn command_for(program: &[u8]) -> Command {
    output::flush();
    let mut command = Command::new(OsStr::from_bytes(program));
    set_environment(&mut command, environment::all());
    command
}

fn set_environment(command: &mut Command, variables: Vec<(Str, Str)>) {
    command.env_clear().envs(variables.iter().map(|(name, value)| (OsStr::from_bytes(name), OsStr::from_bytes(value))));
}

pub fn shell_command(line: &[u8]) -> Command {
    let mut command = command_for(b"/bin/sh");
    command.arg("-c").arg(OsStr::from_bytes(line));
    command
}

#[builtin(observes_lifetimes)]
fn popen(command: Path, mode: &Str) -> Throws<OrFalse<Resource>> {
    let mut shell = shell_command(&command);
    match mode.as_bytes() {
        b"r" | b"rb" | b"re" => shell.stdout(Stdio::piped()),
        b"w" | b"wb" | b"we" => shell.stdin(Stdio::piped()),
        _ => return Err(argument_error(2, "must be one of \"r\", \"rb\", \"w\", or \"wb\"")),
    };
    let open = |mut child: process::Child| {
        let pipe = child.stdout.take().map(OwnedFd::from).or(child.stdin.take().map(OwnedFd::from))?;
        Some(Resource::new(Stream::new(Descriptor::new(pipe).attached_to(Rc::new(Child::new(child))), mode)))
    };
    Ok(or_warn(shell.spawn(), &[command.as_bytes(), mode].join(&b','))?.and_then(open).into())
}

#[builtin]
fn pclose(handle: &Resource) -> Throws<i64> {
    let child = Stream::of(handle, 1)?.device_as().and_then(Descriptor::child);
    handle.close();
    Ok(child.map_or(0, |child| child.wait()))
}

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
        self.pipes.iter().for_each(Resource::close);
    }
}

/// What a child gets for its three standard descriptors, and the parent's ends of those that are pipes.
#[derive(Default)]
struct Plumbing {
    inherited: [Option<OwnedFd>; 3],
    pipes: Vec<(usize, Stream)>,
}

fn duplicate(stream: &Stream) -> Throws<Option<OwnedFd>> {
    match stream.device.file() {
        Some(file) => or_warn(file.try_clone().map(OwnedFd::from), b""),
        None => refuse(format_args!("Cannot represent a stream of type {} as a File Descriptor", stream.device.kind())),
    }
}

impl Plumbing {
    fn connect(&mut self, number: usize, specification: &Array) -> Throws<Option<OwnedFd>> {
        let field = |index: i64, name: &str| match specification.get(index) {
            Some(field) => field.to_str(),
            None => Err(value_error(format_args!("Missing {name}"))),
        };
        match field(0, "handle qualifier")?.as_bytes() {
            b"pipe" => {
                let child_writes = field(1, "mode parameter for 'pipe'")?.starts_with(b"w");
                let Some((reader, writer)) = or_warn(std::io::pipe(), b"")? else { return Ok(None) };
                let (reader, writer) = (OwnedFd::from(reader), OwnedFd::from(writer));
                let (ours, theirs, mode) = if child_writes { (reader, writer, "r") } else { (writer, reader, "w") };
                self.pipes.push((number, Stream::new(Descriptor::new(ours), mode)));
                Ok(Some(theirs))
            }
            b"file" => {
                let (name, mode) =
                    (field(1, "file name parameter for 'file'")?, field(2, "mode parameter for 'file'")?);
                wrapper::open(&name, &mode, false, None)?.map_or(Ok(None), |file| duplicate(&file.stream))
            }
            b"null" => {
                or_warn(std::fs::File::options().read(true).write(true).open("/dev/null").map(OwnedFd::from), b"")
            }
            b"redirect" => {
                let target = specification.get(1).ok_or_else(|| value_error("Missing redirection target"))?.to_int()?;
                match (self.inherited.get(target as usize), target) {
                    (Some(Some(descriptor)), _) => or_warn(descriptor.try_clone(), b""),
                    (_, 1) => or_warn(std::io::stdout().as_fd().try_clone_to_owned(), b""),
                    (_, 2) => or_warn(std::io::stderr().as_fd().try_clone_to_owned(), b""),
                    _ => refuse(format_args!("Redirection target {target} not found")),
                }
            }
            other => refuse(format_args!("{} is not a valid descriptor spec/mode", sengi_core::Raw(other))),
        }
    }

    fn new(specifications: &Array) -> Throws<Option<Plumbing>> {
        let mut plumbing = Plumbing::default();
        for (key, specification) in specifications.iter() {
            let number = match key {
                Key::Int(number @ 0..=2) => number as usize,
                Key::Int(_) => return refuse("Descriptors other than 0, 1 and 2 are not implemented"),
                Key::String(_) => return Err(argument_error(2, "must be an integer indexed array only")),
            };
            plumbing.inherited[number] = match specification.view() {
                View::Resource(stream) => duplicate(&*Stream::of(stream, 2)?)?,
                View::Array(specification) => plumbing.connect(number, specification)?,
                _ => return Err(argument_error(2, "must only contain arrays and streams")),
            };
            if plumbing.inherited[number].is_none() {
                return Ok(None);
            }
        }
        Ok(Some(plumbing))
    }
}

/// The command, and the name that its status shows.
fn parse_command(command: ArrayOrString) -> Throws<(Command, Str)> {
    let words = match command {
        ArrayOrString::String(line) => return Ok((shell_command(line), line.clone())),
        ArrayOrString::Array(words) => words.values().map(|word| word.to_str()).collect::<Throws<Vec<_>>>()?,
    };
    if let Some(index) = words.iter().position(|word| word.contains(&0)) {
        return Err(value_error(format_args!("Command array element {} contains a null byte", index + 1)));
    }
    let (program, arguments) = words.split_first().ok_or_else(|| argument_error(1, "must not be empty"))?;
    if program.is_empty() {
        return Err(value_error("First element must contain a non-empty program name"));
    }
    let mut command = command_for(program);
    command.args(arguments.iter().map(|word| OsStr::from_bytes(word)));
    Ok((command, program.clone()))
}

#[builtin(observes_lifetimes)]
fn proc_open(
    command: ArrayOrString,
    descriptor_spec: &Array,
    pipes: &Reference,
    #[default(null)] cwd: Option<&Str>,
    #[default(null)] env_vars: Option<&Array>,
    #[default(null)] _options: Option<&Array>,
) -> Throws<OrFalse<Resource>> {
    let (mut command, name) = parse_command(command)?;
    if let Some(variables) = env_vars {
        let variables = variables.iter().map(|(name, value)| Ok((name.to_str(), value.to_str()?)));
        let mut variables = variables.collect::<Throws<Vec<_>>>()?;
        variables.retain(|(_, value)| !value.is_empty());
        set_environment(&mut command, variables);
    }
    if let Some(directory) = cwd {
        command.current_dir(os_path(directory));
    }
    let Some(plumbing) = Plumbing::new(descriptor_spec)? else { return Ok(OrFalse::FALSE) };
    let [input, output, error] = plumbing.inherited.map(|end| end.map_or_else(Stdio::inherit, Stdio::from));
    let child = match command.stdin(input).stdout(output).stderr(error).spawn() {
        Ok(child) => Child::new(child),
        Err(failure) => return refuse(format_args!("posix_spawn() failed: {}", reason(&failure))).map(OrFalse),
    };
    let ends: Vec<_> = plumbing.pipes.into_iter().map(|(number, stream)| (number, Resource::new(stream))).collect();
    pipes.set(ends.iter().cloned().collect::<Array>())?;
    Ok(OrFalse::some(Resource::new(Process {
        child,
        command: name,
        pipes: ends.into_iter().map(|end| end.1).collect(),
    })))
}

#[builtin]
fn proc_close(process: &Resource) -> Throws<i64> {
    let state = Process::of(process)?;
    process.close();
    state.pipes.iter().for_each(Resource::close);
    Ok(state.child.wait())
}

#[builtin]
fn proc_terminate(process: &Resource, #[default(15)] signal: i64) -> Throws<bool> {
    let state = Process::of(process)?;
    let mut child = state.child.0.borrow_mut();
    // Once the child has been waited for, its id may be another process's.
    let target = matches!(child.try_wait(), Ok(None)).then(|| Pid::from_child(&child));
    Ok(target
        .zip(Signal::from_named_raw(signal as i32))
        .is_some_and(|(id, signal)| rustix::process::kill_process(id, signal).is_ok()))
}

#[builtin]
fn proc_get_status(process: &Resource) -> Throws<Array> {
    let state = Process::of(process)?;
    let mut child = state.child.0.borrow_mut();
    let status = child.try_wait().ok().flatten();
    let (code, signal) = (status.and_then(|status| status.code()), status.and_then(|status| status.signal()));
    let fields: [(_, Value); 9] = [
        ("command", state.command.clone().into()),
        ("pid", child.id().into()),
        ("cached", code.is_some().into()),
        ("running", status.is_none().into()),
        ("signaled", signal.is_some().into()),
        ("stopped", false.into()),
        ("exitcode", code.unwrap_or(-1).into()),
        ("termsig", signal.unwrap_or(0).into()),
        ("stopsig", 0.into()),
    ];
    Ok(fields.into_iter().collect())
}
