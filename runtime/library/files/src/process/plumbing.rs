//! The descriptors that `proc_open` gives a child.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use rustix::fs::{Mode, OFlags};
use rustix::io::fcntl_dupfd_cloexec;
use rustix::pty::{self, OpenptFlags};
use sengi_core::error::{argument_error, type_error, value_error, warning};
use sengi_core::process::system::{self, Forked};
use sengi_core::{Array, Key, Raw, Throws, View};

use crate::device::descriptor::Descriptor;
use crate::wrapper::{self, Request};
use crate::{Stream, or_warn, reason, refuse};

#[derive(Default)]
pub struct Plumbing {
    /// The child's ends, each with the number that it gets there.
    theirs: Vec<(i64, OwnedFd)>,
    /// The parent's ends of those that have two.
    ours: Vec<(i64, Stream)>,
    /// The master and the slave of the one terminal that every `pty` shares.
    terminal: Option<(OwnedFd, OwnedFd)>,
}

fn share(stream: &Stream) -> Throws<Option<OwnedFd>> {
    if !stream.read_filters.is_empty() || !stream.write_filters.is_empty() {
        return refuse("Cannot cast a filtered stream on this system");
    }
    match stream.share_file()? {
        Some(file) => or_warn(file.try_clone().map(OwnedFd::from), b""),
        None => refuse(format_args!("Cannot represent a stream of type {} as a File Descriptor", stream.device.kind())),
    }
}

fn open_terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
    pty::grantpt(&master)?;
    pty::unlockpt(&master)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let slave = rustix::fs::open(pty::ptsname(&master, Vec::new())?, flags, Mode::empty())?;
    Ok((master, slave))
}

impl Plumbing {
    /// `None` after a warning.
    pub fn new(specifications: &Array) -> Throws<Option<Plumbing>> {
        let mut plumbing = Plumbing::default();
        for (key, specification) in specifications.iter() {
            let Key::Int(number) = key else { return Err(argument_error(2, "must be an integer indexed array only")) };
            let end = match specification.view() {
                View::Resource(stream) => share(&*Stream::supplied(stream)?)?,
                View::Array(specification) => plumbing.connect(number, specification)?,
                _ => return Err(argument_error(2, "must only contain arrays and streams")),
            };
            let Some(end) = end else { return Ok(None) };
            plumbing.theirs.push((number, end));
        }
        Ok(Some(plumbing))
    }

    /// Gives the child's end.
    fn connect(&mut self, number: i64, specification: &Array) -> Throws<Option<OwnedFd>> {
        let field = |index: i64, name: &str| match specification.get(index) {
            Some(field) => field.to_str(),
            None => Err(value_error(format_args!("Missing {name}"))),
        };
        let (ends, mode) = match field(0, "handle qualifier")?.as_bytes() {
            b"pipe" if field(1, "mode parameter for 'pipe'")?.starts_with(b"w") => {
                (io::pipe().map(|(reader, writer)| (reader.into(), writer.into())), "r")
            }
            b"pipe" => (io::pipe().map(|(reader, writer)| (writer.into(), reader.into())), "w"),
            b"socket" => (UnixStream::pair().map(|(ours, theirs)| (ours.into(), theirs.into())), "r+"),
            b"pty" => (self.terminal_ends(), "r+"),
            b"file" => {
                let name = field(1, "file name parameter for 'file'")?;
                let mode = field(2, "mode parameter for 'file'")?;
                let file = wrapper::open_as(&name, Request { mode: &mode, options: 0, context: None })?;
                return file.map_or(Ok(None), |file| share(&file.stream));
            }
            b"null" => return or_warn(File::options().read(true).write(true).open("/dev/null").map(Into::into), b""),
            b"redirect" => return self.redirect(specification),
            other => return refuse(format_args!("{} is not a valid descriptor spec/mode", Raw(other))),
        };
        let Some((ours, theirs)): Option<(OwnedFd, OwnedFd)> = or_warn(ends, b"")? else { return Ok(None) };
        self.ours.push((number, Stream::new(Descriptor::new(ours), mode)));
        Ok(Some(theirs))
    }

    fn terminal_ends(&mut self) -> io::Result<(OwnedFd, OwnedFd)> {
        let (master, slave) = match &self.terminal {
            Some(terminal) => terminal,
            None => self.terminal.insert(open_terminal()?),
        };
        Ok((master.try_clone()?, slave.try_clone()?))
    }

    fn redirect(&self, specification: &Array) -> Throws<Option<OwnedFd>> {
        let target = specification.get(1).ok_or_else(|| value_error("Missing redirection target"))?;
        let Some(target) = target.as_int() else {
            let given = target.value_name();
            return Err(type_error(format_args!("Redirection target must be of type int, {given} given")));
        };
        match self.theirs.iter().find(|(number, _)| *number == target) {
            Some((_, end)) => or_warn(end.try_clone(), b""),
            None if matches!(target, 1 | 2) => {
                or_warn(system::duplicate(target as RawFd).and_then(|copy| copy.try_clone()), b"")
            }
            None => refuse(format_args!("Redirection target {target} not found")),
        }
    }

    /// In the child: gives each end its number, or warns.
    pub fn install(&self, forked: &Forked) -> Throws<bool> {
        // An end that has one of the numbers now would be lost when another gets it, so all move past them first.
        let numbers = || self.theirs.iter().map(|&(number, _)| RawFd::try_from(number).unwrap_or(-1));
        let free = numbers().max().unwrap_or(0).saturating_add(1);
        let moved: Vec<_> = self.theirs.iter().map(|(_, end)| fcntl_dupfd_cloexec(end, free)).collect();
        for ((number, moved), (_, end)) in numbers().zip(&moved).zip(&self.theirs) {
            let source = moved.as_ref().unwrap_or(end);
            if let Err(failure) = forked.install(source.as_fd(), number) {
                let (from, why) = (end.as_raw_fd(), reason(&failure));
                warning(format_args!(
                    "Unable to copy file descriptor {from} (for pipe) into file descriptor {number}: {why}"
                ))?;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// In the parent: closes the child's ends and gives its own.
    pub fn into_pipes(self) -> Vec<(i64, Stream)> {
        self.ours
    }
}
