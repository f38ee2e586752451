//! PDO's driver for SQLite.

mod class;
mod statement;

use std::cell::Cell;
use std::rc::Rc;

use sengi_core::error::{throw_new, type_error, value_error};
use sengi_core::{Array, Raw, Str, Thrown, Throws, Tracer, Value, basedir, prelude, register, stack};
use sengi_ext_pdo::driver::{Connection, DRIVERS, Driver, Source, Statement};
use sengi_ext_pdo::{Failure, Fault, Outcome, attribute};
use sengi_files::path;
use sengi_libsqlite::{self as sqlite, Error};
use sengi_sqlite_bridge::{self as bridge, Database, Manner, OPEN_CREATE, OPEN_READWRITE};

use crate::statement::Prepared;

prelude!("sqlite.php");
register!(DRIVERS, Driver, Driver { name: "sqlite", class: "Pdo\\Sqlite", connect });

const ATTR_OPEN_FLAGS: i64 = 1000;
const ATTR_EXTENDED_RESULT_CODES: i64 = 1002;
const ATTR_TRANSACTION_MODE: i64 = 1005;
/// By the `TRANSACTION_MODE_` constants.
const BEGINNINGS: [&str; 3] =
    ["BEGIN DEFERRED TRANSACTION", "BEGIN IMMEDIATE TRANSACTION", "BEGIN EXCLUSIVE TRANSACTION"];
const USUAL_TIMEOUT_SECONDS: i64 = 60;

fn not_an_int(callback: &str, result: &Value) -> Thrown {
    let (method, given) = (stack::running_name(), result.type_name());
    type_error(format_args!(
        "{method}(): Return value of the {callback} callback must be of type int, {given} returned"
    ))
}

fn refuse_verdict(verdict: &Value) -> Throws<()> {
    if verdict.as_int().is_none() {
        return Err(not_an_int("authorizer", verdict));
    }
    let (method, verdicts) = (stack::running_name(), r"Pdo\Sqlite::OK, Pdo\Sqlite::DENY, or Pdo\Sqlite::IGNORE");
    Err(value_error(format_args!("{method}(): Return value of the authorizer callback must be one of {verdicts}")))
}

static MANNER: Manner = Manner {
    refuse_order: |order| Err(not_an_int("collation", order)),
    refuse_verdict,
    final_row_number: |rows| rows + 1,
};

fn failure(Error { code, message }: Error) -> Failure {
    let state = match code {
        sqlite::NOT_FOUND => "42S02",
        sqlite::INTERRUPT => "01002",
        sqlite::TOO_BIG => "22001",
        sqlite::CONSTRAINT => "23000",
        _ => "HY000",
    };
    Fault { state: state.into(), code: code.into(), message: message.into() }.into()
}

/// What SQLite is to open, if `open_basedir` allows it.
fn permitted(name: &[u8]) -> Throws<Option<Vec<u8>>> {
    if bridge::is_uri(name) {
        return Ok((!basedir::is_in_effect()).then(|| name.to_vec()));
    }
    if bridge::is_transient(name) {
        return Ok(Some(name.to_vec()));
    }
    let Some(file) = path::absolute(name) else { return Ok(None) };
    Ok(basedir::check(&file)?.then_some(file))
}

fn connect(source: &Source) -> Outcome<Rc<dyn Connection>> {
    let refuse = || throw_new("PDOException", format_args!("open_basedir prohibits opening {}", Raw(source.text)));
    let file = permitted(source.text)?.ok_or_else(refuse)?;
    let flags = source.int_option(ATTR_OPEN_FLAGS)?.unwrap_or(OPEN_READWRITE | OPEN_CREATE);
    let database = Database::open(&file, flags as i32 | sqlite::OPEN_URI, &MANNER).map_err(failure)?;
    database.connection.set_busy_timeout(USUAL_TIMEOUT_SECONDS * 1000);
    Ok(Rc::new(Sqlite { database, transaction_mode: Cell::new(0) }))
}

struct Sqlite {
    database: Database,
    transaction_mode: Cell<usize>,
}

impl Connection for Sqlite {
    fn prepare(self: Rc<Self>, sql: &Str, options: &Array) -> Outcome<Box<dyn Statement>> {
        let connection = &self.database.connection;
        if options.get(attribute::CURSOR).is_some_and(|cursor| cursor.is_truthy()) {
            return Err(Failure::Quiet);
        }
        Ok(Box::new(Prepared::new(sqlite::Statement::prepare(connection, sql).map_err(failure)?)))
    }

    fn execute(&self, sql: &[u8]) -> Outcome<i64> {
        self.database.connection.execute(sql).map_err(failure)?;
        Ok(self.database.connection.changes())
    }

    fn quote(&self, text: &[u8], _kind: i64) -> Outcome<Vec<u8>> {
        if text.contains(&0) {
            return Err(Failure::Plain("SQLite PDO::quote does not support null bytes"));
        }
        Ok([b"'", bridge::escaped(text).as_slice(), b"'"].concat())
    }

    fn last_insert_id(&self, _sequence: Option<&Str>) -> Outcome<Str> {
        Ok(Str::from_int(self.database.connection.last_insert_id()))
    }

    fn begin(&self) -> Outcome<()> {
        self.execute(BEGINNINGS[self.transaction_mode.get()].as_bytes()).map(drop)
    }

    fn is_in_transaction(&self) -> bool {
        self.database.connection.is_in_transaction()
    }

    fn attribute(&self, attribute: i64) -> Outcome<Option<Value>> {
        Ok(match attribute {
            attribute::CLIENT_VERSION | attribute::SERVER_VERSION => Some(sqlite::version().into()),
            ATTR_TRANSACTION_MODE => Some(self.transaction_mode.get().into()),
            _ => None,
        })
    }

    fn set_attribute(&self, attribute: i64, value: &Value) -> Outcome<bool> {
        let connection = &self.database.connection;
        match attribute {
            attribute::TIMEOUT => connection.set_busy_timeout(attribute::int(value)?.saturating_mul(1000)),
            ATTR_EXTENDED_RESULT_CODES => connection.use_extended_codes(attribute::int(value)? != 0),
            ATTR_TRANSACTION_MODE => match attribute::int(value)?.try_into() {
                Ok(mode) if mode < BEGINNINGS.len() => self.transaction_mode.set(mode),
                _ => return Ok(false),
            },
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.database.trace(tracer);
    }

    fn forget_callbacks(&self) {
        self.database.forget_callbacks();
    }
}
