//! Keeps a pool of workers alive.
//!
//! The supervisor is forked before the first request arrives, so a new worker never holds anything of one. All of them
//! watch a pipe, the *lifeline*, whose other end only the first process has. When that closes, by choice or by death, the
//! workers finish what they have and end.

use std::io::{self, ErrorKind, PipeReader, PipeWriter};
use std::net::ToSocketAddrs;
use std::num::NonZeroUsize;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{self, Pid, WaitOptions};
use sengi_core::process::system;
use socket2::{Domain, SockAddr, Socket, Type};

use crate::site::Site;
use crate::{log, worker};

const BACKLOG: i32 = 4096;
/// A worker that fails sooner than this is not replaced before as long has passed, so that a lasting fault does not spin.
const SHORTEST_LIFE: Duration = Duration::from_millis(100);

/// Where workers get their connections.
pub struct Entrance {
    pub listener: Socket,
    /// The one process that may connect, if that is the front.
    pub front: Option<Pid>,
    pub lifeline: PipeReader,
}

pub struct Pool {
    supervisor: Option<Pid>,
    lifeline: PipeWriter,
}

/// Listens on `HOST:PORT`, or at a path.
pub fn listen(address: &str) -> io::Result<Socket> {
    let address = if address.contains('/') {
        let is_socket = std::fs::metadata(address).is_ok_and(|file| file.file_type().is_socket());
        if is_socket && UnixStream::connect(address).is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused) {
            std::fs::remove_file(address)?;
        }
        SockAddr::unix(address)?
    } else {
        address.to_socket_addrs()?.next().ok_or(ErrorKind::AddrNotAvailable)?.into()
    };
    let socket = Socket::new(address.domain(), Type::STREAM, None)?;
    socket.set_reuse_address(true)?;
    if address.domain() != Domain::UNIX {
        socket.set_tcp_nodelay(true)?;
    }
    socket.bind(&address)?;
    socket.listen(BACKLOG)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

impl Pool {
    /// Workers that anyone may connect to.
    pub fn on(listener: Socket, site: &'static Site, size: NonZeroUsize) -> io::Result<Pool> {
        Pool::start(listener, None, &mut None, site, size)
    }

    /// Workers for this process alone, and where it finds them. They do not get `own`, which is given back.
    pub fn private(own: Socket, site: &'static Site, size: NonZeroUsize) -> io::Result<(Pool, SocketAddr, Socket)> {
        let door = SocketAddr::from_abstract_name(format!("sengi-{}-{:x}", std::process::id(), system::noise()))?;
        let listener = UnixListener::bind_addr(&door)?;
        listener.set_nonblocking(true)?;
        let mut own = Some(own);
        let pool = Pool::start(listener.into(), Some(process::getpid()), &mut own, site, size)?;
        Ok((pool, door, own.expect("only the child drops it")))
    }

    fn start(
        listener: Socket,
        front: Option<Pid>,
        withheld: &mut Option<Socket>,
        site: &'static Site,
        size: NonZeroUsize,
    ) -> io::Result<Pool> {
        let (lifeline, held) = io::pipe()?;
        let (entrance, mut held) = (Entrance { listener, front, lifeline }, Some(held));
        let supervisor = system::fork(|_| {
            drop((held.take(), withheld.take()));
            supervise(&entrance, site, size.get());
            0
        })?;
        Ok(Pool { supervisor: Pid::from_raw(supervisor), lifeline: held.expect("only the child drops it") })
    }

    /// Waits for the workers to finish what they have.
    pub fn finish(self) -> io::Result<()> {
        drop(self.lifeline);
        let ended = rustix::io::retry_on_intr(|| process::waitpid(self.supervisor, WaitOptions::empty()))?;
        match ended.and_then(|(_, status)| status.terminating_signal()) {
            Some(signal) => Err(io::Error::other(format!("the workers' supervisor was ended by signal {signal}"))),
            None => Ok(()),
        }
    }
}

fn supervise(entrance: &Entrance, site: &'static Site, size: usize) {
    // A terminal and a service manager signal the whole group, and the first process is to decide what follows.
    system::withstand_termination();
    let is_ending = || {
        let mut watched = [PollFd::new(&entrance.lifeline, PollFlags::IN)];
        rustix::event::poll(&mut watched, Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
    };
    let (mut living, mut last_start) = (0, Instant::now());
    loop {
        while living < size && !is_ending() {
            last_start = Instant::now();
            match system::fork(|_| worker::run(entrance, site)) {
                Ok(_) => living += 1,
                Err(cause) => {
                    log::error(format_args!("cannot start a worker: {cause}"));
                    std::thread::sleep(SHORTEST_LIFE);
                }
            }
        }
        let Ok(Some((_, status))) = rustix::io::retry_on_intr(|| process::wait(WaitOptions::empty())) else { return };
        living -= 1;
        if let Some(signal) = status.terminating_signal() {
            log::error(format_args!("a worker was ended by signal {signal}"));
        }
        if status.exit_status() == Some(worker::BROKEN) {
            std::thread::sleep(SHORTEST_LIFE.saturating_sub(last_start.elapsed()));
        }
    }
}
