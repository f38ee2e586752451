//! Commands and their replies.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::Str;
use sengi_core::value::numeric;
use sengi_link::{Link, Reader};

use crate::handshake::{Greeting, Options};
use crate::packet::{self, NULL, OK, Packets, integer, string};
use crate::{Charset, Error, Field, LocalFiles, Result};

pub(crate) mod command {
    pub const SELECT_DATABASE: u8 = 0x02;
    pub const QUERY: u8 = 0x03;
    pub const REFRESH: u8 = 0x07;
    pub const STATISTICS: u8 = 0x09;
    pub const DEBUG: u8 = 0x0d;
    pub const PING: u8 = 0x0e;
    pub const CHANGE_USER: u8 = 0x11;
    pub const PREPARE: u8 = 0x16;
    pub const EXECUTE: u8 = 0x17;
    pub const SEND_LONG_DATA: u8 = 0x18;
    pub const CLOSE_STATEMENT: u8 = 0x19;
    pub const RESET_STATEMENT: u8 = 0x1a;
    pub const SET_OPTION: u8 = 0x1b;
}

/// What the server says of the session with each reply.
pub mod status {
    pub const IN_TRANSACTION: u16 = 1;
    pub(crate) const MORE_RESULTS: u16 = 1 << 3;
    pub const NO_GOOD_INDEX: u16 = 1 << 4;
    pub const NO_INDEX: u16 = 1 << 5;
    pub(crate) const NO_BACKSLASH_ESCAPES: u16 = 1 << 9;
    pub(crate) const SESSION_CHANGED: u16 = 1 << 14;
}

/// No server allows more in a result.
const MOST_COLUMNS: u64 = u16::MAX as u64;
const CHANGED_VARIABLE: u8 = 0;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Ready,
    /// A query has been sent, and its reply not read.
    Awaiting,
    /// A file is being sent, which can run PHP code.
    Uploading,
    Rows,
    /// One result is over, and there is another.
    NextResult,
}

/// One command with all of its results.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Exchange(u64);

/// How the last statement went.
#[derive(Clone, Default)]
pub struct Summary {
    /// `None` after an error, and while rows are still to be read.
    pub affected_rows: Option<u64>,
    pub insert_id: u64,
    pub warnings: u16,
    pub field_count: usize,
    pub info: Option<Str>,
}

pub struct Client {
    pub(crate) packets: Packets,
    pub(crate) options: Options,
    pub(crate) greeting: Greeting,
    pub(crate) phase: Cell<Phase>,
    pub(crate) exchange: Cell<Exchange>,
    pub(crate) status: Cell<u16>,
    pub summary: RefCell<Summary>,
    pub local_files: RefCell<LocalFiles>,
    /// Of a result whose rows nobody has taken yet.
    pub(crate) unclaimed: RefCell<Option<Rc<[Field]>>>,
    /// Whether the current rows are those of a prepared statement.
    pub(crate) is_binary: Cell<bool>,
    /// The one that the program has asked for.
    pub(crate) charset: Cell<&'static Charset>,
    /// The one in which the server reads SQL, which `SET NAMES` changes too.
    pub(crate) sql_charset: Cell<&'static Charset>,
    pub(crate) allows_multiple_statements: Cell<bool>,
    /// Statements that were dropped in the middle of an exchange.
    pub(crate) unclosed: RefCell<Vec<u32>>,
}

impl Client {
    pub fn link(&self) -> &Link {
        &self.packets.link
    }

    pub fn phase(&self) -> Phase {
        self.phase.get()
    }

    pub fn exchange(&self) -> Exchange {
        self.exchange.get()
    }

    pub fn has_status(&self, flag: u16) -> bool {
        self.status.get() & flag != 0
    }

    pub fn charset(&self) -> &'static Charset {
        self.charset.get()
    }

    pub fn sql_charset(&self) -> &'static Charset {
        self.sql_charset.get()
    }

    pub fn has_backslash_escapes(&self) -> bool {
        !self.has_status(status::NO_BACKSLASH_ESCAPES)
    }

    pub fn escape(&self, text: &[u8]) -> Vec<u8> {
        self.sql_charset().escape(text, self.has_backslash_escapes())
    }

    /// 10.11.19 is 101119.
    pub fn server_version(&self) -> i64 {
        let mut parts = self.greeting.version.split(|&byte| byte == b'.').map(numeric::leading_int);
        (0..3).fold(0, |version: i64, _| version.saturating_mul(100).saturating_add(parts.next().unwrap_or(0)))
    }

    pub(crate) fn send(&self, command: u8, body: &[u8]) -> Result<()> {
        if !self.link().is_open() {
            return Err(Error::gone());
        }
        if self.phase() != Phase::Ready {
            return Err(Error::out_of_sync());
        }
        self.close_dropped_statements()?;
        self.exchange.update(|Exchange(serial)| Exchange(serial + 1));
        self.is_binary.set(command == command::EXECUTE);
        self.packets.start_exchange();
        self.packets.send(&[&[command], body].concat())
    }

    pub(crate) fn close_dropped_statements(&self) -> Result<()> {
        for id in self.unclosed.take() {
            self.packets.start_exchange();
            self.packets.send(&[[command::CLOSE_STATEMENT].as_slice(), &id.to_le_bytes()].concat())?;
        }
        Ok(())
    }

    /// An error ends the exchange.
    pub(crate) fn abandon(&self) {
        self.phase.set(Phase::Ready);
        self.status.update(|flags| flags & !status::MORE_RESULTS);
        self.summary.borrow_mut().affected_rows = None;
    }

    pub(crate) fn end_result(&self) {
        self.phase.set(if self.has_status(status::MORE_RESULTS) { Phase::NextResult } else { Phase::Ready });
    }

    /// Takes in an OK or an end packet.
    pub(crate) fn absorb(&self, payload: &[u8]) -> Result<()> {
        let parsed = match payload {
            [OK, body @ ..] => self.absorb_ok(Reader(body)),
            [_, body @ ..] if packet::is_end(payload) => self.absorb_end(Reader(body)),
            _ => None,
        };
        parsed.ok_or_else(|| self.packets.malformed())
    }

    fn absorb_end(&self, mut reader: Reader) -> Option<()> {
        self.summary.borrow_mut().warnings = u16::from_le_bytes(reader.array()?);
        self.status.set(u16::from_le_bytes(reader.array()?));
        Some(())
    }

    fn absorb_ok(&self, mut reader: Reader) -> Option<()> {
        let (affected_rows, insert_id) = (Some(integer(&mut reader)?), integer(&mut reader)?);
        self.status.set(u16::from_le_bytes(reader.array()?));
        let warnings = u16::from_le_bytes(reader.array()?);
        let info = string(&mut reader).filter(|info| !info.is_empty()).map(Str::from);
        self.summary.replace(Summary { affected_rows, insert_id, warnings, field_count: 0, info });
        if self.has_status(status::SESSION_CHANGED) {
            self.follow_session(Reader(string(&mut reader).unwrap_or_default()))?;
        }
        Some(())
    }

    fn follow_session(&self, mut changes: Reader) -> Option<()> {
        while let Some(subject) = changes.byte() {
            let mut change = Reader(string(&mut changes)?);
            if subject == CHANGED_VARIABLE
                && string(&mut change)? == b"character_set_client"
                && let Some(charset) = Charset::named(string(&mut change)?)
            {
                self.sql_charset.set(charset);
            }
        }
        Some(())
    }

    pub(crate) fn receive_fields(&self, count: u64) -> Result<Rc<[Field]>> {
        if count > MOST_COLUMNS {
            return Err(self.packets.malformed());
        }
        let field = |_| Field::parse(&self.packets.receive()?).ok_or_else(|| self.packets.malformed());
        let fields = (0..count).map(field).collect::<Result<_>>()?;
        if count > 0 {
            self.absorb(&self.packets.receive()?)?;
        }
        Ok(fields)
    }

    /// Reads a result up to its rows.
    pub(crate) fn receive_result(&self) -> Result<()> {
        let received = self.packets.receive().and_then(|payload| match payload[0] {
            OK => self.absorb(&payload).map(|()| self.end_result()),
            NULL => self.upload(&payload[1..]),
            _ => {
                let count = integer(&mut Reader(&payload)).filter(|&count| count > 0);
                let count = count.ok_or_else(|| self.packets.malformed())?;
                self.summary.replace(Summary { field_count: count as usize, ..Summary::default() });
                self.unclaimed.replace(Some(self.receive_fields(count)?));
                self.phase.set(Phase::Rows);
                Ok(())
            }
        });
        if received.is_err() {
            self.summary.borrow_mut().field_count = 0;
            self.abandon();
        }
        received
    }

    pub fn send_query(&self, sql: &[u8]) -> Result<()> {
        self.send(command::QUERY, sql).inspect_err(|_| self.summary.borrow_mut().affected_rows = None)?;
        self.phase.set(Phase::Awaiting);
        Ok(())
    }

    pub fn await_result(&self) -> Result<()> {
        if self.phase() == Phase::Awaiting { self.receive_result() } else { Err(Error::out_of_sync()) }
    }

    /// Rows are left for [`Rows::claim`](crate::Rows::claim).
    pub fn query(&self, sql: &[u8]) -> Result<()> {
        self.send_query(sql).and_then(|()| self.await_result())
    }

    pub fn has_more_results(&self) -> bool {
        self.has_status(status::MORE_RESULTS)
    }

    /// Says whether there was one.
    pub fn next_result(&self) -> Result<bool> {
        if self.phase() == Phase::NextResult { self.receive_result().map(|()| true) } else { Ok(false) }
    }

    /// For a command whose reply only says that it worked.
    pub(crate) fn order(&self, command: u8, body: &[u8]) -> Result<()> {
        self.send(command, body)?;
        let summary = self.summary.borrow().clone();
        self.absorb(&self.packets.receive()?)?;
        self.summary.replace(Summary { affected_rows: None, ..summary });
        Ok(())
    }

    pub fn ping(&self) -> Result<()> {
        self.order(command::PING, &[])
    }

    pub fn select_database(&self, name: &[u8]) -> Result<()> {
        self.order(command::SELECT_DATABASE, name)
    }

    pub fn refresh(&self, flags: u8) -> Result<()> {
        self.order(command::REFRESH, &[flags])
    }

    pub fn dump_debug_info(&self) -> Result<()> {
        self.order(command::DEBUG, &[])
    }

    pub fn statistics(&self) -> Result<Vec<u8>> {
        self.send(command::STATISTICS, &[]).and_then(|()| self.packets.receive())
    }

    pub fn allow_multiple_statements(&self, is_allowed: bool) -> Result<()> {
        if self.allows_multiple_statements.get() != is_allowed {
            self.order(command::SET_OPTION, &[u8::from(!is_allowed), 0])?;
            self.allows_multiple_statements.set(is_allowed);
        }
        Ok(())
    }

    pub fn set_charset(&self, charset: &'static Charset) -> Result<()> {
        self.query(format!("SET NAMES {}", charset.name).as_bytes())?;
        self.charset.set(charset);
        self.sql_charset.set(charset);
        Ok(())
    }

    pub fn set_autocommit(&self, is_on: bool) -> Result<()> {
        self.query(if is_on { b"SET AUTOCOMMIT=1" } else { b"SET AUTOCOMMIT=0" })
    }
}
