//! Exchanges with the server. Each is read to its end before any PHP code runs, but for the data of a `COPY`.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use sengi_core::value::numeric;
use sengi_core::{Callable, Str};
use sengi_ext_pdo::{Failure, Fault, Outcome};
use sengi_link::{LONGEST_MESSAGE, Link, Reader};

use crate::diagnostic::{Diagnostic, general};
use crate::message::{Argument, Batch, Table};

pub const TERMINATE: &[u8] = b"X\0\0\0\x04";
const LOST: &str = "server closed the connection unexpectedly\n\
    \tThis probably means the server terminated abnormally\n\tbefore or while processing the request.";

/// The first bytes of the server's messages.
pub mod tag {
    pub const AUTHENTICATION: u8 = b'R';
    pub const BACKEND_KEY: u8 = b'K';
    pub const BIND_COMPLETE: u8 = b'2';
    pub const CLOSE_COMPLETE: u8 = b'3';
    pub const COMMAND_COMPLETE: u8 = b'C';
    pub const COPY_DATA: u8 = b'd';
    pub const COPY_DONE: u8 = b'c';
    pub const COPY_FAIL: u8 = b'f';
    pub const COPY_IN: u8 = b'G';
    pub const COPY_OUT: u8 = b'H';
    pub const DATA_ROW: u8 = b'D';
    pub const EMPTY_QUERY: u8 = b'I';
    pub const ERROR: u8 = b'E';
    pub const NO_DATA: u8 = b'n';
    pub const NOTICE: u8 = b'N';
    pub const NOTIFICATION: u8 = b'A';
    pub const PARAMETER_STATUS: u8 = b'S';
    pub const PARSE_COMPLETE: u8 = b'1';
    pub const READY: u8 = b'Z';
    pub const ROW_DESCRIPTION: u8 = b'T';
}

pub struct Notification {
    pub process_id: i32,
    pub channel: Str,
    pub payload: Str,
}

/// The program's end of a `COPY`.
pub enum Copying<'a> {
    Unexpected,
    /// Gives pieces of the data until it has no more.
    From(&'a mut dyn FnMut() -> Outcome<Option<Str>>),
    /// Takes each line.
    To(&'a mut dyn FnMut(&[u8]) -> Outcome<()>),
}

pub struct Client {
    pub link: Link,
    pub process_id: Cell<i32>,
    pub notice_callback: RefCell<Option<Callable>>,
    /// Prepared statements that are to be closed with the next exchange that prepares one.
    pub unclosed: RefCell<Vec<String>>,
    settings: RefCell<BTreeMap<Vec<u8>, Str>>,
    is_idle: Cell<bool>,
    is_busy: Cell<bool>,
    notices: RefCell<Vec<Str>>,
    notifications: RefCell<VecDeque<Notification>>,
}

/// What has come of an exchange so far.
#[derive(Default)]
struct Progress {
    current: Table,
    last: Table,
    failure: Option<Failure>,
}

impl Client {
    pub fn new(link: Link) -> Client {
        Client {
            link,
            process_id: Cell::new(0),
            notice_callback: RefCell::default(),
            unclosed: RefCell::default(),
            settings: RefCell::default(),
            is_idle: Cell::new(true),
            is_busy: Cell::new(false),
            notices: RefCell::default(),
            notifications: RefCell::default(),
        }
    }

    /// One of those that the server reports.
    pub fn setting(&self, name: &str) -> Str {
        self.settings.borrow().get(name.as_bytes()).cloned().unwrap_or_default()
    }

    /// A lost connection counts as one, so that ending it is an error.
    pub fn is_in_transaction(&self) -> bool {
        !self.is_idle.get() || !self.link.is_open()
    }

    pub fn malformed(&self, tag: u8) -> Fault {
        self.link.sever();
        general(format_args!("lost synchronization with server: got message type \"{}\"", tag.escape_ascii()))
    }

    pub fn send(&self, Batch(bytes): &Batch) -> Result<(), Fault> {
        if !self.link.is_open() {
            return Err(general("no connection to the server"));
        }
        if bytes.len() > LONGEST_MESSAGE {
            return Err(general("the statement and its values are longer than 1 GiB"));
        }
        self.link.send(bytes).map_err(|_| general(LOST))
    }

    /// Reads one message into `body`. One that may come at any time is dealt with, and gives no tag.
    fn receive_any(&self, body: &mut Vec<u8>) -> Result<Option<u8>, Fault> {
        let [tag, length @ ..] = self.link.receive_header::<5>().map_err(|_| general(LOST))?;
        let length = (u32::from_be_bytes(length) as usize).checked_sub(length.len());
        let length = length.filter(|&length| length <= LONGEST_MESSAGE).ok_or_else(|| self.malformed(tag))?;
        body.clear();
        self.link.receive(length, body).map_err(|_| general(LOST))?;
        let is_absorbed = self.absorb(tag, Reader(body)).ok_or_else(|| self.malformed(tag))?;
        Ok((!is_absorbed).then_some(tag))
    }

    fn absorb(&self, tag: u8, mut reader: Reader) -> Option<bool> {
        match tag {
            tag::PARAMETER_STATUS => {
                self.settings.borrow_mut().insert(reader.terminated()?.into(), reader.terminated()?.into());
            }
            tag::NOTICE if self.notice_callback.borrow().is_none() => {}
            tag::NOTICE => self.notices.borrow_mut().push(Str::formatted(Diagnostic(reader.0).text(b""))),
            tag::NOTIFICATION => self.notifications.borrow_mut().push_back(Notification {
                process_id: reader.big_i32()?,
                channel: reader.terminated()?.into(),
                payload: reader.terminated()?.into(),
            }),
            _ => return Some(false),
        }
        Some(true)
    }

    pub fn receive(&self, body: &mut Vec<u8>) -> Result<u8, Fault> {
        loop {
            if let Some(tag) = self.receive_any(body)? {
                return Ok(tag);
            }
        }
    }

    /// Sends the program's data, or says that there is none.
    fn upload(&self, copying: &mut Copying) -> Outcome<()> {
        let mut send_all = || {
            let Copying::From(next) = copying else {
                return Err(general("COPY FROM STDIN needs copyFromArray() or copyFromFile()").into());
            };
            while let Some(piece) = next()? {
                self.send(&Batch::of(tag::COPY_DATA, &piece))?;
            }
            Ok(())
        };
        let sent = send_all();
        let ending = if sent.is_ok() {
            Batch::of(tag::COPY_DONE, &[])
        } else {
            Batch::text(tag::COPY_FAIL, b"the client gave up")
        };
        sent.and(self.send(&ending).map_err(Failure::from))
    }

    fn converse(&self, batch: &Batch, sql: &[u8], mut copying: Copying, progress: &mut Progress) -> Result<(), Fault> {
        let mut body = Vec::new();
        loop {
            let tag = self.receive(&mut body)?;
            let mut step = Ok(());
            match tag {
                tag::READY => {
                    self.is_idle.set(body == b"I");
                    return Ok(());
                }
                tag::ROW_DESCRIPTION => {
                    progress.current = Table::described(Reader(&body)).ok_or_else(|| self.malformed(tag))?
                }
                tag::DATA_ROW => progress.current.add_row(Reader(&body)).ok_or_else(|| self.malformed(tag))?,
                tag::COMMAND_COMPLETE => {
                    progress.current.count = body.rsplit(|&byte| byte == b' ').next().map_or(0, numeric::leading_int);
                    progress.last = std::mem::take(&mut progress.current);
                }
                tag::ERROR => step = Err(Diagnostic(&body).fault(sql).into()),
                tag::COPY_IN => {
                    step = self.upload(&mut copying);
                    // The server has passed over the sync that came before the data.
                    if batch.0.first() != Some(&b'Q') {
                        self.send(&Batch::default().sync())?;
                    }
                }
                tag::COPY_DATA
                    if progress.failure.is_none()
                        && let Copying::To(take) = &mut copying =>
                {
                    step = take(&body)
                }
                tag::COPY_OUT if !matches!(copying, Copying::To(_)) => {
                    step = Err(general("COPY TO STDOUT needs copyToArray() or copyToFile()").into());
                }
                tag::PARSE_COMPLETE | tag::BIND_COMPLETE | tag::CLOSE_COMPLETE | tag::NO_DATA | tag::EMPTY_QUERY => {}
                tag::COPY_OUT | tag::COPY_DATA | tag::COPY_DONE => {}
                _ => return Err(self.malformed(tag)),
            }
            progress.failure = progress.failure.take().or(step.err());
        }
    }

    /// Gives the last result, or the first failure. `sql` is for the text of an error.
    pub fn exchange(&self, batch: &Batch, sql: &[u8], copying: Copying) -> Outcome<Table> {
        if self.is_busy.get() {
            return Err(general("another command is already in progress").into());
        }
        self.send(batch)?;
        let mut progress = Progress::default();
        self.is_busy.set(true);
        let ended = self.converse(batch, sql, copying, &mut progress);
        self.is_busy.set(false);
        self.deliver_notices()?;
        match (progress.failure, ended) {
            (Some(Failure::Database(last_words)), Err(lost)) => {
                Err(general(format_args!("{}\n{}", last_words.message, lost.message)).into())
            }
            (Some(failure), _) => Err(failure),
            (None, ended) => Ok(ended.map(|()| progress.last)?),
        }
    }

    fn deliver_notices(&self) -> Outcome<()> {
        for notice in self.notices.take() {
            let callback = self.notice_callback.borrow().clone();
            if let Some(callback) = callback {
                callback.call([notice.into()])?;
            }
        }
        Ok(())
    }

    /// Runs any number of statements.
    pub fn query(&self, sql: &[u8]) -> Outcome<Table> {
        self.copy(sql, Copying::Unexpected)
    }

    pub fn copy(&self, sql: &[u8], copying: Copying) -> Outcome<Table> {
        self.exchange(&Batch::text(b'Q', sql), sql, copying)
    }

    pub fn query_with(&self, sql: &[u8], arguments: &[Argument]) -> Outcome<Table> {
        self.exchange(
            &Batch::default().parse("", sql, arguments.len()).run("", arguments).sync(),
            sql,
            Copying::Unexpected,
        )
    }

    pub fn notification(&self, timeout: Duration) -> Outcome<Option<Notification>> {
        let (start, mut body) = (Instant::now(), Vec::new());
        while self.notifications.borrow().is_empty() && !self.is_busy.get() {
            let ready = sengi_link::wait(&[&self.link], timeout.saturating_sub(start.elapsed()));
            if ready.map_err(|failure| general(sengi_link::reason(&failure)))? == [false] {
                break;
            }
            match self.receive_any(&mut body)? {
                Some(tag::ERROR) => return Err(Diagnostic(&body).fault(b"").into()),
                Some(tag) => return Err(self.malformed(tag).into()),
                None => {}
            }
        }
        self.deliver_notices()?;
        Ok(self.notifications.borrow_mut().pop_front())
    }
}
