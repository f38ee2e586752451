//! One request and its response, as the program's [`Client`].

use std::cell::{Cell, OnceCell, RefCell};
use std::io::Write;

use hyper::StatusCode;
use sengi_core::process::client::{Client, Input};
use sengi_core::setting::Setting;
use sengi_core::{Array, Global, constant, heap, process};
use sengi_files::os_path;
use sengi_system::headers::{self, Earlier};
use socket2::Socket;

use super::message::Message;
use super::variables::Variables;
use crate::fastcgi::*;
use crate::log;
use crate::site::Site;

/// Output waits until there is this much, so that most responses go in one piece.
const BATCH: usize = 60 << 10;

pub struct Exchange {
    pub message: Message,
    pub variables: Variables,
    /// `None` once it has failed or been closed.
    connection: RefCell<Option<Socket>>,
    waiting: RefCell<Vec<u8>>,
    stage: Cell<Stage>,
    /// Whether the request came through our own front, which has checked the script.
    is_vetted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    BeforeHead,
    InBody,
    Finished,
}

static CURRENT: Global<OnceCell<Exchange>> = Global::new(OnceCell::new());

/// `None` where the program was started as `PHP_BINARY`.
pub fn current() -> Option<&'static Exchange> {
    CURRENT.get()
}

/// Gives the connection back if it is to be kept.
pub fn respond(connection: Socket, message: Message, site: &Site, is_vetted: bool) -> Option<Socket> {
    let script = os_path(message.param("SCRIPT_FILENAME")).to_owned();
    let read = match () {
        _ if !is_vetted && !site.may_run(&script) => Err(StatusCode::NOT_FOUND),
        _ if message.is_too_large => Err(StatusCode::PAYLOAD_TOO_LARGE),
        _ => heap::off_the_books(|| Variables::of(&message)),
    };
    let (variables, refusal) = read.map_or_else(|status| (Variables::default(), Some(status)), |read| (read, None));
    let (connection, waiting, stage) = (Some(connection).into(), RefCell::default(), Stage::BeforeHead.into());
    let exchange = CURRENT.get_or_init(|| Exchange { message, variables, connection, waiting, stage, is_vetted });
    if let Some(status) = refusal {
        exchange.refuse(status);
    } else {
        // A script whose folder is only in the executable starts at the top.
        script.ancestors().skip(1).find(|folder| std::env::set_current_dir(folder).is_ok());
        start_head();
        process::respond(exchange);
    }
    let connection = exchange.connection.take();
    if exchange.message.keeps_connection { connection } else { None }
}

fn start_head() {
    headers::set_status(200);
    let version = constant::find(b"PHP_VERSION").and_then(|version| version.value.as_str().cloned());
    if let Some(version) = version
        && Setting::named(b"expose_php").is_some_and(Setting::is_on)
    {
        // Nothing has been sent, so there is nothing to warn of.
        headers::add(&[b"X-Powered-By: PHP/", &version[..]].concat(), Earlier::Keep).ok();
    }
}

impl Exchange {
    fn refuse(&self, status: StatusCode) {
        self.stage.set(Stage::InBody);
        self.send(format!("Status: {status}\r\nContent-Type: text/plain\r\n\r\n{status}\n").as_bytes());
        self.finish();
    }

    fn write_head(&self) {
        if self.stage.get() != Stage::BeforeHead {
            return;
        }
        self.stage.set(Stage::InBody);
        let (head, mut waiting) = (headers::settle(), self.waiting.borrow_mut());
        let status = head.status.and_then(|status| StatusCode::from_u16(status.try_into().ok()?).ok());
        let status = status.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let reason =
            head.reason.as_deref().unwrap_or(status.canonical_reason().unwrap_or("Unknown Status Code").as_bytes());
        waiting.extend([b"Status: ", status.as_str().as_bytes(), b" ", reason, b"\r\n"].concat());
        for line in head.lines.iter().filter(|line| line.contains(&b':')) {
            waiting.extend_from_slice(line);
            waiting.extend(b"\r\n");
        }
        waiting.extend(b"\r\n");
    }

    /// Writes what is waiting, then `more`, and then records that are ready as they are.
    fn transmit(&self, more: &[u8], trailer: &[u8]) -> bool {
        let mut waiting = self.waiting.take();
        let mut records = Vec::with_capacity(waiting.len() + more.len() + trailer.len() + 4 * HEADER_SIZE);
        push_stream(&mut records, STDOUT, self.message.id, &waiting);
        push_stream(&mut records, STDOUT, self.message.id, more);
        records.extend_from_slice(trailer);
        waiting.clear();
        self.waiting.replace(waiting);
        let mut connection = self.connection.borrow_mut();
        connection.take_if(|connection| connection.write_all(&records).is_err());
        connection.is_some()
    }

    fn end(&self, outcome: &[u8]) {
        self.write_head();
        if self.stage.replace(Stage::Finished) == Stage::Finished {
            return;
        }
        let mut trailer = Vec::new();
        push_record(&mut trailer, STDOUT, self.message.id, b"");
        push_record(&mut trailer, END_REQUEST, self.message.id, outcome);
        self.transmit(b"", &trailer);
    }

    /// Completes the response while the program goes on, and says whether that was still to be done.
    pub fn finish_early(&self) -> bool {
        let was_open = self.stage.get() != Stage::Finished;
        self.end(&COMPLETE_AND_CLOSING);
        self.connection.take();
        was_open
    }
}

impl Client for Exchange {
    /// Applications go by it to know who routes the paths.
    fn interface(&self) -> &'static str {
        if self.is_vetted { "cli-server" } else { "fpm-fcgi" }
    }

    fn script(&self) -> &[u8] {
        self.message.param("SCRIPT_FILENAME")
    }

    fn input(&self, which: Input) -> Array {
        self.variables.get(which).clone()
    }

    fn body(&self) -> &[u8] {
        if self.variables.has_consumed_body { &[] } else { &self.message.body }
    }

    fn send(&self, bytes: &[u8]) -> bool {
        if self.stage.get() == Stage::Finished {
            return true;
        }
        heap::off_the_books(|| {
            self.write_head();
            if self.waiting.borrow().len() + bytes.len() > BATCH {
                return bytes.chunks(4 * BATCH).all(|piece| self.transmit(piece, b""));
            }
            self.waiting.borrow_mut().extend_from_slice(bytes);
            true
        })
    }

    fn flush(&self) -> bool {
        self.write_head();
        self.stage.get() == Stage::Finished || heap::off_the_books(|| self.transmit(b"", b""))
    }

    fn finish(&self) {
        sengi_files::uploads::remove_all();
        let is_last = process::rewind::is_retired();
        heap::off_the_books(|| self.end(if is_last { &COMPLETE_AND_CLOSING } else { &COMPLETE }));
    }

    fn note_failure(&self) {
        if self.stage.get() == Stage::BeforeHead && headers::status() == Some(200) {
            headers::set_status(500);
        }
    }

    fn log(&self, message: &[u8]) {
        log::program_error(message);
    }
}
