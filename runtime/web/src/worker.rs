//! A worker: takes one request at a time from a FastCGI connection, and runs the program for it.

mod exchange;
mod functions;
mod message;
mod multipart;
mod variables;

use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use sengi_core::process::rewind::{self, Next};
use socket2::Socket;

use self::message::Message;
use crate::log;
use crate::site::Site;
use crate::supervisor::Entrance;

/// The exit code of a worker that cannot go on for a reason of the system's.
pub const BROKEN: i32 = 71;
/// How long the other side may pause in the middle of a request or of taking its response.
const PATIENCE: Duration = Duration::from_secs(60);

/// Gives the exit code.
pub fn run(entrance: &Entrance, site: &'static Site) -> i32 {
    let round = |connection: Option<OwnedFd>| match next_message(entrance, connection.map(Socket::from)) {
        Some((connection, message)) => {
            Next::Again(exchange::respond(connection, message, site, entrance.front.is_some()).map(Into::into))
        }
        None => Next::Stop,
    };
    match rewind::repeat(&round) {
        Ok(()) => 0,
        Err(cause) => {
            log::error(format_args!("a worker cannot go back to its first state: {cause}"));
            BROKEN
        }
    }
}

/// `None` once the server is ending.
fn next_message(entrance: &Entrance, mut kept: Option<Socket>) -> Option<(Socket, Message)> {
    loop {
        match kept.take() {
            Some(connection) => {
                await_input(entrance, connection.as_fd())?;
                if let Ok(message) = Message::read(&connection) {
                    return Some((connection, message));
                }
            }
            None => {
                await_input(entrance, entrance.listener.as_fd())?;
                kept = accept(entrance).ok();
            }
        }
    }
}

fn await_input(entrance: &Entrance, source: BorrowedFd) -> Option<()> {
    let mut watched = [PollFd::new(&source, PollFlags::IN), PollFd::new(&entrance.lifeline, PollFlags::IN)];
    rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, None)).ok()?;
    (!watched[0].revents().is_empty()).then_some(())
}

/// Another worker may have been quicker.
fn accept(entrance: &Entrance) -> io::Result<Socket> {
    let (connection, _) = entrance.listener.accept()?;
    if entrance.front.is_some() && entrance.front != Some(rustix::net::sockopt::socket_peercred(&connection)?.pid) {
        return Err(ErrorKind::PermissionDenied.into());
    }
    connection.set_read_timeout(Some(PATIENCE))?;
    connection.set_write_timeout(Some(PATIENCE))?;
    Ok(connection)
}
