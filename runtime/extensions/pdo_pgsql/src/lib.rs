//! PDO's driver for PostgreSQL, with a client that words its errors as libpq does.

mod class;
mod client;
mod diagnostic;
mod large_object;
mod login;
mod message;
mod parameters;
mod statement;

use std::cell::Cell;
use std::rc::Rc;

use sengi_core::{Array, Str, Tracer, Value, prelude, register};
use sengi_ext_pdo::driver::{Connection, DRIVERS, Driver, Source, Statement};
use sengi_ext_pdo::parameter::PARAM_LOB;
use sengi_ext_pdo::placeholders::{Dialect, Syntax};
use sengi_ext_pdo::{Failure, Outcome, attribute};

use crate::client::Client;
use crate::message::Argument;
use crate::parameters::Parameters;

prelude!("pgsql.php");
register!(DRIVERS, Driver, Driver { name: "pgsql", class: "Pdo\\Pgsql", connect });

const ATTR_DISABLE_PREPARES: i64 = 1000;
/// The version of libpq whose behaviour the client follows.
const CLIENT_VERSION: &str = "18.1";

struct Pgsql {
    client: Client,
    emulates: Cell<bool>,
    disables_prepares: Cell<bool>,
    /// How many statements and cursors have been named.
    names: Cell<u32>,
}

fn connect(source: &Source) -> Outcome<Rc<dyn Connection>> {
    let client = login::connect(&Parameters::of(source)?)?;
    Ok(Rc::new(Pgsql { client, emulates: Cell::new(false), disables_prepares: Cell::new(false), names: Cell::new(0) }))
}

/// The length of a text's first character, in the encodings whose later bytes can look like ASCII.
fn measure(encoding: &[u8]) -> fn(&[u8]) -> usize {
    match encoding {
        b"SJIS" | b"SHIFT_JIS_2004" => {
            |text| if matches!(text, [0x80..=0xa0 | 0xe0..=0xff, 0x40..=0xff, ..]) { 2 } else { 1 }
        }
        b"BIG5" | b"GBK" | b"UHC" | b"GB18030" | b"JOHAB" => {
            |text| if matches!(text, [0x80..=0xff, b'0'..=0xff, ..]) { 2 } else { 1 }
        }
        _ => |_| 1,
    }
}

impl Pgsql {
    fn syntax(&self) -> Syntax {
        Syntax {
            dialect: Dialect::PostgreSql,
            has_backslash_escapes: self.client.setting("standard_conforming_strings") != *"on",
            character_length: measure(&self.client.setting("client_encoding")),
        }
    }

    /// The text up to any NUL byte, between two marks, with those of its characters doubled that are `special`. `None`
    /// if the server would see other characters in it than this does.
    fn enclosed(&self, text: &[u8], mark: u8, special: &[u8]) -> Option<Vec<u8>> {
        let mut rest = text.split(|&byte| byte == 0).next().unwrap_or_default();
        let encoding = self.client.setting("client_encoding");
        if encoding == *"UTF8" && str::from_utf8(rest).is_err() {
            return None;
        }
        let (mut enclosed, measure) = (vec![mark], measure(&encoding));
        while let Some(character) = rest.split_off(..measure(rest)) {
            match *character {
                // A character that is cut short could take in the mark after it.
                [byte] if measure(&[byte, b'A']) > 1 => return None,
                [byte] if special.contains(&byte) => enclosed.extend([byte, byte]),
                _ => enclosed.extend(character),
            }
        }
        enclosed.push(mark);
        Some(enclosed)
    }

    fn fresh_name(&self, kind: &str) -> String {
        self.names.update(|count| count.wrapping_add(1));
        format!("pdo_{kind}_{:08x}", self.names.get())
    }

    /// The one value that a query gives.
    fn ask(&self, sql: &str, arguments: &[Argument]) -> Outcome<Option<Str>> {
        Ok(self.client.query_with(sql.as_bytes(), arguments)?.cell(0, 0).map(Str::from))
    }
}

impl Connection for Pgsql {
    fn prepare(self: Rc<Self>, sql: &Str, options: &Array) -> Outcome<Box<dyn Statement>> {
        Ok(Box::new(statement::Query::new(self, sql, options)?))
    }

    fn execute(&self, sql: &[u8]) -> Outcome<i64> {
        let table = self.client.query(sql)?;
        Ok(if table.columns.is_empty() { table.count } else { 0 })
    }

    fn quote(&self, text: &[u8], kind: i64) -> Outcome<Vec<u8>> {
        let has_escapes = self.syntax().has_backslash_escapes;
        if kind == PARAM_LOB {
            let opening: &[u8] = if has_escapes { br"'\\x" } else { br"'\x" };
            return Ok([opening, &message::to_hex(text), b"'"].concat());
        }
        self.enclosed(text, b'\'', if has_escapes { br"'\" } else { b"'" }).ok_or(Failure::Quiet)
    }

    fn boolean(&self, truth: bool) -> &'static str {
        if truth { "'t'" } else { "'f'" }
    }

    fn last_insert_id(&self, sequence: Option<&Str>) -> Outcome<Str> {
        let id = match sequence {
            Some(name) => self.ask("SELECT CURRVAL($1)", &[Argument::Text(name.clone())])?,
            None => self.ask("SELECT LASTVAL()", &[])?,
        };
        Ok(id.unwrap_or_default())
    }

    fn is_in_transaction(&self) -> bool {
        self.client.is_in_transaction()
    }

    fn attribute(&self, attribute: i64) -> Outcome<Option<Value>> {
        let setting = |name| self.client.setting(name);
        Ok(Some(match attribute {
            attribute::CLIENT_VERSION => CLIENT_VERSION.into(),
            attribute::SERVER_VERSION => setting("server_version").into(),
            attribute::CONNECTION_STATUS if self.client.link.is_open() => "Connection OK; waiting to send.".into(),
            attribute::CONNECTION_STATUS => "Bad connection.".into(),
            attribute::SERVER_INFO => Str::formatted(format_args!(
                "PID: {}; Client Encoding: {}; Is Superuser: {}; Session Authorization: {}; Date Style: {}",
                self.client.process_id.get(),
                setting("client_encoding"),
                setting("is_superuser"),
                setting("session_authorization"),
                setting("DateStyle"),
            ))
            .into(),
            attribute::EMULATE_PREPARES => self.emulates.get().into(),
            ATTR_DISABLE_PREPARES => self.disables_prepares.get().into(),
            _ => return Ok(None),
        }))
    }

    fn set_attribute(&self, attribute: i64, value: &Value) -> Outcome<bool> {
        match attribute {
            attribute::EMULATE_PREPARES => self.emulates.set(attribute::flag(value)?),
            ATTR_DISABLE_PREPARES => self.disables_prepares.set(attribute::flag(value)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn is_alive(&self) -> bool {
        self.client.query(b"").is_ok()
    }

    fn trace(&self, tracer: &mut Tracer) {
        if let Some(callback) = &*self.client.notice_callback.borrow() {
            tracer.callable(callback);
        }
    }

    fn forget_callbacks(&self) {
        self.client.notice_callback.take();
    }
}
